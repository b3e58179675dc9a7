"""One source defines a group, and the other measures it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from statistics import fmean

from vqaforge.questions import lexicon
from vqaforge.questions.comparable import one_contest
from vqaforge.questions.display import NumberStyle
from vqaforge.questions.draft import Draft
from vqaforge.questions.field import Field
from vqaforge.questions.joins import Join
from vqaforge.questions.skills.answers import count_pool, round_if_clear
from vqaforge.questions.skills.conditions import Condition, conditions_on, filter_fields
from vqaforge.questions.skills.context import SkillContext
from vqaforge.questions.skills.picks import safe_directions
from vqaforge.questions.views import View
from vqaforge.questions.wording import (
    capitalised,
    cell_text,
    entity_noun,
    join_with_and,
    joined_entity,
    relation_phrase,
    row_name,
    superlative,
)
from vqaforge.release.question import Difficulty

_UNLIKE_ALL = 0.06  # a group's mean that is nearer than this to the whole column's needs no group
_MOST_TERMS = 6
_COLUMN_PAIRS = 10  # tried for one join


@dataclass(frozen=True)
class Group:
    """The entities that pass a condition in `a`, and their rows in `b`."""

    join: Join
    condition: Condition
    rows: list[int]

    @property
    def sql(self) -> str:
        """The WHERE condition that selects the group's rows of `b`."""
        join, condition = self.join, self.condition
        return f"{join.b_key.sql} IN (SELECT {join.a_key.sql} FROM a WHERE {condition.field.sql} {condition.test})"

    @property
    def partial(self) -> bool:
        """Whether some members have no row in `b`."""
        return len({self.join.b_names[row] for row in self.rows}) < len(self.condition.rows)

    def ask(self, what: str, a: View, b: View, ending: str = "") -> str:
        """Word a question on the group. `what` is the figure that is asked for, such as `highest "Pts"`."""
        join, nouns = self.join, lexicon.plural(entity_noun(self.join))
        first = f"consider the {nouns} with {self.condition.phrase} in {a.name}."
        if join.b_key is not join.b.subject:
            which = relation_phrase(join.b, join.b_key, f"any of those {nouns}")
            return f"{first} In {b.name}, what is the {what} of the {lexicon.plural(join.b.row_noun)} {which}{ending}?"
        if self.partial:
            return f"{first} Among those that also appear in {b.name}, what is the {what} shown there{ending}?"
        return f"{first} According to {b.name}, what is the {what} of those {nouns}{ending}?"

    def explain(self, y: Field, a: View, b: View) -> str:
        """Say who is in the group, and list their values of `y`."""
        join = self.join
        members = [joined_entity(join, row) for row in sorted(self.condition.rows)]
        named = row_name if join.b.subject else lambda _, row: str(join.b_names[row])
        values = [f"{cell_text(y, row)} for {named(join.b, row)}" for row in self.rows]
        return (
            f"In {a.name}, {join_with_and(members)} have {self.condition.phrase}. "
            f"{capitalised(b.name)} gives {join_with_and(values)}."
        )


def filtered_extreme(context: SkillContext) -> Iterator[Draft]:
    """Ask for the highest or lowest value in `b` among the entities that pass a condition in `a`."""
    for join, x, y in column_pairs(context):
        if x.header == y.header and x.measure:  # the cut itself would hint at the answer
            continue
        for group, highest in product(find_groups(context, join, x, y, 3, 10), context.shuffled(safe_directions(y))):
            best = (max if highest else min)(y.numbers[row] for row in group.rows)
            beyond = {n for n in y.numbers.values() if (n > best if highest else n < best)}
            if len(beyond) < 2 or y.counts[best] > 1:  # else the same superlative, taken in b alone, all but finds it
                continue
            a, b = context.views(join, [x], [y], (group.condition.gap, 0))
            word = superlative(y, highest)
            yield Draft(
                skill="filtered-extreme",
                sql=f"SELECT {'MAX' if highest else 'MIN'}({y.sql}) FROM b WHERE {group.sql}",
                question=context.question(group.ask(f"{word} {y.value_noun}", a, b)),
                evidence=(a.evidence, b.evidence),
                expected=best,
                explanation=f"{group.explain(y, a, b)} The {word} is {y.style.show(best)}.",
                difficulty=Difficulty(3, join.a.size + 2 * len(group.rows), group.condition.margin),
                style=y.style,
                pool=tuple(number for number in y.numbers.values() if y.counts[number] == 1),
            )
            break


def aggregate(context: SkillContext) -> Iterator[Draft]:
    """Ask for the sum or the mean in `b` over the entities that pass a condition in `a`."""
    for join, x, y in column_pairs(context):
        additive = bool(y.measure and y.measure.additive) and y.header not in lexicon.GAMES_PLAYED
        if not additive and y.header not in ("age", "weight", "wt", "height", "elevation", "income"):
            continue
        for group in find_groups(context, join, x, y, 2, _MOST_TERMS):
            numbers = [y.numbers[row] for row in group.rows]
            total = round(sum(numbers), y.style.decimals)
            if len(set(numbers) - {0}) < 2 or min(numbers) < 0:
                continue
            style, sums = replace(y.style, signed=False), f"These add up to {y.style.show(total)}"
            if additive and (len(numbers) < 3 or style.scale or context.rng.random() < 0.65):
                sql = f"ROUND(SUM({y.sql}), {style.decimals})" if style.decimals else f"SUM({y.sql})"
                what, ending, answer = f"combined {y.value_noun}", "", total
            else:
                decimals = 0 if total > 1000 * len(numbers) else max(1, style.decimals)
                if len(numbers) < 3 or (mean := round_if_clear(total / len(numbers), decimals)) is None:
                    continue
                if abs(mean - fmean(y.numbers.values())) < _UNLIKE_ALL * mean:
                    continue
                style, answer, sql = replace(style, decimals=decimals), mean, f"ROUND(AVG({y.sql}), {decimals})"
                what, ending = f"mean {y.value_noun}", f", {_precision(decimals)}"
                sums += f", and {y.style.show(total)} / {len(numbers)} is {style.show(mean)}"
            a, b = context.views(join, [x], [y], (group.condition.gap, 0))
            yield Draft(
                skill="aggregate",
                sql=f"SELECT {sql} FROM b WHERE {group.sql}",
                question=context.question(group.ask(what, a, b, ending)),
                evidence=(a.evidence, b.evidence),
                expected=answer,
                explanation=f"{group.explain(y, a, b)} {sums}.",
                difficulty=Difficulty(3, join.a.size + 2 * len(numbers), group.condition.margin),
                style=style,
                bounds=(answer * 0.6, answer * 1.45),
            )
            break


