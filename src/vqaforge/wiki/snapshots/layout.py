"""The measures of a snapshot, and what is asked of a renderer."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Protocol

from PIL import Image

from vqaforge.charts.drawing.geometry import Box

PAGE_WIDTH = 1024
MARGIN = 16
SLICE_HEIGHT = 768
OVERLAP = 32
STEP = SLICE_HEIGHT - OVERLAP
MAX_WIDTH = 32_000  # wkhtmltoimage stops widening at 32,768
MAX_HEIGHT = 900_000  # and lengthening at 1,000,000
MAX_PIXELS = 2_000_000_000
BOX = "data-box"  # the attribute that numbers the elements to be measured


@dataclass(frozen=True)
class Layout:
    """How large a page turned out, and where its numbered elements are. One that is not shown has no box."""

    width: int
    height: int
    boxes: dict[int, Box]


class Engine(Protocol):
    """A running renderer, which lays a page out and draws it."""

    band_height: int  # the most rows that it draws reliably at once

    def load(self, html: str, boxes: int) -> Layout:
        """Lay out a document whose elements are numbered from 0 to below `boxes`."""

    def draw(self, top: int, height: int) -> Image.Image:
        """Some rows of the loaded document, at its whole width."""
