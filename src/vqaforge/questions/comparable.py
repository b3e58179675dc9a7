"""What can be compared across two sources without a shared key: a measure, or dates."""

from __future__ import annotations

import re

from vqaforge.questions import lexicon
from vqaforge.questions.field import Field
from vqaforge.questions.joins import Join
from vqaforge.questions.lexicon import Scope
from vqaforge.questions.source import Source

_DATING = re.compile(r"\b(?:census|est|estimated?|as of)\b")


def shared_measures(a: Source, b: Source) -> list[tuple[Field, Field]]:
    """Pair the measures that stand under the same headers, in the same unit, in both sources."""
    theirs = {_signature(field): field for field in b.measures}
    ours = (field for field in a.measures if field.header not in lexicon.GAMES_PLAYED)
    return [(field, theirs[_signature(field)]) for field in ours if _signature(field) in theirs]


def comparable_measures(a: Source, b: Source, joins: list[Join]) -> list[tuple[Field, Field]]:
    """Pair the shared measures of which any value in one source may be compared with any in the other."""
    alike = len(a.headers & b.headers) >= 0.8 * max(len(a.headers), len(b.headers))
    if not same_kind(a, b):
        return []
    # Wins, goals and points compare only over a like number of games.
    games = sorted(filter(None, (a.games_played, b.games_played)))
    standings = alike and len(games) == 2 and games[1] <= 1.1 * games[0]
    return [
        (x, y)
        for x, y in shared_measures(a, b)
        if x.measure
        and not _copied(x, y)
        and (
            (x.measure.scope is Scope.ANYWHERE and (alike or x.header not in lexicon.CONTEXTUAL))
            or (x.measure.scope is Scope.ALIKE and standings and _similar_size(x, y))
            or (x.measure.scope is Scope.CONTEST and (standings or one_contest(a, b, joins)) and _similar_size(x, y))
        )
    ]


def same_kind(a: Source, b: Source) -> bool:
    """Whether the rows of both are the same sort of thing."""
    if a.subject is None or b.subject is None:
        return a.is_games == b.is_games and a.subject is b.subject
    return (
        lexicon.noun_of(a.subject.header) == lexicon.noun_of(b.subject.header)
        and a.subject.is_period == b.subject.is_period
    )


def shared_dates(a: Source, b: Source) -> list[tuple[Field, Field]]:
    """Pair the columns of years or whole dates that stand under the same header in both sources."""

    def dates(source: Source) -> dict[tuple[str, str], Field]:
        fields = (f for f in source.fields if f.column.role == "date" and f.is_nameable and "birth" not in f.header)
        whole = (field for field in fields if len(field.ordinals) >= 3)
        return {(field.header, field.column.type): field for field in whole}

    theirs = dates(b)
    return [(field, theirs[kind]) for kind, field in dates(a).items() if kind in theirs and field is not a.subject]


def one_contest(a: Source, b: Source, joins: list[Join]) -> bool:
    """Whether the sources are two rounds of one event."""
    labels = [source.table.section[-1] if source.table.section else "" for source in (a, b)]
    if not all(lexicon.ROUND.search(label) for label in labels):
        return False
    above = [[h for h in source.table.section if not lexicon.ROUND.search(h)] for source in (a, b)]
    return above[0] == above[1] and (bool(joins) or lexicon.ROUND.sub("", labels[0]).strip(" 0123456789AB") == "")


def _signature(field: Field) -> tuple[object, ...]:
    """Return what two columns must share to be one measure.

    Words in brackets count too, since they may be a unit that we do not know. A date there does not.
    """
    column = field.column
    bracketed = " ".join(re.findall(r"\((.*?)\)", column.name.lower()))
    words = set() if column.unit or column.scale else set(re.findall(r"[^\W\d]+", _DATING.sub("", bracketed)))
    return tuple(map(lexicon.plain, column.headers)), column.unit or "", column.scale, column.type, frozenset(words)


def _copied(x: Field, y: Field) -> bool:
    """Tell whether one column is largely an extract of the other. Small counts coincide without that."""
    ours, theirs = set(x.numbers.values()), set(y.numbers.values())
    telling = max(ours) - min(ours) > 50 or x.style.decimals > 0
    return telling and len(ours & theirs) > 0.6 * min(len(ours), len(theirs))


def _similar_size(x: Field, y: Field) -> bool:
    """Tell whether two ranges meet, which suggests that they count over a like number of games or distance."""
    ours, theirs = x.numbers.values(), y.numbers.values()
    return (
        min(ours) <= max(theirs)
        and min(theirs) <= max(ours)
        and max(max(ours), max(theirs)) <= 3 * min(max(ours), max(theirs))
    )
