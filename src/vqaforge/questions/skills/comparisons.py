"""One measure in two sources: when it means the same in both, and who changed most."""

from __future__ import annotations

import re
from collections.abc import Iterator

from vqaforge.questions import lexicon
from vqaforge.questions.comparable import one_contest, shared_measures
from vqaforge.questions.draft import Draft
from vqaforge.questions.field import Field
from vqaforge.questions.joins import Join
from vqaforge.questions.lexicon import Scope
from vqaforge.questions.naming import quoted
from vqaforge.questions.skills.answers import gap_style, sql_difference
from vqaforge.questions.skills.context import SkillContext
from vqaforge.questions.skills.picks import relative_gap
from vqaforge.questions.source import Source
from vqaforge.questions.wording import cell_text, comparative, entity_noun, is_race_time, join_with_and, joined_entity
from vqaforge.release.question import Difficulty

_YEAR = re.compile(r"(?<!\d)(?:1[5-9]|20)\d\d(?!\d)")
_CHANGE_COLUMN = re.compile(r"±|\+/|swing|change", re.IGNORECASE)


def change(context: SkillContext) -> Iterator[Draft]:
    """Ask which entity rose or fell most from one source to the other."""
    for join, x, y in same_entities(context):
        shared = join.one_to_one
        if (
            len(shared) < 4
            or len(shared) != len(join.pairs)
            or not join.is_unambiguous
            or not _comes_first(join.a, join.b)
        ):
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
            nouns = lexicon.plural(entity_noun(join))
            first, second = _periods(join)
            if is_race_time(x):
                ask = f"{'slowed down' if rise else 'improved'} the most in {x.phrase} from {first} to {second}"
            elif _dated(join.a, join.b) or one_contest(join.a, join.b, [join]):
                move = "rise" if rise else "drop"
                ask = f"had the largest {move} in {x.count_noun or x.phrase} from {first} to {second}"
            else:
                more, less = (second, first) if rise else (first, second)
                ask = f"has {comparative(x, True)} in {more} than in {less} by the widest margin"
            steps = [
                f"{joined_entity(join, i)} from {cell_text(x, i)} to {cell_text(y, shared[i])} "
                f"({'+' * (moves[i] > 0)}{style.show(moves[i])})"
                for i in order[:3]
                if (moves[i] > 0) == rise
            ]
            yield Draft(
                skill="change",
                sql=f"SELECT a.{join.a_key.sql} FROM a JOIN b ON a.{join.a_key.sql} = b.{join.b_key.sql} "
                f"ORDER BY {sql_difference(f'b.{y.sql}', f'a.{x.sql}', style.decimals)}{' DESC' * rise} LIMIT 1",
                question=context.question(
                    f"compare {a.name} with {b.name}. Of the {nouns} listed in both, which one {ask}?"
                ),
                evidence=(a.evidence, b.evidence),
                expected=join.a_names[best] or "",
                explanation=f"{len(shared)} {nouns} are in both. The largest "
                f"{'rises' if rise else 'drops'}, in order: {join_with_and(steps)}.",
                difficulty=Difficulty(3, 4 * len(shared), relative_gap(moves[best] - moves[runner_up], moves[best])),
                pool=tuple(name for i in shared if (name := join.a_names[i]) is not None),
                tempting=join.a_names[runner_up],
            )
            break


def same_measures(context: SkillContext, join: Join) -> Iterator[tuple[Field, Field]]:
    """Yield the measures that both sources give for the joined entities, and that mean the same in both."""
    parties = join.noun == "party"  # an election's table is about its parties as much as its candidates
    if not parties and (join.a_key is not join.a.subject or join.b_key is not join.b.subject):
        return
    for x, y in context.shuffled(shared_measures(join.a, join.b)):
        # Points are one currency from year to year, and where they are won game by game; times are not.
        recurring = _dated(join.a, join.b) or bool(join.a.games_played and join.b.games_played)
        # An entity has one population or one number of caps at a time. If two tables differ, they mean other things.
        if (
            x.measure
            and x.measure.scope is Scope.ANYWHERE
            and not x.is_time
            and x.header != "attendance"
            and not _dated(join.a, join.b)
        ):
            continue
        contest = x.measure and x.measure.scope is Scope.CONTEST and not (x.measure.additive and recurring)
        if (contest and not one_contest(join.a, join.b, [join])) or (_prints_change(join) and x.header != "votes"):
            continue
        if join.only_in_a(x) and join.flipped.only_in_a(y) and not context.stated_elsewhere(join, x, y):
            yield x, y


def same_entities(context: SkillContext) -> Iterator[tuple[Join, Field, Field]]:
    """Yield the measures that mean the same in both sources, for the pair's best join from each side."""
    return ((join, x, y) for join in context.joins()[:2] for x, y in same_measures(context, join))


def _years(source: Source) -> list[str]:
    return _YEAR.findall(source.name.title)


def _prints_change(join: Join) -> bool:
    return any(_CHANGE_COLUMN.search(field.column.name) for field in (*join.a.fields, *join.b.fields))


def _dated(a: Source, b: Source) -> bool:
    """Whether the sources' names set them in different years."""
    return bool(_years(a) and _years(b)) and _years(a) != _years(b)


def _periods(join: Join) -> list[str]:
    """Return short names for two sources that the question has named already."""
    names = [join.a.name, join.b.name]
    if _dated(join.a, join.b) and len(_years(join.a)) == len(_years(join.b)) == 1:
        return _years(join.a) + _years(join.b)
    labels = [name.title if names[0].label == names[1].label else name.label for name in names]
    return list(map(quoted, labels)) if max(map(len, labels)) <= 30 else ["the former", "the latter"]


def _comes_first(a: Source, b: Source) -> bool:
    """Tell whether `a` precedes `b`, by the years in their names or else by their place in the article."""
    if _dated(a, b):
        return _years(a) < _years(b)
    return a.table.index < b.table.index
