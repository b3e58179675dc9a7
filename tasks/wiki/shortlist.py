"""The shortlist stage: the pairs that questions are written for."""

from __future__ import annotations

from functools import partial
from typing import Any

from vqaforge.core.document import TopicLabel
from vqaforge.questions.pairs import Pair, macro_mean, shortlist_pairs
from vqaforge.tasks.engine.output import Output
from vqaforge.tasks.engine.shard import Work
from vqaforge.tasks.engine.stage import StageRun, stage


@stage("pairs")
def shortlist(
    run: StageRun, ranked: Output[list[Pair], list[float]], subjects: Output[Any, TopicLabel]
) -> Output[list[Pair]]:
    """Keep each article's best pairs within the score band, whose low end may depend on every article."""
    settings = run.recipe.pairs
    if (floor := settings.min_score) == "mean":
        floor = macro_mean(
            (subjects.summary(key).topic, sum(scores), len(scores)) for key, scores in ranked.summaries() if scores
        )
    function = partial(_shortlist, band=(float(floor), settings.max_score), most=settings.per_article)
    return run.map(function, ranked, shard_size=None)


def _shortlist(work: Work, pairs: list[Pair], *, band: tuple[float, float], most: int) -> list[Pair]:
    return shortlist_pairs(pairs, band, most, work.reject)
