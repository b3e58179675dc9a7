"""Ways to pick one row of a source: the extreme of a measure, or a named row."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from vqaforge.proof.shared_facts import rank_correlation
from vqaforge.questions import lexicon
from vqaforge.questions.display import ordinal
from vqaforge.questions.field import Field
from vqaforge.questions.joins import Join
from vqaforge.questions.naming import quoted
from vqaforge.questions.source import Source
from vqaforge.questions.wording import (
    cell_text,
    entity_phrase,
    extreme_phrase,
    is_opponent,
    joined_entity,
    with_article,
)

_NUMBERING = re.compile(r"(?:overall )?pick(?: #| no)?|overall|week|round|game|lane|bib|draw")


def sql_literal(value: object) -> str:
    return "'" + value.replace("'", "''") + "'" if isinstance(value, str) else repr(value)


def relative_gap(gap: float, *numbers: float) -> float:
    """Express a gap as a share of the largest of the numbers."""
    return round(abs(gap) / (max(map(abs, numbers)) or 1), 3)


@dataclass(frozen=True)
class RowPick:
    """One row, singled out by one column."""

    field: Field
    row: int
    phrase: str  # as a question puts it: the club with the highest "Pts"
    clause: str  # what follows FROM in SQL
    lead: float = 0.0  # over the runner-up, if the row is an extreme
    cells: int = 1  # that a reader looks at to find the row
    runner_up: int | None = None

    def subquery(self, field: Field) -> str:
        """Return the SQL that reads a column of the picked row, which is in source `a`."""
        return f"(SELECT {field.sql} FROM a {self.clause})"

    @property
    def margin(self) -> float | None:
        """The lead over the runner-up as a share of the larger number, or None if the row is no extreme."""
        numbers = self.field.numbers
        return None if self.runner_up is None else relative_gap(self.lead, numbers[self.row], numbers[self.runner_up])


def safe_directions(field: Field) -> list[bool]:
    """List the extremes that are safe to ask for, as True for the highest and False for the lowest.

    A blank could be taken for the lowest, and an unread cell for either.
    """
    if field.unread:
        return []
    if field.is_time:
        return [False, True] if len(field.numbers) == len(field.cells) else [False]
    return (
        [True, False] if len(field.numbers) == len(field.cells) else [True] if max(field.numbers.values()) > 0 else []
    )


def pick_extremes(source: Source, field: Field) -> Iterator[RowPick]:
    """Pick the rows with the highest and the lowest value, where no other row equals them."""
    for highest in safe_directions(field):
        first, second, *_ = sorted(field.numbers, key=field.numbers.__getitem__, reverse=highest)
        if lead := abs(field.numbers[first] - field.numbers[second]):
            not_null = "" if len(field.numbers) == source.size else f"WHERE {field.sql} IS NOT NULL "
            clause = f"{not_null}ORDER BY {field.sql}{' DESC' * highest} LIMIT 1"
            phrase = f"the {source.row_noun} with the {extreme_phrase(field, highest)}"
            yield RowPick(field, first, phrase, clause, lead, len(field.numbers), second)


def pick_named_rows(source: Source, field: Field) -> Iterator[RowPick]:
    """Pick each row that this column alone identifies, by a name, a date, a number or a rank."""
    for row, name in enumerate(field.names):
        if name is None or field.counts[name] > 1 or not field.is_name(row):
            continue
        if phrase := _row_phrase(source, field, row):
            yield RowPick(field, row, phrase, f"WHERE {field.sql} = {sql_literal(name)}")


def _row_phrase(source: Source, field: Field, row: int) -> str | None:
    noun, shown = source.row_noun, cell_text(field, row)
    if field is source.subject:
        if field.is_period:
            return f"the {noun} {shown}" if noun == "year" else f"the {shown} {noun}"
        name = entity_phrase(source, field, field.names[row])
        return (
            f"the {noun} {name}"
            if noun == "party" or (name.startswith('"') and noun not in ("entry", "title"))
            else name
        )
    if not field.is_nameable or field.column.merged:
        return None
    if source.is_games and field.header == "date" and field.is_typed:
        return f"the {noun} on {shown}"
    if field.is_entities and is_opponent(source, field):
        return f"the {noun} against {shown}"
    numbered = field.column.role == "identifier" and _NUMBERING.fullmatch(field.header) and row in field.numbers
    if numbered and source.is_games and field.header in ("week", "round", "game"):
        return f"game {shown}" if field.header == "game" else f"the {field.header} {shown} {noun}"
    if numbered and field.header == "lane":
        return f"the {noun} in lane {shown}"
    if field.is_rank and field.numbers.get(row, 0) > 3 and noun not in ("year", "season"):
        place, header = ordinal(int(field.numbers[row])), quoted(field.column.name)
        if field.header == "grid":
            return f"the {noun} who started {place} ({header})"
        if field.header in lexicon.PLACINGS and len(field.column.headers) == 1:
            return f"the {noun} in {place} place" + f" ({header})" * (field.header != "place")
    if numbered or (field.is_rank and field.numbers.get(row, 0) > 3):  # the podium is in the article's lead
        return f"the {noun} with {with_article(field.value_noun)} of {shown}"
    return None


def is_guessable(join: Join, pick: RowPick, y: Field) -> bool:
    """Whether a reader of `b` alone would guess the extreme's row: the best at one thing is often best at another."""
    row = join.row_in_b[pick.row]
    highest = pick.field.numbers[pick.row] == max(pick.field.numbers.values())
    for twin in join.b.fields:  # the same superlative, taken there
        if twin.header == pick.field.header and twin.numbers.get(row) == (max if highest else min)(
            twin.numbers.values(), default=0
        ):
            return True
    shared = sorted({j for _, j in join.pairs})
    if not y.numbers:
        return row == shared[0]
    numbers = sorted(y.numbers[j] for j in shared if j in y.numbers)
    at_an_end = y.numbers[row] in (numbers[0], numbers[-1]) or (y.is_rank and y.numbers[row] <= 2)
    return at_an_end and (len(numbers) < 7 or abs(rank_correlation(pick.field.values, y.values, join.pairs)) > 0.25)


def explain_pick(join: Join, pick: RowPick, where: str) -> str:
    """Write an explanation's first sentence, which says what entity the pick finds in the source called `where`."""
    entity = joined_entity(join, pick.row)
    value = f", {cell_text(pick.field, pick.row)}," if pick.lead else ""
    if join.a_key is join.a.subject:
        return f"In {where}, {pick.phrase}{value} is {entity}."
    return f"In {where}, the {join.a_key.phrase} of {pick.phrase}{value} is {entity}."
