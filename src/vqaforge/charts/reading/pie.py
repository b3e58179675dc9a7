"""Checking a model's reading of a pie chart against its picture."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby
from math import isclose
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vqaforge.charts.reading.bars_and_lines import Confirmed, refuse
from vqaforge.charts.reading.ink import ALIKE, Colour, Ink, distance, longest, opened
from vqaforge.charts.reading.labels import SURE, Lettering, TextSpan, apart, tokens_of
from vqaforge.charts.reading.reply import ChartReading

TOLERANCE = 2.5  # percentage points by which a share that is not printed may differ from its slice
_BLUR = 0.7
_STEPS = 720


def find_rim(ink: Ink) -> NDArray[Any] | None:
    """The colours around a disc or a ring, a little inside its edge. None if the picture has none."""
    solid = opened(ink.drawn, 7, 7)
    gap = round(2 * ink.lettering.height)
    counts = [solid.sum(axis=1 - axis) for axis in (0, 1)]
    spans = [longest(count > 0.15 * count.max(), gap // 3) for count in counts]
    if not spans[0] or not spans[1]:
        return None
    (left, right), (top, bottom) = spans[0], spans[1]
    if not 0.9 < (right - left) / (bottom - top) < 1.1 or right - left < 2 * gap:
        return None
    turn = np.linspace(0, 2 * np.pi, _STEPS, endpoint=False)

    def ring(radius: float) -> tuple[NDArray[Any], NDArray[Any]]:
        x = (left + right) / 2 + radius * (right - left) / 2 * np.sin(turn)
        y = (top + bottom) / 2 - radius * (bottom - top) / 2 * np.cos(turn)
        return x.astype(int).clip(0, solid.shape[0] - 1), y.astype(int).clip(0, solid.shape[1] - 1)

    if ink.drawn[ring(0.9)].mean() < 0.85 or solid[ring(1.15)].mean() > 0.15:
        return None
    rim: NDArray[Any] = np.median([ink.pixels[ring(radius)] for radius in (0.72, 0.78, 0.84, 0.9, 0.95)], axis=0)
    return rim


def check_pie(
    reading: ChartReading, places: Sequence[Sequence[TextSpan]], numbers: Sequence[TextSpan], ink: Ink
) -> Confirmed:
    """Confirm that each value is printed by its label or fits its slice, and that the values make up the whole pie."""
    values = [row[0] for row in reading.values if len(row) == 1 and row[0] is not None and row[0] >= 0]
    if len(values) < len(reading.categories) or not sum(values):
        raise refuse("a pie has one value for each slice, and none below 0")
    labels = _labels(reading.categories, places, ink.lettering)
    numbers = [number for number in numbers if not number.tokens & tokens_of(labels)]
    printed: list[TextSpan | None] = []
    for label, value in zip(labels, values, strict=True):
        same = sorted((n for n in numbers if isclose(n.value or 0, value, rel_tol=1e-9)), key=label.gap)
        printed.append(next(iter(apart(same, tokens_of(printed))), None))
    shown, used = [number for number in printed if number], tokens_of([*labels, *printed])
    percent = not shown or any("%" in number.text for number in shown)
    for number in apart(numbers, used):
        if percent and "%" in number.text and number.confidence >= SURE and ink.lettering.stands_alone(number, used):
            raise refuse(f"the reading lacks the number {number.text!r}")
    rounding = len(values) * (0.5 if all(value == int(value) for value in values) else 0.05)
    rim = find_rim(ink)
    if percent and abs(sum(values) - 100) > min(rounding, 2) + 1e-9:
        raise refuse(f"the slices make {sum(values):g}%")
    if (not percent or len(shown) < len(values)) and (rim is None or _slices(rim) > len(values)):
        raise refuse("the pie is not seen to have only the slices that were read")
    beside = all(n and label.gap(n) < 3 * ink.lettering.height for label, n in zip(labels, printed, strict=True))
    if rim is not None and not beside and (colours := ink.key_colours(labels)):
        errors = _by_colour(reading.categories, values, printed, _shares(rim, colours))
    elif not beside and any(all(label.overlaps(labels[0].box, axis) for label in labels) for axis in (0, 1)):
        raise refuse("its labels make a legend, whose colours cannot be found in the pie")
    else:
        _by_nearness(reading.categories, labels, printed)
        errors = [0.0] * len(values)
    boxes = tuple((number.box if number else label.box,) for label, number in zip(labels, printed, strict=True))
    return Confirmed(reading, "pie", tuple((error,) for error in errors), percent, boxes)


def _labels(categories: Sequence[str], places: Sequence[Sequence[TextSpan]], lettering: Lettering) -> list[TextSpan]:
    found: dict[int, TextSpan] = {}
    for at in sorted(range(len(places)), key=lambda at: -len(categories[at])):
        if not (free := apart(places[at], tokens_of(found.values()))):
            raise refuse(f"the label {categories[at]!r} is not on the chart")
        found[at] = free[0]
    used = tokens_of(found.values())
    for at, label in found.items():
        line, last = max(label.tokens)
        for after in lettering.lines[line][last + 1 : last + 2]:
            if after.text.isalpha() and len(after.text) > 1 and not after.tokens & used:
                raise refuse(f"the label {categories[at]!r} goes on with {after.text!r}")
    return [found[at] for at in range(len(places))]


def _by_nearness(categories: Sequence[str], labels: Sequence[TextSpan], printed: Sequence[TextSpan | None]) -> None:
    shown = [number for number in printed if number]
    for category, label, number in zip(categories, labels, printed, strict=True):
        if not number:
            raise refuse(f"the value of {category!r} is not printed, and no legend gives its colour")
        nearest = min(shown, key=label.gap)
        if nearest.value != number.value and min(labels, key=number.gap) is not label:
            raise refuse(f"{nearest.text!r} is printed by {category!r}, not {number.text!r}")


def _by_colour(
    categories: Sequence[str], values: Sequence[float], printed: Sequence[TextSpan | None], shares: Sequence[float]
) -> list[float]:
    errors, unit = [], sum(values) / 100
    for category, value, number, share in zip(categories, values, printed, shares, strict=True):
        gap = abs(value / unit - share)
        if gap > TOLERANCE or (number and min(values, key=lambda other: abs(other / unit - share)) != value):
            raise refuse(f"{category!r} is read as {value:g}, but its slice is {share:.1f}% of the pie")
        errors.append(0.0 if number else (gap + _BLUR) * unit)
    return errors


def _shares(rim: NDArray[Any], colours: Sequence[Colour]) -> list[float]:
    gaps = np.stack([distance(rim, colour) for colour in colours])
    owners = gaps.argmin(axis=0)[gaps.min(axis=0) < ALIKE]
    if len(owners) < 0.85 * len(rim):
        raise refuse("much of the pie has none of the colours of the slices that were read")
    return [100 * float((owners == at).mean()) for at in range(len(colours))]


def _slices(rim: NDArray[Any]) -> int:
    """How many arcs of one colour, and of two degrees or more, make the rim."""
    edges = np.abs(rim - np.roll(rim, 1, axis=0)).max(axis=1) >= ALIKE / 2
    arcs = [list(steps) for is_edge, steps in groupby(range(len(rim)), key=lambda at: edges[at]) if not is_edge]
    colours = [rim[arc[len(arc) // 2]] for arc in arcs if len(arc) >= 3]
    return sum(bool(np.abs(colour - colours[at - 1]).max() >= ALIKE) for at, colour in enumerate(colours))
