"""Points and rectangles, in pixels from the top left corner of an image."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import NamedTuple

# Left, top, right and bottom, in whole pixels of the upright image. It is stored as a JSON list of four integers.
Box = tuple[int, int, int, int]
Point = tuple[float, float]


class Rect(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def between(cls, a: Point, b: Point) -> Rect:
        return cls(min(a[0], b[0]), min(a[1], b[1]), max(a[0], b[0]), max(a[1], b[1]))

    @classmethod
    def around(cls, boxes: Iterable[Rect]) -> Rect:
        left, top, right, bottom = zip(*boxes, strict=True)
        return cls(min(left), min(top), max(right), max(bottom))

    def grown(self, margin: float) -> Rect:
        return Rect(self.left - margin, self.top - margin, self.right + margin, self.bottom + margin)

    def overlaps(self, other: Rect) -> bool:
        return (
            self.left < other.right and other.left < self.right and self.top < other.bottom and other.top < self.bottom
        )

    def contains(self, other: Rect) -> bool:
        return (
            self.left <= other.left
            and other.right <= self.right
            and self.top <= other.top
            and other.bottom <= self.bottom
        )

    def distance(self, point: Point) -> float:
        x, y = point
        return math.hypot(max(self.left - x, 0, x - self.right), max(self.top - y, 0, y - self.bottom))

    def crossed_by(self, a: Point, b: Point) -> bool:
        """Whether the segment from a to b touches the box."""
        (ax, ay), (bx, by) = a, b
        if (ax < self.left and bx < self.left) or (ax > self.right and bx > self.right):
            return False
        if (ay < self.top and by < self.top) or (ay > self.bottom and by > self.bottom):
            return False
        sides = [
            (bx - ax) * (y - ay) - (by - ay) * (x - ax)
            for x in (self.left, self.right)
            for y in (self.top, self.bottom)
        ]
        return min(sides) <= 0 <= max(sides)


def on_circle(centre: Point, radius: float, degrees: float) -> Point:
    """The point at that angle, clockwise from twelve o'clock."""
    angle = math.radians(degrees)
    return centre[0] + radius * math.sin(angle), centre[1] - radius * math.cos(angle)


def distance_to_segment(point: Point, a: Point, b: Point) -> float:
    dx, dy = b[0] - a[0], b[1] - a[1]
    share = min(max(((point[0] - a[0]) * dx + (point[1] - a[1]) * dy) / (dx * dx + dy * dy), 0), 1)
    return math.dist(point, (a[0] + share * dx, a[1] + share * dy))
