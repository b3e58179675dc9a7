"""What to ask about a team's games."""

from __future__ import annotations

from collections.abc import Iterator

from vqaforge.questions.algebra import At, Best, Count, Extreme, Given, Mean, Rounded, Where, highest, lowest, minus
from vqaforge.questions.patterns.base import Ask, pattern, value_of
from vqaforge.questions.relations.games import Crowds, Scores

_MOST_AVERAGED = 9  # games


@pattern(Scores, "bridge")
def crowd_at_record_game(r: Scores) -> Iterator[Ask]:
    """How many people watched Tarn's biggest win?"""
    if r.detail.name == "attendance":
        for game, called in (
            (highest(r.margin, gain=True), "biggest win"),
            (lowest(r.margin, loss=True), "heaviest defeat"),
        ):
            yield Ask(
                At(r.detail, game),
                f"How many people attended {r.whose} {called} {r.rows.where}?",
                f"What was the attendance at {r.whose} {called} {r.rows.where}?",
                f"How large was the crowd at {r.whose} {called} {r.rows.where}?",
            )


@pattern(Scores, "lookup")
def opponent_in_record_game(r: Scores) -> Iterator[Ask]:
    """Who handed Tarn their heaviest defeat?"""
    if r.detail.name == "opponent":
        yield Ask(
            At(r.detail, highest(r.margin, gain=True)),
            f"Which opponent did {r.team} beat by the widest margin {r.rows.where}?",
            f"Against whom did {r.team} get their biggest win {r.rows.where}?",
        )
        yield Ask(
            At(r.detail, lowest(r.margin, loss=True)),
            f"Who handed {r.team} their heaviest defeat {r.rows.where}?",
            f"Which opponent beat {r.team} by the widest margin {r.rows.where}?",
        )


@pattern(Scores, "filtered-extreme")
def crowd_by_outcome(r: Scores) -> Iterator[Ask]:
    """What was the largest crowd to see Tarn lose?"""
    if r.detail.name == "attendance" and r.detail.rows.keys() == r.scored.rows.keys():
        for verb, did, games in (
            ("win", "won", Where(r.detail, ">", Given(0), r.margin)),
            ("lose", "lost", Where(r.detail, "<", Given(0), r.margin)),
        ):
            yield Ask(
                Extreme(games),
                f"What was the largest crowd to see {r.team} {verb} {r.rows.where}?",
                f"What was the highest attendance at a game that {r.team} {did} {r.rows.where}?",
            )


@pattern(Scores, "count")
def record_by_ground(r: Scores) -> Iterator[Ask]:
    """How many away games did Tarn win?"""
    for ground, there in (("Home", "at home"), ("Away", "away from home")) if r.detail.name == "ground" else ():
        if ground == "Home" or "Neutral" not in r.detail.field.counts:  # which a reader may count as away
            games = Where(r.margin, "=", Given(ground), r.detail)
            yield Ask(
                Count(Where(games, ">", Given(0))),
                f"How many {ground.lower()} games did {r.team} win {r.rows.where}?",
                f"How many times did {r.team} win {there} {r.rows.where}?",
            )
            yield Ask(
                Count(Where(games, "<", Given(0))),
                f"How many {ground.lower()} games did {r.team} lose {r.rows.where}?",
                f"How many times were {r.team} beaten {there} {r.rows.where}?",
            )


@pattern(Scores, "filtered-extreme")
def margin_by_ground(r: Scores) -> Iterator[Ask]:
    """What was the margin of Tarn's biggest away win?"""
    if r.detail.name == "ground":
        for ground, margin, called in (
            ("Away", r.margin, "biggest away win"),
            ("Home", minus(r.conceded, r.scored, name="deficit"), "heaviest home defeat"),
        ):
            widest = Extreme(Where(margin, "=", Given(ground), r.detail))
            if value_of(widest) > 0:
                yield Ask(widest, f"What was the margin of {r.whose} {called} {r.rows.where}?")


@pattern(Crowds, "bridge")
def opponent_by_crowd(r: Crowds) -> Iterator[Ask]:
    """Against whom did Tarn play before their largest crowd?"""
    for least in (False, True) if r.detail.name == "opponent" else ():
        size = "smallest" if least else "largest"
        yield Ask(
            At(r.detail, Best(r.attendance, lowest=least)),
            f"Against whom did {r.team} play in front of their {size} crowd {r.rows.where}?",
            f"Which opponent did {r.team} face in their {'least' if least else 'best'}-attended game {r.rows.where}?",
        )


@pattern(Crowds, "filtered-extreme")
def crowd_by_ground(r: Crowds) -> Iterator[Ask]:
    """What was Tarn's largest home crowd?"""
    if r.detail.name == "ground":
        for ground, least in (("Home", False), ("Home", True), ("Away", False)):
            yield Ask(
                Extreme(Where(r.attendance, "=", Given(ground), r.detail), lowest=least),
                f"What was {r.whose} {'lowest' if least else 'highest'} {ground.lower()} attendance {r.rows.where}?",
                f"What was {r.whose} {'smallest' if least else 'biggest'} {ground.lower()} crowd {r.rows.where}?",
            )


@pattern(Crowds, "aggregate")
def average_home_crowd(r: Crowds) -> Iterator[Ask]:
    """What was Tarn's average home attendance?"""
    if r.detail.name == "ground" and r.detail.field.counts["Home"] <= _MOST_AVERAGED:
        yield Ask(
            Rounded(Mean(Where(r.attendance, "=", Given("Home"), r.detail)), 0),
            f"What was {r.whose} average home attendance {r.rows.where}?",
            f"On average, how many people attended {r.whose} home games {r.rows.where}?",
        )
