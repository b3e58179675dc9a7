"""Finding the pairs of sources that a question could span, and choosing the best of them."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, product
from statistics import fmean
from typing import TYPE_CHECKING, TypedDict

from vqaforge.core.document import Article
from vqaforge.core.errors import OnReject, Rejected
from vqaforge.questions.entities import words_of
from vqaforge.questions.joins import find_joins
from vqaforge.questions.relations import relations_between, relations_within
from vqaforge.questions.relations.base import Relation
from vqaforge.questions.source import Source
from vqaforge.questions.sources import Description, sources_of, table_item
from vqaforge.questions.subject import Subject, subject_of
from vqaforge.recipe import Recipe
from vqaforge.recipe.sections import Pairing
from vqaforge.recipe.vocabulary import Vocabulary

if TYPE_CHECKING:
    from vqaforge.questions.pictured import PictureSource

MAX_COMPARISONS = 3_000  # pairs of tables looked at in one article, neighbours first
_SHARED_KEYS = 4
_TELLING_ROWS = 12  # more make a pair no better
_NARROW = 10  # columns
_WORDS_THAT_TIE = 3
_OF_ANY_FIGURE = words_of(
    "about above also axis bars below between chart colour color each from graph highest legend line lines listed "
    "lists lowest more most other over rows show showing shown shows table than that their there these this "
    "under value values were when which while with"
)


@dataclass(frozen=True)
class Pair:
    """Two sources of one article, by index. For a table that is divided or single, both are the same."""

    a: int
    b: int
    descriptions: tuple[str, str]
    link: str  # what ties them, in words
    overlap: float  # how strongly: above 2 for a relation, above 1 for shared keys, below for shared words
    score: float | None = None  # the reranker's logit
    pictured: bool = False  # one of them is a picture of the page's, which only a model can ask about
    relation: str = ""  # the first that was recognised
    pairing: Pairing = "separate"


def relations_of(pair: Pair, sources: Mapping[int, Source], subject: Subject, most_rows: int) -> Iterator[Relation]:
    a, b = sources[pair.a], sources[pair.b]
    return (
        relations_within(a, subject, pair.pairing, most_rows)
        if a is b
        else relations_between(a, b, find_joins(a, b), subject)
    )


def find_pairs(
    article: Article,
    descriptions: Mapping[int, Description],
    recipe: Recipe,
    vocabulary: Vocabulary,
    on_reject: OnReject,
    pictures: Collection[PictureSource] = (),
) -> list[Pair]:
    """Find the candidate pairs among the described tables and the pictures, the strongest first.

    A source that is in no pair goes to `on_reject`.
    """
    sources, subject, settings = sources_of(article, descriptions, vocabulary), subject_of(article), recipe.pairs
    texts = {index: one.text for index, one in descriptions.items()}
    pairs = []
    shown_whole = [one for one in sources.values() if one.size <= settings.max_rows]
    for a, b in islice(_neighbours_first(shown_whole), MAX_COMPARISONS):
        first, second = a.table.index, b.table.index
        pairs.append(Pair(first, second, (texts[first], texts[second]), **_tie(a, b, subject)))
    if pictures:
        narrow = [one for one in sources.values() if one.size <= _most_rows_beside_picture(one, recipe)]
        tables = [_PairSide(one.table.index, texts[one.table.index], one.table.section, one) for one in narrow]
        seen = [_PairSide(one.index, one.description, one.figure.section, one.source()) for one in pictures]
        meetings = ((other, side) for at, side in enumerate(seen) for other in (*tables, *seen[:at]))
        title = words_of(article.document.title)
        pairs += [_with_picture(a, b, title, subject) for a, b in islice(meetings, MAX_COMPARISONS)]
    # Only a model can ask about sources that have no relation.
    pairs = [pair for pair in pairs if pair.relation or (recipe.writes and (pair.overlap or not settings.linked_only))]
    pairings: dict[Pairing, bool] = {"divided": recipe.questions.divided, "single": recipe.questions.single}
    for (index, source), pairing in product(sources.items(), (one for one in pairings if pairings[one])):
        if relation := next(relations_within(source, subject, pairing, settings.max_rows), None):
            overlap, text = 2 + min(source.size, _TELLING_ROWS) / (_TELLING_ROWS + 1), texts[index]
            pairs.append(
                Pair(index, index, (text, text), "one table", overlap, relation=relation.name, pairing=pairing)
            )
    paired = {index for pair in pairs for index in (pair.a, pair.b)}
    for index in sorted(sources.keys() - paired):
        on_reject(table_item(index), _why_alone(sources[index], recipe))
    for picture in (one for one in pictures if one.index not in paired):
        on_reject(f"image {picture.figure.name}", Rejected("no-partner", "it shares nothing with another source"))
    return sorted(pairs, key=lambda pair: -pair.overlap)


class _Tie(TypedDict):
    link: str
    overlap: float
    relation: str


def _tie(a: Source, b: Source, subject: Subject) -> _Tie:
    """Say what ties two sources, and how strongly."""
    size = min(a.size, b.size, _TELLING_ROWS) / (_TELLING_ROWS + 1)
    joins = find_joins(a, b)
    link = f"{len(joins[0].shared)} keys in {joins[0].a_key.column.name or 'the first column'}" if joins else ""
    if relation := next(relations_between(a, b, joins, subject), None):
        return _Tie(
            link=link or "a measure",
            overlap=2 + (size + (relation.name != "sibling-lists")) / 2,
            relation=relation.name,
        )
    if joins and len(joins[0].shared) >= _SHARED_KEYS:
        return _Tie(link=link, overlap=1 + size, relation="")
    return _Tie(link="nothing", overlap=0, relation="")


def _most_rows_beside_picture(source: Source, recipe: Recipe) -> int:
    """A map or a chart often goes with a list of countries, which is long but narrow."""
    narrow = len(source.table.columns) <= _NARROW
    return max(recipe.pairs.max_rows, recipe.pairs.max_rows_beside_picture * narrow)


def _why_alone(source: Source, recipe: Recipe) -> Rejected:
    """Name the first thing that keeps a table from every relation."""
    add = "questions.vocabulary can add"
    if source.is_avoided:
        return Rejected("avoided-subject", "its headings have a word that the vocabulary lists as avoided")
    if not any(field.has_numbers for field in source.fields):
        return Rejected("no-measure", "it has no column of quantities")
    if source.language != "en" and not recipe.has("describer"):
        return Rejected("needs-model", "the vocabulary reads only English headers: pass --model to have them read")
    if not source.quantities:
        headers = ", ".join(field.column.name for field in source.fields if field.has_numbers)[:120]
        return Rejected(
            "no-measure", f"its numbers ({headers}) are changes, or have headers that say too little: {add} them"
        )
    if source.key is None:
        return Rejected("no-key", "no column says what each row is, without repeating a name")
    if not source.noun:
        return Rejected("no-key", f"there is no noun for what its column {source.key.column.name!r} lists: {add} one")
    if source.name.qualifier is None:
        return Rejected("table-unnamed", "no caption or heading tells it from another table with the same columns")
    if not recipe.questions.divided:
        return Rejected("no-partner", "no other table is related to it, and questions.divided is off")
    measures = ", ".join(field.meaning.name for field in source.quantities[:6] if field.meaning)
    if len(source.quantities) == 1:
        off = "" if recipe.questions.single else ", and questions.single is off"
        return Rejected("no-partner", f"its one measure ({measures}) is related to no other table{off}")
    return Rejected("no-relation", f"no two of its measures ({measures}) are known to belong together: {add} a ratio")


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
        names = (str(name) for f in fields if f.has_names or f.column.role == "date" for name in f.counts)
        texts = (self.description, *(field.column.name for field in fields), *names)
        return frozenset(word for text in texts for word in words_of(text) if len(word) > 3) - _OF_ANY_FIGURE


def _with_picture(a: _PairSide, b: _PairSide, title: frozenset[str], subject: Subject) -> Pair:
    """Pair a picture as a table if its numbers are known, and else by shared words or a shared section."""
    tie = _tie(a.source, b.source, subject) if a.source and b.source else _Tie(link="nothing", overlap=0, relation="")
    shared, beside = sorted((a.words & b.words) - title), bool(a.section) and a.section[:1] == b.section[:1]
    if not tie["overlap"] and (len(shared) >= _WORDS_THAT_TIE or beside):
        tie["overlap"] = 0.1 + 0.2 * beside + min(len(shared), 12) / 20
        tie["link"] = f"the words {', '.join(shared[:5])}" if shared else f"the section {a.section[0]}"
    return Pair(a.index, b.index, (a.description, b.description), pictured=True, **tie)


def pair_item(pair: Pair) -> str:
    return f"tables {pair.a + 1}+{pair.b + 1}" if pair.a != pair.b else f"table {pair.a + 1} {pair.pairing}"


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
            on_reject(pair_item(pair), Rejected("outside-score-band", f"{detail}: see pairs.min_score and max_score"))
    # A relation gives questions, and shared keys alone seldom do, so the reranker orders each kind in turn.
    in_band.sort(key=lambda pair: (-math.ceil(pair.overlap), -(pair.overlap if pair.score is None else pair.score)))
    return best_pairs(in_band, cap, "per_article", on_reject)


def best_pairs(ranked: Sequence[Pair], cap: int, setting: str, on_reject: OnReject) -> list[Pair]:
    """Keep the first pairs up to the cap. Each pairing has a cap of its own, and so have pairs with a picture."""
    kinds: dict[object, list[Pair]] = {}
    for pair in ranked:
        kinds.setdefault((pair.pictured, pair.pairing), []).append(pair)
    return [pair for kind in kinds.values() for pair in _spread(kind, cap, setting, on_reject)]


def _spread(ranked: Sequence[Pair], cap: int, setting: str, on_reject: OnReject) -> list[Pair]:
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
        on_reject(
            pair_item(pair), Rejected("pair-cap", f"the article has {cap} better pairs, which is pairs.{setting}")
        )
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
