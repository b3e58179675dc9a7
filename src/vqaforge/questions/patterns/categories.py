"""What to ask about a measure and a column of groups or other facts beside it."""

from __future__ import annotations

from collections.abc import Iterator

from vqaforge.questions.algebra import At, Best, Given, Sums, Total, Trace, Where, highest
from vqaforge.questions.patterns.base import Ask, exact, pattern
from vqaforge.questions.relations.categories import Category

_ASKS = {
    "opponent": ("Who were the opponents in {}?", "Which team was the opponent in {}?"),
    "director": ("Who directed {}?",),
    "writer": ("Who wrote {}?",),
    "winner": ("Who won {}?",),
    "driver": ("Who won {}?",),
}


def _large_groups(r: Category) -> list[str]:
    """List the two groups with the most rows, if they have three or more."""
    return [str(name) for name, count in r.category.field.counts.most_common(2) if 3 <= count < len(r.x.rows)]


@pattern(Category, "bridge")
def leaders_detail(r: Category) -> Iterator[Ask]:
    """Who directed the most-watched episode?"""
    if r.groups or r.x.entry.then is None:
        return
    for least in (False, True)[: 1 + (bool(r.x.entry.lowest) and not r.x.side.excerpt)]:
        leader = f"{r.rows.leader(r.x, least=least)} {r.rows.where}"
        leader = leader.replace(" in ", " of ", 1) if r.rows.noun in ("game", "episode", "stage") else leader
        wordings = _ASKS.get(r.category.name, (f"In which year was {{}} {r.category.name}?",))
        yield Ask(At(r.category, Best(r.x, lowest=least)), *(one.format(leader) for one in wordings))


@pattern(Category, "filtered-extreme")
def best_of_a_group(r: Category) -> Iterator[Ask]:
    """What was the largest audience for an episode that Orla Venn directed?"""
    if r.category.name in ("director", "writer") and r.x.measure == "viewers":
        for name in _large_groups(r):
            made = f"{'directed' if r.category.name == 'director' else 'written'} by {name}"
            best = At(r.x, highest(Where(r.x, "=", Given(name), r.category)))
            yield Ask(best, f"How many viewers watched the most popular episode {made} {r.rows.where}{r.x.in_scale}?")


@pattern(Category, "aggregate")
def largest_group(r: Category) -> Iterator[Ask]:
    """Which region has the most people once its provinces are added up?"""
    if r.groups and r.x.additive:
        best = highest(Sums(r.x, r.category))
        if best.evaluate(Trace()).value != At(r.category, highest(r.x)).evaluate(Trace()).value:  # that one is guessed
            yield Ask(
                best, f"Adding up the {r.rows.nouns} {r.rows.where}, which {r.category.name} {r.rows.had} {r.x.most()}?"
            )


@pattern(Category, "aggregate")
def group_total(r: Category) -> Iterator[Ask]:
    """What is the combined population of the towns in Tarn County?"""
    for name in _large_groups(r) if r.groups and r.x.additive else ():
        if r.category.field.counts[name] <= 6:
            total = exact(Total(Where(r.x, "=", Given(name), r.category)))
            yield Ask(
                total, f"What {r.rows.was} the combined {r.x.amount} of the {r.rows.nouns} in {name}{r.x.in_scale}?"
            )
