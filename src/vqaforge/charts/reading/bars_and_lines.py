"""Checking a reading against a picture of bars or lines."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, permutations
from math import isclose
from statistics import mean

from vqaforge.charts.reading.axes import Lanes, beyond_axis, find_axis
from vqaforge.charts.reading.ink import Ink
from vqaforge.charts.reading.labels import Lettering, TextSpan, apart, tokens_of
from vqaforge.charts.reading.marks import Marks
from vqaforge.charts.reading.omissions import other_bars, other_labels, other_numbers, other_points, other_series
from vqaforge.charts.reading.reply import ChartReading, Form, fold
from vqaforge.core.errors import Rejected

TOLERANCE = 0.03  # of the axis: how far a value that is not printed may be from its mark
_BLUR = 2  # pixels by which a mark or a tick may be misplaced


@dataclass(frozen=True)
class Confirmed:
    """A reading that the picture bears out."""

    reading: ChartReading
    form: Form
    errors: tuple[tuple[float, ...], ...]  # for each value; 0 if it is printed
    percent: bool  # the chart's numbers have a percent sign


def refuse(detail: str) -> Rejected:
    """The reject for a reading that the picture contradicts, or shows too little to confirm."""
    return Rejected("ocr-disagrees", detail)


def check_plot(reading: ChartReading, lanes: Lanes, numbers: Sequence[TextSpan], ink: Ink) -> Confirmed:
    """Confirm that each value is printed in its category's lane or fits its mark, and that nothing else is plotted."""
    lettering, labels = ink.lettering, [label for label in lanes.labels if label]
    names = _series_names(reading, lettering, labels)
    numbers = [number for number in numbers if not number.tokens & tokens_of([*labels, *names])]
    axis = find_axis(numbers, lanes.along, lettering.height, (min(lanes.middles), max(lanes.middles)))
    numbers = [number for number in numbers if not beyond_axis(number, axis, lanes)]
    marks = Marks(ink, lanes, axis, names, reading.form)
    printed = _printed(reading, lanes, numbers)
    found = [number for row in printed for number in row if number]
    named = [*labels, *names, *found, *(axis.ticks if axis else ())]
    others = [number for number in numbers if not _is_garbled(number, reading, printed, lanes)]
    _check_whole(other_labels(marks, named), other_numbers(marks, others, found, named))
    _check_lengths(reading, printed, marks)
    if names and found:
        _check_series(reading, printed, names, marks)
    errors = []
    for at, (category, row) in enumerate(zip(reading.categories, reading.values, strict=True)):
        if not all(printed[at]) and names and not marks.colours:
            raise refuse(f"a value of {category!r} is not printed, and the legend's colours cannot be told")
        errors.append(tuple(_error(category, value, printed[at][n], marks, at, n) for n, value in enumerate(row)))
    if marks.colours or not names:
        points = other_points(marks, reading.values, TOLERANCE)
        _check_whole(other_series(marks, named), other_bars(marks), points)
    percent = any("%" in number.text for number in (*found, *(axis.ticks if axis else ())))
    return Confirmed(reading, marks.form, tuple(errors), percent)


def _check_whole(*left_out: Iterator[str]) -> None:
    if missing := next(chain(*left_out), None):
        raise refuse(f"the reading lacks {missing}")


def _series_names(reading: ChartReading, lettering: Lettering, labels: Sequence[TextSpan]) -> list[TextSpan]:
    names: list[TextSpan] = []
    for name in reading.series if len(reading.series) > 1 else ():
        if not (free := apart(lettering.find(name), tokens_of([*labels, *names]))):
            raise refuse(f"the series {name!r} is not on the chart")
        names.append(free[0])
    return names


def _printed(reading: ChartReading, lanes: Lanes, numbers: Sequence[TextSpan]) -> list[list[TextSpan | None]]:
    """For each value, the number in its lane that says so."""
    printed: list[list[TextSpan | None]] = []
    for at, row in enumerate(reading.values):
        own = [number for number in numbers if len(lanes.middles) == 1 or lanes.lane_of(number) == at]
        printed.append([])
        for value in row:
            same = (number for number in own if value is not None and isclose(number.value or 0, value, rel_tol=1e-9))
            printed[at].append(next(iter(apart(same, tokens_of(printed[at]))), None))
    return printed


