"""CSV that is safe to open in a spreadsheet."""

from __future__ import annotations

import csv
import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from vqaforge.export.attribution import Attribution
from vqaforge.export.card import Written
from vqaforge.export.files import create
from vqaforge.export.rows import Row, makings, question_row
from vqaforge.export.selection import Selection

# Some programs skip spaces and invisible characters first, and some take the full-width signs too.
_FORMULA = re.compile("[\t\r\n]|[\\s\0-\x1f\u200b-\u200f\u2060\ufeff]*[-=+@＝＋－＠]")
_USAGE = """`questions.csv` has a question a row, in UTF-8 with a byte-order mark. Lists are JSON. The column `{column}`
names files in `evidence/`. A cell that a spreadsheet could run as a formula starts with an apostrophe that is no part
of its text. Import the columns as text, or a spreadsheet may take ids and options for numbers and dates."""


def write(selection: Selection, folder: Path, _: Attribution) -> Written:
    """With the evidence beside it."""
    write_sheet(folder / "questions.csv", _rows(selection, folder))
    return Written(_USAGE.format(column="image" if selection.of_images else "files"))


def write_sheet(path: Path, rows: Iterable[Row]) -> None:
    """The first row gives the header. Excel needs the byte-order mark to read UTF-8."""
    with create(path, "utf-8-sig") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_ALL)
        for at, row in enumerate(rows):
            if at == 0:
                file.write(",".join(row) + "\r\n")
            writer.writerow(map(safe_cell, row.values()))


def safe_cell(value: object) -> str:
    """As text that no spreadsheet runs."""
    text = json.dumps(value, ensure_ascii=False) if isinstance(value, list) else "" if value is None else str(value)
    return f"'{text}" if _FORMULA.match(text) else text


def _rows(selection: Selection, folder: Path) -> Iterator[Row]:
    for one in selection.questions():
        row = question_row(selection, one)
        if selection.of_images:
            yield row | {"image": selection.copy(one.image, folder, "evidence")}
            continue
        first = {name: row.pop(name) for name in ("id", "split", "question")}
        options = dict(zip("ABCD", row.pop("options"), strict=True))
        files = [selection.copy(source.file, folder, "evidence") for source in one.evidence]
        del row["proof"], row["difficulty"]
        captions = [source.caption or source.label for source in one.evidence]
        sources = {"files": files, "captions": captions, "sql": one.proof and one.proof.sql}
        yield first | options | row | sources | makings(selection, one)
