"""What to ask about rows that belong to the entities of another table."""

from __future__ import annotations

from collections.abc import Iterator

from vqaforge.questions.algebra import At, Count, Given, Rounded, Series, Through, Trace, Where, highest, share
from vqaforge.questions.patterns.base import Ask, notable, pattern
from vqaforge.questions.relations.members import Events, Members


def _shares(r: Members) -> Series:
    return share(r.x, Through(r.group, r.y), name=f"share of its {r.group.name}")


def _fits_in(r: Members) -> bool:
    """Whether each member's amount is within its group's, as that of a city with its suburbs may not be."""
    shares = _shares(r).evaluate(Trace())
    return r.is_part and all(figure.number < 100 for figure in shares.values())


@pattern(Members, "ratio")
def members_share(r: Members) -> Iterator[Ask]:
    """What share of their club's goals did Orla Venn score?"""
    for key in notable(r.x) if r.is_part and _fits_in(r) and not r.y.side.source.is_well_known else ():
        query = Rounded(At(_shares(r), Given(key)), 0)
        if r.x.measure == "population":
            yield Ask(query, f"Roughly what share of the people of its {r.group.name} live in {key}?")
        else:
            yield Ask(
                query, f"Roughly what share of the {r.group.name}'s {r.x.counted} did {key} score {r.rows.where}?"
            )


@pattern(Members, "ratio")
def largest_members_share(r: Members) -> Iterator[Ask]:
    """Which city holds the largest share of its region's people?"""
    if (
        r.is_part
        and _fits_in(r)
        and not r.y.side.source.is_well_known
        and len(Through(r.group, r.y).evaluate(Trace())) == len(r.x.rows)
    ):
        did = f"holds the largest share of its {r.group.name}'s population"
        if r.x.measure != "population":
            did = f"scored the largest share of their {r.group.name}'s {r.x.counted}"
        yield Ask(highest(_shares(r)), f"{r.rows.which} {did}?")


@pattern(Members, "chain")
def leaders_group(r: Members) -> Iterator[Ask]:
    """Where did the top scorer's club finish?"""
    if not r.is_part:
        leader = r.rows.leader(r.x).replace("top-scoring player", "top scorer")
        yield Ask(
            At(Through(r.group, r.y), highest(r.x)),
            f"Where in the table was the {r.group.name} that had {leader} {r.rows.where}?",
            f"What was the league position of the {r.group.name} that had {leader} {r.rows.where}?",
        )


@pattern(Events, "chain")
def biggest_draw(r: Events) -> Iterator[Ask]:
    """Where did the opponents in the best-attended game finish?"""
    if r.attendance:
        yield Ask(
            At(Through(r.opponent, r.position), highest(r.attendance)),
            f"Where in the table did the opponents in the best-attended game {r.rows.where} finish?",
        )


@pattern(Events, "count")
def wins_against_the_best(r: Events) -> Iterator[Ask]:
    """How many games were won against the top three?"""
    if r.result:
        against = Where(r.result, "<=", Given(3), Through(r.opponent, r.position))
        yield Ask(
            Count(Where(against, "LIKE", Given("W%"))),
            f"How many wins {r.rows.where} came against teams that finished in the top three?",
        )
