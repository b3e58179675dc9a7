"""Finding the pairs of sources that a question could span, and choosing among them."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

from vqaforge.errors import Rejected
from vqaforge.pages.extract import Article
from vqaforge.pages.table import Table
from vqaforge.questions import links
from vqaforge.questions.naming import Name, name_tables
from vqaforge.questions.source import Field, Source
from vqaforge.recipe import PairSettings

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
        return links.comparable_measures(self.a, self.b, self.joins)

    @cached_property
    def dates(self) -> list[tuple[Field, Field]]:
        """Dates that can be compared across them, because their periods meet."""
        spans = [(x, y, sorted(map(str, x.values)), sorted(map(str, y.values))) for x, y in links.shared_dates(self.a, self.b)]
        return [(x, y) for x, y, ours, theirs in spans if ours[0] < theirs[-1] and theirs[0] < ours[-1]]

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


def check_fit(table: Table, name: Name | None, settings: PairSettings) -> None:
    """Reject a table that cannot be a source."""
    rows = len(table.rows) - len(table.summary_rows)
    if not table.regular or not any(column.headers for column in table.columns):
        raise Rejected("irregular-table", "no one set of headers describes its rows")
    characters = sum(len(cell.text) + 1 for row in table.rows for cell in row) if settings.min_characters else 0
    if rows < settings.min_rows or characters < settings.min_characters:
        raise Rejected("table-too-small", f"{rows} rows")
    if rows > settings.max_rows or len(table.columns) > settings.max_columns:
        raise Rejected("table-too-long", f"{rows} rows and {len(table.columns)} columns")
    if name is None:
        raise Rejected("table-unnamed", "no caption, heading or column tells it from the others")


def describe(source: Source) -> str:
    """A source in a line: caption, section, headers and some keys."""
    table = source.table
    headers = list(dict.fromkeys(field.column.headers[-1] for field in source.fields if field.column.headers))
    key = source.subject or next((field for field in source.fields if field.is_entities), None)
    parts = [table.caption, " > ".join(table.section[-2:]), ", ".join(headers[:8])]
    parts.append(", ".join(map(str, islice(key.counts, 3))) if key else None)
    return ". ".join(part[:120] for part in parts if part)


def find_pairs(article: Article, settings: PairSettings, on_reject: Callable[[str, Rejected], None]) -> list[Pair]:
    """An article's candidate pairs, strongest first. Tables and pairs that drop out go to `on_reject`."""
    names = name_tables(article.tables)
    sources = []
    for table in article.tables:
        try:
            check_fit(table, names.get(table.index), settings)
            sources.append(Source(table, names[table.index]))
        except Rejected as rejected:
            on_reject(table_item(table.index), rejected)
    descriptions = {source: describe(source) for source in sources}
    pairs = []
    for a, b in islice(_neighbours_first(sources), MAX_COMPARISONS):
        overlap, link = Linked(a, b).strength()
        if overlap or not settings.linked_only:
            pairs.append(Pair(a.table.index, b.table.index, (descriptions[a], descriptions[b]), link, overlap))
    paired = {index for pair in pairs for index in (pair.a, pair.b)}
    for source in sources:
        if source.table.index not in paired:
            on_reject(table_item(source.table.index), Rejected("no-partner", "shares no keys or measure with a table"))
    return _best(sorted(pairs, key=lambda pair: -pair.overlap), settings.candidates_per_article, on_reject)


def shortlist(
    pairs: Sequence[Pair], settings: PairSettings, floor: float | None, on_reject: Callable[[str, Rejected], None]
) -> list[Pair]:
    """The best of an article's ranked pairs. `floor` is the low end of the score band, where there is one."""
    kept = []
    for pair in pairs:
        chance = None if pair.score is None else sigmoid(pair.score)
        if chance is not None and not (floor or 0.0) <= chance <= settings.max_score:
            on_reject(pair_item(pair), Rejected("outside-score-band", f"{chance:.3f}"))
        else:
            kept.append(pair)
    # Shared keys allow every skill and a shared measure only some, so the reranker orders each kind in turn.
    kept.sort(key=lambda pair: (-int(pair.overlap), -(pair.overlap if pair.score is None else pair.score)))
    return _best(kept, settings.per_article, on_reject)


def with_scores(pairs: Sequence[Pair], scores: Sequence[float]) -> list[Pair]:
    """The pairs with the reranker's logits, rounded below the noise between machines."""
    return [replace(pair, score=round(score, 2)) for pair, score in zip(pairs, scores, strict=True)]


def sigmoid(logit: float) -> float:
    """A logit on the scale of 0 to 1."""
    return 1 / (1 + math.exp(-max(logit, -50)))


def table_item(index: int) -> str:
    """How rejects name a table: counted from 1, as `vqaforge tables` does."""
    return f"table {index + 1}"


def pair_item(pair: Pair) -> str:
    """How rejects name a pair."""
    return f"tables {pair.a + 1}+{pair.b + 1}"


def _neighbours_first(sources: Sequence[Source]) -> Iterator[tuple[Source, Source]]:
    for gap in range(1, len(sources)):
        yield from zip(sources, sources[gap:], strict=False)


def _best(ranked: Sequence[Pair], cap: int, on_reject: Callable[[str, Rejected], None]) -> list[Pair]:
    """The first pairs up to the cap, but no table a fourth time while there are others to take."""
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
