"""Where a bar or line chart's categories lie, and what its value axis says."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise
from statistics import StatisticsError, linear_regression, median

from vqaforge.charts.reading.labels import TextSpan, apart, joined, tokens_of

_MOST_TICKS = 40


@dataclass(frozen=True)
class Axis:
    ticks: tuple[TextSpan, ...]
    slope: float  # pixels a unit
    zero: float  # the pixel of 0
    low: float
    high: float

    @property
    def span(self) -> float:
        return self.high - self.low

    def pixel(self, value: float) -> float:
        return self.zero + self.slope * value

    def value(self, pixel: float) -> float:
        return (pixel - self.zero) / self.slope


@dataclass(frozen=True)
class Lanes:
    """The strip of the picture that each category has."""

    along: int  # the categories follow one another along x (0) or y (1)
    middles: tuple[float, ...]
    labels: tuple[TextSpan | None, ...]  # None for a year between those that the axis names

    @property
    def pitch(self) -> float:
        return median(b - a for a, b in pairwise(sorted(self.middles)))

    def lane_of(self, text: TextSpan) -> int | None:
        gap, lane = min((abs(text.middle(self.along) - middle), at) for at, middle in enumerate(self.middles))
        return lane if gap <= 0.55 * self.pitch else None


def find_lanes(categories: Sequence[str], places: Sequence[Sequence[TextSpan]]) -> Iterator[Lanes]:
    """Yield each way in which the category labels, each at one of its `places`, form a row or a column."""
    options = []
    for along in (0, 1):
        for seed in [place for found in places for place in found[:3]]:
            labels: list[TextSpan | None] = [None] * len(places)
            for at in sorted(range(len(places)), key=lambda at: -len(categories[at])):  # "No" is in "No answer"
                level = (place for place in places[at] if place.overlaps(seed.box, 1 - along))
                labels[at] = next(iter(apart(level, tokens_of(labels))), None)
            slips = sum(label.slips if label else 10 for label in labels)
            options.append((slips, along, tuple(labels)))
    for _, along, found in sorted(dict.fromkeys(options), key=lambda option: option[0])[:2]:
        slanted = along == 0 and any(label and 20 < abs(label.slant) < 70 for label in found)
        for by_end in (True, False) if slanted else (False,):
            middles = _filled_in(categories, [_anchor(label, along, by_end) if label else None for label in found])
            if middles and min(b - a for a, b in pairwise(sorted(middles))) > 3:
                yield Lanes(along, middles, found)


def find_axis(numbers: Sequence[TextSpan], along: int, height: float, outside: tuple[float, float]) -> Axis | None:
    """Find the value axis: the longest line of numbers, outside the categories, that rise in step with position."""
    beside = [number for number in apart(numbers) if not outside[0] < number.middle(along) < outside[1]]
    best: list[TextSpan] = []
    for band in dict.fromkeys(tuple(n for n in beside if n.overlaps(seed.box, along)) for seed in beside):
        for one, other in combinations(band[:_MOST_TICKS], 2):
            rise, run = other.middle(1 - along) - one.middle(1 - along), (other.value or 0) - (one.value or 0)
            if run and abs(rise) > height:
                gaps = [
                    n.middle(1 - along) - one.middle(1 - along) - ((n.value or 0) - (one.value or 0)) * rise / run
                    for n in band
                ]
                on_line = {n.value: n for n, gap in zip(band, gaps, strict=True) if abs(gap) < 0.3 * height}
                best = max(best, list(on_line.values()), key=len)
    if len(best) < 3:
        return None
    values = [tick.value or 0 for tick in best]
    slope, zero = linear_regression(values, [tick.middle(1 - along) for tick in best])
    return Axis(tuple(best), slope, zero, min(values), max(values))


def beyond_axis(text: TextSpan, axis: Axis | None, lanes: Lanes) -> bool:
    """Whether the text is among the ticks or behind them, where no category is."""
    if not axis:
        return False
    box, at = joined(axis.ticks).box, text.middle(lanes.along)
    return at < box[lanes.along + 2] if box[lanes.along] < min(lanes.middles) else at > box[lanes.along]


def _anchor(label: TextSpan, along: int, by_end: bool) -> float:
    """Return the position that a label marks on its axis. A slanted label mostly has its upper end at the tick."""
    if not by_end:
        return label.middle(along)
    return label.box[2] - 5 if label.slant > 0 else label.box[0] + 5


def _filled_in(categories: Sequence[str], middles: Sequence[float | None]) -> tuple[float, ...]:
    """Return each category's position, inferring unlabelled years. Return () if any other label is missing."""
    known = [(label, middle) for label, middle in zip(categories, middles, strict=True) if middle is not None]
    if len(known) == len(categories):
        return tuple(middle for _, middle in known)
    if len(known) < 3 or not all(label.isdecimal() for label in categories):
        return ()
    try:
        slope, zero = linear_regression([int(label) for label, _ in known], [middle for _, middle in known])
    except (StatisticsError, OverflowError):
        return ()
    if any(abs(zero + slope * int(label) - middle) > 0.3 * abs(slope) for label, middle in known):
        return ()
    return tuple(zero + slope * int(label) for label in categories)
