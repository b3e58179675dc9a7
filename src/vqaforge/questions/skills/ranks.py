"""Comparing an entity's place in one source with its place in the other."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product

from vqaforge.questions import lexicon
from vqaforge.questions.display import NumberStyle, ordinal
from vqaforge.questions.draft import Draft
from vqaforge.questions.field import Field
from vqaforge.questions.joins import Join
from vqaforge.questions.skills.answers import count_pool
from vqaforge.questions.skills.context import SkillContext
from vqaforge.questions.skills.picks import explain_pick, is_guessable, pick_extremes
from vqaforge.questions.wording import (
    ask_to_find,
    capitalised,
    cell_text,
    entity_noun,
    join_with_and,
    joined_entity,
    superlative,
)
from vqaforge.release.question import Difficulty

_DEEPEST_PLACE = 10


def rank(context: SkillContext) -> Iterator[Draft]:
    """Ask about ranks: first those that both sources print, if any, and then those that the reader must work out."""
    for join in context.joins():
        if join.b_key is join.b.subject and join.b_key.unique:
            yield from _printed_places(context, join)
            yield from _place_by_measure(context, join)


def _place_by_measure(context: SkillContext, join: Join) -> Iterator[Draft]:
    """Pick an extreme in `a`, and ask for that entity's place if `b` is ranked by one of its measures."""
    for x, y in context.shuffled(product(join.a.measures, join.b.measures))[:12]:
        pick = next((pick for pick in context.shuffled(pick_extremes(join.a, x)) if pick.row in join.row_in_b), None)
        if pick is None or len(y.numbers) < join.b.size or join.b.size < 6:
            continue
        row, highest = join.row_in_b[pick.row], not y.is_time
        others = [number for at, number in y.numbers.items() if at != row]
        ahead = [at for at, n in y.numbers.items() if (n > y.numbers[row] if highest else n < y.numbers[row])]
        ahead.sort(key=y.numbers.__getitem__, reverse=highest)
        lead = min(abs(number - y.numbers[row]) for number in others)
        if (
            not lead
            or any(y.counts[y.numbers[at]] > 1 for at in ahead)  # people rank ties in different ways
            or len(ahead) == row  # else the table's own order gives the place
            or not 1 <= len(ahead) < _DEEPEST_PLACE
            or join.correlates(x, y)
        ):
            continue
        if (
            is_guessable(join, pick, y)
            or not join.order_only_in_a(x)
            or not join.flipped.order_only_in_a(y)
            or context.stated_elsewhere(join, x, y)
        ):
            continue
        a, b = context.views(join, [x], [y], (pick.lead, lead))
        first, reference = ask_to_find(join, pick.phrase, a, context.rng)
        order = "most to fewest" if y.count_noun else f"{superlative(y, highest)} to {superlative(y, not highest)}"
        place, nouns = len(ahead) + 1, lexicon.plural(entity_noun(join.flipped))
        yield Draft(
            skill="rank",
            sql=f"SELECT 1 + (SELECT COUNT(*) FROM b AS other WHERE other.{y.sql} {'>' if highest else '<'} b.{y.sql}) "
            f"FROM b WHERE {join.b_key.sql} = {pick.subquery(join.a_key)}",
            question=context.question(
                f"{first} If all the {nouns} in {b.name} are ranked by {y.count_noun or y.phrase} "
                f"from {order}, in which place is {reference}?"
            ),
            evidence=(a.evidence, b.evidence),
            expected=place,
            explanation=f"{explain_pick(join, pick, a.name)} {capitalised(b.name)} gives {cell_text(y, row)} for "
            f"{join.b_names[row]}. That is {ordinal(place)}, behind "
            f"{join_with_and(f'{join.b_names[at]} ({cell_text(y, at)})' for at in ahead)}.",
            difficulty=Difficulty(3, pick.cells + join.b.size + 2, pick.margin),
            style=NumberStyle("ordinal"),
            pool=count_pool(place, 1, join.b.size),
        )


def _printed_places(context: SkillContext, join: Join) -> Iterator[Draft]:
    """Ask how many entities have a better printed rank in `b` than in `a`."""
    x, y = _standing(join.a.fields), _standing(join.b.fields)
    if (
        x is None
        or y is None
        or join.a_key is not join.a.subject
        or not join.is_unambiguous
        or join.a.table.index > join.b.table.index
    ):
        return
    shared = join.one_to_one
    if (
        len(shared) < 7
        or len(shared) != len(join.pairs)
        or not all(i in x.numbers and j in y.numbers for i, j in shared.items())
    ):
        return
    better = [i for i, j in shared.items() if y.numbers[j] < x.numbers[i]]
    if not 2 <= len(better) <= min(12, len(shared) - 2) or not join.only_in_a(x) or not join.flipped.only_in_a(y):
        return
    a, b = context.views(join, [x], [y])
    nouns = lexicon.plural(entity_noun(join))
    moves = (f"{joined_entity(join, i)} ({cell_text(x, i)} to {cell_text(y, shared[i])})" for i in better)
    yield Draft(
        skill="rank",
        sql=f"SELECT COUNT(*) FROM a JOIN b ON a.{join.a_key.sql} = b.{join.b_key.sql} WHERE b.{y.sql} < a.{x.sql}",
        question=context.question(
            f"how many {nouns} have a better (smaller) {y.phrase} in {b.name} than their {x.phrase} in {a.name}? "
            "Count only those listed in both."
        ),
        evidence=(a.evidence, b.evidence),
        expected=len(better),
        explanation=f"{len(shared)} {nouns} are in both. The {len(better)} that improve are {join_with_and(moves)}.",
        difficulty=Difficulty(3, 4 * len(shared), None),
        pool=count_pool(len(better), 0, len(shared)),
    )


def _standing(fields: list[Field]) -> Field | None:
    """Find the column that ranks a table's own rows."""
    ranks = (field for field in fields if field.is_rank and field.header in lexicon.PLACINGS)
    return next((field for field in ranks if len(field.counts) >= 0.8 * len(field.numbers)), None)
