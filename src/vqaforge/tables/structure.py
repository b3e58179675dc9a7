"""Telling a grid's rows apart: title, headers and body."""

from __future__ import annotations

import re
from dataclasses import dataclass
from itertools import pairwise

from vqaforge.core.numbers import read_quantity
from vqaforge.tables.grid import EMPTY, Grid, Slot
from vqaforge.tables.markup import one_line
from vqaforge.tables.summaries import all_headings, find_summaries, is_banner, names_a_summary

_MAX_HEADER_ROWS = 5
_MAX_PARTS = 50
_PERIOD = re.compile(r"(?:FY ?)?(1[5-9]|20)[0-9]{2}(?:[-–/][0-9]{2,4})?\W?")


@dataclass(frozen=True)
class Structure:
    """The rows under one header, sorted into their kinds."""

    title: str | None
    header: Grid
    body: Grid
    summary_rows: list[int]
    unsure_rows: list[int]


def find_structures(grid: Grid, language: str, *, one_header: bool = False) -> list[Structure]:
    """Sort a grid's rows into their kinds, with one structure for each header, unless it is known to have one."""
    banners, parts = split_at_headers(grid, 1 if one_header else _MAX_PARTS)
    titles = (one_line(next((slot.text for slot in row if slot.text), "")) for row in banners)
    title = " – ".join(one for one in titles if one and not _is_a_subheading(one, parts[0][1])) or None
    return [Structure(title, header, body, *find_summaries(header, body, language)) for header, body in parts if body]


def split_at_headers(grid: Grid, most: int = _MAX_PARTS) -> tuple[Grid, list[tuple[Grid, Grid]]]:
    """Return the title rows, and a header and body for each different header that stands among the rows."""
    rows = [row for row in grid if any(slot.text or slot.picture for slot in row)]
    titles: Grid = []
    while len(rows) > 1 and len(titles) < 3 and is_banner(rows[0]):
        titles.append(rows.pop(0))
    at = _header_depth(rows)
    parts: list[tuple[Grid, Grid]] = [(rows[:at], [])]
    plain_body = not all(map(all_headings, rows[at : at + 3]))
    names = _names(rows[:at])
    while at < len(rows):
        body, row = parts[-1][1], rows[at]
        if _is_repeat(row, names):
            at += 1
        elif body and plain_body and len(parts) < most and _starts_a_header(rows, at, names, body[-1]):
            depth = _depth_below(rows[at : at + _MAX_HEADER_ROWS + 1])
            parts.append((rows[at : at + depth], []))
            names, at = _names(parts[-1][0]), at + depth
        else:
            body.append(row)
            at += 1
    return titles, parts


