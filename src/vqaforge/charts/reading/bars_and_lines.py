"""Checking a reading against a picture of bars or lines: its values, and what it leaves out."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, permutations
from math import isclose
from statistics import mean, pstdev

import numpy as np

from vqaforge.charts.reading.axes import Lanes, beyond_axis, find_axis
from vqaforge.charts.reading.ink import ALIKE, Ink, distance, opened, runs
from vqaforge.charts.reading.labels import SURE, Lettering, TextSpan, apart, joined, tokens_of
from vqaforge.charts.reading.marks import Marks, strip
from vqaforge.charts.reading.reply import ChartReading, Form, ValueRow, fold
from vqaforge.core.errors import Rejected
from vqaforge.core.geometry import Rect

TOLERANCE = 0.03  # of the axis: how far a value that is not printed may be from its mark
_BLUR = 2  # pixels by which a mark or a tick may be misplaced


def other_labels(marks: Marks, named: Sequence[TextSpan]) -> Iterator[str]:
    """Yield unread words that stand among the category labels, or where the next label would."""
    lanes, lettering, used = marks.lanes, marks.ink.lettering, tokens_of(named)
    along, across = lanes.along, 1 - lanes.along
    if not (labels := [label for label in lanes.labels if label]):
        return
    band, tallest = joined(labels).box, max(label.box[3] - label.box[1] for label in labels)
    flush = min((across, across + 2), key=lambda edge: pstdev(label.box[edge] for label in labels))
    for line in lettering.lines:
        if not (rest := [token for token in line if not token.tokens & used and token.overlaps(band, across)]):
            continue
        text, whole = joined(rest), joined(line)
        axis_title = abs(text.slant) > 70 > abs(labels[0].slant)
        if text.confidence < SURE or axis_title or beyond_axis(text, marks.axis, lanes):
            continue
        at = text.middle(along)
        among = band[along] < at < band[along + 2] or bool(whole.tokens & tokens_of(labels))
        among |= along == 0 and 20 < abs(text.slant) < 70 and abs(text.slant - labels[0].slant) < 15
        outside = max(min(lanes.middles) - at, at - max(lanes.middles)) / lanes.pitch
        level = abs(whole.box[flush] - labels[0].box[flush]) < 0.2 * lettering.height
        short = along == 0 or whole.box[2] < band[2] + 3 * lettering.height
        if among or (0.8 < outside < 1.2 and level and short and whole.box[3] - whole.box[1] < 1.1 * tallest):
            yield f"the label {text.text!r}"


def other_numbers(
    marks: Marks, numbers: Sequence[TextSpan], found: Sequence[TextSpan], named: Sequence[TextSpan]
) -> Iterator[str]:
    """Yield the numbers in the plot other than the values that were `found` and the totals of stacks."""
    lanes, lettering, used = marks.lanes, marks.ink.lettering, tokens_of(named)
    if len(lanes.middles) < 2:
        return
    across, box = 1 - lanes.along, joined(named).box
    percent = bool(found) and all("%" in number.text for number in found)
    for number in apart(numbers, used):
        if number.confidence < SURE or (percent and "%" not in number.text) or not lettering.stands_alone(number, used):
            continue
        lane, at = lanes.lane_of(number), number.middle(lanes.along)
        if marks.axis:
            plotted = lane is not None and number.overlaps(box, across)
        else:
            near = min(lanes.middles) - 1.3 * lanes.pitch < at < max(lanes.middles) + 1.3 * lanes.pitch
            plotted = lane is not None or (near and any(number.overlaps(text.box, across) for text in found))
        parts = [part.value or 0 for part in found if lanes.lane_of(part) == lane]
        if plotted and not (len(parts) > 1 and isclose(sum(parts), number.value or 0, rel_tol=0.02)):
            yield f"the number {number.text!r}"


def other_series(marks: Marks, named: Sequence[TextSpan]) -> Iterator[str]:
    """Yield unread legend entries in another colour: those next to a read one, or with marks in most lanes."""
    ink, used, middles = marks.ink, tokens_of(named), marks.lanes.middles
    seen = np.array(marks.colours or marks.own_colours or [ink.paper])
    lines = [joined(line) for line in ink.lettering.lines if sum(len(t.text) for t in line if t.text.isalpha()) > 1]
    labels = tokens_of(marks.lanes.labels)
    keys = {key: colour for key in lines if not key.tokens & labels and (colour := ink.key_colour(key))}
    read = [key for key, colour in keys.items() if distance(seen, colour).min() < ALIKE]
    for key, colour in keys.items():
        if key.tokens & used or distance(seen, colour).min() < 2 * ALIKE:
            continue
        if any(key.gap(other) < 2.5 * ink.lettering.height and key.is_level_with(other) for other in read):
            yield f"the series {key.text!r}"
        mask = (distance(marks.pixels, colour) < ALIKE) & marks.drawn & ~marks.lettered
        grid = opened(mask, 1, round(6 * ink.lettering.height))
        mask = opened(mask, 3, 3) if marks.form == "bar" else opened(mask, 1, 2) & ~grid
        if sum(mask[strip(middle, marks.reach)].any() for middle in middles) >= max(2, len(middles) / 2):
            yield f"the series {key.text!r}"


def other_bars(marks: Marks) -> Iterator[str]:
    """Yield the bars that stand on the axis besides those that were measured."""
    if not marks.axis or marks.form != "bar":
        return
    foot, middles = round(marks.foot + 4 * np.sign(marks.axis.slope)), marks.lanes.middles
    if 0 <= foot < marks.drawn.shape[1]:
        feet = opened(marks.drawn & ~marks.lettered, 4, 3)[:, foot]
        for box in (box for row in marks.boxes for box in row if box):
            feet[max(0, round(box[0]) - 2) : round(box[2]) + 2] = False
        around = strip((min(middles) + max(middles)) / 2, (max(middles) - min(middles)) / 2 + 3 * marks.reach)
        yield from ("a bar" for start, end in runs(feet[around]) if end - start >= 4)


def other_points(marks: Marks, values: Sequence[ValueRow], tolerance: float) -> Iterator[str]:
    """Yield where a line goes on past the points read, or strays between them by over `tolerance` of the axis."""
    if not (axis := marks.axis) or marks.form != "line":
        return
    slack = tolerance * axis.span * abs(axis.slope) + 2
    for mask, column in zip(marks.masks, zip(*values, strict=True), strict=True):
        pairs = zip(marks.lanes.middles, column, strict=True)
        if not (points := sorted((x, axis.pixel(value)) for x, value in pairs if value is not None)):
            continue
        free, (places, heights) = mask & ~marks.lettered, zip(*points, strict=True)
        for beyond in (places[0] - 0.6 * marks.reach, places[-1] + 0.6 * marks.reach):
            stretch = opened(free[strip(beyond, 0.6 * marks.reach)], 1, 2)
            if stretch.size and stretch.any(axis=1).all():
                yield "more of a line"
        for x in np.arange(places[0], places[-1], max(2.0, marks.reach / 3)):
            expected = np.interp([x - 3, x, x + 3], places, heights)
            rows = strip((expected.min() + expected.max()) / 2, np.ptp(expected) / 2 + slack)
            if free[strip(x, 1)].any(axis=0).sum() > 1 and not marks.drawn[strip(x, 1), rows].any():
                yield "points between those that were read"


@dataclass(frozen=True)
class Confirmed:
    """A reading that the picture bears out."""

    reading: ChartReading
    form: Form
    errors: tuple[tuple[float, ...], ...]  # for each value; 0 if it is printed
    percent: bool  # the chart's numbers have a percent sign
    places: tuple[tuple[Rect | None, ...], ...]  # around each value's mark and its printed number

    def transposed(self) -> Confirmed:
        errors, places = (tuple(zip(*grid, strict=True)) for grid in (self.errors, self.places))
        return Confirmed(self.reading.transposed(), self.form, errors, self.percent, places)


def refuse(detail: str) -> Rejected:
    """Make the reject for a reading that the picture contradicts, or shows too little to confirm."""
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
    return Confirmed(reading, marks.form, tuple(errors), percent, _places(marks, printed))


def _places(marks: Marks, printed: Sequence[Sequence[TextSpan | None]]) -> tuple[tuple[Rect | None, ...], ...]:
    def place(at: int, series: int, number: TextSpan | None) -> Rect | None:
        is_told = marks.colours or len(printed[at]) == 1
        mark = marks.boxes[at][series] if is_told else None
        if mark and marks.lanes.along:
            mark = Rect(mark.top, mark.left, mark.bottom, mark.right)
        label = marks.lanes.labels[at]
        boxes = [box for box in (mark and mark.grown(3), number and number.box) if box]
        return Rect.around(boxes) if boxes else label.box if label else None

    return tuple(tuple(place(at, *one) for one in enumerate(row)) for at, row in enumerate(printed))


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
    """Find, for each value, the printed number in its category's lane that equals it."""
    printed: list[list[TextSpan | None]] = []
    for at, row in enumerate(reading.values):
        own = [number for number in numbers if len(lanes.middles) == 1 or lanes.lane_of(number) == at]
        printed.append([])
        for value in row:
            same = (number for number in own if value is not None and isclose(number.value or 0, value, rel_tol=1e-9))
            printed[at].append(next(iter(apart(same, tokens_of(printed[at]))), None))
    return printed


def _is_garbled(number: TextSpan, reading: ChartReading, printed: list[list[TextSpan | None]], lanes: Lanes) -> bool:
    """Whether a number is OCR's garbling of a value that it did not find whole, such as `5573` or `73` for 55.73."""
    if len(lanes.middles) < 2 or (lane := lanes.lane_of(number)) is None:
        return False
    pairs = zip(reading.values[lane], printed[lane], strict=True)
    return any(fold(number.text) in fold(f"{value:.14g}") for value, seen in pairs if value is not None and not seen)


def _check_series(
    reading: ChartReading, printed: list[list[TextSpan | None]], names: Sequence[TextSpan], marks: Marks
) -> None:
    """Check that each lane's numbers stand in the order of their series' marks, or else of the series' names."""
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
    """Where most printed values fit their bars, require all to, since OCR and a model may overlook the same digit."""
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
