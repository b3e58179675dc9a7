"""Laying a table's cells out on a grid, as a browser does."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass

from selectolax.lexbor import LexborNode

from vqaforge.core.errors import Rejected
from vqaforge.tables.markup import cell_of, link_target, picture_text, text_of

# Limits on one table, checked before the work that they bound. Cells and characters count with spans expanded.
MAX_ROWS = 20_000
MAX_COLUMNS = 500
MAX_CELLS = 500_000
MAX_TABLE_TEXT = 32 * 2**20
_SPAN = re.compile(r"\s*\+?0*([0-9]{1,9})")
_EMPHASIS = re.compile(r"bold|background", re.IGNORECASE)
_STRUCK = 's, del, strike, [style*="line-through" i]'
_WIDEST_SPAN = 1000  # browsers stop here


@dataclass(slots=True, eq=False)
class Slot:
    """A `td` or `th`. Every place of the grid that it covers holds this same object."""

    node: LexborNode | None
    text: str
    heading: bool = False
    row: int = -1  # where it starts
    width: int = 1
    link: str | None = None
    link_text: str | None = None
    picture: str | None = None  # the alternative text of an image that stands alone in the cell
    has_icon: bool = False  # an image stands beside its text
    struck: bool = False  # all of its text is struck out

    @property
    def emphasised(self) -> bool:
        """Whether it is a heading, all in bold, or on a colour of its own."""
        if self.heading or self.node is None:
            return self.heading
        if (bold := self.node.css_first("b, strong")) and bold.text().split() == self.node.text().split():
            return True
        styled = [self.node.attributes, self.node.parent.attributes if self.node.parent else {}]
        return any("bgcolor" in found or _EMPHASIS.search(found.get("style") or "") for found in styled)


EMPTY = Slot(None, "")
Grid = list[list[Slot]]
_Placed = tuple[int, Slot, int]  # column, cell, rows covered


def build_grid(table: LexborNode) -> Grid:
    """Lay out a table's rows, all of one length, with spans expanded."""
    slots: dict[int, Slot] = {}
    placed: list[list[_Placed]] = []
    for group in _row_groups(table):
        if len(placed) + len(group) > MAX_ROWS:
            raise _too_large(f"{MAX_ROWS:,} rows")
        _place(group, placed, slots)
    # As in a browser, a column in which no cell starts has no width.
    starts = sorted({column for cells in placed for column, _, _ in cells})
    if len(starts) > MAX_COLUMNS:
        raise _too_large(f"{MAX_COLUMNS} columns")
    if len(placed) * len(starts) > MAX_CELLS:
        raise _too_large(f"{MAX_CELLS:,} cells")
    _strike_out(table, slots)
    _add_links_and_pictures(table, slots)
    return _fill(placed, starts)


def _place(group: list[LexborNode], placed: list[list[_Placed]], slots: dict[int, Slot]) -> None:
    hanging: list[tuple[int, int, int]] = []  # spans from above, rightmost first: columns from and to, row after
    covered = 0
    for number, row in enumerate(group):
        hanging = sorted((span for span in hanging if span[2] > number), reverse=True)
        ahead = hanging[:]
        cells: list[_Placed] = []
        column, at = 0, len(placed)
        for node in row.iter():
            if (tag := node.tag) != "td" and tag != "th":
                continue
            while ahead and ahead[-1][0] <= column:
                column = max(column, ahead.pop()[1])
            slot = slots[node.mem_id] = Slot(node, text_of(node), tag == "th", at)
            height = 1
            if attributes := node.attributes:
                if "colspan" in attributes:
                    slot.width = min(_span(attributes["colspan"]) or 1, _WIDEST_SPAN)
                if "rowspan" in attributes:
                    height = min(_span(attributes["rowspan"]) or len(group), len(group) - number)
                    hanging.append((column, column + slot.width, number + height))
            cells.append((column, slot, height))
            column += slot.width
        placed.append(cells)
        if len(cells) > MAX_COLUMNS:
            raise _too_large(f"{MAX_COLUMNS} columns")
        if (covered := covered + len(cells) + len(hanging)) > 2 * MAX_CELLS:
            raise _too_large(f"{MAX_CELLS:,} cells")


def _fill(placed: list[list[_Placed]], starts: list[int]) -> Grid:
    grid = [[EMPTY] * len(starts) for _ in placed]
    place_of = {column: at for at, column in enumerate(starts)}
    characters = 0
    for number, cells in enumerate(placed):
        for column, slot, height in cells:
            left = place_of[column]
            if height == 1 and slot.width == 1:
                grid[number][left] = slot
                continue
            right = bisect_left(starts, column + slot.width)
            slot.width = right - left
            characters += (len(slot.text) + 1) * slot.width * height
            if characters > MAX_TABLE_TEXT:
                raise _too_large(f"{MAX_TABLE_TEXT:,} characters")
            for row in grid[number : number + height]:
                # Where two spans cross, the one that came first keeps the place.
                row[left:right] = [slot if there is EMPTY else there for there in row[left:right]]
    return [row for row, cells in zip(grid, placed, strict=True) if cells]


def _row_groups(table: LexborNode) -> Iterator[list[LexborNode]]:
    order = {"thead": 0, "tbody": 1, "tfoot": 2}
    for group in sorted((n for n in table.iter() if n.tag in order), key=lambda n: order[n.tag or ""]):
        yield [row for row in group.iter() if row.tag == "tr"]


def _span(attribute: str | None) -> int:
    match = _SPAN.match(attribute or "")
    return int(match[1]) if match else 1


def _strike_out(table: LexborNode, slots: dict[int, Slot]) -> None:
    """Drop struck-out text from each cell. A cell with nothing else keeps that text, and is flagged as struck."""
    altered = []
    for node in table.css(_STRUCK):
        if node.tag in ("tr", "td", "th"):
            for cell in node.iter() if node.tag == "tr" else [node]:
                if slot := slots.get(cell.mem_id):
                    slot.struck = True
        elif slot := _slot_of(node, slots):
            node.insert_before(" ")
            node.decompose(recursive=False)
            altered.append(slot)
    for slot in altered:
        if slot.node and any(map(str.isalnum, rest := text_of(slot.node))):
            slot.text = rest
        else:
            slot.struck = True


def _slot_of(node: LexborNode, slots: dict[int, Slot]) -> Slot | None:
    cell = cell_of(node)
    while cell is not None and cell.mem_id not in slots:  # it is a cell of an inner table
        cell = cell_of(cell)
    return None if cell is None else slots[cell.mem_id]


def _add_links_and_pictures(table: LexborNode, slots: dict[int, Slot]) -> None:
    for node in table.css("a[href], img"):
        if (slot := _slot_of(node, slots)) is None:
            continue
        if node.tag == "img":
            slot.has_icon = bool(slot.text)
            if not slot.text and slot.picture is None:
                slot.picture = picture_text(node) or None
        elif len(words := text_of(node)) > len(slot.link_text or "") and (target := link_target(node)):
            slot.link, slot.link_text = target, words


def _too_large(limit: str) -> Rejected:
    return Rejected("table-too-large", f"the limit is {limit}")
