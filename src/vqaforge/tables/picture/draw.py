"""An evidence page as a PNG, with the box of each cell."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from vqaforge.core.geometry import Box
from vqaforge.imaging.glyphs import check_glyphs
from vqaforge.imaging.stencil import paint
from vqaforge.tables.picture.layout import lay_out
from vqaforge.tables.picture.page import TablePage, read_page
from vqaforge.tables.picture.scene import Scene
from vqaforge.tables.picture.styles import COMPACT, choose_style


@dataclass(frozen=True)
class TablePicture:
    png: bytes
    # By a cell's place among the page's `td` and `th` elements. A cell that is repeated in several blocks has several.
    boxes: Mapping[int, tuple[Box, ...]]
    style: str

    def boxes_of(self, numbers: Iterable[int]) -> tuple[Box, ...]:
        """Return the boxes of these cells, each once."""
        return tuple(box for number in dict.fromkeys(numbers) for box in self.boxes[number])


def draw_table(html: str, seed: int) -> TablePicture:
    """Draw a page of `evidence_html` or `composed_html`. The same page, seed and fonts give the same bytes.

    Raises `Rejected`, as `missing-glyph` or `table-unreadable`.
    """
    page = _drawable_page(html)
    style = choose_style(page, seed)
    layout = lay_out(page, style.metrics)
    scene = Scene(page, style, layout)
    boxes: dict[int, tuple[Box, ...]] = {}
    for number, box, _ in scene.cells:
        if number is not None:
            boxes[number] = (*boxes.get(number, ()), box)
    return TablePicture(paint((layout.width, layout.height), style.paper, scene.fills, scene.stamps), boxes, style.name)


def check_drawable(html: str) -> None:
    """Raise `Rejected` unless `draw_table` can draw the page with every seed. Nothing is rasterised."""
    lay_out(_drawable_page(html), COMPACT)


def _drawable_page(html: str) -> TablePage:
    page = read_page(html)
    check_glyphs(page.text)
    return page
