"""Ways to pick rows of one source: the extreme of a measure, a named row, a condition."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from random import Random

from vqaforge.questions.display import decimals_of
from vqaforge.questions.naming import quoted
from vqaforge.questions.source import Field, Source
from vqaforge.questions.wording import extreme, is_opponent, name_of, value_of

_NUMBERING = re.compile(r"(?:overall )?pick(?: #| no)?|overall|week|round|game|lane|bib|draw")


def literal(value: object) -> str:
    """A value in SQL."""
    return "'" + value.replace("'", "''") + "'" if isinstance(value, str) else repr(value)


def share(gap: float, *numbers: float) -> float:
    """A gap as a share of the largest number involved."""
    return round(abs(gap) / (max(map(abs, numbers)) or 1), 3)


@dataclass(frozen=True)
class Pick:
    """One row, singled out by one column."""

    field: Field
    row: int
    phrase: str  # the club with the highest "Pts"
    clause: str  # what follows FROM in SQL
    lead: float = 0.0  # over the runner-up, if the row is an extreme
    cells: int = 1

    @property
    def margin(self) -> float | None:
        """The lead, as a share."""
        number = self.field.numbers.get(self.row, 0)
        return share(self.lead, number, abs(number) + self.lead * (number < max(self.field.numbers.values()))) if self.lead else None


def directions(field: Field) -> list[bool]:
    """Which extremes are safe to ask for: a blank could be taken for the lowest."""
    if field.is_time:
        return [False, True] if len(field.numbers) == len(field.cells) else [False]
    return [True, False] if len(field.numbers) == len(field.cells) else [True] if max(field.numbers.values()) > 0 else []


def extremes(source: Source, field: Field) -> Iterator[Pick]:
    """The rows with the highest and the lowest value, where no other row equals them."""
    for highest in directions(field):
        first, second, *_ = sorted(field.numbers, key=field.numbers.__getitem__, reverse=highest)
        if lead := abs(field.numbers[first] - field.numbers[second]):
            known = "" if len(field.numbers) == source.size else f"WHERE {field.sql} IS NOT NULL "
            clause = f"{known}ORDER BY {field.sql}{' DESC' * highest} LIMIT 1"
            phrase = f"the {source.row_noun} with the {extreme(field, highest)}"
            yield Pick(field, first, phrase, clause, lead, len(field.numbers))


def named_rows(source: Source, field: Field) -> Iterator[Pick]:
    """The rows that this column alone identifies: by name, date, number or place."""
    for row, name in enumerate(field.names):
        if name is None or field.counts[name] > 1 or not field.is_name(row):
            continue
        if phrase := _row_phrase(source, field, row):
            yield Pick(field, row, phrase, f"WHERE {field.sql} = {literal(name)}")


def _row_phrase(source: Source, field: Field, row: int) -> str | None:
    noun, shown = source.row_noun, value_of(field, row)
    if field is source.subject:
        if field.is_period:
            return f"the {noun} {shown}" if noun == "year" else f"the {shown} {noun}"
        name = name_of(source, field, field.names[row])
        return f"the {noun} {name}" if noun == "party" or (name.startswith('"') and noun not in ("entry", "title")) else name
    if not field.nameable or field.column.merged:
        return None
    if source.is_games and field.header == "date" and field.typed:
        return f"the {noun} on {shown}"
    if field.is_entities and is_opponent(source, field):
        return f"the {noun} against {shown}"
    numbered = field.column.role == "identifier" and _NUMBERING.fullmatch(field.header) and row in field.numbers
    if numbered and source.is_games and field.header in ("week", "round", "game"):
        return f"game {shown}" if field.header == "game" else f"the {field.header} {shown} {noun}"
    if numbered and field.header == "lane":
        return f"the {noun} in lane {shown}"
    if numbered or (field.is_rank and field.numbers.get(row, 0) > 3):  # the podium is in the article's lead
        return f"the {noun} {'in which the' if noun in ('year', 'season') else 'whose'} {field.phrase} is {shown}"
    return None


@dataclass(frozen=True)
class Condition:
    """A test on one column, and the rows that pass it."""

    field: Field
    rows: frozenset[int]
    phrase: str  # "Pts" is at least 50
    test: str  # what follows the column in SQL
    gap: float = 0.0  # between the cut and the nearest value
    cut: float = 0.0

    @property
    def margin(self) -> float | None:
        """The gap, as a share."""
        return share(self.gap, self.cut) if self.gap else None


def conditions(source: Source, field: Field, rng: Random) -> list[Condition]:
    """Tests on a measure, a rank or a category that some rows pass and some fail, in a seeded order."""
    if field.measure:
        found = list(_cuts(field))
    elif field.is_rank:
        found = [
            Condition(field, _rows(field, top, above=False), f"{field.phrase} is {top} or better", f"<= {top}")
            for top in (3, 4, 5, 6, 8, 10, 15, 20)
            if field.complete
        ]
    else:
        found = [
            Condition(field, rows, f"{field.phrase} is {quoted(str(name))}", f"= {literal(name)}")
            for name in field.counts
            if field.is_name(min(rows := frozenset(row for row, other in enumerate(field.names) if other == name)))
        ]
    rng.shuffle(found)
    return [condition for condition in found if 2 <= len(condition.rows) <= source.size - 2]


def filter_fields(source: Source) -> list[Field]:
    """The columns on which a condition makes sense."""
    return [*source.measures, *(field for field in source.fields if field.is_rank or _is_grouping(field))]


def _is_grouping(field: Field) -> bool:
    if field.column.type != "text" or not field.nameable or not 2 <= len(field.counts) <= len(field.cells) / 2.5:
        return False
    names = [str(name) for name in field.counts]
    # `C/LW` beside `C` leaves open who counts as a centre.
    simple = not any(re.search(r"[/,\n]", name) or (name != other and name in other.split()) for name in names for other in names)
    return simple and field.header in ("position", "pos", "group", "class", "type", "status") and None not in field.names


def _cuts(field: Field) -> Iterator[Condition]:
    ordered = sorted(set(field.numbers.values()))
    for low, high in pairwise(ordered):
        cut = _roundest(low, high, field)
        shown = field.style.show(cut) if decimals_of(cut) or field.is_time else _whole(field, cut)
        gap = min(cut - low, high - cut)
        for above in directions(field):
            if cut != high:
                words, test = f"{'above' if above else 'below'} {shown}", f"{'>' if above else '<'} {literal(cut)}"
            elif above:
                words, test = f"at least {shown}", f">= {literal(high)}"
            else:
                words, test = "0" if low == ordered[0] == 0 else f"at most {field.style.show(low)}", f"<= {literal(low)}"
            rows = _rows(field, high if above else low, above=above)
            yield Condition(field, rows, f"{field.figure} is {words}", test, gap, cut)


def _whole(field: Field, cut: float) -> str:
    style = field.style
    return f"{'-' * (cut < 0)}{style.prefix}{abs(cut):{',' * style.grouped}.0f}{style.suffix}"


def _rows(field: Field, bound: float, *, above: bool) -> frozenset[int]:
    return frozenset(row for row, number in field.numbers.items() if (number >= bound if above else number <= bound))


def _roundest(low: float, high: float, field: Field) -> int | float:
    """The roundest number between two neighbouring values; the higher one if there is none."""
    for power in range(math.ceil(math.log10(high - low)) + 1, -field.style.decimals - 1, -1):
        for step in (10.0**power, 10.0**power / 2):
            cut = round((math.floor(round(low / step, 9)) + 1) * step, field.style.decimals)
            if low < cut < high and abs(cut / step - round(cut / step)) < 1e-6:
                return int(cut) if cut == int(cut) else cut
    return high
