"""Boxes in an image."""

from __future__ import annotations

# Left, top, right and bottom, in whole pixels of the upright image. It is stored as a JSON list of four integers.
Box = tuple[int, int, int, int]
