"""A blind reading of a release: draw questions without their keys, then mark a reader's answers.

    python benchmarks/blind_reading.py draw RELEASE FOLDER --seed 1
    python benchmarks/blind_reading.py mark RELEASE FOLDER

`draw` writes a folder for each question: its wording, and each source as a picture. A source named `x` is meant
not to be needed. By default it takes two questions from an article at most, and one from a family. The reader guesses
each answer from the wording alone, then opens the sources, and writes `verdict.json` into each folder:
{"guess": "B", "answer": "A", "clear": true, "sensible": true, "needs_all": true, "natural": true, "note": ""}.
For an infographic the answer is its text, and `needs_all` says whether the image is needed. With `--refused`, the
questions on infographics that the judge refused are mixed in, and counted apart.
"""

from __future__ import annotations

import argparse
import json
import shutil
from collections import Counter
from pathlib import Path
from random import Random

import pyarrow.parquet as pq
from PIL import Image

from vqaforge import open_release
from vqaforge.infographics.questions.agree import matching
from vqaforge.infographics.questions.locate import OcrIndex
from vqaforge.release.images import ImageQuestion
from vqaforge.release.question import Question
from vqaforge.release.reading import Release


def _refused(release: Release) -> list[ImageQuestion]:
    lines = pq.read_table(release.file("rejects.parquet"))["question"].to_pylist() if release.of_images else []
    return [ImageQuestion.model_validate_json(line) for line in lines if line]


def _draw_infographics(release: Release, questions: list[ImageQuestion], folder: Path) -> None:
    for number, question in enumerate(sorted(questions, key=lambda one: (one.image, one.id)), 1):
        (home := folder / f"{number:03}-{question.id}").mkdir(parents=True)
        if not (picture := folder / f"{question.image_id}.png").exists():
            Image.open(release.file(question.image)).save(picture)
        (home / "question.txt").write_text(f"Image: ../{picture.name}\n{question.question}\n", "utf-8")


def draw(release_name: str, folder: Path, seed: int, count: int, per_article: int, refused: bool) -> None:
    """Write the questions as a reader gets them."""
    release = open_release(release_name)
    questions = [*release.questions(), *(_refused(release) if refused else ())]
    if release.of_images:
        _draw_infographics(release, Random(seed).sample(questions, min(count, len(questions))), folder)
        return
    by_article: dict[str, list[Question]] = {}
    for question in Random(seed).sample(questions, len(questions)):
        drawn = by_article.setdefault(question.document.title, [])
        is_new = all(one.question != question.question for one in drawn)  # a twin would give away its family's keys
        if is_new and len(drawn) < per_article and sum(map(len, by_article.values())) < count:
            drawn.append(question)
    questions = [question for drawn in by_article.values() for question in drawn]
    Random(seed).shuffle(questions)
    for number, question in enumerate(questions, 1):
        (home := folder / f"{number:03}-{question.id}").mkdir(parents=True)
        lines = [f"{letter}. {option}" for letter, option in zip("ABCD", question.options, strict=True)]
        lines += [f"Caption of {one.name}: {one.caption or one.label}" for one in question.evidence if one.picture]
        (home / "question.txt").write_text("\n".join([question.question, *lines, ""]), "utf-8")
        for source in question.shown:
            picture = release.file(source.image or source.file)
            shutil.copy(picture, home / f"{source.name}{picture.suffix}")


def mark(release_name: str, folder: Path) -> None:
    """Print each question that the reader faulted or answered otherwise, and the count of good ones."""
    release = open_release(release_name)
    questions = {one.id: (one, f"released, {one.check}") for one in release.questions()}
    questions |= {one.id: (one, f"refused, {one.checks[-1].name}") for one in _refused(release)}
    pages = {image.id: OcrIndex(release.text(image)) for image in release.images()}
    good, read, also = Counter[str](), Counter[str](), Counter[str]()
    for home in sorted(path for path in folder.iterdir() if path.is_dir()):
        question, group = questions[home.name.partition("-")[2]]
        verdict = json.loads((home / "verdict.json").read_bytes())
        faults, answer = [test for test in ("clear", "sensible", "needs_all") if not verdict[test]], verdict["answer"]
        if release.of_images:
            key = question.answers[0]
            right = answer.lower() in question.answers or matching(
                question.spans, [answer], pages[question.image_id], question.question
            )
        else:
            key, right = question.answer, answer == question.answer
        faults += [f"answered {answer}, key {key}"] * (not right)
        good[group] += not faults
        read[group] += 1
        also.update(
            {"natural": verdict.get("natural", 0), "solved": bool(right), "guessed": verdict.get("guess") == key}
        )
        faults += ["natural"] * (verdict.get("natural") is False)
        if faults:
            print(f"{home.name} {group}: {', '.join(faults)}\n  {question.question}\n  {verdict['note']}")
    for group in sorted(read):
        print(f"{group}: {good[group]} of {read[group]} are clear, sensible, rightly keyed and in need of every source")
    print(", ".join(f"{count:d} {name}" for name, count in also.items()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("step", choices=("draw", "mark"))
    parser.add_argument("release")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--per-article", type=int, default=2)
    parser.add_argument("--refused", action="store_true")
    arguments = parser.parse_args()
    if arguments.step == "draw":
        draw(
            arguments.release,
            arguments.folder,
            arguments.seed,
            arguments.count,
            arguments.per_article,
            arguments.refused,
        )
    else:
        mark(arguments.release, arguments.folder)
