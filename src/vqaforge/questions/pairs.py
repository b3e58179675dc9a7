"""Finding the pairs of sources that a question could span, and choosing the best of them."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from statistics import fmean
from typing import TYPE_CHECKING

from vqaforge.core.document import Article
from vqaforge.core.errors import OnReject, Rejected
from vqaforge.questions import joins
from vqaforge.questions.comparable import comparable_measures, shared_dates
from vqaforge.questions.entities import words_of
from vqaforge.questions.field import Field
from vqaforge.questions.naming import name_tables
from vqaforge.questions.source import Source, table_item

if TYPE_CHECKING:
    from vqaforge.questions.pictured import PictureSource

MAX_COMPARISONS = 3_000  # pairs of tables looked at in one article, neighbours first
_WORDS_THAT_TIE = 3
_OF_ANY_FIGURE = words_of(
    "about above also axis bars below between chart colour color each from graph highest legend line lines listed "
    "lists lowest more most other over rows show showing shown shows table than that their there these this "
    "under value values were when which while with"
)


@dataclass(frozen=True)
class Pair:
    """Two sources of one article, by index."""

    a: int
    b: int
    descriptions: tuple[str, str]
    link: str  # what ties them, in words
    overlap: float  # how strongly: above 1 for shared keys, below for a shared measure, 0 for nothing
    score: float | None = None  # the reranker's logit
    pictured: bool = False  # one of them is a picture of the page's, which only a model can ask about


class LinkedSources:
    def __init__(self, a: Source, b: Source) -> None:
        self.a, self.b = a, b

    @cached_property
    def joins(self) -> list[joins.Join]:
        return joins.find_joins(self.a, self.b)

    @cached_property
    def comparable(self) -> list[tuple[Field, Field]]:
        """The measures that can be compared across the two sources without a key."""
        return comparable_measures(self.a, self.b, self.joins)

    @cached_property
    def dates(self) -> list[tuple[Field, Field]]:
        """The columns of dates that can be compared across the two sources, because their periods overlap."""
        spans = [(x, y, x.ordinals.values(), y.ordinals.values()) for x, y in shared_dates(self.a, self.b)]
        return [(x, y) for x, y, ours, theirs in spans if min(ours) < max(theirs) and min(theirs) < max(ours)]

    def strength(self) -> tuple[float, str]:
        """Return how strongly the two are tied and by what, as a `Pair`'s `overlap` and `link`."""
        size = min(self.a.size, self.b.size, 12) / 12
        for join in self.joins:
            shared = join.shared_count
            numeric = sum(any(map(side.only_in_a, side.a.measures)) for side in (join, join.flipped))
            if shared >= 4 or numeric == 2:
                overlap = 1 + numeric + min(shared, 20) / 20
                return overlap, f"{shared} shared keys in {join.a_key.column.name or 'the first column'}"
        if self.comparable:
            return 0.5 + size / 4, f"the measure {self.comparable[0][0].column.name}"
        if self.dates:
            return 0.1 + size / 4, f"the dates in {self.dates[0][0].column.name}"
        return 0.0, "nothing"


def find_pairs(
    article: Article,
    descriptions: Mapping[int, str],
    linked_only: bool,
    on_reject: OnReject,
    pictures: Collection[PictureSource] = (),
    max_rows: float = math.inf,
) -> list[Pair]:
    """Find the candidate pairs among the described tables and the pictures, the strongest first.

    A table over `max_rows` is paired with pictures only. A source in no pair goes to `on_reject`.
    """
    names = name_tables(article.sources)
    sources = [Source(article.sources[index], names[index]) for index in descriptions]
    pairs = []
    for a, b in islice(_neighbours_first([one for one in sources if one.size <= max_rows]), MAX_COMPARISONS):
        overlap, link = LinkedSources(a, b).strength()
        first, second = a.table.index, b.table.index
        pairs.append(Pair(first, second, (descriptions[first], descriptions[second]), link, overlap))
    if pictures:
        tables = [_PairSide(s.table.index, descriptions[s.table.index], s.table.section, s) for s in sources]
        seen = [_PairSide(one.index, one.description, one.figure.section, one.source()) for one in pictures]
        meetings = ((other, side) for at, side in enumerate(seen) for other in (*tables, *seen[:at]))
        title = words_of(article.document.title)
        pairs += [_with_picture(a, b, title) for a, b in islice(meetings, MAX_COMPARISONS)]
    pairs = [pair for pair in pairs if pair.overlap or not linked_only]
    items = {index: table_item(index) for index in descriptions} | {p.index: f"image {p.figure.name}" for p in pictures}
    for index in sorted(items.keys() - {index for pair in pairs for index in (pair.a, pair.b)}):
        on_reject(items[index], Rejected("no-partner", "it shares no keys, measure or dates with another table"))
    return sorted(pairs, key=lambda pair: -pair.overlap)


