"""A second opinion on a table's numbers: does its HTML show those that a query reads?

This shares no code with `vqaforge.tables` or `vqaforge.core.numbers`, not even the HTML parser, so that one fault
cannot fool both. It does not work out what a cell means. It only asks whether the digits on view could be the value,
and says no if it cannot tell.
"""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from functools import lru_cache
from itertools import chain, takewhile
from typing import Literal, NamedTuple

from lxml.html import HtmlElement, document_fromstring

from vqaforge.core.errors import Rejected
from vqaforge.proof.data import Sources
from vqaforge.proof.sandbox import Sandbox

_APART = " ¦ "  # between digits that only meet in the markup
_INLINE = frozenset({"abbr", "b", "em", "font", "i", "small", "span", "strong", "u", "sub"})
_NUMBER = re.compile(r"[.,]?\d+(?:[.,'’ ]\d+)*")
_FRACTION = re.compile(r"(?:(\d+)[ +¦]+)?(\d+)[ ¦]*[⁄/][ ¦]*(\d+)")
_SCORE = re.compile(r"[ ¦]*(?:[A-Za-z]{1,4}[, ¦]*)?\d{1,3}[ ¦]*[-–−][ ¦]*(\d{1,3})(?![\d.,%])")
_MINUS = re.compile(r"[-−–]\D{0,4}$")
_MAY_BE_MINUS = re.compile(r"^\D*\(|[▼▽▾↓↘⬇🔻]")  # a bracket counts only before the first number
_MEDALS = ("gold", "silver", "bronze")
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u202a-\u202c\u2060\ufeff]")
_WIDEST_SPAN = 1_000
_MOST_PLACES = 500_000


class _Cell(NamedTuple):
    text: str
    is_header: bool
    left: int  # the first column that it covers


class _Line(NamedTuple):
    """Cells in the order in which a column of data may run through them."""

    course: Literal["column", "row", "blocks"]  # the last runs down several columns that have one header
    place: int  # of its row, or its first column
    name: tuple[str, ...]  # a column's headers, or a row's first cell
    texts: list[str]


def check_shown(sql: str, sources: Sources, tables: Mapping[str, Sequence[str]]) -> None:
    """Raise `Rejected` unless each column of numbers that the query reads stands, in order, in its source's tables.

    It may run down a column, along a row, or down several columns with one header, and go on in the next table.
    `tables` has the HTML pages of those sources that have any, in the order of their rows.
    """
    with closing(Sandbox(sources)) as sandbox:
        sandbox.rows(sql)
        reads = sandbox.reads
    for name, pages in tables.items():
        numeric = [column for column in reads[name] if sources[name].is_numeric(column)]
        lines = list(map(_lines, pages)) if numeric else []
        for column in numeric:
            numbers = [value for value in sources[name].column(column) if isinstance(value, int | float)]
            if (matched := _most_found(numbers, lines)) < len(numbers):
                raise Rejected("cell-not-shown", f"source {name} does not show {numbers[matched]} under {column}")


def shows(text: str, value: float) -> bool:
    """Whether a cell's first number, or its time or its date, could be the value."""
    text = "".join(
        str(unicodedata.decimal(c)) if c.isdecimal() else c for c in text.replace("٫", ".").replace("٬", ",")
    )
    text = re.sub(r"[¼-¾⅐-⅞]", lambda glyph: " " + unicodedata.normalize("NFKC", glyph[0]), text)
    if not (first := _NUMBER.search(text)):
        return value in (1, 2, 3) and _MEDALS[int(value) - 1] in text.lower()
    has_minus = _MINUS.search(text[: first.start()]) and not re.search(r"\w-$", text[: first.start()])  # not `T-3`
    if (value > 0 and has_minus) or (value < 0 and not has_minus and not _MAY_BE_MINUS.search(text)):
        return False
    return any(math.isclose(abs(value), one, rel_tol=1e-9) for one in _meanings(text, first))


def _meanings(text: str, first: re.Match[str]) -> Iterator[float]:
    if fraction := _FRACTION.match(text, first.start()):
        whole, above, below = map(int, fraction.groups("0"))
        if 0 < above < below:
            yield whole + above / below
    if score := _SCORE.match(text):  # either number may be the team's own
        yield int(score[1])
    # A word or a power of ten after the digits may move the point.
    powers = range(-12, 25) if re.match(r" ?(?:[^\W\d]|×)", text[first.end() :]) else [0]
    for point, group in (".,", ",."):
        digits = re.sub(rf"[{group}'’ ](?=\d{{3}}(?!\d)|\d\d,)", "", first[0]).replace(point, ".")
        if re.fullmatch(r"\d*\.?\d+", digits):
            yield from (float(digits) * 10.0**power for power in powers)
    parts = [float(part.replace(",", ".")) for part in re.findall(r"\d{1,9}(?:[.,]\d{1,9})?", text)[:3]]
    if re.search(r"\d ?(?:[:'′]|h|m)", text):
        for count in (2, 3):
            seconds = sum(part * 60**place for place, part in enumerate(reversed(parts[:count])))
            yield from (seconds, seconds * 60)
    elif dotted := re.fullmatch(r"(\d+)\.(\d\d)", text):
        yield from ((int(dotted[1]) * 60 + int(dotted[2])) * unit for unit in (1, 60))
    if year := re.search(r"(?<!\d)\d{4}(?!\d)", text):  # a query counts days as YYYYMMDD
        days = map(int, re.findall(r"(?<!\d)\d\d?(?!\d)", text))
        yield from (int(year[0]) * 10_000 + month * 100 + day for day in days for month in range(1, 13))


