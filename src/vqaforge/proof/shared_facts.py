"""Finding a fact that stands in two sources, so that one of them is enough."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import permutations
from statistics import StatisticsError, correlation

from vqaforge.core.errors import Rejected
from vqaforge.core.table import Value
from vqaforge.proof.data import Data, Reads, Sources

RowPairs = Sequence[tuple[int, int]]  # rows of two sources that are about the same entity
ColumnRef = tuple[str, str]  # source, column
_AGREEMENT = 0.7
_SAME_ORDER = 0.9
_REMEDY = "one source would be enough, so use another column"


def check_facts(
    sources: Sources, reads: Reads, ordered: set[str], joins: Sequence[tuple[ColumnRef, ColumnRef]] = ()
) -> None:
    """Reject a query that reads from one source what another gives as well. `joins` are the columns that it matches."""
    for name, other_name in permutations(sources, 2):
        data, other = sources[name], sources[other_name]
        keys = find_keys(data, other, reads[name], reads[other_name])
        if keys is None:
            continue
        pairs = align(data.column(keys[0]), other.column(keys[1]))
        joined = {one[1] for pair in joins for one, to in (pair, pair[::-1]) if (one[0], to[0]) == (name, other_name)}
        for column in reads[name]:
            if column == keys[0] or {column, keys[0]} <= joined:  # a key may have several parts
                continue
            values = data.column(column)
            if restated(values, other, pairs) or tallies(values, data.column(keys[0]), other.column(keys[1])):
                raise Rejected("fact-in-both", f"{other_name} gives {name}.{column} too: {_REMEDY}")
            if column in ordered and same_order(values, other, pairs):
                raise Rejected("fact-in-both", f"{other_name} shows the order of {name}.{column}: {_REMEDY}")
            if any(_gives_difference(values, other, partner, pairs) for partner in reads[other_name]):
                raise Rejected("fact-in-both", f"{other_name} prints its change from {name}.{column}: {_REMEDY}")


def find_keys(data: Data, other: Data, read: Sequence[str], other_read: Sequence[str]) -> tuple[str, str] | None:
    """The two columns that name the same entities, preferring those that the query reads."""
    for left, right in ((read, other_read), (data.columns, other.columns)):
        ours = {c: set(data.column(c)) - {None} for c in left if _may_be_key(data, c, read)}
        theirs = {c: set(other.column(c)) - {None} for c in right if _may_be_key(other, c, other_read)}
        shared = {(a, b): len(ours[a] & theirs[b]) for a in ours for b in theirs}
        best = max(shared, key=shared.__getitem__, default=None)
        if best and shared[best] >= 2:
            return best
    return None


def _may_be_key(data: Data, column: str, read: Sequence[str]) -> bool:
    if not data.is_numeric(column):
        return True
    return column in read and all(
        isinstance(v, int) and 1000 <= v <= 2200 for v in data.column(column) if v is not None
    )


def align(keys: Sequence[Value], other_keys: Sequence[Value]) -> list[tuple[int, int]]:
    """Pair the rows that have the same key, where at least one side has it only once."""
    counts, other_counts = Counter(keys), Counter(other_keys)
    rows: dict[Value, list[int]] = {}
    for row, key in enumerate(other_keys):
        rows.setdefault(key, []).append(row)
    return [
        (row, other_row)
        for row, key in enumerate(keys)
        if key is not None and 1 in (counts[key], other_counts[key])
        for other_row in rows.get(key, ())
    ]


def restated(values: Sequence[Value], other: Data, pairs: RowPairs) -> bool:
    """Whether some column of the other source mostly holds the same values for the same entities."""
    ours = [(_fold(values[row]), other.rows[other_row]) for row, other_row in pairs if values[row] is not None]
    if len(ours) < 2:
        return False
    needed = max(2, _AGREEMENT * len(ours))
    return any(sum(_same(value, _fold(row[at])) for value, row in ours) >= needed for at in range(len(other.columns)))


def same_order(values: Sequence[Value], other: Data, pairs: RowPairs) -> bool:
    """Whether the other source's rows, or one of its columns, rank the entities as the values do."""
    columns: list[Sequence[Value]] = [range(len(other.rows)), *map(other.column, other.columns)]
    return any(abs(rank_correlation(values, column, pairs)) >= _SAME_ORDER for column in columns)


def tallies(values: Sequence[Value], keys: Sequence[Value], other_keys: Sequence[Value]) -> bool:
    """Whether the values merely count how often the other source lists each entity."""
    counts = Counter(other_keys)
    shared = [(value, counts[key]) for value, key in zip(values, keys, strict=True) if key is not None and counts[key]]
    repeated = len(shared) > 2 and any(count > 1 for _, count in shared)
    return repeated and sum(value == count for value, count in shared) >= _AGREEMENT * len(shared)


def rank_correlation(values: Sequence[Value], others: Sequence[Value], pairs: RowPairs) -> float:
    """Spearman's coefficient over the entities that have both numbers; 0 where there are too few to tell."""
    both = [
        (x, y) for i, j in pairs if isinstance(x := values[i], int | float) and isinstance(y := others[j], int | float)
    ]
    if len(both) < 4:
        return 0.0
    try:
        return correlation(_ranks([x for x, _ in both]), _ranks([y for _, y in both]))
    except StatisticsError:  # one side is constant
        return 0.0


def _ranks(numbers: Sequence[float]) -> list[float]:
    first: dict[float, int] = {}
    last: dict[float, int] = {}
    for place, number in enumerate(sorted(numbers)):
        first.setdefault(number, place)
        last[number] = place
    return [(first[number] + last[number]) / 2 for number in numbers]


def _gives_difference(values: Sequence[Value], other: Data, partner: str, pairs: RowPairs) -> bool:
    partners = other.column(partner)
    gaps = [
        (abs(x - y), other.rows[j])
        for i, j in pairs
        if isinstance(x := values[i], int | float) and isinstance(y := partners[j], int | float) and x != y
    ]
    return len(gaps) >= 2 and any(
        sum(isinstance(z := row[at], int | float) and abs(abs(z) - gap) < 0.11 for gap, row in gaps)
        >= max(2, _AGREEMENT * len(gaps))
        for at, column in enumerate(other.columns)
        if column != partner
    )


def _fold(value: Value) -> Value:
    return value.casefold() if isinstance(value, str) else value


def _same(value: Value, other: Value) -> bool:
    if isinstance(value, str) and isinstance(other, str) and min(len(value), len(other)) > 3:
        return value in other or other in value
    return value == other