def _is_a_subheading(title: str, body: Grid) -> bool:
    """Whether a title heads only the first rows, as `Group A` does if `Group B` stands among the later ones."""
    stem = title.rpartition(" ")[0]
    banners = (one_line(row[len(row) // 2].text) for row in body if stem and is_banner(row))
    return any(banner != title and banner.rpartition(" ")[0] == stem for banner in banners)


def _names(header: Grid) -> list[list[str]]:
    return [[_letters(slot) for slot in row] for row in header]


def _letters(slot: Slot) -> str:
    """Drop the case, spacing and full stops in which two printings of one header differ."""
    return "".join((one_line(slot.text) if slot.heading else slot.text).split()).replace(".", "").casefold()


def _numbers(row: list[Slot]) -> list[Slot]:
    return [slot for slot in row if read_quantity(slot.text)]


def _is_summary(row: list[Slot]) -> bool:
    return any(names_a_summary(slot.text) for slot in row[:1] if slot.row == row[-1].row)


def _header_depth(rows: Grid) -> int:
    if len(rows) < 2:
        return int(bool(rows) and all_headings(rows[0]))
    headed = all_headings(rows[0]) or _acts_as_header(rows) or (_lists_periods(rows[0]) and not _lists_periods(rows[1]))
    return _depth_below(rows) if headed else 0


def _depth_below(rows: Grid) -> int:
    depth = 1
    while depth < min(len(rows) - 1, _MAX_HEADER_ROWS) and _continues_header(rows[depth - 1], rows[depth]):
        depth += 1
    return depth


def _continues_header(above: list[Slot], row: list[Slot]) -> bool:
    if is_banner(row) or _is_summary(row):
        return False
    pairs = list(zip(above, row, strict=True))
    hangs_down = any(upper is lower and upper is not EMPTY for upper, lower in pairs)
    subdivides = any(upper.width > lower.width and lower.text for upper, lower in pairs)
    own = [lower for upper, lower in pairs if upper is not lower and lower.text]
    if all_headings(row):
        # Numbers that neither divide a header nor date it are the columns' totals.
        totals = len(_numbers(own)) * 2 > len(own) and not all(_PERIOD.fullmatch(s.text) for s in _numbers(own))
        return subdivides or (hangs_down and not totals) or not _numbers(row)
    return subdivides and (hangs_down or (all(slot.emphasised for slot in own) and not _numbers(own)))


def _acts_as_header(rows: Grid) -> bool:
    """Whether a first row of `td` cells is a header, because its style sets it apart or it has words above numbers."""
    first = [slot for slot in rows[0] if slot.text]
    if len(first) < 2 or len(first) * 2 < len(rows[0]):
        return False
    if all(slot.emphasised for slot in first) and not all(slot.emphasised for slot in rows[-1] if slot.text):
        return len(_numbers(first)) * 2 < len(first) and not read_quantity(first[0].text)
    if any(character.isdigit() for slot in first for character in slot.text):
        return False
    return any(
        len(top.text) > 1 and all(read_quantity(s.text) for s in rest) for top, *rest in zip(*rows[:5], strict=True)
    )


def _lists_periods(row: list[Slot]) -> bool:
    """Whether a label is followed by years in order, or by 1, 2, 3, as in a table that lies on its side."""
    label, *texts = (slot.text for slot in row)
    if len(texts) < 2 or read_quantity(label):
        return False
    if all(map(_PERIOD.fullmatch, texts)):
        return len({earlier < later for earlier, later in pairwise(texts)}) == 1 and len(set(texts)) == len(texts)
    return len(texts) > 2 and row[0].heading and texts == [str(number + 1) for number in range(len(texts))]


def _is_repeat(row: list[Slot], header: list[list[str]]) -> bool:
    """Whether the row says again what a row of the header says, perhaps with some cells left blank."""
    for names in header:
        if row[0].text[:1].casefold() == names[0][:1] or row[-1].text[:1].casefold() == names[-1][:1]:
            own = max(slot.row for slot in row) if len(header) == 1 else None  # the others hang down from the body
            said = [
                _letters(slot) == name
                for slot, name in zip(row, names, strict=True)
                if slot.text and name and own in (None, slot.row)
            ]
            if said and all(said) and len(said) >= 0.7 * sum(map(bool, names)) and (len(names) > 1 or row[0].heading):
                return True
    return False


def _starts_a_header(rows: Grid, at: int, header: list[list[str]], before: list[Slot]) -> bool:
    """Whether a row in the body names the columns anew. Bold numbers are a total, unless the header too has years."""
    row = rows[at]
    # Most rows are told at once by a number. Only a cell that is a heading may begin with one, as `1st leg` does.
    numbered = (slot for slot in row if slot.text[:1].isdigit() and not _PERIOD.fullmatch(slot.text))
    if at == len(rows) - 1 or any(not slot.heading or slot is row[-1] for slot in numbered):
        return False
    cells, names = [slot for slot in dict.fromkeys(row) if slot.text], {name for line in header for name in line}
    if len(cells) < 2 or _is_summary(row):
        return False
    if numbers := _numbers(cells):
        dated = all(_PERIOD.fullmatch(slot.text) for slot in numbers) and any(map(_PERIOD.fullmatch, names))
        return dated and (all_headings(row) or _lists_periods(row))
    if all_headings(row) or sum(_letters(slot) in names for slot in cells) >= max(2, 0.6 * len(cells)):
        return True
    # In `td` cells, a header shows as different words, set apart, between the numbers of its columns.
    words = [
        slot.text
        for above, slot, below in zip(before, row, rows[at + 1], strict=True)
        if slot.width == 1 and slot.text[:1].isalpha() and read_quantity(above.text) and read_quantity(below.text)
    ]
    return len(set(words)) == len(words) > 0 and all(slot.emphasised for slot in cells) and not before[-1].emphasised
