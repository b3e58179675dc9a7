"""Choosing among an article's candidate pairs."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from statistics import fmean

from vqaforge.core.errors import OnReject, Rejected
from vqaforge.questions.pairs import Pair, pair_item


def shortlist_pairs(pairs: Sequence[Pair], band: tuple[float, float], cap: int, on_reject: OnReject) -> list[Pair]:
    """Keep the best of an article's ranked pairs. The band is from 0 to 1, and binds only scored pairs."""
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
