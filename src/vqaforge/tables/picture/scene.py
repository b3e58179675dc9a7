"""A layout in its style: the rectangles to fill, and the text to stamp on them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from vqaforge.core.geometry import Box
from vqaforge.core.numbers import read_quantity
from vqaforge.imaging.bidi import has_right_to_left, starts_right_to_left, visual_runs
from vqaforge.imaging.colours import RGB, mixed, readable
from vqaforge.imaging.glyphs import ink, measure
from vqaforge.imaging.stencil import Fill, Stamp
from vqaforge.imaging.typeset import END, MIDDLE, START
from vqaforge.tables.picture.layout import MARGIN, Block, Layout, Text
from vqaforge.tables.picture.lines import Line, Setter
from vqaforge.tables.picture.page import Area, TablePage
from vqaforge.tables.picture.runs import SWATCH
from vqaforge.tables.picture.styles import COMPACT, TableStyle

# In ems.
_BELOW_MIDDLE = 0.36  # the baseline, from the middle of its line
_SHIFTS = {1: -0.33, 0: 0.0, -1: 0.16}
_STRIKE = 0.3

_SIGNED = re.compile(r"(?:^|\()[-−+]\d")


class DrawnCell(NamedTuple):
    number: int | None
    box: Box
    stamps: list[Stamp]


class Scene:
    """All that is painted of a page, which is mirrored here if it runs right to left."""

    def __init__(self, page: TablePage, style: TableStyle, layout: Layout) -> None:
        self._page, self._style, self._layout, self._rtl = page, _ruled(style, page, layout), layout, page.rtl
        self._start = END if self._rtl else START
        self._backgrounds: list[Fill] = []
        self._rules: list[Fill] = []
        self.cells: list[DrawnCell] = []
        for block in layout.blocks:
            self._add_block(block)
        self._outside = [
            *self._set_outside(layout.title, style.title or style.ink, centred=False),
            *self._set_outside(layout.caption, style.ink, centred=style.centred),
            *self._set_outside(layout.note, mixed(style.ink, style.paper, 0.2), centred=False),
        ]

    @property
    def fills(self) -> list[Fill]:
        return self._backgrounds + self._rules

    @property
    def stamps(self) -> list[Stamp]:
        return [*self._outside, *(stamp for cell in self.cells for stamp in cell.stamps)]

    def _box(self, left: int, top: int, right: int, bottom: int) -> Box:
        width = self._layout.width
        return (width - right, top, width - left, bottom) if self._rtl else (left, top, right, bottom)

    def _set_outside(self, text: Text, colour: RGB, *, centred: bool) -> list[Stamp]:
        table = self._layout.blocks[-1].left + self._layout.edges[-1]
        right = max([table, *(MARGIN + line.width for line in text.lines)])
        box = self._box(MARGIN, text.top, right, text.top + len(text.lines) * text.setter.leading)
        return self._set(text.lines, text.setter, box, MIDDLE if centred else self._start, colour, self._style.paper)

    def _add_block(self, block: Block) -> None:
        page, style, layout, pad = self._page, self._style, self._layout, self._layout.metrics.across
        xs, ys = [block.left + x for x in layout.edges], [block.top + y for y in block.edges]
        depth = next((at for at, row in enumerate(block.rows) if row not in page.headers), 0)
        for area, lines in block.cells:
            row = block.rows[area.top]
            left, top, right, bottom = box = self._box(xs[area.left], ys[area.top], xs[area.right], ys[area.bottom])
            fill, colour = self._colours(area, row)
            if fill != style.paper:
                self._backgrounds.append((box, fill))
            is_header = row in page.headers
            if style.row_rules or row in page.subheadings or (is_header and area.top > depth):
                self._rules += [((left, y, right + 1, y + 1), style.rule) for y in (top, bottom)]
            elif is_header and area.right - area.left > 1:
                self._rules.append(((left + pad, bottom, right - pad, bottom + 1), style.heavy_rule or style.rule))
            if style.column_rules or (style.row_rules and is_header and page.has_grouped_columns):
                self._rules += [((x, top, x + 1, bottom + 1), style.rule) for x in (left, right)]
            inner = left + pad + 1, top + 1, right - pad, bottom
            stamps = self._set(lines, layout.setter, inner, self._alignment(area, row), colour, fill)
            self.cells.append(DrawnCell(area.cell.number, box, stamps))
        if style.heavy_rule:
            left, _, right, _ = self._box(xs[0], 0, xs[-1], 0)
            for top, thickness in ((ys[0] - 1, 2), (ys[depth], 1), (ys[-1], 2)):
                self._rules.append(((left, top, right + 1, top + thickness), style.heavy_rule))

    def _colours(self, area: Area, row: int) -> tuple[RGB, RGB]:
        """Return a cell's background, and the colour of its text where the page gives none."""
        style = self._style
        if own := area.cell.look.fill:
            return own, style.ink
        if row in self._page.headers:
            return style.header or style.paper, style.header_ink or style.ink
        if area.cell.heading and style.row_header:
            return style.row_header, style.ink
        return (style.stripe if row % 2 else None) or style.body or style.paper, style.ink

    def _alignment(self, area: Area, row: int) -> float:
        page, stated = self._page, area.cell.look.align
        if row in page.headers and (self._style.centred or area.right - area.left > 1):
            return MIDDLE
        if area.right - area.left > 1:
            return MIDDLE if stated is None else stated
        if area.left in page.numeric:
            return END
        # Centred cells would stray from a header that is aligned to the side.
        return stated if stated is not None and self._style.centred else self._start

    def _set(
        self, lines: Sequence[Line], setter: Setter, box: Box, align: float, colour: RGB, fill: RGB
    ) -> list[Stamp]:
        """Set lines in the middle of a box's height."""
        left, top, right, bottom = box
        leading, stamps = setter.leading, []
        top += (bottom - top - leading * len(lines)) // 2
        rtl = _is_rtl(lines, self._rtl)
        for line in lines:
            pen = left + (right - left - line.width) * align
            for text, look, leftwards in visual_runs(line.runs, rtl=rtl):
                font = setter.font(look)
                start, pen = round(pen), pen + measure(text, font)
                baseline = top + round(leading / 2 + setter.size * (_BELOW_MIDDLE + _SHIFTS[look.shift]))
                if (behind := look.fill or fill) != fill:
                    self._backgrounds.append(((start - 1, top, round(pen) + 1, top + leading), behind))
                own = look.colour or colour
                own = own if text == SWATCH else readable(own, behind)
                mask, bearing, rise = ink(font, text, leftwards, ordered=True)
                stamps.append(Stamp(mask, start + bearing, baseline - rise, own, behind))
                for is_drawn, y in (
                    (look.struck, baseline - round(font.size * _STRIKE) - 1),
                    (look.underlined, baseline + 1),
                ):
                    if is_drawn:
                        stamps.append(Stamp.stroke(start, y, round(pen) - start, own, behind))
            top += leading
        return stamps


def _ruled(style: TableStyle, page: TablePage, layout: Layout) -> TableStyle:
    """Add to a style the rules without which this table could be misread."""
    body = [cell for block in layout.blocks for cell in block.cells if block.rows[cell[0].top] not in page.headers]
    # Only a rule shows where a span ends, and a stripe could pass for one of the page's own colours.
    if any(area.bottom - area.top > 1 or area.cell.look.fill for area, _ in body):
        style = replace(style, stripe=None, row_rules=True)
    if not style.stripe and any(len(lines) > 1 for _, lines in body):
        style = replace(style, row_rules=True)
    if layout.metrics == COMPACT or any(1 < area.right - area.left < len(page.rows[0]) for area, _ in body):
        style = replace(style, row_rules=True, column_rules=True)
    return style


def _is_rtl(lines: Sequence[Line], on_rtl_page: bool) -> bool:
    """Whether a text runs right to left. On such a page a score does, like the teams beside it, and `−5` does not."""
    text = " ".join(text for line in lines for text, _ in line.runs)
    if not on_rtl_page:
        return starts_right_to_left(text)
    return has_right_to_left(text) or not (any(map(str.isalpha, text)) or _SIGNED.search(text) or read_quantity(text))
