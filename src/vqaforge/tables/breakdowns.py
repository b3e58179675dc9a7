"""Parting a document's table that is several tables in one, each with its own rows to compare.

A report often breaks one total down by sex, then by age, and so on. An export often has a row for each year and name.
"""

from __future__ import annotations

import math
import re
from collections.abc import Sequence

from vqaforge.core.numbers import read_quantity
from vqaforge.tables.grid import Grid, Slot
from vqaforge.tables.periods import PERIOD
from vqaforge.tables.structure import Structure
from vqaforge.tables.summaries import find_summaries

_MOST_PARTS = 50
_SAME_WHOLE = 0.02  # by which the sums of two breakdowns may differ, since their counts are often rounded
_BREAKDOWN = re.compile(r"(?:characteristic|breakdown|variable|demographic)s?", re.IGNORECASE)


def parts_of(structure: Structure, language: str) -> list[Structure]:
    """Return a structure for each breakdown or year, with that for its title, or else the structure as it is."""
    header, body = structure.header, structure.body
    if not header or len(header[0]) < 3:
        return [structure]
    names = next((row[0].text for row in reversed(header) if row[0].text), "")
    groups = _grouped(body, 0)
    if _are_breakdowns(names, groups):
        return [
            _part([[Slot(None, name, heading=True), *row[2:]] for row in header], rows, 0, f"By {name}", language)
            for name, rows in groups.items()
            if len(rows) > 1
        ]
    for column, other in ((0, 1), (1, 0)):
        if _are_years(years := _grouped(body, column), other):
            return [_part(_without(header, column), rows, column, year, language) for year, rows in years.items()]
    return [structure]


def _grouped(body: Grid, column: int) -> dict[str, Grid]:
    """Gather the rows by a column, in which a blank stands for the cell above it."""
    groups: dict[str, Grid] = {}
    name = ""
    for row in body:
        name = row[column].text or name
        groups.setdefault(name, []).append(row)
    return groups


def _are_breakdowns(header: str, groups: dict[str, Grid]) -> bool:
    """Whether the header says that the groups divide one whole in different ways, or their equal sums show it."""
    several = [rows for rows in groups.values() if len(rows) > 1]
    labels = [frozenset(row[1].text for row in rows) for rows in several]
    if not 1 < len(several) <= _MOST_PARTS or len(set(labels)) == 1 or "" in groups:
        return False
    if any(len(own) < len(rows) for own, rows in zip(labels, several, strict=True)):
        return False
    if _BREAKDOWN.fullmatch(header):
        return True
    sums = sorted(_sum([row[2] for row in rows]) for rows in several)
    alike = sum(math.isclose(one, sums[len(sums) // 2], rel_tol=_SAME_WHOLE) for one in sums if one)
    return alike >= max(2, 0.75 * len(sums))


def _sum(slots: Sequence[Slot]) -> float:
    numbers = filter(None, (read_quantity(slot.text) for slot in slots))
    return sum(number.with_point or 0 for number in numbers)


def _are_years(groups: dict[str, Grid], other: int) -> bool:
    """Whether the groups are years, each of which lists the names in the `other` column once."""
    if not 1 < len(groups) <= _MOST_PARTS or not all(map(PERIOD.fullmatch, groups)):
        return False
    return all(1 < len({row[other].text for row in rows}) == len(rows) for rows in groups.values())


def _without(rows: Grid, column: int) -> Grid:
    return [[*row[:column], *row[column + 1 :]] for row in rows]


def _part(header: Grid, rows: Grid, column: int, title: str, language: str) -> Structure:
    body = _without(rows, column)
    return Structure(title, header, body, *find_summaries(header, body, language))
