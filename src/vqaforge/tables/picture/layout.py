"""How wide the columns are, how high the rows, and where a long table goes on in another block."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from typing import NamedTuple

from vqaforge.core.errors import Rejected
from vqaforge.tables.picture.lines import Line, Setter
from vqaforge.tables.picture.page import UNREADABLE, Area, TablePage, areas_of
from vqaforge.tables.picture.runs import Paragraph
from vqaforge.tables.picture.styles import COMPACT, Metrics

# In pixels, for either side of the picture.
PREFERRED_SIDE = 1600
MAX_SIDE = 2400

MARGIN = 16
_GUTTER = 24
_SHORT = 800  # a table no higher than this stays in one piece
_TALLEST_SHAPE = 1.8  # height over width, beyond which blocks side by side are better
_STACKED_BLOCK = 1100
_NARROWEST_TITLE = 440
_MOST_STRETCH = 1.6  # of a table that is narrower than its headings
_MEASURES = (28, 20, 15, 11, 8, 5, 0)  # ems at which cells wrap, tried in turn until the table is narrow enough
_HEADER_MEASURE = 9


class Text(NamedTuple):
    """Lines above or below the table."""

    lines: list[Line]
    setter: Setter
    top: int

    @property
    def bottom(self) -> int:
        return self.top + (len(self.lines) * self.setter.leading + 8 if self.lines else 0)


@dataclass(frozen=True)
class Block:
    """Some of the table's rows, under the headers that they need."""

    rows: Sequence[int]
    cells: list[tuple[Area, list[Line]]]  # an area counts the block's own rows
    edges: list[int]  # of its rows, from its top
    left: int = 0
    top: int = 0

    @property
    def height(self) -> int:
        return self.edges[-1]


@dataclass(frozen=True)
class Layout:
    """Where everything goes on a page that runs left to right."""

    width: int
    height: int
    metrics: Metrics
    setter: Setter
    edges: list[int]  # of the columns, from a block's left
    blocks: list[Block]
    title: Text
    caption: Text
    note: Text

    @property
    def side(self) -> int:
        return max(self.width, self.height)


def lay_out(page: TablePage, metrics: Metrics) -> Layout:
    """Return the first layout of the preferred size, or else the smallest. Raise `Rejected` if that is too large."""
    tried = []
    for one, widest in dict.fromkeys(((metrics, PREFERRED_SIDE), (COMPACT, PREFERRED_SIDE), (COMPACT, MAX_SIDE))):
        tried.append(_layout(page, one, widest))
        if tried[-1].side <= PREFERRED_SIDE:
            break
    best = min(tried, key=lambda layout: layout.side)
    if best.side > MAX_SIDE:
        size = f"{best.width:,} by {best.height:,} pixels"
        raise Rejected(UNREADABLE, f"its picture would be {size}, and the limit is {MAX_SIDE:,} each way")
    return best


def _layout(page: TablePage, metrics: Metrics, widest: int) -> Layout:
    setter = Setter(metrics.family, metrics.size, page.language)
    room = widest - 2 * MARGIN
    for ems in _MEASURES:
        if sum(widths := _column_widths(page, metrics, setter, ems)) <= room:
            break
    edges = [0, *accumulate(widths)]
    blocks = _arranged(_Rows(page, metrics, setter, edges), room)
    width = max(block.left for block in blocks) + edges[-1]

    def text(paragraphs: Sequence[Paragraph], size: int, top: int) -> Text:
        own = Setter(metrics.family, size, page.language)
        return Text(own.lines(paragraphs, max(width, _NARROWEST_TITLE)), own, top)

    title = text(page.title, metrics.size + 2, MARGIN)
    caption = text(page.caption, metrics.size, title.bottom)
    if len(blocks) == 1 and (headings := max((one.width for one in title.lines + caption.lines), default=0)) > width:
        _stretch(widths, 0, len(widths), width := min(headings, round(_MOST_STRETCH * width)))
        edges = [0, *accumulate(widths)]
        blocks = [_Rows(page, metrics, setter, edges).block(0, len(page.rows))]
    blocks = [replace(block, left=MARGIN + block.left, top=caption.bottom + block.top) for block in blocks]
    note = text(page.note, metrics.size, max(block.top + block.height for block in blocks) + 8)
    width = max([width, *(line.width for one in (title, caption, note) for line in one.lines)])
    return Layout(width + 2 * MARGIN, note.bottom + MARGIN - 8, metrics, setter, edges, blocks, title, caption, note)


