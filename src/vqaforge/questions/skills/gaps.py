"""A value in one source against its counterpart in the other: by how much, and how many times over."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from vqaforge.questions.comparable import one_contest
from vqaforge.questions.display import NumberStyle
from vqaforge.questions.draft import Draft
from vqaforge.questions.field import Field
from vqaforge.questions.lexicon import Scope
from vqaforge.questions.naming import quoted
from vqaforge.questions.skills.answers import gap_style, round_if_clear, show_gap, sql_difference
from vqaforge.questions.skills.comparisons import same_entities
from vqaforge.questions.skills.context import SkillContext
from vqaforge.questions.skills.picks import safe_directions, sql_literal
from vqaforge.questions.views import View
from vqaforge.questions.wording import (
    by_how_much,
    capitalised,
    cell_text,
    is_race_time,
    joined_entity,
    row_name,
    superlative,
)
from vqaforge.release.question import Difficulty


@dataclass(frozen=True)
class _Operands:
    """A larger value in `a` and a smaller one in `b`."""

    x: Field
    y: Field
    numbers: tuple[float, float]
    sql: tuple[str, str]
    phrases: tuple[str, str]
    views: tuple[View, View]
    explanation: str  # where the two values stand, for the explanation
    cells: int
    entity: str | None = None  # set if both values belong to one entity


def difference(context: SkillContext) -> Iterator[Draft]:
    """Ask by how much a value in one source exceeds its counterpart in the other."""
    for operands in _operands(context):
        style = gap_style(operands.x, operands.y)
        larger, smaller = operands.numbers
        gap = round(larger - smaller, style.decimals)
        # Taking away a round number leaves the other's last digits, which would point to the right option.
        if (
            gap < 4 * 10**-style.decimals
            or smaller <= 0
            or (smaller >= 1000 and (smaller % 100 == 0) != (larger % 100 == 0))
        ):
            continue
        yield Draft(
            skill="difference",
            sql=f"SELECT {sql_difference(*operands.sql, style.decimals)}",
            question=context.question(_ask_gap(operands)),
            evidence=tuple(view.evidence for view in operands.views),
            expected=gap,
            explanation=f"{operands.explanation} The difference is {show_gap(operands.x, operands.y, gap)}.",
            difficulty=Difficulty(3, operands.cells, None),
            style=style,
            bounds=(gap * 0.45, gap * 1.8),
        )


def _ask_gap(operands: _Operands) -> str:
    x, (a, b), (larger, smaller) = operands.x, operands.views, operands.phrases
    if is_race_time(x):
        return f"how many seconds slower is {larger} than {smaller}?"
    if x.count_noun and operands.entity and x.phrase == operands.y.phrase:
        return f"how many more {x.count_noun} does {a.name} give for {operands.entity} than {b.name} does?"
    return f"{by_how_much(x)} does {larger} exceed {smaller}?"


def ratio(context: SkillContext) -> Iterator[Draft]:
    """Ask how many times a value in one source is its counterpart in the other."""
    for operands in _operands(context):
        larger, smaller = operands.numbers
        # Wins and points may be running totals, whose ratio only says how much of the season has gone.
        kind = operands.x.measure
        amount = kind and kind.additive and kind.scope in (Scope.ANYWHERE, Scope.ENTITY)
        if not amount or smaller < 20 or not 1.25 <= larger / smaller <= 30:
            continue
        if (times := round_if_clear(larger / smaller, 2)) is None:
            continue
        yield Draft(
            skill="ratio",
            sql=f"SELECT ROUND(1.0 * {operands.sql[0]} / {operands.sql[1]}, 2)",
            question=context.question(
                f"what is the ratio of {operands.phrases[0]} to {operands.phrases[1]}, to two decimal places?"
            ),
            evidence=tuple(view.evidence for view in operands.views),
            expected=times,
            explanation=f"{operands.explanation} The first divided by the second is {times:.2f}.",
            difficulty=Difficulty(3, operands.cells, None),
            style=NumberStyle(decimals=2),
            bounds=(max(1.01, times / 2), times * 2),
        )


def _operands(context: SkillContext) -> Iterator[_Operands]:
    yield from _of_one_entity(context)
    if not context.pair.joins or one_contest(context.pair.a, context.pair.b, context.pair.joins):
        yield from _of_extremes(context)


def _of_one_entity(context: SkillContext) -> Iterator[_Operands]:
    """Yield one entity's values of the same measure in the two sources."""
    for join, x, y in same_entities(context):
        rows = [(i, j) for i, j in join.one_to_one.items() if 0 < y.numbers.get(j, 0) < x.numbers.get(i, 0)]
        if not rows:
            continue
        i, j = context.rng.choice(rows)
        a, b = context.views(join, [x], [y])
        entity, name = join.a_names[i], joined_entity(join, i)
        if join.noun == "party" and "party" not in name.lower():
            name = f"the {name} candidate" if join.a.row_noun == join.b.row_noun == "candidate" else quoted(name)
        yield _Operands(
            x,
            y,
            (x.numbers[i], y.numbers[j]),
            sql=(
                f"(SELECT {x.sql} FROM a WHERE {join.a_key.sql} = {sql_literal(entity)})",
                f"(SELECT {y.sql} FROM b WHERE {join.b_key.sql} = {sql_literal(entity)})",
            ),
            phrases=(
                f"the {x.value_noun} for {name} in {a.name}",
                f"{'that' if x.value_noun == y.value_noun else f'the {y.value_noun}'} in {b.name}",
            ),
            views=(a, b),
            explanation=f"For {name}, {a.name} gives {cell_text(x, i)} and {b.name} gives {cell_text(y, j)}.",
            cells=4,
            entity=name,
        )


def _of_extremes(context: SkillContext) -> Iterator[_Operands]:
    """Yield the best value of the same measure in each source."""
    for fields in context.shuffled(context.pair.comparable):
        highest = not is_race_time(fields[0])  # the best of each: the most, or the fastest
        if (
            not all(highest in safe_directions(field) for field in fields)
            or min(context.pair.a.size, context.pair.b.size) < 4
        ):
            continue
        sides = [
            (
                field.numbers[row := (max if highest else min)(field.numbers, key=field.numbers.__getitem__)],
                row,
                source,
                field,
            )
            for source, field in zip((context.pair.a, context.pair.b), fields, strict=True)
        ]
        (larger, i, first, x), (smaller, j, second, y) = sorted(sides, key=lambda side: -side[0])
        a, b = context.presenter.view(first, [x]), context.presenter.view(second, [y])
        word, function = superlative(x, highest), "MAX" if highest else "MIN"
        yield _Operands(
            x,
            y,
            (larger, smaller),
            sql=(f"(SELECT {function}({x.sql}) FROM a)", f"(SELECT {function}({y.sql}) FROM b)"),
            phrases=(
                f"the {word}{' listed' * (not x.is_complete)} {x.value_noun} in {a.name}",
                f"the {word}{' listed' * (not y.is_complete)} {y.value_noun} in {b.name}",
            ),
            views=(a, b),
            explanation=f"{capitalised(a.name)} has {cell_text(x, i)} ({row_name(first, i)}) as its {word}, "
            f"and {b.name} has {cell_text(y, j)} ({row_name(second, j)}).",
            cells=len(x.numbers) + len(y.numbers),
        )
