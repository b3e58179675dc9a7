"""What one chart shows, in the chart's own words, so that it needs no vocabulary."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import ClassVar

from vqaforge.questions.algebra import Read, Side
from vqaforge.questions.field import Field
from vqaforge.questions.naming import quoted
from vqaforge.questions.relations.base import Relation, Scope
from vqaforge.questions.subject import known_names, lowered, with_article

_MOST_SERIES = 3  # that are asked about
_UNIT = re.compile(r"(.+?),? (?:in (?=thousand|[mb]illion|trillion|per|%|metric|U\.S)(.+)|\((?:in )?([^()]+)\))")
_NO_NOUN = re.compile(r"(?i)|value|total|percent\b.*|%.*|y\d*|[\d\W]+")
_NO_RATIO = re.compile(r"(?i)°|temperature|index|rank|rate\b|score|growth|change|\bage\b|year\b")


class Plotline(Read):
    """A series of a chart, with the words that its label gives."""

    def __init__(self, side: Side, column: Field, *, alone: bool) -> None:
        """`alone` says that the chart has no other series, so that the label names a measure and not its owner."""
        headers = [" ".join(header.split()) for header in column.column.headers] or [""]
        units = [match for header in headers if (match := _UNIT.fullmatch(header))]
        label = match[1] if (match := _UNIT.fullmatch(headers[-1])) else headers[-1]
        first, *rest = label.split() or [""]
        self.is_share = column.column.type == "percent"
        self.label, plain = quoted(label), "share" if self.is_share else "figure"
        self.amount = plain if _NO_NOUN.fullmatch(label) else " ".join([lowered(first), *rest])
        if not alone or re.search(r"[^su]s$|\d", self.amount.partition(" of ")[0]):
            self.amount = f"{self.label} {plain}"
        unit = units[-1][2] or units[-1][3] if units else ""
        is_shown = self.is_share or column.style.prefix or column.style.suffix or re.search(r"\d", unit)
        self.in_unit = f", in {unit}" if unit and (not is_shown or column.column.scale) else ""
        self.has_ratios = not _NO_RATIO.search(column.column.name) and min(column.numbers.values()) > 0
        super().__init__(side, column, self.amount)


@dataclass(frozen=True)
class OneChart(Relation):
    name: ClassVar[str] = "one-chart"
    x: Plotline
    is_complete: bool  # the chart has no total or remainder, which a reader might rank with the rest

    def called(self, key: object) -> str:
        """Put a category into a sentence, in quotes unless it is known for a name."""
        source = self.x.side.source
        is_a_name = source.kind_of(source.noun) in ("places", "people", "teams") or key in known_names()
        return with_article(str(key)) if is_a_name or self.rows.timed else quoted(str(key))


@dataclass(frozen=True)
class TwoSeries(OneChart):
    y: Plotline


def within(side: Side, columns: Sequence[Field], phrase: str, *, is_complete: bool) -> Iterator[OneChart]:
    """Relate the series of a chart, which a question calls by this `phrase`."""
    source, keys = side.source, side.keys
    timed = side.key.has_periods
    if source.is_avoided or len(set(keys)) < len(side.rows) or not (timed or side.key.column.type == "text"):
        return
    noun = side.key.noun if timed or source.kind_of(side.key.noun) else ""
    scope = Scope(noun or ("year" if timed else "category"), "", timed=timed, past=False, chart=phrase)
    full = [one for one in columns if set(side.rows) <= one.numbers.keys()][:_MOST_SERIES]
    lines = [Plotline(side, one, alone=len(columns) == 1) for one in full]
    yield from (OneChart(scope, line, is_complete) for line in lines)
    for x, y in combinations(lines, 2):
        if x.unit == y.unit and x.in_unit == y.in_unit:
            yield TwoSeries(scope, x, is_complete, y)
