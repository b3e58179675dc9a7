"""Boxes in an image."""

from __future__ import annotations

Box = tuple[int, int, int, int]  # left, top, right, bottom, in the pixels of the upright image