def count(context: SkillContext) -> Iterator[Draft]:
    """Ask how many entities pass a condition in each of the two sources."""
    for join, x, y in column_pairs(context):
        shared = join.one_to_one
        if (
            len(shared) < 7
            or join.b_key is not join.b.subject
            or not join.b_key.unique
            or not join.flipped.order_only_in_a(y)
        ):
            continue
        for first, second in product(
            conditions_on(join.a, x, context.rng)[:6], conditions_on(join.b, y, context.rng)[:6]
        ):
            in_a, in_b = first.rows & shared.keys(), {i for i, j in shared.items() if j in second.rows}
            both = sorted(in_a & in_b)
            if (
                not 3 <= len(both) <= min(len(in_a) - 2, len(in_b) - 2, 9)
                or max(len(in_a), len(in_b)) > min(len(shared) - 2, 0.8 * len(shared))
                or not _all_found(join, first)
            ):
                continue
            a, b = context.views(join, [x], [y], (first.gap, second.gap))
            nouns = lexicon.plural(entity_noun(join))
            names = join_with_and(joined_entity(join, row) for row in both)
            yield Draft(
                skill="count",
                sql=f"SELECT COUNT(*) FROM b WHERE {y.sql} {second.test} AND {Group(join, first, []).sql}",
                question=context.question(
                    f"consider the {nouns} with {first.phrase} in {a.name}. "
                    + (
                        f"How many of them have {second.phrase} in {b.name}?"
                        if first.rows <= shared.keys()
                        else f"Of those that also appear in {b.name}, how many have {second.phrase} there?"
                    )
                ),
                evidence=(a.evidence, b.evidence),
                expected=len(both),
                explanation=f"In {a.name}, {len(first.rows)} {nouns} have {first.phrase}. In {b.name}, "
                f"{len(second.rows)} have {second.phrase}. The {len(both)} in both groups are {names}.",
                difficulty=Difficulty(3, 2 * (join.a.size + len(first.rows)), first.margin),
                style=NumberStyle(),
                pool=count_pool(len(both), 0, len(shared)),
            )
            break


def column_pairs(context: SkillContext) -> Iterator[tuple[Join, Field, Field]]:
    """Yield a join, a column of `a` to filter on and a measure of `b`, neither of which tells much of the other."""
    for join in context.joins():
        if not join.is_unambiguous or join.a_key is not join.a.subject or not join.a_key.unique or len(join.pairs) < 5:
            continue
        if join.b.size < 6 or not join.leads_to_rows or (join.b_key is not join.b.subject and join.b_key.is_period):
            continue
        for x, y in context.shuffled(product(filter_fields(join.a), join.b.measures))[:_COLUMN_PAIRS]:
            # Under other codes or for its own rows, `b` may have the very column that defines the group.
            if x.header in join.b.headers and (not x.numbers or join.b_key is not join.b.subject):
                continue
            if (
                not join.correlates(x, y)
                and join.order_only_in_a(x)
                and join.flipped.only_in_a(y)
                and not context.stated_elsewhere(join, x, y)
            ):
                yield join, x, y


def find_groups(context: SkillContext, join: Join, x: Field, y: Field, least: int, most: int) -> Iterator[Group]:
    """Yield groups of `least` to `most` rows that all have a value of `y`, and that leave some shared entities out."""
    for condition in conditions_on(join.a, x, context.rng):
        rows = sorted(j for i, j in join.pairs if i in condition.rows)
        sized = (
            least <= len(rows) <= min(most, len(join.pairs) - 2, 0.6 * len(join.pairs) + 0.5)
            and len(condition.rows) <= 12
        )
        named = all(join.a_key.is_name(row) for row in condition.rows)
        if (
            sized
            and named
            and _all_found(join, condition)
            and len({join.b_names[row] for row in rows}) > 1
            and all(row in y.numbers for row in rows)
        ):
            yield Group(join, condition, rows)


def _all_found(join: Join, condition: Condition) -> bool:
    """Whether the members that seem to be missing from `b` surely are, and do not stand there under other names."""
    if condition.rows <= {i for i, _ in join.pairs}:
        return True
    if join.noun in lexicon.PEOPLE:
        return one_contest(join.a, join.b, [join])  # a later round has fewer of them
    # In a list of scorers, a club that the league's table lacks may be one of its clubs.
    return join.b_key is join.b.subject or set(join.b_names) - {None} <= set(join.a_names)


def _precision(decimals: int) -> str:
    words = {0: "the nearest whole number", 1: "one decimal place", 2: "two decimal places"}
    return f"to {words.get(decimals, f'{decimals} decimal places')}"
