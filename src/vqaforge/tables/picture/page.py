"""An evidence page as what is to be drawn: its headings, its grid of cells and its note."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from vqaforge.core.errors import Rejected
from vqaforge.core.numbers import read_quantity
from vqaforge.core.page_limits import check_page
from vqaforge.imaging.bidi import runs_right_to_left
from vqaforge.tables.grid import Grid, Slot, build_grid
from vqaforge.tables.picture.runs import Look, Paragraph, look_of, paragraphs_of
from vqaforge.tables.structure import split_at_headers
from vqaforge.tables.summaries import all_headings, is_banner

UNREADABLE = "table-unreadable"
# No more than these could fit, so the work of laying them out is spared.
MAX_CELLS = 8_000
MAX_CHARACTERS = 40_000
_NUMERIC_SHARE = 0.7
_DEEPEST_RAGGED_HEADER = 2  # rows


@dataclass(slots=True, eq=False)
class Cell:
    """A `td`, a `th` or a gap. Every place of the grid that it covers holds this same object."""

    number: int | None  # among the page's `td` and `th` elements, from 0
    paragraphs: tuple[Paragraph, ...]
    look: Look
    heading: bool = False


class Area(NamedTuple):
    """The rows and columns that a cell covers, each up to but not including the last number."""

    cell: Cell
    top: int
    left: int
    bottom: int
    right: int


@dataclass(frozen=True)
class TablePage:
    language: str
    title: tuple[Paragraph, ...]
    caption: tuple[Paragraph, ...]
    note: tuple[Paragraph, ...]
    rows: list[list[Cell]]
    headers: frozenset[int]  # the rows that are titles or headers
    subheadings: frozenset[int]  # the rows of the body that are one heading across the table
    above: list[tuple[int, ...]]  # for each row, those to repeat over it if it starts a block
    numeric: frozenset[int]  # columns
    text: str  # all of it

    @property
    def rtl(self) -> bool:
        return runs_right_to_left(self.language)

    @cached_property
    def areas(self) -> list[Area]:
        return list(areas_of(self.rows))

    @cached_property
    def has_grouped_columns(self) -> bool:
        """Whether some header spans several columns, but not all."""
        return any(1 < len(set(self.rows[at])) < len(self.rows[at]) for at in self.headers)


def read_page(html: str) -> TablePage:
    """Read a page of `evidence_html` or `composed_html`. Raise `Rejected` if it has no table, or far too much."""
    try:
        check_page(html)
        return _read(LexborHTMLParser(html))
    except Rejected as rejected:
        raise Rejected(UNREADABLE, rejected.detail) from None


def _read(tree: LexborHTMLParser) -> TablePage:
    table = tree.css_first("table")
    if table is None or not (nodes := table.css("td, th")):
        raise Rejected(UNREADABLE, "it has no cells")
    title, note = (_paragraphs(tree.css(selector)) for selector in ("h1", "body > p"))
    caption = _paragraphs([child for child in table.iter() if child.tag == "caption"])
    cells = _cells(table, {node.mem_id: number for number, node in enumerate(nodes)})
    grid = build_grid(table)  # only now, since it takes struck-out text out of the tree
    paragraphs = (*title, *caption, *note, *(one for cell in cells.values() for one in cell.paragraphs))
    text = " ".join(text for paragraph in paragraphs for text, _ in paragraph)
    if not grid or len(grid) * len(grid[0]) > MAX_CELLS or len(text) > MAX_CHARACTERS:
        raise Rejected(UNREADABLE, f"a picture takes 1 to {MAX_CELLS:,} cells and {MAX_CHARACTERS:,} characters")
    rows = [[cells[slot.node.mem_id] if slot.node else Cell(None, (), Look()) for slot in row] for row in grid]
    headers, subheadings, above = _headers(grid)
    numeric = _numeric_columns([row for at, row in enumerate(grid) if at not in headers])
    language = tree.css("html")[0].attributes.get("lang") or "en"
    return TablePage(language, title, caption, note, rows, headers, subheadings, above, numeric, text)


def _paragraphs(nodes: Sequence[LexborNode]) -> tuple[Paragraph, ...]:
    return tuple(paragraph for node in nodes for paragraph in paragraphs_of(node, look_of(node, Look())))


def _cells(table: LexborNode, numbers: dict[int, int]) -> dict[int, Cell]:
    """Read the table's own cells, by their nodes' ids."""
    cells = {}
    of_table = look_of(table, Look())
    for row in (row for group in table.iter() for row in group.iter() if row.tag == "tr"):
        of_row = look_of(row, of_table)
        for node in row.iter():
            if (id_ := node.mem_id) in numbers:
                look = look_of(node, of_row)
                cells[id_] = Cell(numbers[id_], paragraphs_of(node, look), look, node.tag == "th")
    return cells


def _headers(grid: Grid) -> tuple[frozenset[int], frozenset[int], list[tuple[int, ...]]]:
    """Return the rows that are headers, those that are subheadings, and the rows that each row stands under."""
    place = {id(row): at for at, row in enumerate(grid)}
    titles, parts = split_at_headers(grid)
    header_rows, rows = parts[0]
    if not header_rows:  # one that is too ragged to name the columns by is still needed in every block
        depth = len(list(takewhile(_is_mostly_headings, rows[:-1][:_DEEPEST_RAGGED_HEADER])))
        parts[0] = rows[:depth], rows[depth:]
    title = tuple(place[id(row)] for row in titles)
    starts = {place[id(header[0])]: tuple(place[id(row)] for row in header) for header, _ in parts if header}
    body = {place[id(row)] for _, rows in parts for row in rows}
    repeats = {at for at, row in enumerate(grid) if at not in body and all_headings(row)}
    headers = frozenset({*title, *repeats, *(at for rows in starts.values() for at in rows)})
    subheadings = frozenset(at for at in body if is_banner(row := grid[at]) and row[len(row) // 2].emphasised)
    above = []
    header: tuple[int, ...] = ()
    subheading: tuple[int, ...] = ()
    for at in range(len(grid)):
        if at in starts:
            header, subheading = starts[at], ()
        elif at in subheadings:
            subheading = (at,) if all_headings(grid[at]) else ()
        above.append(tuple(row for row in (*title, *(() if at in headers else (*header, *subheading))) if row < at))
    return headers, subheadings, above


def _is_mostly_headings(row: Sequence[Slot]) -> bool:
    return 2 * sum(slot.heading for slot in row) > sum(slot.node is not None for slot in row)


def _numeric_columns(body: Grid) -> frozenset[int]:
    numeric = set()
    for at, slots in enumerate(zip(*body, strict=True)):
        texts = [slot.text for slot in slots if slot.width == 1 and any(map(str.isalnum, slot.text))]
        if texts and sum(map(_is_number, texts)) >= _NUMERIC_SHARE * len(texts):
            numeric.add(at)
    return frozenset(numeric)


def _is_number(text: str) -> bool:
    """Whether a text is a quantity, or has no letters, as `(6,000)` and `3–1` have none."""
    return not any(map(str.isalpha, text)) or read_quantity(text) is not None


def areas_of(rows: Sequence[Sequence[Cell]]) -> Iterator[Area]:
    """Cover the rows with rectangles. A cell that another's span cuts through has one for each of its pieces."""
    reach = [0] * len(rows[0])  # for each column, the first row that is not yet covered
    for top, row in enumerate(rows):
        for left, cell in enumerate(row):
            if reach[left] > top:
                continue
            right, bottom = left + 1, top + 1
            while right < len(row) and row[right] is cell and reach[right] <= top:
                right += 1
            while bottom < len(rows) and rows[bottom][left:right] == row[left:right]:
                bottom += 1
            reach[left:right] = [bottom] * (right - left)
            yield Area(cell, top, left, bottom, right)
