"""How many real charts give a question with no model, on a page that also has their table.

    python benchmarks/plotted_charts.py CORPUS/chart-tables FOLDER

The input has a PNG and a CSV file for each chart. Each gives two pages in FOLDER/pages: one with its true table, and
one with the table's values shuffled among its rows, on which no question may show the picture. The pages are built
with `single` questions on, since most of these tables have nothing beside the plotted column.
"""

from __future__ import annotations

import csv
import shutil
import sys
from html import escape
from pathlib import Path
from random import Random

import vqaforge

SHUFFLED = " shuffled"


def write_page(picture: Path, rows: list[list[str]], title: str, folder: Path) -> None:
    header, *body = ([escape(cell) for cell in row] for row in rows)
    lines = ["<th>".join(["<tr>", *header]), *("<td>".join(["<tr>", *row]) for row in body)]
    (folder / f"{title}_files").mkdir(parents=True, exist_ok=True)
    shutil.copy(picture, folder / f"{title}_files")
    (folder / f"{title}.html").write_text(
        f'<html lang="en"><meta charset="utf-8"><title>{title}</title><div class="mw-parser-output"><h2>Statistics</h2>'
        f'<figure><img src="{title}_files/{picture.name}" width="800"></figure>'
        f'<table class="wikitable">{"".join(lines)}</table></div>',
        "utf-8",
    )


def shuffled(rows: list[list[str]], rng: Random) -> list[list[str]]:
    header, *body = rows
    values = true = [row[1:] for row in body]
    while values == true:
        values = rng.sample(true, len(true))
    return [header, *([row[0], *others] for row, others in zip(body, values, strict=True))]


def main(charts: Path, folder: Path) -> None:
    pictures = sorted(charts.glob("*.png"))
    for number, picture in enumerate(pictures, 1):
        rows = list(csv.reader(picture.with_suffix(".csv").read_text("utf-8").splitlines()))
        write_page(picture, rows, f"Survey {number}", folder / "pages")
        write_page(picture, shuffled(rows, Random(number)), f"Survey {number}{SHUFFLED}", folder / "pages")
    settings = {"read.min_tables": 1, "questions.single": True}
    release = vqaforge.build_wiki([folder / "pages"], store=folder / "store", name="plotted", set=settings)
    pages = [one.document.title for one in release.questions() if any(source.picture for source in one.evidence)]
    wrong = {title for title in pages if title.endswith(SHUFFLED)}
    print(f"{len(set(pages) - wrong)} of {len(pictures)} charts give {len(pages)} questions on their pictures")
    print(f"{len(wrong)} do so with a shuffled table")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
