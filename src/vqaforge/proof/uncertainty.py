"""Refusing a key that depends on something uncertain: a cell, a row that may be a total, or a number in a picture."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import pairwise, product
from random import Random
from statistics import median
from typing import NamedTuple

from vqaforge.core.errors import Rejected
from vqaforge.core.table import Value
from vqaforge.proof.data import Answer, Data, Edit, Errors, Reads, Sources
from vqaforge.proof.query import Query
from vqaforge.proof.sandbox import Sandbox
from vqaforge.proof.witnesses import CellRef

_MOST_OUTLIERS = 2  # at one end of a column
_TRIAL_VALUES = 12  # values of its column that an uncertain cell is tried with
Shift = dict[int, float]  # how far some of the cells are off, by their places in the list of cells
_MAX_CELLS = 400
_DRAWS = 100
_FEW = 5  # cells
_MAX_NARROWINGS = 14
_CLEARLY = 3  # spreads between options: a misread result is then twice as far from any other as from the key
_LEAST_SHARE = 0.05
_SMOOTH = 1e-4  # of the result: a smaller jump changes nothing


@dataclass(frozen=True)
class Uncertainty:
    """What a source's data may have wrong."""

    unread: tuple[CellRef, ...] = ()  # cells that may hold any value, such as `MAX`
    outliers: tuple[CellRef, ...] = ()
    dittos: tuple[CellRef, ...] = ()  # blanks that may mean "as above"
    implied: tuple[Edit, ...] = ()  # what cells would be, where other cells of their row contradict them
    kept_rows: tuple[int, ...] = ()  # that may be totals
    omitted_rows: tuple[tuple[Value, ...], ...] = ()  # that a reader may take for entities


