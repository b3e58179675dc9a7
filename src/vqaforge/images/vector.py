"""The size at which a page without pixels of its own, an SVG or a PDF, is drawn."""

from __future__ import annotations

from math import sqrt

MAX_DRAWN_PIXELS = 24_000_000
MAX_DRAWN_SIDE = 30_000
_USUAL_PIXELS = 4_000_000  # A4 at 200 dpi, where type of 5 points is 14 pixels high
_SHORT_SIDE = 1200


def legible_scale(width: float, height: float, at_least: float) -> float:
    """Pixels to a unit of the page, so that its small print can be read. The limits outrank `at_least`."""
    area = width * height
    wanted = max(at_least, sqrt(_USUAL_PIXELS / area), _SHORT_SIDE / min(width, height))
    return min(wanted, sqrt(MAX_DRAWN_PIXELS / area), MAX_DRAWN_SIDE / max(width, height))
