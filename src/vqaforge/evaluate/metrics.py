"""ANLS (InfographicVQA's measure of how near an answer comes), confidence intervals, and agreement among raters."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

_Z = 1.959964  # for 95%


def anls(reply: str, answers: Iterable[str], *, paper: bool = False) -> float:
    """Return the reply's best similarity to any answer, or 0 if that is under a half.

    Exactly a half still scores by the challenge's rule, but not by the `paper`'s formula. The challenge also takes the
    lengths before it trims the texts.
    """
    nearest = max((_similarity(reply, answer, paper) for answer in answers), default=0.0)
    return nearest if nearest > 0.5 or (nearest == 0.5 and not paper) else 0.0


class Replies:
    """Thousands of replies, to be scored together by the challenge's rule."""

    def __init__(self, replies: Sequence[str]) -> None:
        self._plain = list(map(normalize_answer, replies))
        self._lengths = np.array([max(1, len(reply.upper())) for reply in replies])

    def worth(self, answers: Iterable[str]) -> NDArray[np.float64]:
        """Return a row for each reply: 1 if it is right and else 0, and its ANLS."""
        answers = list(dict.fromkeys(answers))
        distances = cdist(list(map(normalize_answer, answers)), self._plain, scorer=Levenshtein.distance)
        lengths = np.maximum(self._lengths, [[len(answer.upper())] for answer in answers])
        nearest = (1 - distances / lengths).max(axis=0)
        return np.stack([distances.min(axis=0) == 0, np.where(nearest >= 0.5, nearest, 0)], axis=1)


def normalize_answer(text: str) -> str:
    return " ".join(text.lower().split())


def _similarity(reply: str, answer: str, paper: bool) -> float:
    lengths = (len(normalize_answer(text) if paper else text.upper()) for text in (reply, answer))
    return 1 - Levenshtein.distance(normalize_answer(reply), normalize_answer(answer)) / max(1, *lengths)


def wilson(hits: float, count: float) -> tuple[float, float]:
    """The 95% score interval of a share."""
    if not count:
        return 0.0, 1.0
    middle, reach = hits + _Z**2 / 2, _Z * math.sqrt(hits * (count - hits) / count + _Z**2 / 4)
    return max(0.0, (middle - reach) / (count + _Z**2)), min(1.0, (middle + reach) / (count + _Z**2))


def fleiss_kappa(items: Iterable[Sequence[Hashable]]) -> float | None:
    """Compute kappa from the items that have two labels or more. Without two different labels it is None."""
    shares: dict[Hashable, float] = {}
    agreement = rated = 0.0
    for labels in items:
        if (raters := len(labels)) < 2:
            continue
        rated += 1
        for label, count in Counter(labels).items():
            agreement += count * (count - 1) / (raters * (raters - 1))
            shares[label] = shares.get(label, 0) + count / raters
    if len(shares) < 2:
        return None
    chance = sum((share / rated) ** 2 for share in shares.values())
    return (agreement / rated - chance) / (1 - chance)


def clustered_interval(scores: Sequence[float], clusters: Sequence[Hashable]) -> tuple[float, float]:
    """Return Wilson's 95% interval for a mean of scores from 0 to 1, at the sample size that clustering leaves."""
    if not scores:
        return 0.0, 1.0
    mean, variance, groups = _clustered(scores, clusters)
    worth = min(len(scores), mean * (1 - mean) / variance) if variance > 0 and groups > 1 else groups
    if variance > 0 and groups > 1:  # the variance is itself only estimated, from so many clusters
        worth *= (_quantile(len(scores)) / _quantile(groups)) ** 2
    return wilson(mean * worth, worth)


def paired_difference(differences: Sequence[float], clusters: Sequence[Hashable]) -> tuple[float, float, float, float]:
    """Return the mean difference, the ends of its 95% interval, and the two-sided p-value of no difference."""
    from scipy.special import stdtr

    mean, variance, groups = _clustered(differences, clusters)
    if groups < 2:
        return mean, -1.0, 1.0, 1.0
    if variance == 0:  # all alike, so only their signs say anything
        reach = 1 - wilson(groups, groups)[0]
        return mean, max(-1.0, mean - reach), min(1.0, mean + reach), 0.5 ** (groups - 1) if mean else 1.0
    reach = _quantile(groups) * math.sqrt(variance)
    p = 2 * float(stdtr(groups - 1, -abs(mean) / math.sqrt(variance)))
    differing = len({cluster for cluster, difference in zip(clusters, differences, strict=True) if difference})
    return mean, max(-1.0, mean - reach), min(1.0, mean + reach), max(p, 0.5 ** (differing - 1))  # as their signs allow


def _quantile(count: int) -> float:
    """Return the quantile of Student's t for a 95% interval from `count` values."""
    from scipy.special import stdtrit

    return float(stdtrit(count - 1, 0.975))


def _clustered(values: Sequence[float], clusters: Sequence[Hashable]) -> tuple[float, float, int]:
    """Return the mean, its variance and the number of clusters. The variance is never below that of independence."""
    count, mean = len(values), math.fsum(values) / len(values)
    sums: dict[Hashable, float] = {}
    for value, cluster in zip(values, clusters, strict=True):
        sums[cluster] = sums.get(cluster, 0) + value - mean
    together = sum(one**2 for one in sums.values()) * len(sums) / max(1, len(sums) - 1)
    variance = max(together, sum((value - mean) ** 2 for value in values)) / count**2
    return mean, variance if variance > 1e-24 else 0.0, len(sums)
