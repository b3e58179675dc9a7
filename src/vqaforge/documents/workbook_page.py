"""A workbook or a CSV file as a page: a section for each sheet, and a caption for each table that has a title."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace
from html import escape

from vqaforge.core.document import Document, LeftOut, Page
from vqaforge.core.errors import Rejected
from vqaforge.core.numbers import decimal_mark
from vqaforge.core.sheets import Sheet, Workbook
from vqaforge.core.titles import choose_title, names_a_subject, without_number
from vqaforge.documents.decimal_marks import Mark, marks_shown
from vqaforge.documents.layout import Block, filled, find_blocks
from vqaforge.documents.sheet_table import MAX_ROWS, UNITS, table_html
from vqaforge.tables.grid import MAX_COLUMNS
from vqaforge.tables.header import read_header
from vqaforge.tables.periods import period_in

_LONGEST_TITLE = 16  # words
_CONTROLS = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f]")
_NO_TITLE = re.compile(
    r"(?:notes?|sources?|authors?|date|contact|version|printed|exported|generated|created|prepared|published|updated"
    r"|last updated|downloaded|confidential|draft|filters?|run|user|file|path)\b(?::|$| (?:by|on|at|from) | \d).*"
    r"|[*†(\[].*|.*(?:[a-z]{2}\.|[\\@].*|:/.*|(?:^|\s)[~.]?/\S.*)",
    re.IGNORECASE,
)
_UNITS_STATED = re.compile(
    rf"(?:(?:notes?|units?): )?\(?(?:(?:all )?(?:figures|amounts|values|numbers) (?:are )?)?({UNITS.pattern})\)?\.?",
    re.IGNORECASE,
)


def workbook_page(workbook: Workbook, document: Document, given: Mark | None = None) -> Page:
    """Make a page of a file's tables. The `document` has the file's name for a title.

    `given` is the decimal mark of the numbers that show none for certain. Raises `Rejected` if no table can be read.
    """
    if any(sheet.cells and len(sheet.cells[0]) > MAX_COLUMNS for sheet in workbook.sheets):
        raise Rejected("file-too-large", f"the limit is {MAX_COLUMNS} columns on a sheet")
    sheets = [(sheet, find_blocks(_tidied(sheet).cells)) for sheet in workbook.sheets]
    found = [(sheet, block) for sheet, blocks in sheets for block in blocks]
    if not found:
        raise Rejected("too-few-tables", "it has no table with a header and two rows of numbers")
    title = choose_title([*_shared_titles(sheets), workbook.title], document.title)
    columns = (column for _, block in found for column in list(zip(*block.body[:MAX_ROWS], strict=True))[1:])
    marks = {given} if given else {mark for column in columns for mark in marks_shown(column)}
    wanted: Mark = "," if decimal_mark(document.language) == "," else "."
    tables, refused = [], []
    for sheet, block in found:
        *headings, caption = _labels(sheet, block, title)
        try:
            tables.append(_headings_html(headings) + table_html(block, caption, marks, wanted))
        except Rejected as rejected:
            refused.append(LeftOut(f"sheet {sheet.name}" if sheet.name else "", rejected.reason, rejected.detail))
    if not tables:
        raise Rejected(refused[0].reason, ", ".join(filter(None, (refused[0].part, refused[0].detail))))
    hidden = [LeftOut(part, "hidden", "what a workbook hides is not read") for part in workbook.hidden]
    return Page(replace(document, title=title), "\n".join(tables), left_out=(*refused, *hidden))


def _headings_html(headings: Sequence[str]) -> str:
    """Write a table's headings. An empty one keeps a table without any from standing under those of the last."""
    return "".join(f"<h{level}>{escape(text)}</h{level}>" for level, text in enumerate(headings or [""], 2))


def _tidied(sheet: Sheet) -> Sheet:
    """Put each cell's text on one line, without control characters."""
    for cell in {cell for row in sheet.cells for cell in row if cell.text}:
        cell.text = " ".join(unicodedata.normalize("NFC", _CONTROLS.sub("", cell.text)).split())
    return sheet


def _titles(lines: Sequence[str]) -> list[str]:
    """Keep the lines that are titles, and not sentences, units, paths or the details of an export."""
    short = (without_number(line) for line in lines if len(line.split()) <= _LONGEST_TITLE)
    return [line for line in short if not _NO_TITLE.fullmatch(line) and not _UNITS_STATED.fullmatch(line)]


def _shared_titles(sheets: Sequence[tuple[Sheet, list[Block]]]) -> Iterator[str]:
    """Yield what may be the title of the whole file: the line above every sheet's first table, or that of a cover."""
    firsts = [_titles(blocks[0].above) for _, blocks in sheets if blocks]
    is_one_table = sum(len(blocks) for _, blocks in sheets) == 1
    if len({titles[0] if titles else "" for titles in firsts}) == 1 and (is_one_table or firsts[1:] or firsts[0][1:]):
        yield from firsts[0][:1]
    cover, blocks = sheets[0]
    if not blocks:
        yield from _titles([cells[0].text for row in cover.cells if (cells := filled(row))][:1])


def _labels(sheet: Sheet, block: Block, title: str) -> list[str]:
    """Return the headings of a table and, last, its caption, which has any units that a line above or below states."""
    own = [line for line in _titles(block.above) if names_a_subject(line) or period_in(line)][-2:]
    if len(own) == 2 and not names_a_subject(own[1]):  # a year below the title
        own = [" ".join(own)]
    stated = (_UNITS_STATED.fullmatch(line) for line in (*block.above, *block.notes))
    units = next((f"({match[1].strip('() ')})" for match in stated if match), "")
    labels = [line for line in own if line != title or units or read_header((), line).scale]
    name = without_number(sheet.name.replace("_", " "))
    is_needed = (names_a_subject(name) or period_in(name)) and name.lower() not in " ".join([title, *labels]).lower()
    *headings, caption = labels or [""]
    return [*[name] * bool(is_needed), *(one for one in headings if one != title), f"{caption} {units}".strip()]
