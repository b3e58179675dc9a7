"""Measuring a chart's bars and points in its pixels."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from vqaforge.charts.reading.axes import Axis, Lanes
from vqaforge.charts.reading.ink import Colour, Ink, Mask, commonest, longest, opened, runs, window
from vqaforge.charts.reading.labels import TextSpan
from vqaforge.charts.reading.reply import Form
from vqaforge.core.geometry import Rect


class Marks:
    """The marks of each series. In boxes and masks here, x runs along the categories and y along the values."""

    def __init__(self, ink: Ink, lanes: Lanes, axis: Axis | None, names: Sequence[TextSpan], form: Form | None) -> None:
        """`names` are the legend's entries. Without them there is one series, in whatever colour the plot has."""
        self.lanes, self.axis, self.colours = lanes, axis, ink.key_colours(names)
        self._height = ink.lettering.height
        self.reach = lanes.pitch / 2 if len(lanes.middles) > 1 else float(sum(ink.drawn.shape))
        inside = np.ones_like(ink.drawn)
        for left, top, right, bottom in (name.box for name in names):
            inside[window((left - 2 * self._height, top, right, bottom))] = False
        self._inside = inside.swapaxes(0, self.lanes.along)
        if axis:
            near, far = sorted(axis.pixel(axis.high) - edge * np.sign(axis.slope) for edge in (0, 8))
            left, right = min(lanes.middles) - self.reach, max(lanes.middles) + self.reach
            step = axis.span / (len(axis.ticks) - 1)
            ink = ink.cleared((near, left, far, right) if lanes.along else (left, near, right, far))
            low, high = sorted(map(axis.pixel, (axis.low - step * (axis.low != 0), axis.high + step)))
            self._inside[:, : max(0, round(low) - 2)] = self._inside[:, max(0, round(high) + 2) :] = False
        self.ink, self.drawn = ink, ink.drawn.swapaxes(0, self.lanes.along) & self._inside
        self.pixels, self.lettered = ink.pixels.swapaxes(0, lanes.along), ink.lettered.swapaxes(0, lanes.along)
        solid = opened(self.drawn, 4, round(1.5 * self._height))
        filled = sum(solid[strip(middle, self.reach)].any() for middle in lanes.middles)
        self.form = form or ("bar" if lanes.along or filled >= min(3, len(lanes.middles) / 2) else "line")

    @cached_property
    def boxes(self) -> list[list[Rect | None]]:
        if self.form == "line":
            return [[self._point(mask, middle) for mask in self.masks] for middle in self.lanes.middles]
        return [[self._bar(mask, middle) for mask in self.masks] for middle in self.lanes.middles]

    def measure(self, box: Rect | None) -> float | None:
        """The value that a mark stands for: where it ends, or for an upper segment of a stack, its length."""
        if not self.axis or (not box and self.form == "line"):
            return None
        if not box:
            return self.axis.value(self.foot)  # too short to be seen
        if self.form == "line":
            return self.axis.value((box[1] + box[3]) / 2)
        near, far = sorted((box[1], box[3]), key=lambda edge: abs(edge - self.foot))
        stacked = len(self.colours) > 1 and abs(near - self.foot) > 4
        return (far - near) / self.axis.slope if stacked else self.axis.value(far)

    @cached_property
    def foot(self) -> float:
        """Where bars begin: at 0, or where an axis that stops short of it ends."""
        assert self.axis
        zero = self.axis.zero
        edges = [edge for row in self.boxes for box in row if box for edge in box[1::2]]
        return zero if self.axis.low <= 0 else min(edges, key=lambda edge: abs(edge - zero), default=zero)

    @cached_property
    def own_colours(self) -> list[Colour]:
        """The colours of a chart's only series: that of its line, or that of each bar."""
        if self.form == "line":
            free = self.drawn & ~self.lettered
            free &= ~opened(free, max(3, round(1.5 * self.reach)), 1) | opened(free, 1, 3)  # the grid
            free &= ~opened(free, 1, round(6 * self._height))
            at = slice(max(0, round(min(self.lanes.middles))), round(max(self.lanes.middles)))
            return [commonest(self.pixels[at][free[at]])] if free[at].any() else []
        solid = opened(self.drawn & ~self.lettered, 3, 3)
        strips = [strip(middle, self.reach / 2) for middle in self.lanes.middles]
        return list(dict.fromkeys(commonest(self.pixels[at][solid[at]]) for at in strips if solid[at].any()))

    @cached_property
    def masks(self) -> list[Mask]:
        if not (colours := self.colours or self.own_colours):
            return [np.zeros_like(self.drawn)]
        masks = [mask.swapaxes(0, self.lanes.along) & self._inside for mask in self.ink.masks(colours)]
        return masks if self.colours else [np.logical_or.reduce(masks)]

    def _bar(self, mask: Mask, middle: float) -> Rect | None:
        at = strip(middle, self.reach)
        lane = mask[at]
        solid = opened(lane, 3, 3)
        area = solid.sum(axis=1)
        columns = runs(area > 0.25 * area.max(initial=0))
        if not (across := max(columns, key=lambda run: area[run[0] : run[1]].sum(), default=None)):
            return None
        bar = slice(*across)
        rows = runs((lane | self.lettered[at])[bar].mean(axis=0) > 0.15, gap=2)
        start, end = max(rows, key=lambda run: solid[bar, run[0] : run[1]].sum(), default=(0, 0))
        full = np.flatnonzero(lane[bar, start:end].mean(axis=0) > 0.7)  # less a number that touches its end
        if len(full) < 3:
            return None
        return Rect(at.start + across[0], start + int(full[0]), at.start + across[1], start + int(full[-1]) + 1)

    def _point(self, mask: Mask, middle: float) -> Rect | None:
        for at in (strip(middle, 1.5), strip(middle, 0.4 * self._height)):  # a slanted label points less surely
            for column in (mask[at] & ~self.lettered[at], mask[at]):
                if (run := longest(column.sum(axis=0) > 0, round(0.7 * self._height))) and run[1] - run[0] > 1:
                    return Rect(middle - 1, run[0], middle + 1, run[1])
        return None


def strip(middle: float, reach: float) -> slice:
    return slice(max(0, round(middle - reach)), max(0, round(middle + reach)))
