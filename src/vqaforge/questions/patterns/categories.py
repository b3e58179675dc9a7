"""What to ask about a measure and a column of groups or other facts beside it."""

from __future__ import annotations

from collections.abc import Iterator

from vqaforge.questions.algebra import (
    At,
    Best,
    Count,
    Extreme,
    Given,
    Rounded,
    Sums,
    Total,
    Trace,
    Where,
    highest,
    minus,
    share,
)
from vqaforge.questions.patterns.base import Ask, exact, how_much, key_of, pattern, value_of
from vqaforge.questions.relations.categories import Detail, Group, Grouped, Start

_ASKS = {
    "director": ("Who directed {}?",),
    "writer": ("Who wrote {}?", "Who is credited with writing {}?"),
    "producer": ("Who produced {}?", "Who is credited as the producer of {}?"),
    "winner": ("Who won {}?",),
    "driver": ("Who won {}?",),
}
_MOST_ADDED = 8  # rows
_GROUPS_ASKED = 3
_ALIKE = 1.25


def _several(r: Grouped, most: int = 1_000) -> list[Group]:
    """List the largest groups that have two rows or more, and not nearly all."""
    return [one for one in r.groups if 2 <= one.size <= min(most, len(r.x.rows) - 2)][:_GROUPS_ASKED]


def _members(r: Grouped, group: Group) -> str:
    """Call all of a group's rows, with where they are: `the Tarn drivers in the 2031 Harbour Grand Prix`."""
    is_placed = r.rows.where.startswith("in ") and " in " in group.several  # a state's towns need no country
    return f"the {'listed ' * bool(r.rows.among)}{group.several} {'' if is_placed else r.rows.where}"


def _is_summed(r: Grouped) -> bool:
    """Whether a group's total means something. That of a club's players among the top scorers does not."""
    if not r.x.additive or r.x.side.excerpt:
        return False
    if r.x.side.source.kind_of(r.rows.noun) != "people":
        return r.rows.noun == "track" or not r.rows.among  # a reader knows where the largest towns lie
    if r.x.measure == "votes" and _poll_alike(r):
        return False
    is_for_a_team = r.x.measure == "points" and not r.x.style.decimals
    return not r.rows.among and (is_for_a_team or r.x.measure in ("goals", "tries", "votes", "wins"))


def _is_a_result(r: Grouped, fewest: int) -> bool:
    """Whether the measure is where so many finished, from the winner down, in a contest that has a name."""
    is_whole = r.x.measure == "position" and min(r.x.field.numbers.values()) == 1
    return is_whole and len(r.x.rows) >= fewest and not r.rows.timed and not r.rows.table and r.rows.noun != "player"


def _poll_alike(r: Grouped) -> bool:
    """Whether running mates get about the same votes, by which a reader could tell them without their party."""
    votes = ([figure.number for figure in r.of(group).evaluate(Trace()).values()] for group in _several(r))
    return any(max(some) < _ALIKE * min(some) for some in votes)


@pattern(Detail, "bridge")
def leaders_detail(r: Detail) -> Iterator[Ask]:
    """Who directed the most-watched episode?"""
    if r.x.entry.then is None or (r.rows.timed and r.x.measure != "average speed"):
        return
    for least in (False, True)[
        : 1 + (bool(r.x.entry.lowest) and not r.x.side.excerpt and not (r.rows.among and r.rows.table))
    ]:
        leader = f"{r.rows.leader(r.x, least=least)} {r.rows.where}"
        leader = leader.replace(" in ", " of ", 1) if r.rows.noun in ("episode", "stage") else leader
        leader = leader.replace(" year", " race", 1) if r.rows.timed else leader
        wordings = _ASKS.get(r.detail.name, (f"In which year was {{}} {r.detail.name}?",))
        yield Ask(At(r.detail, Best(r.x, lowest=least)), *(one.format(leader) for one in wordings))


@pattern(Start, "lookup")
def running_order(r: Start) -> Iterator[Ask]:
    """Where did the entry that was performed last finish?"""
    of = r.rows.where.replace("in ", "of ", 1)
    yield Ask(At(r.draw, Best(r.position, lowest=True)), f"What was the winner's number in the running order {of}?")
    for least, when in ((True, "first"), (False, "last")):
        asked = f"Where did the entry that was performed {when} finish {r.rows.where}?"
        yield Ask(At(r.position, Best(r.draw, lowest=least)), asked)


@pattern(Grouped, "filtered-extreme")
def best_placed(r: Grouped) -> Iterator[Ask]:
    """Where did the best-placed Tarn rider finish?"""
    for group in _several(r) if _is_a_result(r, 7) else ():
        if value_of(best := Extreme(r.of(group), lowest=True)) > 1:
            yield Ask(
                best,
                f"Where did the best-placed {group.one} finish {r.rows.where}?",
                f"What was the best finish by any {group.one} {r.rows.where}?",
                f"In what position did the top {group.one} finish {r.rows.where}?",
            )


