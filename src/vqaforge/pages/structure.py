"""Telling a grid's rows apart: title, headers, entities and summaries."""

from __future__ import annotations

import re
from dataclasses import dataclass

from vqaforge.pages.grid import EMPTY, Grid, Slot
from vqaforge.pages.markup import one_line
from vqaforge.pages.numbers import read_quantity

_MAX_HEADER_ROWS = 5
_SUMMARY = re.compile(
    r"(?:(?:grand|sub|career|club|team|season|league|overall|national|combined)[- ]?)?totals?\b.{0,40}"
    r"|.{1,30} (?:sub)?totals?(?: \(.*\))?|sum|overall|career|averages?|mean|median|all|world|combined|team|own goals?"
    r"|(?:voter )?turn ?out|majority|plurality|swing|electorate|quota|margin(?: of victory)?|abstentions?"
    r"|(?:registered|eligible) (?:electors|voters).{0,20}|electors on the lists?"
    r"|(?:(?:in)?valid|(?:in)?formal|blank|null|void|spoilt|spoiled|rejected)"
    r"(?:\W.{0,30})?(?:votes?|ballots?|papers)(?:\W.{0,20})?"
    r"|.{1,40} (?:hold|gain from .+)|sources?:.*|notes?:.*"
    r"|gesamt|insgesamt|summe|totale|totaal|totais|ensemble|razem|celkem|итого|всего|合計|合计|总计|總計|합계|المجموع|कुल",
    re.IGNORECASE | re.DOTALL,
)
_HEADER_STYLE = re.compile(r"bold|background", re.IGNORECASE)


@dataclass(frozen=True)
class Structure:
    """A grid, sorted into its parts."""

    title: str | None
    header: Grid
    body: Grid
    summary_rows: list[int]
    regular: bool


def find_structure(grid: Grid) -> Structure:
    """Split a grid into title rows, header rows and body."""
    rows = [row for row in grid if any(slot.text or slot.picture for slot in row)]
    titles: list[str] = []
    while len(rows) > 1 and len(titles) < 3 and _is_banner(rows[0]):
        titles.append(one_line(next((slot.text for slot in rows.pop(0) if slot.text), "")))
    depth = _header_depth(rows)
    header = rows[:depth]
    repeats = [[one_line(slot.text) for slot in row] for row in header]
    body: Grid = []
    summary, regular = [], True
    for row in rows[depth:]:
        if _is_repeat(row, repeats):
            continue
        if _is_banner(row) or _is_summary(row):
            summary.append(len(body))
        elif _all_headings(row) and not all(_all_headings(other) for other in rows[depth : depth + 3]):
            summary.append(len(body))
            # Bold numbers are a total without a label; bold words start another table.
            regular = regular and (_has_number(row) or row is rows[-1])
        body.append(row)
    if len(body) > 3 and len(body) - 1 not in summary and _adds_up(body, summary):
        summary.append(len(body) - 1)
    return Structure(" – ".join(filter(None, titles)) or None, header, body, summary, regular)


def _is_banner(row: list[Slot]) -> bool:
    """One cell across the table, or nearly."""
    widest = row[len(row) // 2]
    if widest.width < max(2, len(row) - 1):
        return False
    return all(slot is widest or not slot.text for slot in row)


def _all_headings(row: list[Slot]) -> bool:
    return all(slot.heading or not slot.text for slot in row) and sum(slot.heading for slot in row) * 2 > len(row)


def _has_number(row: list[Slot]) -> bool:
    return any(read_quantity(slot.text) for slot in row)


def _header_depth(rows: Grid) -> int:
    if len(rows) < 2:
        return int(bool(rows) and _all_headings(rows[0]))
    if not _all_headings(rows[0]) and not _acts_as_header(rows):
        return 0
    depth = 1
    while depth < min(len(rows) - 1, _MAX_HEADER_ROWS) and _continues_header(rows[depth - 1], rows[depth]):
        depth += 1
    return depth


def _continues_header(above: list[Slot], row: list[Slot]) -> bool:
    if _is_banner(row) or _is_summary(row):
        return False
    pairs = list(zip(above, row, strict=True))
    hangs_down = any(upper is lower and upper is not EMPTY for upper, lower in pairs)
    subdivides = any(upper.width > lower.width and lower.text for upper, lower in pairs)
    if _all_headings(row):
        return hangs_down or subdivides or not _has_number(row)
    own = [lower for upper, lower in pairs if upper is not lower and lower.text]
    return subdivides and (hangs_down or (all(map(_is_emphasised, own)) and not _has_number(own)))


def _acts_as_header(rows: Grid) -> bool:
    """A first row of `td` cells that is set apart by style, or by words above numbers."""
    first = [slot for slot in rows[0] if slot.text]
    if len(first) < 2 or len(first) * 2 < len(rows[0]):
        return False
    if all(map(_is_emphasised, first)) and not all(_is_emphasised(slot) for slot in rows[-1] if slot.text):
        return sum(bool(read_quantity(slot.text)) for slot in first) * 2 < len(first) and not read_quantity(
            first[0].text
        )
    if any(character.isdigit() for slot in first for character in slot.text):
        return False
    return any(
        len(top.text) > 1 and all(read_quantity(s.text) for s in rest) for top, *rest in zip(*rows[:5], strict=True)
    )


def _is_emphasised(slot: Slot) -> bool:
    if slot.heading or slot.node is None:
        return True
    if (bold := slot.node.css_first("b, strong")) and bold.text().split() == slot.node.text().split():
        return True
    styled = [slot.node.attributes, slot.node.parent.attributes if slot.node.parent else {}]
    return any("bgcolor" in found or _HEADER_STYLE.search(found.get("style") or "") for found in styled)


def _is_repeat(row: list[Slot], header: list[list[str]]) -> bool:
    for names in header:
        if row[0].text[:1] == names[0][:1] or row[-1].text[:1] == names[-1][:1]:
            same = sum(name != "" and one_line(slot.text) == name for slot, name in zip(row, names, strict=True))
            if same and same >= 0.8 * sum(map(bool, names)) and (len(names) > 1 or row[0].heading):
                return True
    return False


def names_a_summary(text: str) -> bool:
    """Whether a label is `Total` or the like."""
    return len(text) < 200 and bool(_SUMMARY.fullmatch(text.rstrip(":*† ")))


def _is_summary(row: list[Slot]) -> bool:
    """The row's first words are `Total` or the like. After a year or a rank, they must stand out too."""
    numbered = False
    for slot in row[:4]:
        if not any(map(str.isalpha, slot.text)):
            numbered = numbered or any(map(str.isdigit, slot.text))
            continue
        if names_a_summary(slot.text):
            return not (numbered or slot.link_text == slot.text) or slot.width > 1 or _is_emphasised(slot)
        if slot.row == row[-1].row:  # a label that hangs down from above says nothing of this row
            return False
    return False


def _adds_up(body: Grid, summary: list[int]) -> bool:
    """The last row is the sum of the others, whatever it is called."""
    entities = [row for at, row in enumerate(body[:-1]) if at not in summary]
    sums = numeric = 0
    for column, slot in enumerate(body[-1]):
        if (total := read_quantity(slot.text)) and total.with_point:
            parts = [q.with_point for row in entities if (q := read_quantity(row[column].text)) and q.with_point]
            numeric += 1
            sums += len(parts) > 2 and total.with_point >= 10 and abs(sum(parts) - total.with_point) < 1e-6
    return sums > 0 and sums * 2 >= numeric
