"""The value axis: round ticks, and the map from values to pixels."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

from vqaforge.images.chart import Series
from vqaforge.images.scene import Crowded


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    length: float  # in pixels
    ticks: tuple[tuple[float, str], ...]

    def offset(self, value: float) -> float:
        """Pixels from the low end."""
        return (value - self.low) / (self.high - self.low) * self.length


def fit_scale(
    series: Sequence[Series], length: float, spacing: float, room: tuple[float, float], *, from_zero: bool
) -> Scale:
    """An axis of that length, with ticks at least about `spacing` apart and `room` left beyond the data's ends."""
    values = [value for one in series for value in one.values]
    whole = all(value == round(value) for value in values)
    least, most = _extent([*values, 0.0] if from_zero else values)
    free = length - sum(room)
    if free < length / 3:
        raise Crowded("the printed values leave no room for the marks")
    step = _round_step((most - least) / max(free / spacing, 2), whole)
    first, last = math.floor(least / step + 1e-9), math.ceil(most / step - 1e-9)

    # Each end reaches its last tick or leaves its room, whichever is further. This is the longest of the four
    # spans that those choices give.
    below, above = room[0] / length, room[1] / length
    span = max(
        (last - first) * step,
        (last * step - least) / (1 - below),
        (most - first * step) / (1 - above),
        (most - least) / (1 - below - above),
    )
    low = min(first * step, least - below * span)

    decimals = max(0, -math.floor(math.log10(step) + 1e-9))
    # Four digits take a comma only if the table gives them one: they may be years.
    grouped = max(-least, most) >= 10_000 or any("," in label for one in series for label in one.labels)
    spec = f"{',' if grouped else ''}.{decimals}f"
    ticks = tuple((n * step, format(n * step, spec).replace("-", "−")) for n in range(first, last + 1))
    return Scale(low, low + span, length, ticks)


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
