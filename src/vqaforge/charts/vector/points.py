"""Which corners of a curve are data, and which are only where the plot's edge cut it off."""

from __future__ import annotations

import numpy as np

from vqaforge.charts.vector.axes import Axes
from vqaforge.charts.vector.curves import Curve
from vqaforge.charts.vector.scale import Scale
from vqaforge.charts.vector.scene import NEAR, Floats, X, Y, span
from vqaforge.core.errors import Rejected

_SAMPLES = 20  # a program draws a curve with at least so many points


def data_points(curve: Curve, axes: Axes, scale: Scale, continuous: bool) -> Floats:
    """The points that stand for data and lie within the x range. `continuous` says that x is a scale."""
    left, right = span(curve.shape.clip, X)
    keep = (left - NEAR <= curve.points[:, X]) & (curve.points[:, X] <= right + NEAR)
    for end, inward in ((0, 1), (-1, -1)):
        x, y = curve.points[end]
        steps = np.abs(np.diff(curve.points[::inward, X]))
        if x in curve.marked or (len(steps) > 1 and _are_even(steps[:2])):
            continue
        if continuous and axes.may_be_cut(curve.shape, X, x):
            marked = len(curve.marked) >= max(1, len(curve.points) - 2)
            if marked or (len(steps) > 3 and _are_even(steps[1:-1]) and steps[0] < steps[1]):
                keep[end] = False
            elif not _are_multiples(steps):
                raise Rejected("marks-hidden", "a line ends on the edge of the plot, and may be cut off there")
        if not curve.area and keep[end] and axes.may_be_cut(curve.shape, Y, y):
            raise Rejected("marks-hidden", "a line runs out of the plot at its top or its foot")
    if curve.area:
        _check_area(curve, axes, scale)
    if keep.sum() < 2:
        raise Rejected("marks-hidden", "a line has fewer than two points within the plot")
    return curve.points[keep]


def _are_even(steps: Floats) -> bool:
    return bool(np.ptp(steps) <= NEAR + 0.004 * steps.max())  # leap years are longer


def _are_multiples(steps: Floats) -> bool:
    """Whether uneven steps are all whole multiples of the shortest, as for years that were picked from a series."""
    counts = np.round(steps / steps.min())
    return bool(np.abs(steps - counts * steps.sum() / counts.sum()).max() <= NEAR)


def check_not_smoothed(curve: Curve) -> None:
    """Refuse a line of many unmarked points that lie almost in line with their neighbours, as a fitted curve's do."""
    if len(curve.points) < _SAMPLES or len(curve.marked) >= len(curve.points) - 2:
        return
    x, y = curve.points.T
    between = y[:-2] + (y[2:] - y[:-2]) * (x[1:-1] - x[:-2]) / (x[2:] - x[:-2])
    kinks = y[1:-1] - between
    if np.median(np.abs(np.diff(kinks))) <= NEAR + np.median(np.abs(kinks)) / 2:
        raise Rejected("chart-not-tabulable", "a line is a smoothed or computed curve, whose corners are not data")


def _check_area(curve: Curve, axes: Axes, scale: Scale) -> None:
    assert curve.area
    heights = curve.points[:, Y].tolist()
    unmarked = [y for x, y in curve.points if x not in curve.marked]
    cut = [y for y in unmarked if axes.may_be_cut(curve.shape, Y, y) and abs(scale.number(y)) > scale.error(y)]
    if cut and not (curve.area.rests_on_another and scale.are_wholes(heights)):
        raise Rejected("marks-hidden", "an area reaches the edge of the plot, and may be cut off there")
