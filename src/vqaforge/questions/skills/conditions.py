"""Conditions that some rows of a source pass and others fail."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from random import Random

from vqaforge.questions import lexicon
from vqaforge.questions.display import decimals_of
from vqaforge.questions.field import Field
from vqaforge.questions.naming import quoted
from vqaforge.questions.skills.picks import relative_gap, safe_directions, sql_literal
from vqaforge.questions.source import Source
from vqaforge.questions.wording import is_race_time, with_article

_CLEAR_GAP = 0.04  # of the column's range: a cut between closer values would split hairs
_ARBITRARY = ("weight", "wt")  # nobody groups players by it
_GROUPINGS = ("group", "class", "type", "status")


@dataclass(frozen=True)
class Condition:
    field: Field
    rows: frozenset[int]
    phrase: str  # what a row that passes has: more than 50 "Points"
    test: str  # what follows the column in SQL
    gap: float = 0.0  # between the cut and the nearest value
    cut: float = 0.0

    @property
    def margin(self) -> float | None:
        """The gap as a share of the cut, or None if the condition has no gap."""
        return relative_gap(self.gap, self.cut) if self.gap else None


def filter_fields(source: Source) -> list[Field]:
    measures = (field for field in source.measures if field.header not in _ARBITRARY)
    return [*measures, *(field for field in source.fields if field.is_rank or _is_grouping(field))]


def conditions_on(source: Source, field: Field, rng: Random) -> list[Condition]:
    """List tests on a measure, a rank or a category, in a seeded order. At least two rows pass each, and two fail."""
    candidates = list(_cuts(field) if field.measure else _top_places(field) if field.is_rank else _categories(field))
    rng.shuffle(candidates)
    return [condition for condition in candidates if 2 <= len(condition.rows) <= source.size - 2]


def _is_grouping(field: Field) -> bool:
    if field.header not in _GROUPINGS or field.column.type != "text" or not field.is_nameable or None in field.names:
        return False
    names = [str(name) for name in field.counts]
    # `C/LW` beside `C` leaves open who counts as a centre.
    mixed = any(re.search(r"[/,\n]", name) or set(name.split()) & (set(names) - {name}) for name in names)
    return not mixed and 2 <= len(names) <= len(field.cells) / 2.5


def _categories(field: Field) -> Iterator[Condition]:
    for name in field.counts:
        rows = frozenset(row for row, other in enumerate(field.names) if other == name)
        if field.is_name(min(rows)):
            yield Condition(field, rows, f"{quoted(str(name))} as their {field.phrase}", f"= {sql_literal(name)}")


def _top_places(field: Field) -> Iterator[Condition]:
    for top in (3, 4, 5, 6, 8, 10, 15, 20):
        if field.is_complete and top < max(field.numbers.values()):
            phrase = f"{with_article(field.value_noun)} of {field.style.show(top)} or better"
            if field.header in lexicon.PLACINGS:
                phrase = f"a top-{top} place ({quoted(field.column.name)})"
            yield Condition(field, _rows(field, top, above=False), phrase, f"<= {top}")


def _cuts(field: Field) -> Iterator[Condition]:
    ordered = sorted(set(field.numbers.values()))
    for low, high in pairwise(ordered):
        # Whoever has nothing at all may simply not have taken part.
        if high - low < _CLEAR_GAP * (ordered[-1] - ordered[0]) or low == 0:
            continue
        cut = _roundest(low, high, field)
        for above in safe_directions(field) if ordered[0] != 0 else [True]:
            bound = low if cut == high and not above and not field.count_noun else cut
            style = field.style if decimals_of(bound) or field.is_time else replace(field.style, decimals=0)
            shown = style.show(bound)
            if cut == high and (above or not field.count_noun):
                words, sign = f"{'at least' if above else 'at most'} {shown}", ">=" if above else "<="
                phrase = (
                    f"{words} {field.count_noun}"
                    if field.count_noun
                    else f"{with_article(field.value_noun)} of {words}"
                )
            elif field.count_noun:
                phrase, sign = f"{'more' if above else 'fewer'} than {shown} {field.count_noun}", ">" if above else "<"
            elif is_race_time(field):
                phrase = f"{with_article(field.value_noun)} {'slower' if above else 'faster'} than {shown}"
                sign = ">" if above else "<"
            else:
                phrase, sign = (
                    f"{with_article(field.value_noun)} {'above' if above else 'below'} {shown}",
                    ">" if above else "<",
                )
            rows = _rows(field, high if above else low, above=above)
            yield Condition(field, rows, phrase, f"{sign} {sql_literal(bound)}", min(cut - low, high - cut), cut)


def _rows(field: Field, bound: float, *, above: bool) -> frozenset[int]:
    return frozenset(row for row, number in field.numbers.items() if (number >= bound if above else number <= bound))


def _roundest(low: float, high: float, field: Field) -> int | float:
    """Return the roundest number well between two neighbouring values, or the higher one if there is none."""
    finest = 1 if high > 100 and not field.is_time else -field.style.decimals  # 235 reads better than 231
    powers = range(math.ceil(math.log10(high - low)) + 1, finest - 1, -1)
    steps = [step for power in powers for step in (10.0**power, 10.0**power / 2)]
    if field.style.form == "clock":
        steps = [3600, 600, 60, 30, *(step for step in steps if step <= 10)]
    for step in steps:
        cut = round(round((low + high) / 2 / step) * step, field.style.decimals)
        if min(cut - low, high - cut) >= 0.15 * (high - low) and abs(cut / step - round(cut / step)) < 1e-6:
            return int(cut) if cut == int(cut) else cut
    return high
