"""Checking keys against the page as a browser shows it, without the release's own data or evidence.

    python benchmarks/key_check.py draw RELEASE FOLDER SOURCE... --seed 1 --count 200
    python benchmarks/key_check.py mark RELEASE FOLDER

`draw` writes each question with a picture of each source as it stands in the article, drawn by Chromium from the HTML
that the build was given. A reader then writes `NAME.answer` beside `NAME.txt`: a letter, and any remark after it.
`mark` lists the answers that differ from the key, and the remarks.
"""

from __future__ import annotations

import argparse
import shutil
from pathlib import Path
from random import Random

from playwright.sync_api import Page as Tab
from playwright.sync_api import sync_playwright

from vqaforge import open_release
from vqaforge.core.document import Page
from vqaforge.release.question import Question
from vqaforge.wiki.pages.extract import extract_article
from vqaforge.wiki.sources.files import list_files
from vqaforge.wiki.sources.read import read_pages

# What MediaWiki's own style sheets do to a table. A dump has only those of its templates.
SKIN = """
body { font: 14px/1.4 sans-serif } .sortkey { display: none }
.sr-only, .visualhide { position: absolute; clip: rect(0, 0, 0, 0) }
table.wikitable { border-collapse: collapse; background: #f8f9fa } caption { font-weight: bold }
.wikitable > * > tr > * { border: 1px solid #a2a9b1; padding: 2px 6px } .wikitable > * > tr > th { background: #eaecf0 }
table, .NavContent, .mw-collapsible-content { float: none !important; overflow: visible !important }
"""
# Pictures cannot load, so a small icon shows its description, and a flag or a photograph nothing.
PREPARE = """() => { for (const image of document.querySelectorAll('img'))
    image.replaceWith(image.width < 18 && !image.closest('.flagicon') && image.alt ? `[icon: ${image.alt}]` : '') }"""
REVEAL = """element => { for (let above = element; above; above = above.parentElement) {
    above.style.overflow = 'visible'; above.style.maxHeight = 'none'
    if (getComputedStyle(above).display === 'none') above.style.setProperty('display', 'revert', 'important') } }"""


def draw(release: str, folder: Path, sources: list[Path], seed: int, count: int) -> None:
    """Write some questions without their keys."""
    questions = list(open_release(release).questions())
    chosen = Random(seed).sample(questions, min(count, len(questions)))
    folder.mkdir(parents=True, exist_ok=True)
    pages = (page for path in list_files(sources) for _, page in read_pages(path) if isinstance(page, Page))
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(viewport={"width": 1300, "height": 800})
        tab.route("**/*", lambda route: route.abort())
        for page in pages:
            if asked := [question for question in chosen if question.document.title == page.document.title]:
                _draw_article(tab, page, asked, folder)


def _draw_article(tab: Tab, page: Page, questions: list[Question], folder: Path) -> None:
    tables = extract_article(page).sources  # only to find their places
    tab.set_content(f"<meta http-equiv=Content-Security-Policy content=\"script-src 'none'\">{page.html}")
    tab.add_style_tag(content=SKIN)
    tab.evaluate(PREPARE)
    content = tab.query_selector("#mw-content-text") or tab
    for question in questions:
        lines = [question.question, *map("{}. {}".format, "ABCD", question.options)]
        for source in question.evidence:
            table, picture = tables[source.table - 1], f"{questions[0].id}-{source.table}.png"
            if not (folder / picture).exists():
                element = content.query_selector_all(table.place.selector)[table.place.ordinal]
                element.evaluate(REVEAL)
                if not element.is_visible():  # such as a graph, which only a script draws
                    print(f"{page.document.title}: a browser shows nothing for {source.label}")
                    break
                element.screenshot(path=folder / picture)
            lines.append(f"{picture}: {source.label} (under {' > '.join(table.section)})")
        else:
            (folder / f"{questions[0].id[:4]}-{question.id}.txt").write_text("\n".join([*lines, ""]), "utf-8")


def mark(release: str, folder: Path) -> None:
    """Print each answer that is not the key or has a remark, and the counts."""
    questions = {question.id: question for question in open_release(release).questions()}
    answers = {path: path.read_text("utf-8").strip() for path in sorted(folder.glob("*.answer"))}
    right = 0
    for path, answer in answers.items():
        question = questions[path.stem.partition("-")[2]]
        right += (same := answer[:1] == question.answer)
        if not same or answer[1:]:
            print(f"{'remark' if same else 'DIFFERS'} {path.stem}, key {question.answer}: {answer}")
    print(
        f"{right} of {len(answers)} answers are the key; {len(list(folder.glob('*.txt'))) - len(answers)} are missing"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("action", choices=("draw", "mark"))
    parser.add_argument("release")
    parser.add_argument("folder", type=Path)
    parser.add_argument("sources", type=Path, nargs="*")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=200)
    given = parser.parse_args()
    if given.action == "draw":
        draw(given.release, given.folder, given.sources, given.seed, given.count)
    else:
        mark(given.release, given.folder)
