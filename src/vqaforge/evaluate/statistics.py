"""Intervals for shares, and agreement among raters."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence

_Z = 1.959964  # for 95%


def wilson(hits: float, count: int) -> tuple[float, float]:
    """The 95% score interval of a share."""
    if not count:
        return 0.0, 1.0
    middle, reach = hits + _Z**2 / 2, _Z * math.sqrt(hits * (count - hits) / count + _Z**2 / 4)
    return max(0.0, (middle - reach) / (count + _Z**2)), min(1.0, (middle + reach) / (count + _Z**2))


def fleiss_kappa(items: Iterable[Sequence[Hashable]]) -> float | None:
    """From each item's labels; those with fewer than two are left out. None if there are not two different labels."""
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
