"""A second opinion on a table's numbers: does its HTML show those that a query reads?

This shares no code with `vqaforge.tables` or `vqaforge.core.numbers`, not even the HTML parser, so that one fault
cannot fool both. It does not work out what a cell means. It only asks whether the digits on view could be the value,
and says no if it cannot tell.
"""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import closing
from functools import lru_cache

from lxml.html import HtmlElement, document_fromstring

from vqaforge.core.errors import Rejected
from vqaforge.proof.data import Sources
from vqaforge.proof.sandbox import Sandbox

_APART = " ¦ "  # between digits that only meet in the markup
_INLINE = frozenset({"abbr", "b", "em", "font", "i", "small", "span", "strong", "u", "sub"})
_NUMBER = re.compile(r"[.,]?\d+(?:[.,'’ ]\d+)*")
_FRACTION = re.compile(r"(?:(\d+)[ +¦]+)?(\d+)[ ¦]*[⁄/][ ¦]*(\d+)")
_MINUS = re.compile(r"[-−–]\D{0,4}$")
_MAY_BE_MINUS = re.compile(r"[(▼▽▾↓↘⬇🔻]")
_MEDALS = ("gold", "silver", "bronze")
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u202a-\u202c\u2060\ufeff]")
_WIDEST_SPAN = 1_000
_MOST_PLACES = 500_000


def check_shown(sql: str, sources: Sources, tables: Mapping[str, str]) -> None:
    """Raise `Rejected` unless each column of numbers that the query reads stands, in order, in a column of its table.

    `tables` has the HTML of those sources that have any.
    """
    with closing(Sandbox(sources)) as sandbox:
        sandbox.rows(sql)
        reads = sandbox.reads
    for name, html in tables.items():
        numeric = [column for column in reads[name] if sources[name].is_numeric(column)]
        columns = _columns(html) if numeric else []
        for column in numeric:
            numbers = [value for value in sources[name].column(column) if isinstance(value, int | float)]
            if (matched := max((_found_in_order(numbers, texts) for texts in columns), default=0)) < len(numbers):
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


def _found_in_order(numbers: list[float], texts: list[str]) -> int:
    """Count how many of the numbers the cells show, from the first on. Headers and totals may intervene."""
    cells = iter(texts)
    return next((at for at, number in enumerate(numbers) if not any(shows(t, number) for t in cells)), len(numbers))


@lru_cache(maxsize=32)
def _columns(html: str) -> list[list[str]]:
    """The text of each column, from top to bottom. A cell stands in every place that it covers."""
    groups = document_fromstring(f"<body>{html}").xpath("(//table)[1] | (//table)[1]/*")
    places: dict[tuple[int, int], str] = {}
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
                places |= {(x, y): text for x in range(left, right) for y in range(top, bottom)}
                left = right
                if len(places) > _MOST_PLACES:
                    return []
        first = end
    columns: dict[int, list[str]] = {}
    for (left, _), text in sorted(places.items()):
        columns.setdefault(left, []).append(text)
    return list(columns.values())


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