@dataclass
class _PairSide:
    """A table or a picture that may be paired with a picture. A picture may have no numbers."""

    index: int
    description: str
    section: tuple[str, ...]
    source: Source | None

    @cached_property
    def words(self) -> frozenset[str]:
        """The longer words and the years of its description, headers and names."""
        fields = self.source.fields if self.source else []
        names = (str(name) for f in fields if f.is_entities or f.column.role == "date" for name in f.counts)
        texts = (self.description, *(field.column.name for field in fields), *names)
        return frozenset(word for text in texts for word in words_of(text) if len(word) > 3) - _OF_ANY_FIGURE


def _with_picture(a: _PairSide, b: _PairSide, title: frozenset[str]) -> Pair:
    """Pair a picture as a table if its numbers are known, and else by shared words or a shared section."""
    overlap, link = LinkedSources(a.source, b.source).strength() if a.source and b.source else (0.0, "nothing")
    shared, beside = sorted((a.words & b.words) - title), bool(a.section) and a.section[:1] == b.section[:1]
    if not overlap and (len(shared) >= _WORDS_THAT_TIE or beside):
        overlap = 0.1 + 0.2 * beside + min(len(shared), 12) / 20
        link = f"the words {', '.join(shared[:5])}" if shared else f"the section {a.section[0]}"
    return Pair(a.index, b.index, (a.description, b.description), link, overlap, pictured=True)


def pair_item(pair: Pair) -> str:
    return f"tables {pair.a + 1}+{pair.b + 1}"


def _neighbours_first(sources: Sequence[Source]) -> Iterator[tuple[Source, Source]]:
    for gap in range(1, len(sources)):
        yield from zip(sources, sources[gap:], strict=False)


def shortlist_pairs(pairs: Sequence[Pair], band: tuple[float, float], cap: int, on_reject: OnReject) -> list[Pair]:
    """Keep the best of an article's pairs. A pair that has a reranker score must fall in `band`, from 0 to 1."""
    in_band = []
    for pair in pairs:
        if pair.score is None or band[0] <= sigmoid(pair.score) <= band[1]:
            in_band.append(pair)
        else:
            detail = f"{sigmoid(pair.score):.3f} is not from {band[0]:.3f} to {band[1]:.3f}"
            on_reject(pair_item(pair), Rejected("outside-score-band", detail))
    # Shared keys allow every skill and a shared measure only some, so the reranker orders each kind in turn.
    in_band.sort(key=lambda pair: (-math.ceil(pair.overlap), -(pair.overlap if pair.score is None else pair.score)))
    return best_pairs(in_band, cap, on_reject)


def best_pairs(ranked: Sequence[Pair], cap: int, on_reject: OnReject) -> list[Pair]:
    """Keep the first pairs up to the cap. Those with a picture have their own cap, or tables would crowd them out."""
    kinds = ([pair for pair in ranked if pair.pictured == pictured] for pictured in (False, True))
    return [pair for kind in kinds for pair in _spread(kind, cap, on_reject)]


def _spread(ranked: Sequence[Pair], cap: int, on_reject: OnReject) -> list[Pair]:
    """Keep pairs up to the cap, using no source a fourth time while there are others to take."""
    uses: Counter[int] = Counter()
    spread, rest = [], []
    for pair in ranked:
        if max(uses[pair.a], uses[pair.b]) < 3:
            spread.append(pair)
            uses.update((pair.a, pair.b))
        else:
            rest.append(pair)
    ordered = spread + rest
    for pair in ordered[cap:]:
        on_reject(pair_item(pair), Rejected("pair-cap", f"the article has {cap} better pairs"))
    return ordered[:cap]


def with_scores(pairs: Sequence[Pair], scores: Sequence[float]) -> list[Pair]:
    """Give the pairs the reranker's logits, rounded below the noise between machines."""
    return [replace(pair, score=round(score, 2)) for pair, score in zip(pairs, scores, strict=True)]


def sigmoid(logit: float) -> float:
    return 1 / (1 + math.exp(-max(logit, -50)))


def macro_mean(articles: Iterable[tuple[str, float, int]]) -> float:
    """Average each topic's mean score over the topics, given each article's topic, sum of scores and pair count."""
    topics: dict[str, list[tuple[float, int]]] = {}
    for topic, total, count in articles:
        topics.setdefault(topic, []).append((total, count))
    means = [math.fsum(total for total, _ in sums) / sum(count for _, count in sums) for sums in topics.values()]
    return round(fmean(means), 3) if means else 0.0
