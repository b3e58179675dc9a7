"""A blind reading of a release: draw questions without their keys, then mark a reader's answers.

    python benchmarks/blind_reading.py draw RELEASE FOLDER --seed 1
    python benchmarks/blind_reading.py mark RELEASE FOLDER

`draw` writes a folder for each question: its wording, and each source as a picture (tables as HTML too). The reader
writes `verdict.json` into each: {"answer": "A", "clear": true, "sensible": true, "needs_all": true, "note": ""}.
"""

from __future__ import annotations

import argparse
import json
import shutil
from pathlib import Path
from random import Random

from playwright.sync_api import sync_playwright

from vqaforge import open_release


def draw(release_name: str, folder: Path, seed: int, count: int) -> None:
    """Write the questions as a reader gets them."""
    release = open_release(release_name)
    questions = list(release.questions())
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1100, "height": 100})
        for number, question in enumerate(Random(seed).sample(questions, min(count, len(questions))), 1):
            (home := folder / f"{number:02}-{question.id}").mkdir(parents=True)
            options = (f"{letter}. {option}" for letter, option in zip("ABCD", question.options, strict=True))
            pictures = (one for one in question.evidence if one.picture)
            captions = (f"Caption of {one.name}: {one.caption or one.label}" for one in pictures)
            (home / "question.txt").write_text("\n".join([question.question, *options, *captions, ""]), "utf-8")
            for evidence in question.evidence:
                source = release.file(evidence.file)
                shutil.copy(source, home / f"{evidence.name}{source.suffix}")
                if evidence.kind == "table":
                    page.goto(source.as_uri())
                    page.add_style_tag(content="body { width: fit-content; margin: 0; padding: 12px }")
                    page.locator("body").screenshot(path=home / f"{evidence.name}.png")


def mark(release_name: str, folder: Path) -> None:
    """Print each question that the reader faulted or answered otherwise, and the count of good ones."""
    questions = {question.id: question for question in open_release(release_name).questions()}
    homes = sorted(path for path in folder.iterdir() if path.is_dir())
    good = 0
    for home in homes:
        question, verdict = questions[home.name.partition("-")[2]], json.loads((home / "verdict.json").read_bytes())
        faults = [test for test in ("clear", "sensible", "needs_all") if not verdict[test]]
        faults += [f"answered {verdict['answer']}, key {question.answer}"] * (verdict["answer"] != question.answer)
        good += not faults
        if faults:
            print(f"{home.name} {question.skill}: {', '.join(faults)}\n  {question.question}\n  {verdict['note']}")
    print(f"{good} of {len(homes)} are clear, sensible, rightly keyed and in need of every source")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("step", choices=("draw", "mark"))
    parser.add_argument("release")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=60)
    arguments = parser.parse_args()
    if arguments.step == "draw":
        draw(arguments.release, arguments.folder, arguments.seed, arguments.count)
    else:
        mark(arguments.release, arguments.folder)
