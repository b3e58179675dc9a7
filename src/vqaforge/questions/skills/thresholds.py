"""A value in one source as the bar for the rows of the other. No key is needed."""

from __future__ import annotations

from collections.abc import Iterator

from vqaforge.questions import lexicon
from vqaforge.questions.draft import Difficulty, Draft
from vqaforge.questions.skills.arithmetic import count_pool
from vqaforge.questions.skills.context import Context
from vqaforge.questions.skills.picks import Pick, directions, named_rows, share
from vqaforge.questions.source import Field, Source
from vqaforge.questions.wording import capital, listing, row_name, value_of

_MOST = 12  # rows to count


def threshold(context: Context) -> Iterator[Draft]:
    """How many rows of one source are above or below a named row of the other."""
    pair = context.pair
    for fields in (*context.shuffled(pair.comparable), *pair.dates):
        sides = context.shuffled(zip((pair.a, pair.b), fields, strict=True))
        for (a, x), (b, y) in (sides, sides[::-1]):
            if b.size >= 5 and (b.subject or b.is_games) and (draft := _draft(context, a, x, b, y)):
                yield draft
                break


def _draft(context: Context, a: Source, x: Field, b: Source, y: Field) -> Draft | None:
    ours, theirs = _order(x), _order(y)
    elsewhere = {name for field in b.fields if field.column.type in ("text", "date") for name in field.counts}
    anchors = [pick for field in _anchor_fields(a, x) for pick in named_rows(a, field) if pick.row in ours]
    for anchor in context.shuffled(anchors)[:20]:
        bar = ours[anchor.row]
        if bar in theirs.values() or (anchor.field is a.subject and anchor.field.names[anchor.row] in elsewhere):
            continue
        for above in context.shuffled(directions(y) if y.measure else (True, False)):
            passing = [row for row, value in theirs.items() if (value > bar) == above]
            if 2 <= len(passing) <= min(_MOST, len(theirs) - 2):
                return _word(context, a, x, anchor, b, y, above, passing)
    return None


def _word(context: Context, a: Source, x: Field, anchor: Pick, b: Source, y: Field, above: bool, passing: list[int]) -> Draft:
    gap = min(abs(number - x.numbers[anchor.row]) for number in y.numbers.values()) if y.measure else 0
    first = context.presenter.view(a, [anchor.field, x], {anchor.field: anchor.field.names})
    second = context.presenter.view(b, [y])
    if not y.measure:
        word = "a later" if above else "an earlier"
    elif y.column.type == "duration" or y.header in ("length", "distance"):
        word = "a longer" if above else "a shorter"
    else:
        word = "a higher" if above else "a lower"
    nouns = lexicon.plural(b.row_noun)
    rows = listing(f"{row_name(b, row)} ({value_of(y, row)})" if b.subject or y.measure else value_of(y, row) for row in passing)
    return Draft(
        skill="threshold",
        sql=f"SELECT COUNT(*) FROM b WHERE {y.sql} {'>' if above else '<'} (SELECT {x.sql} FROM a {anchor.clause})",
        question=context.question(
            f"how many {nouns} in {second.name} have {word} {y.phrase} than {anchor.phrase} has in {first.name}?"
        ),
        evidence=(first.evidence, second.evidence),
        expected=len(passing),
        explanation=f"{capital(first.name)} gives {value_of(x, anchor.row)} for {anchor.phrase}. "
        f"In {second.name}, {len(passing)} {nouns} have {word} {y.phrase}: {rows}.",
        difficulty=Difficulty(2, 2 + len(y.cells), share(gap, x.numbers[anchor.row]) if gap else None),
        pool=count_pool(len(passing), 1, len(y.cells)),
    )


def _anchor_fields(source: Source, compared: Field) -> list[Field]:
    """Columns that name a row without giving its value away."""
    if source.subject:
        return [source.subject] if source.subject is not compared and (compared.measure or not source.subject.is_period) else []
    return [
        field
        for field in source.fields
        if source.is_games and (field.is_entities or (field.header == "date" and compared.measure))
    ]


def _order(field: Field) -> dict[int, float]:
    """A number for each row that has a value, dates included."""
    if field.column.type != "date":
        return field.numbers
    return {row: int(value.replace("-", "")) for row, value in enumerate(field.values) if isinstance(value, str)}
