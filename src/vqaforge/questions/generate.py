"""Writing an article's drafts from its chosen pairs, with no model."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from random import Random

from vqaforge.core.digest import seed_from
from vqaforge.core.document import Article
from vqaforge.core.errors import OnReject, Rejected
from vqaforge.questions.draft import Draft
from vqaforge.questions.naming import TableName, name_tables
from vqaforge.questions.pairs import LinkedSources, Pair, pair_item
from vqaforge.questions.skills import bridges, chains, comparisons, gaps, groups, ranks, thresholds
from vqaforge.questions.skills.context import SkillContext
from vqaforge.questions.source import Source
from vqaforge.questions.views import Presenter
from vqaforge.recipe import Recipe
from vqaforge.recipe.sections import Skill

# Those that few articles allow come first, so that an article's cap does not crowd them out.
WRITERS: dict[Skill, Callable[[SkillContext], Iterator[Draft]]] = {
    "bridge": bridges.bridge,
    "chain": chains.chain,
    "change": comparisons.change,
    "aggregate": groups.aggregate,
    "count": groups.count,
    "filtered-extreme": groups.filtered_extreme,
    "rank": ranks.rank,
    "ratio": gaps.ratio,
    "threshold": thresholds.threshold,
    "difference": gaps.difference,
    "lookup": bridges.lookup,
}
_SPARE = 1  # drafts of a skill beyond its cap, since the prover refuses some
_MAX_OTHERS = 40  # tables searched for one that answers a question alone
_MAX_PARTNERS = 6
_MAX_OTHER_ROWS = 1_000


def write_drafts(
    article: Article, fit: Collection[int], pairs: Sequence[Pair], recipe: Recipe, on_reject: OnReject
) -> list[Draft]:
    """Write drafts in the order in which to prove them: one of each skill, then a second of each.

    `fit` holds the indexes of the tables that may be sources.
    """
    if not article.document.english:
        for pair in pairs:
            on_reject(pair_item(pair), Rejected("needs-model", "rules write questions on English articles only"))
        return []
    settings, seed = recipe.questions, recipe.seed
    sources = sources_of(article)
    linked = {pair: LinkedSources(sources[pair.a], sources[pair.b]) for pair in pairs}

    def context(pair: Pair, skill: Skill) -> SkillContext:
        rng = Random(seed_from(seed, article.document.key, pair.descriptions, skill))
        return context_of(article, linked[pair], sources, fit, rng, settings.chart_share)

    def can_be_shown(draft: Draft) -> bool:
        """Whether all sources can be shown. A page's own chart that cannot be drawn has no table to fall back on."""
        return all(evidence.chart or evidence.table < len(article.tables) for evidence in draft.evidence)

    by_skill = []
    for turn, (skill, write) in enumerate(WRITERS.items()):
        if skill in settings.skills and pairs:
            # Each skill starts at another pair, so that the questions spread over the article.
            rotated = [*pairs[turn % len(pairs) :], *pairs[: turn % len(pairs)]]
            streams = (filter(can_be_shown, write(context(pair, skill))) for pair in rotated)
            drafts = _distinct(_round_robin(streams), max(1, settings.per_pair // 2))
            by_skill.append(iter(list(islice(drafts, settings.per_skill + _SPARE))))
    written = list(_round_robin(by_skill))
    for pair in pairs:
        if not any({pair.a, pair.b} <= {evidence.table for evidence in draft.evidence} for draft in written):
            on_reject(pair_item(pair), Rejected("no-question", f"no skill makes a sound question; tied by {pair.link}"))
    return written


def sources_of(article: Article) -> dict[int, Source]:
    names = name_tables(article.sources)
    return {
        table.index: Source(table, names.get(table.index, TableName("")))
        for table in article.sources
        if len(table.rows) <= _MAX_OTHER_ROWS
    }


def context_of(
    article: Article,
    pair: LinkedSources,
    sources: Mapping[int, Source],
    fit: Collection[int],
    rng: Random,
    chart_share: float,
) -> SkillContext:
    """Build the skills' context for a pair, with the article's other sources, the nearest first."""
    a, b = pair.a.table.index, pair.b.table.index
    rest = sorted(sources.keys() - {a, b}, key=lambda index: (abs(index - a), index))
    return SkillContext(
        title=article.document.title,
        pair=pair,
        others=[sources[index] for index in rest[:_MAX_OTHERS]],
        partners=[sources[index] for index in rest if index in fit][:_MAX_PARTNERS],
        infobox=article.infobox,
        presenter=Presenter(rng, chart_share),
    )


def _round_robin(streams: Iterable[Iterator[Draft]]) -> Iterator[Draft]:
    waiting = list(streams)
    while waiting:
        stream = waiting.pop(0)
        if (draft := next(stream, None)) is not None:
            waiting.append(stream)
            yield draft


def _distinct(drafts: Iterator[Draft], most: int) -> Iterator[Draft]:
    """Keep a few of a skill's drafts on the same tables, and no two with one answer: more would be near copies."""
    answers: dict[frozenset[int], set[object]] = {}
    for draft in drafts:
        seen = answers.setdefault(frozenset(evidence.table for evidence in draft.evidence), set())
        if len(seen) < most and draft.expected not in seen:
            seen.add(draft.expected)
            yield draft
