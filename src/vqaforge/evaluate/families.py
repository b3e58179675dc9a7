"""What twins show: whether a model reads the sources, or answers from memory."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import TYPE_CHECKING, Any

from vqaforge.evaluate.dataset import Dataset, Sample
from vqaforge.evaluate.marking import mark
from vqaforge.evaluate.metrics import clustered_interval

if TYPE_CHECKING:
    from vqaforge.evaluate.score import Marked


def family_figures(dataset: Dataset, marked: Sequence[Marked]) -> dict[str, Any]:
    """Return the share of families that are wholly right, and of twins that got their original's answer.

    A family of which only some members were asked is left out, since it would be easier than the others. So is a
    twin whose options lack its original's key, from the second share, since no model could choose that.
    """
    if not dataset.has_twins:
        return {}
    sizes = Counter(one.family or one.id for one in dataset.entries)
    members: defaultdict[str, list[Marked]] = defaultdict(list)
    for one in marked:
        members[one.entry.family or one.entry.id].append(one)
    families = [own for family, own in members.items() if len(own) == sizes[family]]
    right = [(all(one.value("accuracy") == 1 for one in own), own[0]) for own in families]
    remembered = [(_share_right(original, one), one) for one in marked if (original := one.entry.as_original())]
    return {"families": _share("right", right), "twins": _share("original_key", remembered)}


def _share_right(original: Sample, twin: Marked) -> float:
    """Return the share of a twin's replies that would be right on the page's own figures."""
    return fmean([mark(original, reply).outcome == "right" for reply in twin.replies] or [0])


def _share(name: str, scored: Sequence[tuple[float, Marked]]) -> dict[str, Any]:
    scores = [float(score) for score, _ in scored]
    interval = clustered_interval(scores, [one.cluster for _, one in scored])
    return {"count": len(scores), name: fmean(scores) if scores else None, "interval": interval}