def _is_garbled(number: TextSpan, reading: ChartReading, printed: list[list[TextSpan | None]], lanes: Lanes) -> bool:
    """Whether it is what OCR made of a value that it did not find whole: `5573` or `73` of 55.73."""
    if len(lanes.middles) < 2 or (lane := lanes.lane_of(number)) is None:
        return False
    pairs = zip(reading.values[lane], printed[lane], strict=True)
    return any(fold(number.text) in fold(f"{value:.14g}") for value, seen in pairs if value is not None and not seen)


def _check_series(
    reading: ChartReading, printed: list[list[TextSpan | None]], names: Sequence[TextSpan], marks: Marks
) -> None:
    """In each lane, the numbers stand in the order of their series' marks, or else of the series' names."""
    along = marks.lanes.along
    if marks.form == "line" and not marks.colours:
        raise refuse("the lines' colours cannot be told from the legend")
    for one, other in permutations(range(len(names)), 2):
        pairs = [(row[one], row[other]) for row in marks.boxes] if marks.colours else []
        gaps = [[(b[n] + b[n + 2] - a[n] - a[n + 2]) / 2 for n in (0, 1)] if a and b else None for a, b in pairs]
        if seen := [gap for gap in gaps if gap]:
            stacked = mean(min(a[2], b[2]) - max(a[0], b[0]) > 2 for a, b in pairs if a and b) > 0.5
            turned = int(marks.form == "line" or stacked)
            direction, usual = (along + turned) % 2, mean(gap[turned] for gap in seen)
        else:
            apart_by = [names[other].middle(n) - names[one].middle(n) for n in (0, 1)]
            direction, turned = int(abs(apart_by[1]) > abs(apart_by[0])), 0
            usual = apart_by[direction]
        for at, (category, row) in enumerate(zip(reading.categories, printed, strict=True)):
            if not (a := row[one]) or not (b := row[other]) or a.value == b.value:
                continue
            gap = gaps[at] if gaps else None
            expected = (gap[turned] if gap and abs(gap[turned]) > 1 else 0) if marks.form == "line" else usual
            if (b.middle(direction) - a.middle(direction)) * (expected > 0 or -(expected < 0)) < 2:
                raise refuse(f"the values of {category!r} are not seen to be in the order of their series")


def _check_lengths(reading: ChartReading, printed: list[list[TextSpan | None]], marks: Marks) -> None:
    """OCR and a model may overlook the same digit. Where most printed values fit their bars, all must."""
    if not (axis := marks.axis) or marks.form != "bar" or (len(reading.series) > 1 and not marks.colours):
        return
    slack = TOLERANCE * axis.span + _BLUR / abs(axis.slope)
    bars = [
        (category, number.value or 0, marks.measure(box) or 0)
        for category, numbers, boxes in zip(reading.categories, printed, marks.boxes, strict=True)
        for number, box in zip(numbers, boxes, strict=True)
        if number and box
    ]
    odd = [(category, value, measured) for category, value, measured in bars if abs(value - measured) > slack]
    if odd and len(odd) <= len(bars) / 3:
        raise refuse("{!r} is read as {:g}, but its bar is at {:.3g}".format(*odd[0]))


def _error(category: str, value: float | None, printed: TextSpan | None, marks: Marks, row: int, column: int) -> float:
    axis = marks.axis
    if printed and value is not None:
        if axis and abs(value) > 2 * max(abs(axis.low), abs(axis.high)):
            raise refuse(f"{value:g} is far beyond the axis")
        return 0.0
    box = marks.boxes[row][column]
    if value is None:
        if box:
            raise refuse(f"{category!r} has a mark but no value")
        return 0.0
    measured = marks.measure(box) if box or marks.lanes.labels[row] else None
    if axis is None or measured is None:
        raise refuse(f"{value:g} for {category!r} is not printed there, and cannot be measured")
    blur = (_BLUR if box else 2 * _BLUR) / abs(axis.slope)
    if abs(value - measured) > TOLERANCE * axis.span + blur / 2:
        raise refuse(f"{category!r} is read as {value:g}, but its mark is at {measured:.3g}")
    return abs(value - measured) + blur
