"""Refusing a key that depends on something uncertain in a source: a cell, or whether a row is an entity."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, replace

from vqaforge.core.errors import Rejected
from vqaforge.core.table import Value
from vqaforge.proof.data import Answer, Data, Reads, Sources
from vqaforge.proof.query import Query
from vqaforge.proof.sandbox import Sandbox
from vqaforge.proof.witnesses import CellRef

_MOST_OUTLIERS = 2  # at one end of a column
_TRIAL_VALUES = 12  # values of its column that an uncertain cell is tried with


@dataclass(frozen=True)
class Uncertainty:
    """What a source's data may have wrong."""

    unread: tuple[CellRef, ...] = ()  # cells that may hold any value, such as `MAX`
    outliers: tuple[CellRef, ...] = ()
    dittos: tuple[CellRef, ...] = ()  # blanks that may mean "as above"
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
    """Yield each other way to take the data, with a reject reason and a description of what was changed."""
    cells = (("unread-cell", "unreadable", uncertainty.unread), ("outlier", "improbable", uncertainty.outliers))
    for reason, adjective, places in cells:
        for row, column in (place for place in places if place[1] in reads):
            for value in _trial_values(data, row, column, extremes=reason == "unread-cell"):
                yield _with_cell(data, row, column, value), reason, f"the {adjective} {column} in row {row + 1}"
    for row, column in (place for place in uncertainty.dittos if place[1] in reads):
        above = next((value for value in reversed(data.column(column)[:row]) if value is not None), None)
        yield _with_cell(data, row, column, above), "unread-cell", f"the blank {column} in row {row + 1}"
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
    """Values from all over the rest of the column, and perhaps one beyond either end."""
    others = sorted({value for at, value in enumerate(data.column(column)) if at != row and value is not None})
    spread = [*others[:: max(1, len(others) // _TRIAL_VALUES)], *others[-1:]]
    if not extremes or not others:
        return spread
    low, high = others[0], others[-1]
    if isinstance(low, str) or isinstance(high, str):
        return ["", "\U0010ffff", *spread]
    return [high + abs(high) + 1, low - abs(low) - 1, *spread]
