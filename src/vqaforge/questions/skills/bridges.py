"""Find an entity in one source, then read it in the other."""

from __future__ import annotations

from collections.abc import Iterator

from vqaforge.questions import lexicon
from vqaforge.questions.comparable import one_contest
from vqaforge.questions.draft import Draft
from vqaforge.questions.entities import words_of
from vqaforge.questions.field import Field
from vqaforge.questions.joins import Join
from vqaforge.questions.skills.answers import answer_fields, answer_pool, answer_style
from vqaforge.questions.skills.context import SkillContext
from vqaforge.questions.skills.picks import RowPick, explain_pick, is_guessable, pick_extremes, pick_named_rows
from vqaforge.questions.wording import ask_cell, ask_to_find, capitalised, cell_text, is_opponent, row_name
from vqaforge.recipe.sections import Skill
from vqaforge.release.question import Difficulty


def bridge(context: SkillContext) -> Iterator[Draft]:
    """Ask what `b` gives for the entity that has the highest or lowest value of a measure in `a`."""
    for join in context.joins():
        for x in context.shuffled(join.a.measures):
            for pick in context.shuffled(pick_extremes(join.a, x)):
                if pick.row in join.row_in_b and join.order_only_in_a(x):
                    yield from _first_draft(context, "bridge", join, pick)


def lookup(context: SkillContext) -> Iterator[Draft]:
    """Ask what `b` gives for the entity in a row of `a` that the question names, such as by its date or rank."""
    for join in filter(_needs_the_table, context.joins()):
        for x in context.shuffled(field for field in join.a.fields if field is not join.a_key):
            if x is join.a.subject and not (join.a.is_draft or join.a.row_noun in lexicon.WORKS):
                continue
            picks = [pick for pick in pick_named_rows(join.a, x) if pick.row in join.row_in_b]
            if len(picks) >= 4 and join.order_only_in_a(x):
                # The first or last row of `b` would be first or last among any four options.
                picks.sort(key=lambda pick: join.row_in_b[pick.row])
                pick = context.rng.choice(picks[1:-1] if len(picks) > 5 else picks)
                if not words_of(str(x.names[pick.row])) & words_of(str(join.a_names[pick.row])):
                    yield from _first_draft(context, "lookup", join, pick)


def _needs_the_table(join: Join) -> bool:
    """Whether only `a` ties a row to its entity. A player's club is known, and standings show a race's winner."""
    a, key = join.a, join.a_key
    return key is a.subject or is_opponent(a, key) or a.is_draft or a.row_noun in lexicon.WORKS


def _nearest_to_twin(join: Join, pick: RowPick, y: Field) -> float | None:
    """The value of `y` closest to the entity's own under the same header in `a`, such as its time in another round."""
    twin = next((field for field in join.a.fields if field.header == y.header and pick.row in field.numbers), None)
    if twin is None or not y.numbers:
        return None
    return min(
        (y.numbers[j] for j in join.row_in_b.values() if j in y.numbers), key=lambda n: abs(n - twin.numbers[pick.row])
    )


def _is_worth_asking(join: Join, x: Field, y: Field) -> bool:
    """Whether it makes sense to go from this column of `a` to that of `b`, and takes the table to do it."""
    if join.is_coincidence:  # a work that merely shares its year with another is worth naming, but no more
        return x is join.a.subject and y is join.b.subject
    if y.is_rank and one_contest(join.a, join.b, [join]):  # a place in one round foretells that in the next
        return False
    if not y.numbers and not (lexicon.noun_of(y.header) or y.header in lexicon.NAMED_THINGS or y is join.b.subject):
        return False  # under "National anthem" stand singers
    if not y.numbers and join.noun in lexicon.COUNTRIES:  # a name often tells its country
        return False
    if join.b_key is not join.b.subject and join.b.row_noun in lexicon.PEOPLE and join.noun != "party":
        # Which club a known player is at needs no table. Whom a club drafted does.
        return (y is join.b.subject) == join.b.is_draft
    return True


def _is_given_away(context: SkillContext, join: Join, pick: RowPick, y: Field) -> bool:
    """Whether anything short of the two steps leads to the answer."""
    x, row = pick.field, join.row_in_b[pick.row]
    answer, entity = y.names[row], str(join.a_names[pick.row])
    beside = [other.numbers.get(row) for other in join.b.measures if other is not y]
    return (
        answer in (x.names[pick.row], _nearest_to_twin(join, pick, y), *beside)
        or (isinstance(answer, str) and bool(words_of(answer) & (words_of(entity) | words_of(pick.phrase))))
        or any(twin.header == x.header and twin.names[row] == x.names[pick.row] for twin in join.b.fields)
        or not join.flipped.only_in_a(y)
        or join.correlates(x, y)
        or (pick.lead > 0 and is_guessable(join, pick, y))
        or context.in_infobox(entity, cell_text(y, row))
        or context.stated_elsewhere(join, x, y)
    )


def _first_draft(context: SkillContext, skill: Skill, join: Join, pick: RowPick) -> Iterator[Draft]:
    """Yield at most one draft, on the first column of `b` that makes a sound answer for the picked entity."""
    if not join.leads_to_rows:
        return
    x, row, entity = pick.field, join.row_in_b[pick.row], str(join.a_names[pick.row])
    for y in sorted(context.shuffled(answer_fields(join.b, join.b_key)), key=lambda field: not field.measure):
        pool, answer = answer_pool(y, row), y.names[row]
        if pool is None or answer is None or not _is_worth_asking(join, x, y):
            continue
        others = {y.names[j] for j in join.row_in_b.values()}.intersection(pool) - {answer}
        if len(others) < 3 or _is_given_away(context, join, pick, y):
            continue
        slip = (
            y.names[join.row_in_b[pick.runner_up]]
            if pick.runner_up in join.row_in_b
            else _nearest_to_twin(join, pick, y)
        )
        a, b = context.views(join, [x], [y], (pick.lead, 0))
        first, reference = ask_to_find(join, pick.phrase, a, context.rng)
        yield Draft(
            skill=skill,
            sql=f"SELECT {y.sql} FROM b WHERE {join.b_key.sql} = {pick.subquery(join.a_key)}",
            question=context.question(f"{first} {ask_cell(join.b, join.b_key, y, reference, b, context.rng)}"),
            evidence=(a.evidence, b.evidence),
            expected=answer,
            explanation=f"{explain_pick(join, pick, a.name)} {capitalised(b.name)} gives {cell_text(y, row)} as the "
            f"{y.phrase} for {row_name(join.b, row) if y is not join.b.subject else entity}.",
            difficulty=Difficulty(2, pick.cells + 3, pick.margin),
            style=answer_style(y),
            pool=pool,
            tempting=slip,
        )
        return
