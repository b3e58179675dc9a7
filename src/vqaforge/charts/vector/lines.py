"""Reading lines and areas at their points."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from vqaforge.charts.vector.axes import Axes, Axis
from vqaforge.charts.vector.curves import Curve, find_curves
from vqaforge.charts.vector.keys import MAX_ROWS, read_keys
from vqaforge.charts.vector.legend import Legend
from vqaforge.charts.vector.numerals import numerals_in
from vqaforge.charts.vector.points import check_not_smoothed, data_points
from vqaforge.charts.vector.reading import Reading, Series, Sight, Value
from vqaforge.charts.vector.scale import Scale
from vqaforge.charts.vector.scene import NEAR, SAME, Floats, Label, Shape, X, Y, centre
from vqaforge.core.errors import Rejected
from vqaforge.core.geometry import Rect


def read_lines(marks: Sequence[Shape], axes: Axes, legend: Legend) -> Reading:
    scale, labels = axes.of_values(Y)
    key_axes = axes.along(X)
    curves = find_curves(marks, scale.place(0))
    continuous = any(axis.scale and axis.ruler.ticks for axis in key_axes)
    points = {curve: data_points(curve, axes, scale, continuous) for curve in curves}
    xs = _places(list(points.values()), key_axes)
    keys = read_keys(key_axes, np.column_stack([xs, xs]))
    for curve in curves if keys.error else ():  # data may be smooth too, but then it stands on round values of x
        check_not_smoothed(curve)
    tracks = _tracks(curves)
    ends = _end_labels(tracks, axes.labels) if len(tracks) > 1 and not legend.entries else []
    samples, symbols = [track[0].shape for track in tracks], [track[0].symbol for track in tracks]
    names = [label.text for label in ends] or legend.names(samples, symbols)
    series, redrawn, sights = [], [], []
    for name, track in zip(names, tracks, strict=True):
        values: dict[int, Value] = {}
        passed: set[int] = set()
        for curve in track:
            own, skipped = _values(curve, points[curve], xs, scale)
            values, passed = values | own, passed | skipped
            redrawn += [_redrawn(curve, own, xs, scale), *curve.trim]
            sights += [Sight(curve.shape, _just_inside(curve, value.mark)) for value in own.values()]
        if len(passed) > len(values) or (len(tracks) > 1 and sum(len(curve.points) for curve in track) == 2 < len(xs)):
            raise Rejected("marks-unexplained", f"the line {name!r} is a trend or a guide, or has x values of its own")
        series.append(Series(name, values, frozenset(passed)))
    return Reading("line", keys, series, scale.unit, redrawn, sights, [*labels, *ends], Y, 1 / abs(scale.slope))


def _places(points: Sequence[Floats], axes: Sequence[Axis]) -> Floats:
    """The x of each row: that of any curve's point, or of a category that the curves run through."""
    xs = np.sort(np.concatenate([own[:, X] for own in points]))
    xs = _with_level_runs(points[0]) if len(points) == 1 else xs[np.diff(xs, prepend=-np.inf) > NEAR / 2]
    if len(axes) == 1 and not axes[0].scale:
        places = axes[0].ruler.places
        unmet = np.abs(places[:, None] - xs).min(axis=1) > np.diff(places).min() / 2
        xs = np.sort(np.append(xs, places[unmet & (xs[0] < places) & (places < xs[-1])]))
    return xs


def _with_level_runs(points: Floats) -> Floats:
    """The x of a line's points, and of those within its level runs, which cairo leaves out of an even series."""
    steps, level = np.diff(points[:, X]), np.abs(np.diff(points[:, Y])) <= SAME
    sloping = steps[~level]
    if (
        len(sloping) < 3
        or np.ptp(sloping) > NEAR
        or np.abs(steps - np.round(steps / sloping[0]) * sloping[0]).max() > NEAR
    ):
        return points[:, X]
    return np.linspace(points[0, X], points[-1, X], min(round(steps.sum() / sloping.mean()), MAX_ROWS) + 1)


def _tracks(curves: Sequence[Curve]) -> list[list[Curve]]:
    """Gather the curves of each series. A series has several where its line has gaps."""
    tracks = defaultdict(list)
    for curve in sorted(curves, key=lambda curve: curve.points[0, X]):
        tracks[curve.shape.fill, curve.shape.pen, curve.symbol].append(curve)
    if any(left.points[-1, X] >= right.points[0, X] for track in tracks.values() for left, right in pairwise(track)):
        raise Rejected("series-unnamed", "two of its lines look the same")
    return list(tracks.values())


def _end_labels(tracks: Sequence[Sequence[Curve]], labels: Sequence[Label]) -> list[Label]:
    """The names that stand at the right ends of the lines, if each line plainly has its own."""
    found = []
    for track in tracks:
        x, y = track[-1].points[-1]
        beside = [one for one in labels if -0.2 < (one.box.left - x) / one.size < 2 and not numerals_in(one.text)]
        level = [one for one in beside if abs(centre(one.box)[Y] - y) < 0.6 * one.size]
        if len(level) != 1 or track[0].area:
            return []
        found += level
    return found if len({label.text for label in found}) == len(tracks) else []


def _values(curve: Curve, points: Floats, xs: Floats, scale: Scale) -> tuple[dict[int, Value], set[int]]:
    """A curve's value in each row, and the rows that it slopes through without a point."""
    values, passed = {}, set()
    stacked = curve.area if curve.area and curve.area.rests_on_another else None
    for row in np.flatnonzero((points[0, X] - NEAR <= xs) & (xs <= points[-1, X] + NEAR)).tolist():
        nearest = np.abs(points[:, X] - xs[row]).argmin()
        x, y = points[nearest]
        if abs(x - xs[row]) > NEAR:
            after = np.searchsorted(points[:, X], x := xs[row])
            if abs(points[after, Y] - points[after - 1, Y]) > SAME:
                passed.add(row)
                continue
        number, error = scale.number(y), scale.error(y)
        if stacked:
            foot = float(np.interp(x, *stacked.foot.T))
            number, error = number - scale.number(foot), error + scale.error(foot)
        values[row] = Value(number, error, Rect(x, y, x, y))
    return values, passed


def _redrawn(curve: Curve, values: dict[int, Value], xs: Floats, scale: Scale) -> Shape:
    """Draw a curve through its values. Where it runs on out of the plot, it keeps its own points."""
    area = curve.area
    feet = {
        row: scale.number(np.interp(xs[row], *area.foot.T)) if area and area.rests_on_another else 0 for row in values
    }
    own = np.array([(xs[row], scale.place(feet[row] + value.number)) for row, value in values.items()])
    before, after = curve.points[:, X] < own[0, X] - NEAR, curve.points[:, X] > own[-1, X] + NEAR
    edge = np.concatenate([curve.points[before], own, curve.points[after]])
    if area:
        return replace(curve.shape, points=np.concatenate([edge, area.foot[::-1]]))
    backwards = curve.shape.points[0, X] > curve.shape.points[-1, X]  # dashes are counted from the start
    return replace(curve.shape, points=edge[::-1] if backwards else edge)


def _just_inside(curve: Curve, mark: Rect) -> Floats:
    x, y = centre(mark)
    if curve.area:
        y += np.clip((np.interp(x, *curve.area.foot.T) - y) / 2, -0.25, 0.25)
    return np.array([(x, y)])