@pattern(Grouped, "count")
def in_the_top_ten(r: Grouped) -> Iterator[Ask]:
    """How many Tarn riders finished in the top ten?"""
    for group in _several(r) if _is_a_result(r, 14) else ():
        in_it = Where(r.of(group), "<=", Given(10))
        if group.size >= 4 and len(in_it.evaluate(Trace())) > 1:  # one is the commonest count, and so a good guess
            yield Ask(
                Count(in_it),
                f"How many {group.several} finished in the top ten {r.rows.where}?",
                f"How many of the top ten {r.rows.where} were {group.several}?",
            )


@pattern(Grouped, "filtered-extreme")
def best_of_a_group(r: Grouped) -> Iterator[Ask]:
    """How tall is the tallest building in Marlow?"""
    if (
        r.x.is_plain
        and r.x.entry.highest.endswith("{}")
        and r.x.measure not in ("time", "population")
        and not r.rows.timed
    ):
        for group in _several(r):
            best = r.x.entry.highest.format(group.one) + " listed" * (bool(r.rows.among) and not r.x.is_sorted)
            where = "" if " in " in group.one else r.rows.where
            yield Ask(Extreme(r.of(group)), f"{how_much(r.x, f'the {best}', past=r.rows.past)} {where}{r.x.in_scale}?")


@pattern(Grouped, "aggregate")
def largest_group(r: Grouped) -> Iterator[Ask]:
    """Which region has the most people once its provinces are added up?"""
    is_clear = len(r.groups) == len(r.category.field.counts) and r.groups[0].size <= _MOST_ADDED
    if is_clear and _is_summed(r) and not r.rows.timed:
        best = highest(Sums(r.x, r.category))
        if key_of(best) != key_of(At(r.category, highest(r.x))):  # that one is guessed
            noun, have = r.category.name, "had" if r.rows.past else "have"
            yield Ask(
                best,
                f"Taking its {r.rows.nouns} together, which {noun} {r.rows.had} {r.x.most()} {r.rows.where}?",
                f"Which {noun}'s {r.rows.nouns} {have} {r.x.most()} between them {r.rows.where}?",
            )


@pattern(Grouped, "aggregate")
def group_total(r: Grouped) -> Iterator[Ask]:
    """What is the combined population of the towns in Tarn County?"""
    for group in _several(r, _MOST_ADDED) if _is_summed(r) or (r.rows.who and r.x.additive) else ():
        total = exact(Total(r.of(group)))
        if r.rows.timed:
            yield Ask(total, r.rows.who and f"{how_much(r.x, r.rows.who)} in total in the {group.several}?")
        elif r.x.amount.startswith("number of "):
            members, where = _members(r, group), r.rows.where * r.rows.is_dated
            asked = how_much(r.x, members.removesuffix(where), past=r.rows.past, several=True)
            yield Ask(total, *(f"{asked} {words} {where}{r.x.in_scale}?" for words in ("in total", "between them")))
        else:
            yield Ask(total, f"What {r.rows.was} the combined {r.x.amount} of {_members(r, group)}{r.x.in_scale}?")


@pattern(Grouped, "ratio")
def group_share(r: Grouped) -> Iterator[Ask]:
    """What share of the goals did the midfielders score?"""
    verb = {"goals": "score", "votes": "win"}.get(r.x.measure)
    for group in _several(r, _MOST_ADDED) if verb and _is_summed(r) and not r.rows.among and not r.rows.timed else ():
        if sum(map(bool, r.x.field.numbers.values())) <= 2 * _MOST_ADDED:
            part = Rounded(share(Total(r.of(group)), Total(r.x)), 0)
            yield Ask(part, f"Roughly what share of the {r.x.counted} {r.rows.where} did the {group.several} {verb}?")


@pattern(Grouped, "difference")
def party_lead(r: Grouped) -> Iterator[Ask]:
    """How many more votes did the Harbour candidates get than the Farm candidates?"""
    if r.x.measure == "votes" and len(r.groups) >= 2 and not _poll_alike(r):
        first, second = sorted(r.groups, key=lambda group: -value_of(Total(r.of(group))))[:2]
        if (
            2 <= min(first.size, second.size) <= max(first.size, second.size) <= 4
        ):  # of single candidates, the first two are known by their votes
            ahead, behind = (group.several if group.size > 1 else group.one for group in (first, second))
            yield Ask(
                minus(Total(r.of(first)), Total(r.of(second))),
                f"In total, how many more votes did the {ahead} get than the {behind} {r.rows.where}?",
            )
