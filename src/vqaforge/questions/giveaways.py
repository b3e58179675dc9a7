"""What would give an answer away: another column of a source, its order, a third table or the infobox."""

from __future__ import annotations

import math
import re
from collections.abc import Collection, Iterable, Sequence

from vqaforge.proof.shared_facts import rank_correlation
from vqaforge.questions.algebra import Read, Side, Trace
from vqaforge.questions.field import Field
from vqaforge.questions.joins import Join
from vqaforge.questions.source import Source
from vqaforge.tables.header import read_header
from vqaforge.tables.periods import PERIOD

TELLING = 0.75  # rank correlation at which one column shows the order of another
_TELLING_DIGITS = 4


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
    return equal * 2 > len(pairs) > 0 or abs(rank_correlation(values, column, pairs)) >= TELLING


def is_in_infobox(answer: str, trace: Trace, infobox: Sequence[str]) -> bool:
    """Whether a row of the infobox has the answer, which is a long number or stands beside a name that is found."""
    rows = [row for row in infobox if re.search(rf"(?<![\w.,]){re.escape(answer)}(?!\w|[.,]\d)", row)]
    found = [str(key) for key in trace.found if str(key) != answer]
    is_telling = sum(map(str.isdigit, answer)) >= _TELLING_DIGITS and not PERIOD.fullmatch(answer)
    return any(is_telling or any(name in row for name in found) for row in rows)


def third_table_tells(reads: Sequence[Read], sources: Iterable[Source]) -> bool:
    """Whether another table has a column of each side for the same entities, so that it answers alone."""
    x, y = reads[0], reads[-1]
    ours, theirs = ((one.side.source, one.side.key, list(one.side.values(one.side.key))) for one in (x, y))
    others = (source for source in sources if source not in (ours[0], theirs[0]))
    return Join(*ours, *theirs).stated_in(others, x.field, y.field)