def outlying_rows(numbers: Mapping[int, float]) -> list[int]:
    """The rows at one end of a column whose size is wildly out of line with all the others."""
    rows = sorted((row for row, number in numbers.items() if number), key=lambda row: abs(numbers[row]))
    sizes = [abs(numbers[row]) for row in rows]
    signed = min(numbers.values(), default=0) < 0  # among gains and losses, a value near zero is nothing strange
    for count in range(1, min(_MOST_OUTLIERS, len(rows) // 3) + 1):
        if _is_wild(sizes[-count] / sizes[-count - 1], sizes[:-count]):
            return rows[-count:]
        if not signed and _is_wild(sizes[count] / sizes[count - 1], sizes[count:]):
            return rows[:count]
    return []


def _is_wild(leap: float, others: list[float]) -> bool:
    """Tell whether a leap in size is suspect. One digit too many may leap by less than ten, if the others lie close."""
    spread = others[-1] / others[0]
    return leap >= max(10, spread) or (len(others) > 3 and spread <= 2 and leap >= 5)


def check_uncertainty(
    sql: str, sources: Sources, uncertainty: Mapping[str, Uncertainty], reads: Reads, key: Answer
) -> None:
    """Run the query on each other way to take a source, and raise `Rejected` unless it always gives the key."""
    query = Query(sql)
    for name, data in sources.items():
        for variant, reason, what in _variants(data, uncertainty[name], reads[name]):
            with closing(Sandbox({**sources, name: variant})) as sandbox:
                try:
                    holds = query.answer(sandbox) == key
                except Rejected:  # such as a tie
                    holds = False
            if not holds:
                raise Rejected(reason, f"the answer depends on {what} of {name}: ask what does not involve it")


def _variants(data: Data, uncertainty: Uncertainty, reads: tuple[str, ...]) -> Iterator[tuple[Data, str, str]]:
    """Yield each other way to read the data, with a reject reason and a description of what was changed."""
    cells = (("unread-cell", "unreadable", uncertainty.unread), ("outlier", "improbable", uncertainty.outliers))
    for reason, adjective, places in cells:
        for row, column in (place for place in places if place[1] in reads):
            for value in _trial_values(data, row, column, extremes=reason == "unread-cell"):
                yield _with_cell(data, row, column, value), reason, f"the {adjective} {column} in row {row + 1}"
    for row, column in (place for place in uncertainty.dittos if place[1] in reads):
        above = next((value for value in reversed(data.column(column)[:row]) if value is not None), None)
        yield _with_cell(data, row, column, above), "unread-cell", f"the blank {column} in row {row + 1}"
    for row, column, value in (edit for edit in uncertainty.implied if edit[1] in reads):
        yield _with_cell(data, row, column, value), "contradiction", f"the contradicted {column} in row {row + 1}"
    for row in uncertainty.kept_rows:
        rows = data.rows[:row] + data.rows[row + 1 :]
        yield replace(data, rows=rows), "unsure-row", f"whether row {row + 1} is a total or a remainder"
    for omitted in uncertainty.omitted_rows:
        label = next((value for value in omitted if isinstance(value, str)), "")
        yield replace(data, rows=(*data.rows, omitted)), "unsure-row", f"whether to count the row {label[:40]!r}"


def _with_cell(data: Data, row: int, column: str, value: Value) -> Data:
    cells = tuple(value if name == column else old for name, old in zip(data.columns, data.rows[row], strict=True))
    return replace(data, rows=(*data.rows[:row], cells, *data.rows[row + 1 :]))


def _trial_values(data: Data, row: int, column: str, *, extremes: bool) -> list[Answer]:
    """List values to try in a cell: a spread of the rest of its column, and perhaps one beyond either end."""
    others = sorted({value for at, value in enumerate(data.column(column)) if at != row and value is not None})
    spread = [*others[:: max(1, len(others) // _TRIAL_VALUES)], *others[-1:]]
    if not extremes or not others:
        return spread
    low, high = others[0], others[-1]
    if isinstance(low, str) or isinstance(high, str):
        return ["", "\U0010ffff", *spread]
    return [high + abs(high) + 1, low - abs(low) - 1, *spread]


class _Cell(NamedTuple):
    source: str
    row: int
    column: str
    value: float
    error: float


@dataclass(frozen=True)
class OptionSpacing:
    """How far apart options must be where the result is made of numbers read off a picture.

    Any two options differ by three times the most that a misreading moved the result, and by 5% of the larger.
    """

    spread: float  # the most that misreading moves the result

    def apart(self, one: Answer, other: Answer) -> bool:
        if isinstance(one, str) or isinstance(other, str):
            return one != other
        return abs(one - other) >= max(_CLEARLY * self.spread, _LEAST_SHARE * max(abs(one), abs(other))) > 0


def check_reading(query: Query, sources: Sources, reads: Reads, answer: Answer, errors: Errors) -> OptionSpacing | None:
    """Reject a key that a misreading could change. Return None if the result is not made of read numbers."""
    cells = list(_read_cells(sources, reads, errors))
    if len(cells) > _MAX_CELLS:
        raise Rejected("too-close-to-read", f"the query uses over {_MAX_CELLS} numbers of a picture: use fewer series")
    with closing(Sandbox(sources)) as sandbox:
        return _Misreader(query, sandbox, cells, answer).spacing()


def _read_cells(sources: Sources, reads: Reads, errors: Errors) -> Iterator[_Cell]:
    for name, columns in sorted(errors.items()):
        for column, error in sorted(columns.items()):
            if name not in sources or column not in sources[name].columns or not 0 <= error < math.inf:
                raise Rejected("bad-data", f"a reading error of {error} for {name}.{column} fits no column")
            numbers = {row: v for row, v in enumerate(sources[name].column(column)) if isinstance(v, int | float)}
            years = not error and all(isinstance(v, int) and 1800 <= v <= 2100 for v in numbers.values())
            if column in reads[name] and not years:  # printed years are labels
                yield from (_Cell(name, row, column, value, error) for row, value in numbers.items())


class _Misreader:
    """Runs a query on misread numbers. It works out the result unrounded, so that only a flip makes it jump."""

    def __init__(self, query: Query, sandbox: Sandbox, cells: Sequence[_Cell], answer: Answer) -> None:
        self._query, self._sandbox, self._cells, self._answer = query, sandbox, cells, answer
        self._doubted = [at for at, cell in enumerate(cells) if cell.error]
        self._unrounded = query.sql if isinstance(answer, str) else query.unrounded
        self._shift: Shift = {}
        if isinstance(base := self._run({}, self._unrounded), str | None):
            base, self._unrounded = answer, query.sql
        self._base = base

    def spacing(self) -> OptionSpacing | None:
        made_of_read = any(self._slope(at, sign) for at in range(len(self._cells)) for sign in (1, -1))
        spread = 0.0
        for shift in self._misreadings():
            result = self._run(shift, self._query.sql, checked=True)
            if made_of_read and isinstance(result, int | float) and not self._jumps(shift):
                spread = max(spread, abs(result - float(self._answer)), abs(self._at(shift, 1) - float(self._answer)))
            elif result != self._answer or made_of_read:
                raise self._too_close(shift)
        if spread and spread >= abs(float(self._answer)):
            why = f"the result, {self._answer}, could be misread by {spread:.3g}: ask about numbers further apart"
            raise Rejected("too-close-to-read", why)
        return OptionSpacing(spread) if made_of_read else None

    def _misreadings(self) -> Iterator[Shift]:
        """Yield misreadings: each cell alone, cells that push the same way, one against all, then random ones."""
        errors = {at: self._cells[at].error for at in self._doubted if self._matters(at)}
        if len(errors) <= _FEW:  # every extreme can be tried
            yield from (
                {at: sign * errors[at] for at, sign in zip(errors, signs, strict=True)}
                for signs in product((1, -1), repeat=len(errors))
            )
            return
        yield from ({at: sign * error} for at, error in errors.items() for sign in (1, -1))
        for signs in self._alliances(errors):
            yield {at: signs.get(at, 0) * error for at, error in errors.items()}
        for sign in (1, -1):
            for odd in (None, *errors):
                yield {at: sign * error * (-1 if at == odd else 1) for at, error in errors.items()}
        rng = Random(0)  # not the proof's seed, which a replay does not have
        for draw in range(_DRAWS):
            yield {at: e * (rng.choice((1, -1)) if draw % 4 else rng.uniform(-1, 1)) for at, e in errors.items()}

    def _matters(self, at: int) -> bool:
        """Whether a cell changes the result if it alone is off by as much as all the cells could be together."""
        reaches = (count * self._cells[at].error for count in (1, max(4, len(self._doubted))))
        return any(
            self._run({at: sign * reach}, self._unrounded) != self._base for reach in reaches for sign in (1, -1)
        )

    def _alliances(self, errors: Shift) -> list[dict[int, int]]:
        """Find groups of misreadings that act together: to raise the result, to lower it, or to reach one other."""
        allies: dict[object, dict[int, int]] = defaultdict(dict)
        largest = max(abs(self._cells[at].value) for at in errors)
        for at, error in errors.items():
            for sign in (1, -1):
                if slope := self._slope(at, sign):
                    allies["rises", slope > 0][at] = sign
                for reach in (4 * error, 16 * error, 4 * largest):
                    if (result := self._run({at: sign * reach}, self._unrounded)) not in (None, self._base):
                        allies[result].setdefault(at, sign)
        return [signs for signs in allies.values() if len(signs) > 1]

    def _slope(self, at: int, sign: int) -> float:
        """How the result moves as a cell is nudged; 0 if it stays or only jumps."""
        nudge = sign * 1e-7 * (abs(self._cells[at].value) or 1)
        near, far = (self._at({at: nudge}, part) for part in (1, 2))
        return 0.0 if math.isnan(far - near) else far - near

    def _jumps(self, shift: Shift) -> bool:
        """Whether the result jumps on the way to a misreading. The search narrows in on the oddest third each time."""
        start, end = (0.0, float(self._base)), (1.0, self._at(shift, 1))
        tolerance = _SMOOTH * max(abs(start[1]), abs(end[1]))
        for _ in range(_MAX_NARROWINGS):
            parts = [start[0] + (end[0] - start[0]) * third / 3 for third in (1, 2)]
            points = [start, *((part, self._at(shift, part)) for part in parts), end]
            rises = [after[1] - before[1] for before, after in pairwise(points)]
            if any(map(math.isnan, rises)):
                return True
            oddness = [abs(rise - median(rises)) for rise in rises]
            if max(oddness) <= tolerance:
                return False
            start, end = points[(odd := oddness.index(max(oddness))) : odd + 2]
        return True

    def _at(self, shift: Shift, part: float) -> float:
        result = self._run({at: part * off for at, off in shift.items()}, self._unrounded)
        return result if isinstance(result, int | float) else math.nan

    def _run(self, shift: Shift, sql: str, *, checked: bool = False) -> Answer | None:
        """The result under a misreading, or None if there is no sound one."""
        if self._sandbox.exhausted:
            raise Rejected("step-limit", "the query is too much work to try on misread numbers: use fewer joins")
        for at in {at for at, _ in shift.items() ^ self._shift.items()}:
            cell = self._cells[at]
            # Rounded, lest 0.1 + 0.2 clear a threshold of 0.3.
            value = float(f"{cell.value + shift[at]:.14g}") if shift.get(at) else cell.value
            self._sandbox.write(cell.source, [(cell.row, cell.column, value)])
        self._shift = shift
        try:
            if checked:
                self._query.check_picks(self._sandbox)
            return self._sandbox.value(sql)
        except Rejected:
            return None

    def _too_close(self, shift: Shift) -> Rejected:
        cells = [self._cells[at] for at in shift]
        columns = ", ".join(sorted({f"{cell.source}.{cell.column} (±{cell.error:g})" for cell in cells}))
        what = f"the {cells[0].value:g} in {columns}" if len(cells) == 1 else columns
        remedy = "pick by a clear lead, or put the threshold in a wide gap between the values"
        return Rejected("too-close-to-read", f"a small misreading of {what} changes the rows that count: {remedy}")
