"""What a picture of bars or lines shows that a reading has left out."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import isclose
from statistics import pstdev

import numpy as np

from vqaforge.charts.reading.axes import beyond_axis
from vqaforge.charts.reading.ink import ALIKE, distance, opened, runs
from vqaforge.charts.reading.labels import SURE, TextSpan, apart, joined, tokens_of
from vqaforge.charts.reading.marks import Marks, strip
from vqaforge.charts.reading.reply import ValueRow


def other_labels(marks: Marks, named: Sequence[TextSpan]) -> Iterator[str]:
    """Words that stand among the labels, or where the next of them would."""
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
    """Numbers in the plot besides the values that were `found`, unless they are the totals of stacks."""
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
    """Entries of the legend in another colour: next to one that was read, or with marks in most lanes."""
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
    """Bars that stand on the axis besides those that were measured."""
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
    """Where a line goes on, or strays by more than a share of the axis from the way between the points read."""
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
