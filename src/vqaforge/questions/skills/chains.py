"""Questions over three sources."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, product

from vqaforge.questions import lexicon
from vqaforge.questions.draft import Draft
from vqaforge.questions.field import Field
from vqaforge.questions.joins import Join, find_joins
from vqaforge.questions.skills.answers import (
    answer_fields,
    answer_pool,
    answer_style,
    gap_style,
    show_gap,
    sql_difference,
)
from vqaforge.questions.skills.comparisons import same_measures
from vqaforge.questions.skills.context import SkillContext
from vqaforge.questions.skills.groups import column_pairs, find_groups
from vqaforge.questions.skills.picks import RowPick, explain_pick, pick_extremes, relative_gap, safe_directions
from vqaforge.questions.wording import (
    ask_cell,
    ask_to_find,
    by_how_much,
    capitalised,
    cell_text,
    entity_noun,
    extreme_phrase,
    row_name,
    superlative,
)
from vqaforge.release.question import Difficulty


def chain(context: SkillContext) -> Iterator[Draft]:
    """Ask about an entity that is picked in the first source and carried through two more."""
    if context.partners:
        yield from _two_hops(context)
        yield from _best_of_group(context)
        yield from _gap_of_best(context)


def _joined_extremes(join: Join) -> list[RowPick]:
    """Return the rows of `a` that hold an extreme of a measure and have a row in `b`."""
    return [pick for x in join.a.measures for pick in pick_extremes(join.a, x) if pick.row in join.row_in_b]


def _onward(context: SkillContext, join: Join) -> Iterator[Join]:
    """Yield the joins from `b` to a third source that spell the names of `b` as the first join does."""
    for third in context.partners:
        for onward in find_joins(join.b, third)[:2]:
            if (
                onward.leads_to_rows
                and len(onward.row_in_b) >= 4
                and (onward.a_key is not join.b_key or onward.a_names == join.b_names)
            ):
                yield onward


def _last_step(context: SkillContext, onward: Join, row: int, before: Field) -> tuple[Field, int] | None:
    """Choose a column of the third source to read, and return it with the entity's row there."""
    if row not in onward.row_in_b:
        return None
    for z in context.shuffled(answer_fields(onward.b, onward.b_key)):
        at_top = z.numbers.get(onward.row_in_b[row]) == (min if z.is_rank else max)(z.numbers.values(), default=None)
        if (
            z.numbers
            and not onward.correlates(before, z)
            and not at_top
            and answer_pool(z, onward.row_in_b[row])
            and onward.flipped.only_in_a(z)
        ):
            return z, onward.row_in_b[row]
    return None


def _two_hops(context: SkillContext) -> Iterator[Draft]:
    """Pick an extreme in `a`, look up another entity beside it in `b`, and ask for that one's value in `c`."""
    for join in context.joins():
        picks = [pick for pick in context.shuffled(_joined_extremes(join)) if join.order_only_in_a(pick.field)]
        for onward in _onward(context, join) if picks and join.b_key is join.b.subject else ():
            link, pick = onward.a_key, context.rng.choice(picks)
            if (
                link is join.b_key
                or onward.noun in ("country", "nation", "city", "state")
                or not join.flipped.only_in_a(link)
            ):
                continue
            if not (last := _last_step(context, onward, row := join.row_in_b[pick.row], link)):
                continue
            z, at = last
            a, b = context.views(join, [pick.field], [link], (pick.lead, 0))
            b = replace(b, spellings={**b.spellings, link: onward.a_names})
            _, c = context.views(onward, [], [z])
            first, reference = ask_to_find(join, pick.phrase, a, context.rng)
            linked = f"that {link.phrase if onward.noun in ('entry', join.noun) else onward.noun}"
            yield Draft(
                skill="chain",
                sql=f"SELECT {z.sql} FROM c WHERE {onward.b_key.sql} = (SELECT {link.sql} FROM b "
                f"WHERE {join.b_key.sql} = {pick.subquery(join.a_key)})",
                question=context.question(
                    f"{first} Look up the {link.phrase} of {reference} in {b.name}. "
                    f"{ask_cell(onward.b, onward.b_key, z, linked, c, context.rng)}"
                ),
                evidence=(a.evidence, b.evidence, c.evidence),
                expected=z.numbers[at],
                explanation=f"{explain_pick(join, pick, a.name)} {capitalised(b.name)} gives its {link.phrase} as "
                f"{onward.a_names[row]}, for which {c.name} gives {cell_text(z, at)} as the {z.phrase}.",
                difficulty=Difficulty(3, pick.cells + 5, pick.margin),
                style=answer_style(z),
                pool=answer_pool(z, at),
            )


