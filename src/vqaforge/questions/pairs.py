"""Finding the pairs of sources that a question could span."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from vqaforge.errors import OnReject, Rejected
from vqaforge.pages.extract import Article
from vqaforge.questions import links
from vqaforge.questions.comparable import comparable_measures, shared_dates
from vqaforge.questions.describe import table_item
from vqaforge.questions.field import Field
from vqaforge.questions.naming import name_tables
from vqaforge.questions.source import Source

MAX_COMPARISONS = 3_000  # pairs of tables looked at in one article, neighbours first


@dataclass(frozen=True)
class Pair:
    """Two tables of one article, by index."""

    a: int
    b: int
    descriptions: tuple[str, str]
    link: str  # what ties them, in words
    overlap: float  # how strongly: above 1 for shared keys, below for a shared measure, 0 for nothing
    score: float | None = None  # the reranker's logit


class Linked:
    """Two sources, and all that ties them."""

    def __init__(self, a: Source, b: Source) -> None:
        self.a, self.b = a, b

    @cached_property
    def joins(self) -> list[links.Join]:
        """Their joins, best first."""
        return links.find_joins(self.a, self.b)

    @cached_property
    def comparable(self) -> list[tuple[Field, Field]]:
        """Measures that can be compared across them without a key."""
        return comparable_measures(self.a, self.b, self.joins)

    @cached_property
    def dates(self) -> list[tuple[Field, Field]]:
        """Dates that can be compared across them, because their periods meet."""
        spans = [(x, y, x.ordinals.values(), y.ordinals.values()) for x, y in shared_dates(self.a, self.b)]
        return [(x, y) for x, y, ours, theirs in spans if min(ours) < max(theirs) and min(theirs) < max(ours)]

    def strength(self) -> tuple[float, str]:
        """A pair's overlap and link."""
        size = min(self.a.size, self.b.size, 12) / 12
        for join in self.joins:
            shared = len({join.a_names[row] for row, _ in join.pairs})
            numeric = sum(any(map(side.only_in_a, side.a.measures)) for side in (join, join.flipped))
            if shared >= 4 or numeric == 2:
                overlap = 1 + numeric + min(shared, 20) / 20
                return overlap, f"{shared} shared keys in {join.a_key.column.name or 'the first column'}"
        if self.comparable:
            return 0.5 + size / 4, f"the measure {self.comparable[0][0].column.name}"
        if self.dates:
            return 0.1 + size / 4, f"the dates in {self.dates[0][0].column.name}"
        return 0.0, "nothing"


def find_pairs(article: Article, descriptions: Mapping[int, str], linked_only: bool, on_reject: OnReject) -> list[Pair]:
    """The candidate pairs among the described tables, strongest first. A table in none goes to `on_reject`."""
    names = name_tables(article.sources)
    sources = [Source(article.sources[index], names[index]) for index in descriptions]
    pairs = []
    for a, b in islice(_neighbours_first(sources), MAX_COMPARISONS):
        overlap, link = Linked(a, b).strength()
        if overlap or not linked_only:
            first, second = a.table.index, b.table.index
            pairs.append(Pair(first, second, (descriptions[first], descriptions[second]), link, overlap))
    paired = {index for pair in pairs for index in (pair.a, pair.b)}
    for index in sorted(descriptions.keys() - paired):
        on_reject(table_item(index), Rejected("no-partner", "it shares no keys, measure or dates with another table"))
    return sorted(pairs, key=lambda pair: -pair.overlap)


def pair_item(pair: Pair) -> str:
    """How rejects name a pair."""
    return f"tables {pair.a + 1}+{pair.b + 1}"


def _neighbours_first(sources: Sequence[Source]) -> Iterator[tuple[Source, Source]]:
    for gap in range(1, len(sources)):
        yield from zip(sources, sources[gap:], strict=False)
