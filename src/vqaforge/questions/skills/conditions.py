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
from vqaforge.questions.skills.picks import directions, literal, share
from vqaforge.questions.source import Source
from vqaforge.questions.wording import indefinite, is_race_time

_CLEAR_GAP = 0.04  # of the column's range: a cut between closer values would split hairs
_ARBITRARY = ("weight", "wt")  # nobody groups players by it
_GROUPINGS = ("group", "class", "type", "status")


@dataclass(frozen=True)
class Condition:
    """A test on one column, and the rows that pass it."""

    field: Field
    rows: frozenset[int]
    phrase: str  # what a row that passes has: more than 50 "Points"
    test: str  # what follows the column in SQL
    gap: float = 0.0  # between the cut and the nearest value
    cut: float = 0.0

    @property
    def margin(self) -> float | None:
        """The gap, as a share."""
        return share(self.gap, self.cut) if self.gap else None


def filter_fields(source: Source) -> list[Field]:
    """The columns on which a condition makes sense."""
    measures = (field for field in source.measures if field.header not in _ARBITRARY)
    return [*measures, *(field for field in source.fields if field.is_rank or _is_grouping(field))]


def conditions(source: Source, field: Field, rng: Random) -> list[Condition]:
    """Tests on a measure, a rank or a category, in a seeded order."""
    found = list(_cuts(field) if field.measure else _top_places(field) if field.is_rank else _categories(field))
    rng.shuffle(found)
    return [condition for condition in found if 2 <= len(condition.rows) <= source.size - 2]


def _is_grouping(field: Field) -> bool:
    if field.header not in _GROUPINGS or field.column.type != "text" or not field.nameable or None in field.names:
        return False
    names = [str(name) for name in field.counts]
    # `C/LW` beside `C` leaves open who counts as a centre.
    mixed = any(re.search(r"[/,\n]", name) or set(name.split()) & (set(names) - {name}) for name in names)
    return not mixed and 2 <= len(names) <= len(field.cells) / 2.5


def _categories(field: Field) -> Iterator[Condition]:
    for name in field.counts:
        rows = frozenset(row for row, other in enumerate(field.names) if other == name)
        if field.is_name(min(rows)):
            yield Condition(field, rows, f"{quoted(str(name))} as their {field.phrase}", f"= {literal(name)}")


def _top_places(field: Field) -> Iterator[Condition]:
    for top in (3, 4, 5, 6, 8, 10, 15, 20):
        if field.complete and top < max(field.numbers.values()):
            phrase = f"{indefinite(field.figure)} of {field.style.show(top)} or better"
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
        for above in directions(field) if ordered[0] != 0 else [True]:
            bound = low if cut == high and not above and not field.counted else cut
            style = field.style if decimals_of(bound) or field.is_time else replace(field.style, decimals=0)
            shown = style.show(bound)
            if cut == high and (above or not field.counted):
                words, sign = f"{'at least' if above else 'at most'} {shown}", ">=" if above else "<="
                phrase = f"{words} {field.counted}" if field.counted else f"{indefinite(field.figure)} of {words}"
            elif field.counted:
                phrase, sign = f"{'more' if above else 'fewer'} than {shown} {field.counted}", ">" if above else "<"
            elif is_race_time(field):
                phrase = f"{indefinite(field.figure)} {'slower' if above else 'faster'} than {shown}"
                sign = ">" if above else "<"
            else:
                phrase, sign = (
                    f"{indefinite(field.figure)} {'above' if above else 'below'} {shown}",
                    ">" if above else "<",
                )
            rows = _rows(field, high if above else low, above=above)
            yield Condition(field, rows, phrase, f"{sign} {literal(bound)}", min(cut - low, high - cut), cut)


def _rows(field: Field, bound: float, *, above: bool) -> frozenset[int]:
    return frozenset(row for row, number in field.numbers.items() if (number >= bound if above else number <= bound))


def _roundest(low: float, high: float, field: Field) -> int | float:
    """The roundest number well between two neighbouring values; the higher one if there is none."""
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
