"""What the marks of a chart were read as, before that is checked against the picture."""

from __future__ import annotations

from dataclasses import dataclass, field
from math import floor, log10
from typing import NamedTuple

from vqaforge.charts.vector.scene import Floats, Label, Shape
from vqaforge.core.geometry import Rect
from vqaforge.core.table import Form


class Value(NamedTuple):
    number: float
    error: float  # how far it may be from the truth. It is 0 if the chart prints it
    mark: Rect  # the bar or the point that shows it


@dataclass(frozen=True)
class Series:
    name: str
    values: dict[int, Value]  # by row
    passed: frozenset[int] = frozenset()  # rows that its line runs through without a point


@dataclass(frozen=True)
class Keys:
    """The table's first column: categories, or values along the x axis."""

    texts: list[str]
    error: float = 0.0
    labels: list[Label] = field(default_factory=list)  # those from which they were read


class Sight(NamedTuple):
    """A mark, and the places at which a reader would read one of its values. At least one must be in view."""

    mark: Shape
    points: Floats


@dataclass(frozen=True)
class Reading:
    form: Form
    keys: Keys
    series: list[Series]
    unit: str
    redrawn: list[Shape]  # the marks, drawn again from the numbers
    sights: list[Sight]
    labels: list[Label]  # those that it rests on, apart from the keys' and the legend's
    direction: int | None = None  # that of the value axis. A pie has none
    pixel: float = 1  # what a pixel along that axis stands for. In a pie, it is taken for a percentage point


def rounded(number: float, error: float) -> str:
    """Write a number down to the first digit that its error touches, or in full if it has none."""
    if not error:
        return f"{number + 0:.10f}".rstrip("0").rstrip(".") if abs(number) < 1 else f"{number:.15g}"
    digits = -floor(log10(error))
    return f"{round(number, digits) + 0:.{max(digits, 0)}f}"


def stated_error(error: float) -> float:
    """The error of numbers that `rounded` has written, to two digits and rounded up."""
    if not error:
        return 0.0
    step = 10.0 ** floor(log10(error))
    return float(f"{(floor(10 * error / step) + 6) * step / 10:.3g}")
