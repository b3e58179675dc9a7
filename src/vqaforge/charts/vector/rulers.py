"""Finding the rows and columns of labels that stand along a chart's axes."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from vqaforge.charts.vector.numerals import numerals_in
from vqaforge.charts.vector.scene import Floats, Label, Shape, X, Y, centre, extent, frame_at, gap, joined, span

# matplotlib may print a factor and an offset at the end of an axis, such as 1e6, ×10⁶ or 1e−3+2.5e1.
FACTOR = re.compile(r"(?=.)(?:1e(−?[1-9]\d*)|×10([⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+))?(?:([+−][\d.]+e−?\d+))?")
_SURELY_GRID = 200  # pixels; no tick is this long
# The lengths that follow are in sizes of the labels' type.
LONGEST_TICK, SHORTEST_GRIDLINE = 1.3, 6
_REACH = 1.6  # from a label to its tick
_LINE_STEP, _MOST_LINES = 1.55, 3


@dataclass(frozen=True)
class Ruler:
    """Labels along an axis, in order of the places for which they stand."""

    direction: int
    labels: list[Label]
    places: Floats
    ticks: list[Shape]  # ticks or gridlines, labelled or not. Without any, the places are only those of the labels

    @property
    def texts(self) -> list[str]:
        return [label.text for label in self.labels]

    @property
    def size(self) -> float:
        return self.labels[0].size


def ticked_rulers(shapes: Sequence[Shape], labels: Sequence[Label]) -> list[Ruler]:
    """The rulers whose labels stand at ticks or at the ends of gridlines. No label is in two."""
    families = defaultdict(list)
    for shape in shapes:
        if (along := shape.runs_along) is not None:
            start, end = map(round, span(shape.box, along))
            if shape.size > _SURELY_GRID:  # a legend may cut it short, so only its end at the axis counts
                start, end = (start, -1) if along == X else (-1, end)
            families[1 - along, shape.pen, start, end].append(shape)
    found = [
        match
        for (direction, *_), ticks in families.items()
        if len(ticks) > 1
        for row in _beside(max(ticks, key=lambda tick: tick.size), direction, labels)
        for places in _placings(row, direction)
        if (match := _matched(direction, row, places, ticks))
    ]
    rulers: list[Ruler] = []
    for ruler, _ in sorted(found, key=lambda match: (-len(match[0].labels), match[1])):
        if not any(label in other.labels for other in rulers for label in ruler.labels):
            rulers.append(ruler)
    return rulers


def _beside(tick: Shape, direction: int, labels: Sequence[Label]) -> list[list[Label]]:
    """The rows of labels that lie just beyond one end of a family of ticks."""
    across, near = 1 - direction, []
    for label in labels:
        reach = _REACH * label.size + label.doubt + (extent(label.box, across) if not label.is_level else 0)
        is_key = LONGEST_TICK < tick.size / label.size < SHORTEST_GRIDLINE  # a legend's sample of a line
        if not is_key and -0.3 * label.size - label.doubt <= gap(label.box, tick.box, across) <= reach:
            near.append(label)
    return _rows(near, direction)


def _rows(labels: Sequence[Label], direction: int) -> list[list[Label]]:
    """Gather like labels that are in line, by either edge or by their middles. No label is in two rows."""
    across, labels = 1 - direction, [label for label in labels if not FACTOR.fullmatch(label.text)]
    edges = np.array([(*span(label.box, across), centre(label.box)[across]) for label in labels]).reshape(-1, 3)
    doubts = np.array([label.doubt * (direction == Y or not label.is_level) for label in labels])
    found = [
        [labels[at] for at in np.flatnonzero(in_line) if label.is_set_like(labels[at])]
        for label, own, doubt in zip(labels, edges, doubts, strict=True)
        for in_line in 0.25 * label.size + (doubt + doubts) / 2 >= np.abs(edges - own).T
    ]
    rows, taken = [], set[Label]()
    for row in sorted(found, key=len, reverse=True):
        if len(row) > 1 and taken.isdisjoint(row):
            rows.append(row)
            taken.update(row)
    return rows


def _placings(row: Sequence[Label], direction: int) -> Iterator[Floats]:
    """Where labels may be pointing: with their middles, or with an end if they slant or keep within the axis."""
    yield np.array([centre(label.box)[direction] for label in row])
    if 5 < abs(row[0].angle) % 90 < 85:
        inner = int(row[0].angle < 0) if direction == X else 1
        yield np.array([label.point_at(inner)[direction] for label in row])
    elif direction == X and len({label.anchor for label in row}) > 1:
        yield np.array([label.point_at(label.anchor)[direction] for label in row])


def leeway(label: Label, direction: int) -> float:
    """How far a label may stand from the place that it names."""
    if not label.is_level:
        return 0.7 * label.size + label.doubt / 2
    return 0.3 * label.size + label.doubt / 2 if direction == X else 0.45 * label.size


def _matched(direction: int, row: Sequence[Label], places: Floats, ticks: list[Shape]) -> tuple[Ruler, float] | None:
    """The ruler of those labels that point at a tick, and the mean distance by which they miss."""
    at = np.unique(np.round([tick.box[direction] for tick in ticks], 3))
    misses = np.abs(places[:, None] - at)
    best: dict[int, int] = {}  # for a tick, its label
    for label in np.argsort(-misses.min(axis=1)).tolist():  # the closest label comes last, and so keeps the tick
        tick = int(misses[label].argmin())
        room = np.delete(np.abs(at - at[tick]), tick).min(initial=np.inf)
        if misses[label, tick] <= min(leeway(row[label], direction), 0.35 * room):
            best[tick] = label
    if len(best) < max(2, len(row) - 1):
        return None
    pairs = sorted(best.items())
    ruler = Ruler(direction, [row[label] for _, label in pairs], at[[tick for tick, _ in pairs]], ticks)
    return ruler, float(np.mean([misses[label, tick] for tick, label in pairs]))


def bare_rulers(labels: Sequence[Label], direction: int) -> list[Ruler]:
    """The rulers that labels make by standing in line, without ticks. Slanted labels give one for each placing."""
    rulers = []
    for row in _rows(labels, direction):
        for places in _placings(row, direction):
            order = places.argsort()
            if np.diff(places[order]).min() > 0.5 * row[0].size:
                rulers.append(Ruler(direction, [row[at] for at in order], places[order], []))
    return rulers


def unwrapped(labels: Sequence[Label]) -> list[Label]:
    """Join the lines of each label that wraps. Some programs write them as texts of their own, one after another."""
    blocks: list[list[Label]] = []
    for label in labels:
        if blocks and not numerals_in(blocks[-1][0].text) and _are_lines(blocks[-1][-1], label):
            blocks[-1].append(label)
        else:
            blocks.append([label])
    return [one for block in blocks for one in ([joined(block)] if 1 < len(block) <= _MOST_LINES else block)]


def _are_lines(above: Label, below: Label) -> bool:
    steps = np.array([below.point_at(share) - above.point_at(share) for share in (0, 0.5, 1)]) @ frame_at(above.angle).T
    aligned = np.abs(steps[:, 0]).min() < 0.2 * above.size
    return above.is_set_like(below) and bool(aligned and 0.8 < steps[0, 1] / above.size < _LINE_STEP)