def _best_of_group(context: SkillContext) -> Iterator[Draft]:
    """Define a group in `a`, take its best member in `b`, and ask for that one's value in `c`."""
    onwards: dict[Join, list[Join]] = {}
    for join, x, y in column_pairs(context):
        if join.b_key is not join.b.subject or not join.b_key.unique or len(y.numbers) < join.b.size:
            continue
        if join not in onwards:
            onwards[join] = [onward for onward in _onward(context, join) if onward.a_key is join.b_key]
        group = next(find_groups(context, join, x, y, 4, 9), None) if onwards[join] else None
        if group is None or not join.flipped.order_only_in_a(y):
            continue
        onward, highest = context.rng.choice(onwards[join]), safe_directions(y)[0]
        best, second, *_ = sorted(group.rows, key=y.numbers.__getitem__, reverse=highest)
        lead = abs(y.numbers[best] - y.numbers[second])
        overall = (max if highest else min)(y.numbers[j] for _, j in join.pairs)
        if not lead or y.numbers[best] == overall or not (last := _last_step(context, onward, best, y)):
            continue
        z, at = last
        a, b = context.views(join, [x], [y], (group.condition.gap, lead))
        _, c = context.views(onward, [], [z])
        noun, word = entity_noun(join), superlative(y, highest)
        yield Draft(
            skill="chain",
            sql=f"SELECT {z.sql} FROM c WHERE {onward.b_key.sql} = (SELECT {join.b_key.sql} FROM b WHERE {group.sql} "
            f"ORDER BY {y.sql}{' DESC' * highest} LIMIT 1)",
            question=context.question(
                f"consider the {lexicon.plural(noun)} with {group.condition.phrase} in {a.name}. "
                f"Of those, take the one with the {extreme_phrase(y, highest)} in {b.name}. "
                f"{ask_cell(onward.b, onward.b_key, z, f'that {noun}', c, context.rng)}"
            ),
            evidence=(a.evidence, b.evidence, c.evidence),
            expected=z.numbers[at],
            explanation=f"{group.explain(y, a, b)} The {word} belongs to {row_name(join.b, best)}, "
            f"for which {c.name} gives {cell_text(z, at)} as the {z.phrase}.",
            difficulty=Difficulty(
                4, join.a.size + 2 * len(group.rows) + 2, relative_gap(lead, y.numbers[best], y.numbers[second])
            ),
            style=answer_style(z),
            pool=answer_pool(z, at),
        )


def _gap_of_best(context: SkillContext) -> Iterator[Draft]:
    """Pick an extreme in `a`, and ask by how much its value in `b` exceeds that in `c`."""
    for join in context.joins():
        picks = _joined_extremes(join)
        for onward in _onward(context, join) if picks else ():
            if onward.a_key is not join.b_key:
                continue
            for (y, z), pick in product(islice(same_measures(context, onward), 4), context.shuffled(picks)[:6]):
                row = join.row_in_b[pick.row]
                at = onward.one_to_one.get(row)
                if at is None or not y.numbers.get(row, 0) > z.numbers.get(at, 0) > 0:
                    continue
                if not join.order_only_in_a(pick.field) or not join.flipped.only_in_a(y):
                    continue
                style = gap_style(y, z)
                gap = round(y.numbers[row] - z.numbers[at], style.decimals)
                a, b = context.views(join, [pick.field], [y], (pick.lead, 0))
                _, c = context.views(onward, [], [z])
                first, reference = ask_to_find(join, pick.phrase, a, context.rng)
                yield Draft(
                    skill="chain",
                    sql=f"SELECT {sql_difference(f'b.{y.sql}', f'c.{z.sql}', style.decimals)} FROM b JOIN c "
                    f"ON b.{join.b_key.sql} = c.{onward.b_key.sql} "
                    f"WHERE b.{join.b_key.sql} = {pick.subquery(join.a_key)}",
                    question=context.question(
                        f"{first} For {reference}, {by_how_much(y)} does the {y.value_noun} "
                        f"in {b.name} exceed that in {c.name}?"
                    ),
                    evidence=(a.evidence, b.evidence, c.evidence),
                    expected=gap,
                    explanation=f"{explain_pick(join, pick, a.name)} {capitalised(b.name)} gives "
                    f"{cell_text(y, row)} and {c.name} gives {cell_text(z, at)}, "
                    f"a difference of {show_gap(y, z, gap)}.",
                    difficulty=Difficulty(4, pick.cells + 5, pick.margin),
                    style=style,
                    bounds=(gap / 10, gap * 10),
                )
                break
