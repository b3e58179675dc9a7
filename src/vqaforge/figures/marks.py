"""Measuring a chart's bars and points in its pixels."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from vqaforge.figures.frame import Axis, Lanes
from vqaforge.figures.ink import ALIKE, Colour, Ink, Mask, commonest, distance, longest, opened, runs, window
from vqaforge.figures.lettering import Text, joined, tokens_of
from vqaforge.figures.reading import Form
from vqaforge.images.ocr import Box


class Marks:
    """The marks of each series. In boxes and masks here, x runs along the categories and y along the values."""

    def __init__(self, ink: Ink, lanes: Lanes, axis: Axis | None, names: Sequence[Text], form: Form | None) -> None:
        """`names` are the legend's entries. Without them there is one series, in whatever colour the plot has."""
        self.lanes, self.axis, self.colours = lanes, axis, ink.key_colours(names)
        self._height = ink.lettering.height
        self._reach = lanes.pitch / 2 if len(lanes.middles) > 1 else float(sum(ink.drawn.shape))
        self._ends = min(lanes.middles) - self._reach, max(lanes.middles) + self._reach
        inside = np.ones_like(ink.drawn)
        for left, top, right, bottom in (name.box for name in names):
            inside[window((left - 2 * self._height, top, right, bottom))] = False
        self._inside = self._turned(inside)
        if axis:
            near, far = sorted(axis.pixel(axis.high) - edge * np.sign(axis.slope) for edge in (0, 8))
            (left, right), step = self._ends, axis.span / (len(axis.ticks) - 1)
            ink = ink.cleared((near, left, far, right) if lanes.along else (left, near, right, far))
            low, high = sorted(map(axis.pixel, (axis.low - step * (axis.low != 0), axis.high + step)))
            self._inside[:, : max(0, round(low) - 2)] = self._inside[:, max(0, round(high) + 2) :] = False
        self.ink, self._drawn = ink, self._turned(ink.drawn) & self._inside
        self._solid = opened(self._drawn, 4, round(1.5 * self._height))
        filled = sum(self._solid[self._strip(middle, self._reach)].any() for middle in lanes.middles)
        self.form = form or ("bar" if lanes.along or filled >= min(3, len(lanes.middles) / 2) else "line")

    @cached_property
    def boxes(self) -> list[list[Box | None]]:
        """For each category, the mark of each series."""
        if self.form == "line":
            return [[self._point(mask, middle) for mask in self._masks] for middle in self.lanes.middles]
        return [[self._bar(mask, middle) for mask in self._masks] for middle in self.lanes.middles]

    def measure(self, box: Box | None) -> float | None:
        """The value that a mark stands for: where it ends, or for an upper segment of a stack, its length."""
        if not self.axis or (not box and self.form == "line"):
            return None
        if not box:
            return self.axis.value(self._foot)  # too short to be seen
        if self.form == "line":
            return self.axis.value((box[1] + box[3]) / 2)
        near, far = sorted((box[1], box[3]), key=lambda edge: abs(edge - self._foot))
        stacked = len(self.colours) > 1 and abs(near - self._foot) > 4
        return (far - near) / self.axis.slope if stacked else self.axis.value(far)

    def left_out(self, values: Sequence[Sequence[float | None]], named: Sequence[Text], slack: float) -> str:
        """What the picture shows that has no place in a table of these values, else "". `slack` is in pixels."""
        used = tokens_of(named)
        seen = np.array([*(self.colours or self._own_colours), self.ink.paper])
        for key in (joined(line) for line in self.ink.lettering.lines if line and not tokens_of(line) & used):
            colour = self.ink.key_colour(key) if sum(map(str.isalpha, key.text)) > 1 else None
            if colour and distance(seen, colour).min() >= 2 * ALIKE and self._is_plotted(colour):
                return f"the series {key.text!r}"
        if not self.axis:
            return ""
        return self._other_points(values, slack) if self.form == "line" else self._other_bars()

    @cached_property
    def _foot(self) -> float:
        """Where bars begin: at 0, or where an axis that stops short of it ends."""
        assert self.axis
        zero = self.axis.zero
        edges = [edge for row in self.boxes for box in row if box for edge in box[1::2]]
        return zero if self.axis.low <= 0 else min(edges, key=lambda edge: abs(edge - zero), default=zero)

    @cached_property
    def _own_colours(self) -> list[Colour]:
        """Of a lone series: one for a line, and for bars each one's."""
        pixels = self.ink.pixels.swapaxes(0, self.lanes.along)
        if self.form == "line":
            free = self._drawn & ~self._turned(self.ink.lettered)
            free &= ~opened(free, max(3, round(1.5 * self._reach)), 1) | opened(free, 1, 3)  # the grid
            free &= ~opened(free, 1, round(6 * self._height))
            strip = slice(max(0, round(min(self.lanes.middles))), round(max(self.lanes.middles)))
            return [commonest(pixels[strip][free[strip]])] if free[strip].any() else []
        solid = opened(self._drawn & ~self._turned(self.ink.lettered), 3, 3)
        strips = [self._strip(middle, self._reach / 2) for middle in self.lanes.middles]
        return list(dict.fromkeys(commonest(pixels[at][solid[at]]) for at in strips if solid[at].any()))

    @cached_property
    def _masks(self) -> list[Mask]:
        colours = self.colours or self._own_colours
        masks = [self._turned(mask) & self._inside for mask in self.ink.masks(colours)] if colours else []
        return masks if self.colours else [np.logical_or.reduce(masks) if masks else np.zeros_like(self._drawn)]

    def _bar(self, mask: Mask, middle: float) -> Box | None:
        strip = self._strip(middle, self._reach)
        lane = mask[strip]
        solid = opened(lane, 3, 3)
        area = solid.sum(axis=1)
        if not (
            across := max(runs(area > 0.25 * area.max(initial=0)), key=lambda r: area[r[0] : r[1]].sum(), default=None)
        ):
            return None
        bar = slice(*across)
        rows = runs(lane[bar].mean(axis=0) > 0.15, gap=2)
        start, end = max(rows, key=lambda run: solid[bar, run[0] : run[1]].sum(), default=(0, 0))
        full = np.flatnonzero(lane[bar, start:end].mean(axis=0) > 0.7)  # less a number that touches its end
        if len(full) < 3:
            return None
        return strip.start + across[0], start + int(full[0]), strip.start + across[1], start + int(full[-1]) + 1

    def _point(self, mask: Mask, middle: float) -> Box | None:
        strip = self._strip(middle, 1.5)
        for column in (mask[strip] & ~self._turned(self.ink.lettered)[strip], mask[strip]):
            if (run := longest(column.sum(axis=0) > 0, round(0.7 * self._height))) and run[1] - run[0] > 1:
                return middle - 1, run[0], middle + 1, run[1]
        return None

    def _other_bars(self) -> str:
        assert self.axis
        foot = round(self._foot + 4 * np.sign(self.axis.slope))
        if not 0 <= foot < self._drawn.shape[1]:
            return ""
        strip = self._strip(sum(self._ends) / 2, (self._ends[1] - self._ends[0]) / 2 + 2 * self._reach)
        feet = opened(self._drawn & ~self._turned(self.ink.lettered), 4, 3)[:, foot]
        for box in (box for row in self.boxes for box in row if box):
            feet[max(0, round(box[0]) - 2) : round(box[2]) + 2] = False
        return "a bar" if any(end - start >= 4 for start, end in runs(feet[strip])) else ""

    def _other_points(self, values: Sequence[Sequence[float | None]], slack: float) -> str:
        assert self.axis
        for mask, column in zip(self._masks, zip(*values, strict=True), strict=True):
            free = mask & ~self._turned(self.ink.lettered)
            points = sorted(
                (x, self.axis.pixel(v)) for x, v in zip(self.lanes.middles, column, strict=True) if v is not None
            )
            if not points:
                continue
            places, heights = zip(*points, strict=True)
            for end, way in ((places[0], -1), (places[-1], 1)):
                left, right = sorted((end, end + way * 1.2 * self._reach))
                if left > 0 and opened(free[round(left) : round(right)], 1, 2).any(axis=1).all():
                    return "more of a line"
            for x in np.arange(places[0], places[-1], max(2.0, self._reach / 3)):
                expected = np.interp([x - 3, x, x + 3], places, heights)
                strip, rows = (
                    self._strip(x, 1),
                    slice(max(0, round(expected.min() - slack)), max(0, round(expected.max() + slack))),
                )
                if free[strip].any(axis=0).sum() > 1 and not self._drawn[strip, rows].any():
                    return "points between those that were read"
        return ""

    def _is_plotted(self, colour: Colour) -> bool:
        pixels = self.ink.pixels.swapaxes(0, self.lanes.along)
        mask = (distance(pixels, colour) < ALIKE) & self._drawn & ~self._turned(self.ink.lettered)
        mask = (
            opened(mask, 3, 3) if self.form == "bar" else opened(mask, 1, 2) & ~opened(mask, 1, round(6 * self._height))
        )
        lanes = sum(mask[self._strip(middle, self._reach)].any() for middle in self.lanes.middles)
        return bool(lanes >= max(2, len(self.lanes.middles) / 2))

    def _turned(self, mask: Mask) -> Mask:
        return mask.swapaxes(0, self.lanes.along)

    def _strip(self, middle: float, reach: float) -> slice:
        return slice(max(0, round(middle - reach)), max(0, round(middle + reach)))