def _most_found(numbers: list[float], tables: list[list[_Line]]) -> int:
    """Count how many of the numbers, from the first on, the best line shows as it runs through the tables."""
    most = 0
    for lead in chain.from_iterable(tables):
        found = 0
        for lines in tables:
            found += max((_found_in_order(numbers[found:], line.texts) for line in _like(lead, lines)), default=0)
        if (most := max(most, found)) == len(numbers):
            break
    return most


def _like(lead: _Line, lines: list[_Line]) -> list[_Line]:
    """Find the lines of a table that go on with one: those of its name or, if none has that, the one in its place."""
    if any(line is lead for line in lines):
        return [lead]
    alike = [line for line in lines if (line.course == "row") == (lead.course == "row")]
    named = [line for line in alike if line.name == lead.name and any(lead.name)]
    return named or [line for line in alike if line.place == lead.place]


def _found_in_order(numbers: list[float], texts: list[str]) -> int:
    """Count how many of the numbers the cells show, from the first on. Headers and totals may intervene."""
    cells = iter(texts)
    return next((at for at, number in enumerate(numbers) if not any(shows(t, number) for t in cells)), len(numbers))


@lru_cache(maxsize=32)
def _lines(html: str) -> list[_Line]:
    """List a table's columns, then the runs of columns that have one header, then its rows."""
    rows: dict[int, dict[int, _Cell]] = {}
    texts: dict[int, list[str]] = {}
    for (left, top), cell in sorted(_places(html).items()):
        rows.setdefault(top, {})[left] = cell
        texts.setdefault(left, []).append(cell.text)
    headers = _header_rows([rows[top] for top in sorted(rows)])
    columns: list[_Line] = []
    blocks: dict[tuple[tuple[str, ...], int], list[_Line]] = {}
    for left, own in texts.items():
        above = [row[left] for row in headers if left in row]
        columns.append(line := _Line("column", left, tuple(cell.text for cell in above), own))
        if any(line.name):  # The columns under one wide header are different measures, not blocks of one.
            blocks.setdefault((line.name, left - above[-1].left), []).append(line)
    runs = [
        run[0]._replace(course="blocks", texts=[text for line in run for text in line.texts])
        for run in blocks.values()
        if len(run) > 1
    ]
    across = ((top, [cell.text for cell in row.values()]) for top, row in rows.items())
    return [*columns, *runs, *(_Line("row", top, (own[0],), own) for top, own in across)]


def _header_rows(rows: list[dict[int, _Cell]]) -> list[dict[int, _Cell]]:
    """Find the first row of several cells, and the rows of header cells that follow it. A title is not among them."""
    divided = [row for row in rows if len({cell.left for cell in row.values()}) > 1]
    return divided[:1] + list(
        takewhile(lambda row: all(one.is_header or not one.text for one in row.values()), divided[1:])
    )


def _places(html: str) -> dict[tuple[int, int], _Cell]:
    """Map each column and row to its cell. A cell stands in every place that it covers."""
    groups = document_fromstring(f"<body>{html}").xpath("(//table)[1] | (//table)[1]/*")
    places: dict[tuple[int, int], _Cell] = {}
    first = 0
    for rows in (group.findall("tr") for group in groups):
        end = first + len(rows)
        for top, row in enumerate(rows, first):
            left = 0
            for cell in row.xpath("td | th"):
                while (left, top) in places:
                    left += 1
                text, right = " ".join(_text(cell).split()), left + min(_span(cell, "colspan") or 1, _WIDEST_SPAN)
                bottom = min(top + (_span(cell, "rowspan") or end), end)
                covering = _Cell(text, cell.tag == "th", left)
                places |= {(x, y): covering for x in range(left, right) for y in range(top, bottom)}
                left = right
                if len(places) > _MOST_PLACES:
                    return {}
        first = end
    return places


def _span(cell: HtmlElement, attribute: str) -> int:
    digits = re.search(r"\d{1,6}", cell.get(attribute, ""))
    return int(digits[0]) if digits else 1


def _text(element: HtmlElement) -> str:
    """Return a cell's text without what is struck out. Digits never run on from one element into another."""
    if element.tag in ("s", "del", "strike") or "line-through" in element.get("style", "").lower():
        return _APART
    parts = [element.text or ""]
    for child in element:
        inner = _text(child) if isinstance(child.tag, str) else ""  # a comment has no tag
        parts += [inner if child.tag in _INLINE else f"{_APART}{inner}{_APART}", child.tail or ""]
    text = ""
    for part in (_INVISIBLE.sub("", part) for part in parts):
        text += _APART + part if text[-1:].isdigit() and part[:1].isdigit() else part
    return text
