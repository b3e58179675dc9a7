"""What to ask about two measures of the same entities: the one of the leader in the other, and their balance."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from vqaforge.questions.algebra import (
    At,
    Best,
    Count,
    Given,
    Mean,
    Place,
    Where,
    highest,
    lowest,
    minus,
)
from vqaforge.questions.patterns.base import Ask, called, exact, how_much, notable, pattern, value_of
from vqaforge.questions.relations.base import opened, plural
from vqaforge.questions.relations.two_measures import MeasurePair, TwoMeasures
from vqaforge.questions.subject import possessive


@pattern(TwoMeasures, "bridge")
def leaders_figure(r: TwoMeasures) -> Iterator[Ask]:
    """How many floors does the tallest building have?"""
    for least in _ends(r) if r.licence.leader and not r.y.is_place and not r.x.is_place else ():
        leader, where = replace(r.rows, among="").leader(r.x, least=least), r.rows.where
        leader, where = (leader, where) if r.rows.is_dated else (f"{leader} {where}", "")
        among = f"of the {plural(r.rows.noun)} listed" * bool(
            r.rows.among and not r.x.is_sorted and not r.rows.table and r.rows.noun != "player"
        )
        # A question on a document has its opening already, so the year of either measure comes last.
        where, when = (r.when, "") if r.rows.origin else (where, r.when * bool(r.y.meaning.period))
        asked = f"{how_much(r.y, leader, past=r.rows.past)} {where}{r.y.in_scale}?"
        yield Ask(At(r.y, Best(r.x, lowest=least)), opened(asked, among or when))


@pattern(TwoMeasures, "lookup")
def figure_by_position(r: TwoMeasures) -> Iterator[Ask]:
    """How many goals did the bottom team score?"""
    if r.licence.leader and r.x.measure == "position" and len(r.x.rows) >= 6:
        places = {"top": lowest(r.x)}
        if not r.rows.among:
            places["bottom"] = highest(r.x)
        for place, row in places.items():
            yield Ask(At(r.y, row), f"{how_much(r.y, f'the {place} {r.rows.noun}')} {r.rows.where}?")


@pattern(TwoMeasures, "bridge")
def leaders_position(r: TwoMeasures) -> Iterator[Ask]:
    """Where did the club with the biggest average crowd finish?"""
    for least in _ends(r) if r.licence.leader and r.y.measure == "position" and len(r.y.rows) >= 6 else ():
        leader = r.rows.leader(r.x, least=least)
        yield Ask(
            At(r.y, Best(r.x, lowest=least)),
            f"What was the league position of {leader} {r.rows.where}?",
            f"Where in the table was {leader} {r.rows.where}?",
        )


@pattern(TwoMeasures, "rank")
def leaders_rank(r: TwoMeasures) -> Iterator[Ask]:
    """Where does the largest district by area rank by population?"""
    if (
        r.licence.leader
        and not r.x.entry.famous
        and r.y.entry.highest
        and r.y.entry.compares == "anywhere"
        and len(r.x.rows) >= 6
    ):
        leader, among = r.rows.leader(r.x).replace(" listed", ""), f"among the {r.rows.among}" * bool(r.rows.among)
        yield Ask(
            Place(r.y, At(r.y, highest(r.x))),
            f"Where {r.rows.did} {leader} {r.rows.where} rank by {r.y.amount} {among} {r.when}?",
        )


@pattern(TwoMeasures, "difference")
def best_balance(r: TwoMeasures) -> Iterator[Ask]:
    """Which country had the largest trade surplus?"""
    if (name := r.licence.balance_name) and (r.rows.are_teams or not name.endswith("difference")):
        balance, is_signed = minus(r.x, r.y, name=name), name.endswith("difference")
        best = "best" if is_signed else "largest"
        yield Ask(highest(balance, gain=True), f"{r.rows.which} {r.rows.had} the {best} {name} {r.when}?")
        if is_signed:
            yield Ask(lowest(balance, loss=True), f"{r.rows.which} {r.rows.had} the worst {name} {r.when}?")


@pattern(TwoMeasures, "lookup")
def balance_of_one(r: TwoMeasures) -> Iterator[Ask]:
    """What was Tarn's goal difference?"""
    if (name := r.licence.balance_name).endswith("difference") and r.rows.are_teams:
        for key in dict.fromkeys([*(key for key in r.x.rows if str(key) in r.rows.about), *notable(r.x)]):
            balance = exact(At(minus(r.x, r.y, name=name), Given(key)))
            balance.style = replace(balance.style, signed=True)
            team = called(key, r.rows)
            yield Ask(
                balance,
                f"What {r.rows.was} {possessive(team)} {name} {r.rows.where}?",
                f"What {name} {r.rows.did} {team} have {r.rows.where}?",
            )


@pattern(TwoMeasures, "count")
def how_many_ahead(r: TwoMeasures) -> Iterator[Ask]:
    """How many clubs scored more goals than they conceded?"""
    if (
        (balance := r.licence.balance)
        and balance.ahead
        and len(r.x.rows) >= 8
        and (r.rows.are_teams or r.x.entry.verb == "have")
    ):
        count = Count(Where(minus(r.x, r.y, name=r.licence.balance_name), ">", Given(0)))
        guesses = (Count(Where(r.x, ">", Mean(r.x))), Count(Where(r.y, "<", Mean(r.y))))  # from one source alone
        if value_of(count) in map(value_of, guesses):
            return
        yield Ask(
            count,
            f"How many {'of the ' * bool(r.rows.among)}{r.rows.nouns} {balance.ahead} {r.rows.where} {r.when}?",
        )


def _ends(r: MeasurePair) -> list[bool]:
    """List the ends of the first measure that have a name, as whether each is the lowest."""
    has_bottom = bool(r.x.entry.lowest) and r.x.is_plain and not r.rows.among
    return [False] * bool((r.x.entry.highest or not r.x.entry.lowest) and not r.x.entry.famous) + [True] * has_bottom