def _column_widths(page: TablePage, metrics: Metrics, setter: Setter, ems: int) -> list[int]:
    padding = 2 * metrics.across + 1
    widths = [padding] * len(page.rows[0])
    for cell, top, left, _, right in sorted(page.areas, key=lambda area: area.right - area.left):
        measure = (min(ems, _HEADER_MEASURE) if top in page.headers else ems) * metrics.size
        if right - left > 1:
            measure = max(measure * min(right - left, 2), sum(widths[left:right]) - padding)
        lines = setter.lines(cell.paragraphs, measure)
        _stretch(widths, left, right, max([line.width for line in lines], default=0) + padding)
    return widths


def _stretch(sizes: list[int], start: int, end: int, needed: int) -> None:
    """Share out among some rows or columns what they lack of a size."""
    if (lacking := needed - sum(sizes[start:end])) > 0:
        each, rest = divmod(lacking, end - start)
        for at in range(start, end):
            sizes[at] += each + (at - start < rest)


@dataclass(frozen=True)
class _Rows:
    """Makes blocks of a table whose columns have their widths."""

    page: TablePage
    metrics: Metrics
    setter: Setter
    edges: list[int]

    def block(self, start: int, end: int) -> Block:
        page, edges, leading = self.page, self.edges, self.setter.leading
        rows = (*page.above[start], *range(start, end))
        areas = page.areas if end - start == len(page.rows) else areas_of([page.rows[at] for at in rows])
        across, down = 2 * self.metrics.across + 1, 2 * self.metrics.down + 1
        cells = [
            (one, self.setter.lines(one.cell.paragraphs, edges[one.right] - edges[one.left] - across)) for one in areas
        ]
        heights = [down] * len(rows)
        for area, lines in sorted(cells, key=lambda pair: pair[0].bottom - pair[0].top):
            _stretch(heights, area.top, area.bottom, len(lines) * leading + down)
        return Block(rows, cells, [0, *accumulate(heights)])

    def cut(self, whole: Block, count: int) -> list[Block]:
        """Cut the table between rows into at most this many blocks, of about one height."""
        page = self.page
        heads = page.headers | page.subheadings
        # A block neither ends with a heading nor holds only the last row.
        allowed = [at for at in range(2, len(page.rows) - 1) if at - 1 not in heads]
        spanned = {at for area in page.areas for at in range(area.top + 1, area.bottom)}
        first = whole.edges[min(set(range(len(page.rows))) - page.headers, default=0)]
        share = (whole.height - first) / count

        def nearest(target: float) -> int:
            """Prefer a place where no span is cut, if there is one nearby."""
            return min(allowed, key=lambda at: abs(whole.edges[at] - target) + (at in spanned) * share / 8, default=0)

        cuts = sorted({0, len(page.rows), *(nearest(first + share * n) for n in range(1, count))})
        return [self.block(start, end) for start, end in pairwise(cuts)]


def _arranged(rows: _Rows, room: int) -> list[Block]:
    """Keep the table whole, or cut it into blocks side by side, or under one another if it is too wide for that."""
    whole, pitch = rows.block(0, len(rows.page.rows)), rows.edges[-1] + _GUTTER
    highest = PREFERRED_SIDE - 8 * MARGIN  # which leaves room for the headings

    def suits(count: int) -> bool:
        return whole.height / count <= min(max(_SHORT, _TALLEST_SHAPE * count * pitch), highest)

    most = max(1, (room + _GUTTER) // pitch)
    if (count := next(filter(suits, range(1, most)), most)) > 1:
        return [replace(block, left=at * pitch) for at, block in enumerate(rows.cut(whole, count))]
    if whole.height <= highest or whole.height > MAX_SIDE:
        return [whole]
    return list(_stacked(rows.cut(whole, math.ceil(whole.height / _STACKED_BLOCK))))


def _stacked(blocks: Sequence[Block]) -> Iterator[Block]:
    top = 0
    for block in blocks:
        yield replace(block, top=top)
        top += block.height + _GUTTER
