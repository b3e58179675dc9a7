"""Arithmetic on two series, key by key, or on two scalars."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import TypeVar

from vqaforge.core.errors import Rejected
from vqaforge.proof.data import Answer
from vqaforge.questions.algebra.series import Before, Read
from vqaforge.questions.algebra.types import Figure, Figures, Scalar, Select, Series, Term, Trace
from vqaforge.questions.display import NumberStyle

T = TypeVar("T", Series, Scalar)
_SMALLEST_BASE = 5  # of whole things, and ten times as many for a rate of growth
_PER_CENT = NumberStyle(decimals=1, suffix="%")


@dataclass(frozen=True)
class Operation:
    sql: str
    apply: Callable[[float, float], float]
    working: str
    name: str
    style: NumberStyle | None = None  # None if the result is in the unit of its operands
    divides: bool = False

    def style_of(self, x: Term, y: Term) -> NumberStyle:
        decimals = max(x.style.decimals, y.style.decimals)
        if x.style.form == "clock" and not decimals:
            return self.style or x.style
        if x.style.form != "number" or x.style.suffix == "%":  # the gap is in places, seconds or points
            return self.style or NumberStyle(decimals=decimals)
        return self.style or replace(x.style, decimals=decimals, signed=False)

    def of(self, x: Figure, y: Figure, terms: tuple[Term, Term], style: NumberStyle) -> Figure:
        value = float(f"{self.apply(x.number, y.number):.12g}")
        value = int(value) if not self.style and isinstance(x.value + y.value, int) else value  # type: ignore[operator]
        shown_x, shown_y = (term.style.show(one.value) for term, one in zip(terms, (x, y), strict=True))
        operands = shown_x, f"({shown_y})" if y.number < 0 else shown_y
        shown = replace(style, decimals=_decimals(value)) if self is _PER else style
        small = self.divides and isinstance(y.value, int) and y.value < _SMALLEST_BASE * (10 if self is _GROWTH else 1)
        small = small or (self is _PER and y.value in (10, 100, 1000))  # the quotient would show the digits of x
        working = f"{self.working.format(*operands)} = {shown.show(value)}"
        ceiling = x.number if self is _MINUS and y.number >= 0 < value else math.inf
        return Figure(value, working, x.cells | y.cells, small_base=small, ceiling=ceiling)

    def check(self, x: Term, y: Term) -> None:
        if x.unit != y.unit and self not in (_PER, _TIMES, _PER_CENT_OF):
            raise Rejected("unlike-units", f"the {x.name} and the {y.name} are not in one unit")


_MINUS = Operation("{0} - {1}", lambda x, y: x - y, "{0} − {1}", "{0} less {1}")
_GAP = Operation("ABS({0} - {1})", lambda x, y: abs(x - y), "|{0} − {1}|", "gap between {0} and {1}")
_TIMES = Operation("{0} * {1}", lambda x, y: x * y, "{0} × {1}", "{0} times {1}")
_PER_CENT_OF = Operation(
    "{0} * {1} / 100.0", lambda x, y: x * y / 100, "{0} of {1}", "{0} of the {1}", NumberStyle()
)  # fmt: skip
_PER = Operation("1.0 * {0} / {1}", lambda x, y: x / y, "{0} ÷ {1}", "ratio of {0} to {1}", NumberStyle(), True)
_SHARE = Operation("100.0 * {0} / {1}", lambda x, y: 100 * x / y, "{0} ÷ {1}", "share of {0} in {1}", _PER_CENT, True)
_GROWTH = Operation(
    "100.0 * ({0} - {1}) / {1}", lambda x, y: 100 * (x / y - 1), "({0} − {1}) ÷ {1}", "change from {1} to {0}",
    _PER_CENT, True,
)  # fmt: skip
_RELATIVE_GAP = Operation(
    "100.0 * ABS({0} - {1}) / ({0} + {1})", lambda x, y: 100 * abs(x - y) / (x + y), "|{0} − {1}| ÷ ({0} + {1})",
    "relative gap between {0} and {1}", _PER_CENT, True,
)  # fmt: skip


def minus(x: T, y: T, *, name: str = "") -> T:
    return _apply(_MINUS, x, y, name)


def gap(x: T, y: T) -> T:
    return _apply(_GAP, x, y)


def relative_gap(x: T, y: T) -> T:
    """The gap between two amounts, as a percentage of their sum."""
    return _apply(_RELATIVE_GAP, x, y)


def times(x: T, y: T) -> T:
    return _apply(_TIMES, x, y)


def per_cent_of(percentage: T, whole: T) -> T:
    return _apply(_PER_CENT_OF, percentage, whole)


def per(x: T, y: T, *, name: str = "") -> T:
    return _apply(_PER, x, y, name)


def share(part: T, whole: T, *, name: str = "") -> T:
    return _apply(_SHARE, part, whole, name)


def growth(after: T, before: T, *, name: str = "") -> T:
    """The change as a percentage, which is negative for a fall."""
    return _apply(_GROWTH, after, before, name)


def _apply(operation: Operation, x: T, y: T, name: str = "") -> T:
    """`name` is what an explanation calls the result, if it has a name of its own."""
    result = Each(operation, x, y) if isinstance(x, Series) else Computed(operation, x, y)
    result.name = name or result.name
    return result


def _sizes(figures: Figures) -> Iterator[dict[Answer, float]]:
    """Yield the values as a reader weighs them: as they are and, if they differ tenfold, by their logarithms."""
    numbers = {key: figure.number for key, figure in figures.items()}
    yield numbers
    if 0 < min(numbers.values()) < max(numbers.values()) / 10:
        yield {key: math.log(number) for key, number in numbers.items()}


def _decimals(rate: float) -> int:
    """Return the decimals that show about three digits of a rate."""
    return next((decimals for decimals in range(8) if abs(rate) * 10**decimals >= 100), 2)


class Each(Series):
    """An operation on two series, for the keys that both have."""

    def __init__(self, operation: Operation, x: Series, y: Series) -> None:
        self.operation, self.x, self.y = operation, x, y
        self.name, self.style = operation.name.format(x.name, y.name), operation.style_of(x, y)
        self.unit = x.unit if operation.style is None else operation.name

    def select(self) -> Select:
        x, y = self.x.select(), self.y.select()
        select = replace(x.joined(y), value=f"({self.operation.sql.format(x.value, y.value)})")
        return select.where(f"{y.value} <> 0") if self.operation.divides else select

    def evaluate(self, trace: Trace) -> Figures:
        self.operation.check(self.x, self.y)
        xs, ys = self.x.evaluate(trace), self.y.evaluate(trace)
        if self.operation is _RELATIVE_GAP and any(x.number < 0 for x in xs.values()):
            raise Rejected("small-base", f"the {self.x.name} is below zero in some rows")
        if self.operation.divides and any(y.number < 0 for y in ys.values()):
            raise Rejected("small-base", f"the {self.y.name} is below zero in some rows")
        figures = {
            key: self.operation.of(x, ys[key], (self.x, self.y), self.style)
            for key, x in xs.items()
            if key in ys and (ys[key].number or not self.operation.divides)
        }
        trace.series.append(figures)
        trace.steps += 1
        return figures

    def hunches(self, *, lowest: bool) -> list[dict[Answer, float]]:
        xs, ys = (operand.evaluate(Trace()) for operand in (self.x, self.y))
        leanings = [(-1, xs), (1, ys)] if lowest else [(1, xs), (-1, ys)]
        meanings = [one.field.meaning for one in (self.x, self.y) if isinstance(one, Read) and one.field.meaning]
        is_change = len(meanings) == 2 and meanings[0].name == meanings[1].name and meanings[0].measure != "time"
        if self.operation is _RELATIVE_GAP:
            leanings = []
        elif self.operation is _GROWTH:  # the small change fastest, either way
            leanings = [(-1, xs), (-1, ys)]
        elif is_change and not self.operation.divides and self.x.style.form == "number":
            # The large gain the most, and lose the most. For shares and rivals, so may those at either end.
            leanings = [
                (1, xs),
                (1, ys),
                *leanings * (self.x.style.suffix == "%" or meanings[0].owner != meanings[1].owner),
            ]
        return [{key: sign * size for key, size in sizes.items()} for sign, one in leanings for sizes in _sizes(one)]

    def if_absent_were_zero(self) -> dict[Answer, float]:
        meaning = self.x.field.meaning if isinstance(self.x, Read) and not isinstance(self.y, Before) else None
        if self.operation is not _MINUS or not meaning or not (meaning.additive or self.x.style.suffix == "%"):
            return {}
        xs, ys = self.x.evaluate(Trace()), self.y.evaluate(Trace())
        return {key: xs[key].number for key in xs.keys() - ys} | {key: -ys[key].number for key in ys.keys() - xs}


class Computed(Scalar):
    """An operation on two scalars."""

    def __init__(self, operation: Operation, x: Scalar, y: Scalar) -> None:
        self.operation, self.x, self.y = operation, x, y
        self.name, self.style = operation.name.format(x.name, y.name), operation.style_of(x, y)
        self.unit = x.unit if operation.style is None else operation.name

    def sql(self) -> str:
        return f"({self.operation.sql.format(self.x.sql(), self.y.sql())})"

    def evaluate(self, trace: Trace) -> Figure:
        self.operation.check(self.x, self.y)
        x, y = self.x.evaluate(trace), self.y.evaluate(trace)
        if self.operation.divides and (y.number <= 0 or (self.operation is _RELATIVE_GAP and x.number < 0)):
            raise Rejected("small-base", f"the {self.y.name} is not above zero")
        figure = self.operation.of(x, y, (self.x, self.y), self.style)
        trace.tell(f"{figure.working}.")
        return figure
