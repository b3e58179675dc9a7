"""Questions that compare the rows of one source with a value in the other. They need no shared key."""

from __future__ import annotations

from collections.abc import Iterator

from vqaforge.core.table import Value
from vqaforge.questions import lexicon
from vqaforge.questions.comparable import one_contest
from vqaforge.questions.draft import Draft
from vqaforge.questions.entities import words_of
from vqaforge.questions.field import Field
from vqaforge.questions.skills.answers import answer_pool, count_pool
from vqaforge.questions.skills.context import SkillContext
from vqaforge.questions.skills.picks import RowPick, pick_named_rows, relative_gap, safe_directions
from vqaforge.questions.source import Source
from vqaforge.questions.views import View
from vqaforge.questions.wording import (
    capitalised,
    cell_text,
    comparative,
    entity_phrase,
    is_opponent,
    join_with_and,
    row_name,
)
from vqaforge.release.question import Difficulty

_MOST_COUNTED = 12  # rows to count


def threshold(context: SkillContext) -> Iterator[Draft]:
    """Ask how many rows of one source are above or below a named row of the other, or which comes next after it."""
    pair = context.pair
    if pair.joins and one_contest(pair.a, pair.b, pair.joins):  # one round all but shows how the next will go
        return
    for fields in (*context.shuffled(pair.comparable), *pair.dates):
        sides = context.shuffled(zip((pair.a, pair.b), fields, strict=True))
        for (a, x), (b, y) in (sides, sides[::-1]):
            if not y.measure and "entry" in (a.row_noun, b.row_noun):  # dates of who knows what
                continue
            if not y.measure and len(y.ordinals) < b.size:
                continue
            writers = (_how_many, _next_after) if y.column.type == "date" and x.is_typed else (_how_many,)
            written = [write(context, a, x, b, y) for write in writers if b.size >= 5 and y is not b.subject]
            yield from filter(None, written)
            if any(written):
                break


def _anchors(context: SkillContext, a: Source, x: Field, b: Source, y: Field) -> list[RowPick]:
    """Pick the named rows of `a` that `b` does not list, and whose value no row of `b` equals."""
    elsewhere = {name for field in b.fields if field.column.type == "text" for name in field.counts}
    anchors = [pick for field in _anchor_fields(a, x) for pick in pick_named_rows(a, field) if pick.row in x.ordinals]
    return [
        anchor
        for anchor in context.shuffled(anchors)
        if x.ordinals[anchor.row] not in y.ordinals.values()
        and (a.is_games or anchor.field.names[anchor.row] not in elsewhere)
    ]


def _how_many(context: SkillContext, a: Source, x: Field, b: Source, y: Field) -> Draft | None:
    # Unless the rows of `a` fall among those of `b` in several ways, any of them would give the same count.
    if (
        not (y.is_complete and (b.subject or b.is_games))
        or len({sum(n > bar for n in y.ordinals.values()) for bar in x.ordinals.values()}) < 3
    ):
        return None
    for anchor in _anchors(context, a, x, b, y):
        for above in context.shuffled(safe_directions(y) if y.measure else (True, False)):
            passing = [row for row, value in y.ordinals.items() if (value > x.ordinals[anchor.row]) == above]
            if 3 <= len(passing) <= min(_MOST_COUNTED, len(y.ordinals) - 2 - (b.size > 6)):
                return _count_draft(context, a, x, anchor, b, y, above, passing)
    return None


def _next_after(context: SkillContext, a: Source, x: Field, b: Source, y: Field) -> Draft | None:
    name = b.subject or next((field for field in b.fields if field.is_entities and is_opponent(b, field)), None)
    if name is None or not name.is_nameable or y.column.merged:
        return None
    for anchor in _anchors(context, a, x, b, y):
        later = sorted((str(date), row) for row, date in enumerate(y.values) if str(date) > str(x.values[anchor.row]))
        if (
            not 1 < len(later) < b.size
            or later[0][0] == later[1][0]
            or not (pool := answer_pool(name, row := later[0][1]))
        ):
            continue
        answer = str(name.names[row])
        if words_of(answer) & words_of(str(anchor.field.names[anchor.row])):
            continue
        first, second = View(a, {anchor.field: anchor.field.names}), View(b, {name: name.names})
        if b.subject and b.row_noun != "entry":
            ask = f"Which {b.row_noun} in {second.name} has the earliest {y.phrase} after that?"
        else:
            ask = f"In {second.name}, which {name.phrase} has the earliest {y.phrase} after that?"
        return Draft(
            skill="threshold",
            sql=f"SELECT {name.sql} FROM b WHERE {y.sql} > {anchor.subquery(x)} ORDER BY {y.sql} LIMIT 1",
            question=context.question(f"find the {x.phrase} of {anchor.phrase} in {first.name}. {ask}"),
            evidence=(first.evidence, second.evidence),
            expected=answer,
            explanation=f"{capitalised(first.name)} gives {cell_text(x, anchor.row)} for {anchor.phrase}. "
            f"The next {y.phrase} in {second.name} is {cell_text(y, row)}, that of {entity_phrase(b, name, answer)}.",
            difficulty=Difficulty(3, 3 + b.size, None),
            pool=pool,
        )
    return None


def _count_draft(
    context: SkillContext, a: Source, x: Field, anchor: RowPick, b: Source, y: Field, above: bool, passing: list[int]
) -> Draft:
    gap = min(abs(number - x.numbers[anchor.row]) for number in y.numbers.values()) if y.measure else 0
    first = context.presenter.view(a, [anchor.field, x], {anchor.field: anchor.field.names, **_days(x)})
    second = context.presenter.view(b, [y], _days(y))
    more = comparative(y, above)
    nouns = lexicon.plural(b.row_noun)
    rows = join_with_and(
        f"{row_name(b, row)} ({cell_text(y, row)})" if b.subject or y.measure else cell_text(y, row) for row in passing
    )
    return Draft(
        skill="threshold",
        sql=f"SELECT COUNT(*) FROM b WHERE {y.sql} {'>' if above else '<'} {anchor.subquery(x)}",
        question=context.question(
            f"find the {x.value_noun} for {anchor.phrase} in {first.name}. "
            f"How many {nouns} in {second.name} have {more} than that?"
        ),
        evidence=(first.evidence, second.evidence),
        expected=len(passing),
        explanation=f"{capitalised(first.name)} gives {cell_text(x, anchor.row)} for {anchor.phrase}. "
        f"In {second.name}, {len(passing)} {nouns} have {more}: {rows}.",
        difficulty=Difficulty(2, 2 + len(y.cells), relative_gap(gap, x.numbers[anchor.row]) if gap else None),
        pool=count_pool(len(passing), int(len(x.ordinals) < a.size), len(y.cells)),
    )


def _days(field: Field) -> dict[Field, list[Value]]:
    return {} if field.numbers else {field: [field.ordinals.get(row) for row in range(len(field.cells))]}


def _anchor_fields(source: Source, compared: Field) -> list[Field]:
    """List the columns that name a row without giving its value away."""
    if source.subject:
        return (
            [source.subject]
            if source.subject is not compared and (compared.measure or not source.subject.is_period)
            else []
        )
    return [
        field
        for field in source.fields
        if source.is_games and (field.is_entities or (field.header == "date" and compared.measure))
    ]
