"""What would give a question's answer away: another column of a source, the order of its rows, or the infobox."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence

from vqaforge.proof.shared_facts import rank_correlation
from vqaforge.questions.algebra import Side, Trace
from vqaforge.questions.field import Field
from vqaforge.tables.header import read_header

_TELLING = 0.75  # rank correlation at which one column shows the order of another


def page_table_tells(side: Side, needed: Collection[Field], trace: Trace) -> bool:
    """Whether the page's table holds something that stands in for the other source, or for the working."""
    keys, source = side.values(side.key), side.source
    others = [field for field in source.fields if field not in needed and field is not side.key]
    columns: list[Sequence[object]] = [field.values for field in others if field.numbers]
    if not source.is_timed:
        columns.append(range(source.size))
    for figures in trace.series:
        cells = next((figure.cells for figure in figures.values()), frozenset())
        if len(cells) == 1 and next(iter(cells)).side == side.name:
            continue
        values = [figure.value if key is not None and (figure := figures.get(key)) else None for key in keys]
        pairs = [(row, row) for row, value in enumerate(values) if isinstance(value, int | float)]
        if pairs and any(read_header(field.column.headers).changes for field in others):
            return True
        if any(_shows(column, values, pairs) for column in columns):  # type: ignore[arg-type]
            return True
    return False


def _shows(column: Sequence[float | None], values: Sequence[float], pairs: Sequence[tuple[int, int]]) -> bool:
    equal = sum(
        isinstance(cell := column[row], int | float) and math.isclose(abs(cell), abs(values[row]), rel_tol=0.03)
        for row, _ in pairs
    )
    return equal * 2 > len(pairs) > 0 or abs(rank_correlation(values, column, pairs)) >= _TELLING
