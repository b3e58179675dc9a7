"""One measure in two sources: who changed most, by how much, and how many times over."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from vqaforge.questions import lexicon
from vqaforge.questions.display import Style
from vqaforge.questions.draft import Difficulty, Draft
from vqaforge.questions.field import Field
from vqaforge.questions.lexicon import Scope
from vqaforge.questions.links import Join, one_contest, shared_measures
from vqaforge.questions.naming import quoted
from vqaforge.questions.skills.arithmetic import gap_style, minus, rounded, show_gap
from vqaforge.questions.skills.context import Context
from vqaforge.questions.skills.picks import directions, literal, share
from vqaforge.questions.source import Source
from vqaforge.questions.views import View
from vqaforge.questions.wording import (
    by_how_much,
    capital,
    comparative,
    listing,
    name_of,
    one_of,
    row_name,
    superlative,
    value_of,
)

_YEAR = re.compile(r"(?<!\d)(?:1[5-9]|20)\d\d(?!\d)")
_CHANGE_COLUMN = re.compile(r"±|\+/|swing|change", re.IGNORECASE)


@dataclass(frozen=True)
class _Operands:
    """A larger value in `a` and a smaller one in `b`."""

    x: Field
    y: Field
    numbers: tuple[float, float]
    sql: tuple[str, str]
    phrases: tuple[str, str]
    views: tuple[View, View]
    found: str  # where the two values stand, for the explanation
    cells: int
    entity: str | None = None  # whose both values are


def change(context: Context) -> Iterator[Draft]:
    """Which entity rose or fell most from one source to the other."""
    for join, x, y in _same_entities(context):
        shared = join.one_to_one
        if len(shared) < 4 or len(shared) != len(join.pairs) or not join.clear or not _comes_first(join.a, join.b):
            continue
        if (
            _prints_change(join)
            or join.a.name.title == join.b.name.title
            or not all(i in x.numbers and j in y.numbers for i, j in shared.items())
        ):
            continue
        style = gap_style(x, y)
        moves = {i: round(y.numbers[j] - x.numbers[i], style.decimals) for i, j in shared.items()}
        for rise in context.shuffled((True, False)):
            best, runner_up, *_ = order = sorted(moves, key=moves.__getitem__, reverse=rise)
            if moves[best] == moves[runner_up] or (moves[runner_up] > 0) != rise or not moves[runner_up]:
                continue
            # Who ends highest, or starts lowest, is the obvious guess for who rose most.
            finishes = {i: y.numbers[j] for i, j in shared.items()}
            ends_top = finishes[best] == (max if rise else min)(finishes.values())
            if ends_top or x.numbers[best] == (min if rise else max)(x.numbers[i] for i in shared):
                continue
            a, b = context.views(join, [x], [y])
            nouns = lexicon.plural(one_of(join))
            first, second = _periods(join)
            if superlative(x, True) == "slowest":
                ask = f"{'slowed down' if rise else 'improved'} the most in {x.phrase} from {first} to {second}"
            elif _dated(join) or one_contest(join.a, join.b, [join]):
                ask = (
                    f"had the largest {'rise' if rise else 'drop'} in {x.counted or x.phrase} from {first} to {second}"
                )
            else:
                more, less = (second, first) if rise else (first, second)
                ask = f"has {comparative(x, True)} in {more} than in {less} by the widest margin"
            steps = [
                f"{name_of(join.a, join.a_key, join.a_names[i])} from {value_of(x, i)} to {value_of(y, shared[i])} "
                f"({'+' * (moves[i] > 0)}{style.show(moves[i])})"
                for i in order[:3]
                if (moves[i] > 0) == rise
            ]
            yield Draft(
                skill="change",
                sql=f"SELECT a.{join.a_key.sql} FROM a JOIN b ON a.{join.a_key.sql} = b.{join.b_key.sql} "
                f"ORDER BY {minus(f'b.{y.sql}', f'a.{x.sql}', style.decimals)}{' DESC' * rise} LIMIT 1",
                question=context.question(
                    f"compare {a.name} with {b.name}. Of the {nouns} listed in both, which one {ask}?"
                ),
                evidence=(a.evidence, b.evidence),
                expected=join.a_names[best] or "",
                explanation=f"{len(shared)} {nouns} are in both. The largest "
                f"{'rises' if rise else 'drops'}, in order: {listing(steps)}.",
                difficulty=Difficulty(3, 4 * len(shared), share(moves[best] - moves[runner_up], moves[best])),
                pool=tuple(name for i in shared if (name := join.a_names[i]) is not None),
                tempting=join.a_names[runner_up],
            )
            break


def difference(context: Context) -> Iterator[Draft]:
    """By how much a value in one source exceeds its counterpart in the other."""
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
            sql=f"SELECT {minus(*operands.sql, style.decimals)}",
            question=context.question(_ask_gap(operands)),
            evidence=tuple(view.evidence for view in operands.views),
            expected=gap,
            explanation=f"{operands.found} The difference is {show_gap(operands.x, operands.y, gap)}.",
            difficulty=Difficulty(3, operands.cells, None),
            style=style,
            bounds=(gap * 0.45, gap * 1.8),
        )


def _ask_gap(operands: _Operands) -> str:
    x, (a, b), (larger, smaller) = operands.x, operands.views, operands.phrases
    if superlative(x, True) == "slowest":
        return f"how many seconds slower is {larger} than {smaller}?"
    if x.counted and operands.entity and x.phrase == operands.y.phrase:
        return f"how many more {x.counted} does {a.name} give for {operands.entity} than {b.name} does?"
    return f"{by_how_much(x)} does {larger} exceed {smaller}?"


def ratio(context: Context) -> Iterator[Draft]:
    """How many times a value in one source is its counterpart in the other."""
    for operands in _operands(context):
        larger, smaller = operands.numbers
        # Wins and points may be running totals, whose ratio only says how much of the season has gone.
        kind = operands.x.measure
        amount = kind and kind.additive and kind.scope in (Scope.ANYWHERE, Scope.ENTITY)
        if not amount or smaller < 20 or not 1.25 <= larger / smaller <= 30:
            continue
        if (times := rounded(larger / smaller, 2)) is None:
            continue
        yield Draft(
            skill="ratio",
            sql=f"SELECT ROUND(1.0 * {operands.sql[0]} / {operands.sql[1]}, 2)",
            question=context.question(
                f"what is the ratio of {operands.phrases[0]} to {operands.phrases[1]}, to two decimal places?"
            ),
            evidence=tuple(view.evidence for view in operands.views),
            expected=times,
            explanation=f"{operands.found} The first divided by the second is {times:.2f}.",
            difficulty=Difficulty(3, operands.cells, None),
            style=Style(decimals=2),
            bounds=(max(1.01, times / 2), times * 2),
        )


def _operands(context: Context) -> Iterator[_Operands]:
    yield from _of_one_entity(context)
    if not context.pair.joins or one_contest(context.pair.a, context.pair.b, context.pair.joins):
        yield from _of_extremes(context)


def _of_one_entity(context: Context) -> Iterator[_Operands]:
    for join, x, y in _same_entities(context):
        rows = [(i, j) for i, j in join.one_to_one.items() if 0 < y.numbers.get(j, 0) < x.numbers.get(i, 0)]
        if not rows:
            continue
        i, j = context.rng.choice(rows)
        a, b = context.views(join, [x], [y])
        entity, name = join.a_names[i], name_of(join.a, join.a_key, join.a_names[i])
        if join.noun == "party" and "party" not in name.lower():
            name = f"the {name} candidate" if join.a.row_noun == join.b.row_noun == "candidate" else quoted(name)
        yield _Operands(
            x,
            y,
            (x.numbers[i], y.numbers[j]),
            sql=(
                f"(SELECT {x.sql} FROM a WHERE {join.a_key.sql} = {literal(entity)})",
                f"(SELECT {y.sql} FROM b WHERE {join.b_key.sql} = {literal(entity)})",
            ),
            phrases=(
                f"the {x.figure} for {name} in {a.name}",
                f"{'that' if x.figure == y.figure else f'the {y.figure}'} in {b.name}",
            ),
            views=(a, b),
            found=f"For {name}, {a.name} gives {value_of(x, i)} and {b.name} gives {value_of(y, j)}.",
            cells=4,
            entity=name,
        )


def _of_extremes(context: Context) -> Iterator[_Operands]:
    for fields in context.shuffled(context.pair.comparable):
        highest = superlative(fields[0], True) != "slowest"  # the best of each: the most, or the fastest
        if (
            not all(highest in directions(field) for field in fields)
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
                f"the {word}{' listed' * (not x.complete)} {x.figure} in {a.name}",
                f"the {word}{' listed' * (not y.complete)} {y.figure} in {b.name}",
            ),
            views=(a, b),
            found=f"{capital(a.name)} has {value_of(x, i)} ({row_name(first, i)}) as its {word}, "
            f"and {b.name} has {value_of(y, j)} ({row_name(second, j)}).",
            cells=len(x.numbers) + len(y.numbers),
        )


def same_measures(context: Context, join: Join) -> Iterator[tuple[Field, Field]]:
    """Measures that both sources give for the entities that they are about, and that mean the same in both."""
    parties = join.noun == "party"  # an election's table is about its parties as much as its candidates
    if not parties and (join.a_key is not join.a.subject or join.b_key is not join.b.subject):
        return
    for x, y in context.shuffled(shared_measures(join.a, join.b)):
        # Points are one currency from year to year, and where they are won game by game; times are not.
        recurring = _dated(join) or bool(join.a.games_played and join.b.games_played)
        # An entity has one population or one number of caps at a time. If two tables differ, they mean other things.
        if (
            x.measure
            and x.measure.scope is Scope.ANYWHERE
            and not x.is_time
            and x.header != "attendance"
            and not _dated(join)
        ):
            continue
        contest = x.measure and x.measure.scope is Scope.CONTEST and not (x.measure.additive and recurring)
        if (contest and not one_contest(join.a, join.b, [join])) or (_prints_change(join) and x.header != "votes"):
            continue
        if join.only_in_a(x) and join.flipped.only_in_a(y) and not context.stated_elsewhere(join, x, y):
            yield x, y


def _same_entities(context: Context) -> Iterator[tuple[Join, Field, Field]]:
    return ((join, x, y) for join in context.joins()[:2] for x, y in same_measures(context, join))


def _years(source: Source) -> list[str]:
    return _YEAR.findall(source.name.title)


def _prints_change(join: Join) -> bool:
    return any(_CHANGE_COLUMN.search(field.column.name) for field in (*join.a.fields, *join.b.fields))


def _dated(join: Join) -> bool:
    """Whether the sources' names set them in different years."""
    return bool(_years(join.a) and _years(join.b)) and _years(join.a) != _years(join.b)


def _periods(join: Join) -> list[str]:
    """Short names for two sources that the question has named already."""
    names = [join.a.name, join.b.name]
    if _dated(join) and len(_years(join.a)) == len(_years(join.b)) == 1:
        return _years(join.a) + _years(join.b)
    labels = [name.title if names[0].label == names[1].label else name.label for name in names]
    return list(map(quoted, labels)) if max(map(len, labels)) <= 30 else ["the former", "the latter"]


def _comes_first(a: Source, b: Source) -> bool:
    """By the years in their names, or else by their place in the article."""
    if _years(a) and _years(b) and _years(a) != _years(b):
        return _years(a) < _years(b)
    return a.table.index < b.table.index
