"""Intervals for shares, and agreement among raters."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence

_Z = 1.959964  # for 95%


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
    """The 95% interval of a mean of scores from 0 to 1: Wilson's, for as many independent ones as they are worth."""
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
    """The mean, its variance, and the number of clusters. Clustering never makes it surer than independence would."""
    count, mean = len(values), math.fsum(values) / len(values)
    sums: dict[Hashable, float] = {}
    for value, cluster in zip(values, clusters, strict=True):
        sums[cluster] = sums.get(cluster, 0) + value - mean
    together = sum(one**2 for one in sums.values()) * len(sums) / max(1, len(sums) - 1)
    variance = max(together, sum((value - mean) ** 2 for value in values)) / count**2
    return mean, variance if variance > 1e-24 else 0.0, len(sums)
