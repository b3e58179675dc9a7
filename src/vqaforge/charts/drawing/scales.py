"""Scales: round ticks for some values, and the place of a value along an axis."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from vqaforge.charts.drawing.chart import Series
from vqaforge.charts.drawing.scene import Crowded

Room = tuple[float, float]  # the pixels kept free below the least value and above the greatest

_DENSE = 13  # pixels between gridlines
_WIDE_DECADE = 110  # pixels, from which a decade's 2 and 5 are numbered too


class Tick(NamedTuple):
    value: float
    label: str
    steps: float  # from zero, or the exponent on a logarithmic axis


@dataclass(frozen=True)
class Scale:
    least: float
    most: float
    ticks: tuple[Tick, ...]
    minor: tuple[float, ...]  # the values between ticks that are marked without a number
    length: float  # in pixels
    room: Room
    log: bool = False

    def fitted(self, length: float, room: Room | None = None) -> Scale:
        """Return the same ticks on an axis of another length."""
        return replace(self, length=length, room=room or self.room)

    def offset(self, value: float) -> float:
        """Return a value's distance in pixels from the low end."""
        low, span = self._ends
        return (self._even(value) - low) / span * self.length

    @property
    def unit(self) -> float:
        """The pixels for one unit, or for one decade on a logarithmic axis."""
        return self.length / self._ends[1]

    @property
    def ruled_minor(self) -> tuple[float, ...]:
        """The minor ticks that get gridlines. Dense ones tire the eye, and are only worth it for counting units."""
        if self.log or not self.minor:
            return self.minor
        step = self.minor[0] - self.ticks[0].value
        return self.minor if step == 1 or step * self.unit >= _DENSE else ()

    def numbered(self, gap: float) -> list[Tick]:
        """Choose as many ticks as can be numbered, if numbers must be that many pixels apart."""
        for stride in (0, 1, 2, 4, 5, 3):
            ticks = [tick for tick in self.ticks if not stride or tick.steps % stride == 0]
            if len(ticks) > 1 and all(self.offset(b.value) - self.offset(a.value) >= gap for a, b in pairwise(ticks)):
                return ticks
        if self.offset(self.ticks[-1].value) - self.offset(self.ticks[0].value) < gap:
            raise Crowded("the axis is too short for its numbers")
        return [self.ticks[0], self.ticks[-1]]

    def _even(self, value: float) -> float:
        return math.log10(value) if self.log else value

    @cached_property
    def _ends(self) -> tuple[float, float]:
        """The low end and the span."""
        first, last, least, most = map(self._even, (self.ticks[0].value, self.ticks[-1].value, self.least, self.most))
        below, above = self.room[0] / self.length, self.room[1] / self.length
        if below + above > 0.8:
            raise Crowded("the printed values leave no room for the marks")
        # Each end reaches its last tick or leaves its room, whichever is further. This is the longest of the four
        # spans that those choices give.
        span = max(
            last - first,
            (last - least) / (1 - below),
            (most - first) / (1 - above),
            (most - least) / (1 - below - above),
        )
        return min(first, least - below * span), span


def fit_scale(
    series: Sequence[Series], length: float, spacing: float, room: Room, *, from_zero: bool, intervals: int = 0
) -> Scale:
    """Fit a linear axis, with ticks about `spacing` apart or more, and at least that many `intervals` between them."""
    values = [value for one in series for value in one.values]
    whole = is_whole(values)
    least, most = _extent([*values, 0.0] if from_zero else values)
    step = _round_step((most - least) / max(length / spacing, 2), whole)
    first, last = math.floor(least / step + 1e-9), math.ceil(most / step - 1e-9)
    if (spare := intervals - (last - first)) > 0:
        first -= min(spare, first) if first >= 0 else 0
        last = first + intervals

    write = _writer(series, max(-least, most))
    ticks = tuple(Tick(n * step, write(n * step, step), n) for n in range(first, last + 1))
    parts = 1 if whole and step == 1 else 5 if f"{step:e}"[0] == "5" else 2
    minor = tuple(n * step / parts for n in range(first * parts, last * parts) if n % parts)
    return Scale(least, most, ticks, minor, length, room)


def fit_log_scale(series: Sequence[Series], length: float, room: Room) -> Scale:
    """Fit a logarithmic axis of whole decades."""
    values = [value for one in series for value in one.values]
    least, most = min(values), max(values)
    first = math.floor(math.log10(least) + 1e-9)
    last = max(math.ceil(math.log10(most) - 1e-9), first + 1)
    numbered = (1, 2, 5) if length / (last - first) >= _WIDE_DECADE else (1,)
    marked = [*((factor, power) for power in range(first, last) for factor in range(1, 10)), (1, last)]
    write = _writer(series, 10.0**last)
    ticks = tuple(
        Tick(factor * 10.0**power, write(factor * 10.0**power, 10.0**power), power + math.log10(factor))
        for factor, power in marked
        if factor in numbered
    )
    minor = tuple(factor * 10.0**power for factor, power in marked if factor not in numbered)
    return Scale(least, most, ticks, minor, length, room, log=True)


def is_whole(values: Sequence[float]) -> bool:
    return all(value == round(value) for value in values)


def _writer(series: Sequence[Series], largest: float) -> Callable[[float, float], str]:
    """Make the function that writes a multiple of a step with the marks of the series' own labels."""
    decimal, group = series[0].decimal, series[0].group
    # Four digits are grouped only if the table groups them: they may be years.
    grouped = largest >= 10_000 or any(group in label for one in series for label in one.labels)
    marks = {ord("-"): "−", ord("."): decimal, ord(","): group}

    def write(value: float, step: float) -> str:
        decimals = max(0, -math.floor(math.log10(step) + 1e-9))
        return format(value, f"{',' if grouped else ''}.{decimals}f").translate(marks)

    return write


def _extent(values: Sequence[float]) -> tuple[float, float]:
    least, most = min(values), max(values)
    if least == most == 0:
        return 0, 1
    if most - least <= abs(most) * 1e-9:
        return least - abs(least) / 10, most + abs(most) / 10
    return least, most


def _round_step(smallest: float, whole: bool) -> float:
    power = 10.0 ** math.floor(math.log10(smallest))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= smallest)
    return max(step, 1) if whole else step
