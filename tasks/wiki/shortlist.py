"""The shortlist stage: the pairs that questions are written for."""

from __future__ import annotations

import json

from vqaforge.questions.pairs import Pair
from vqaforge.questions.shortlist import macro_mean, shortlist_pairs
from vqaforge.tasks.engine.build import Build
from vqaforge.tasks.engine.stage import Stage, Work
from vqaforge.tasks.wiki.classify import CLASSIFY
from vqaforge.tasks.wiki.rank import RANK


def _shortlist(work: Work, pairs: list[Pair]) -> list[Pair] | None:
    settings = work.recipe.pairs
    kept = shortlist_pairs(pairs, (work.given, settings.max_score), settings.per_article, work.reject)
    work.kept = len(kept)
    return kept or None


SHORTLIST = Stage(
    "shortlist",
    "pairs",
    list[Pair],
    _shortlist,
    (RANK,),
    settings=lambda recipe: (recipe.pairs.max_score, recipe.pairs.per_article),
    code=("questions/shortlist.py",),
    light=True,
)


def shortlist(build: Build) -> None:
    """Keep each article's best pairs within the score band, whose low end may depend on every article."""
    floor = build.recipe.pairs.min_score
    if floor == "mean":
        topics, ranked = build.done[CLASSIFY.name].articles, build.done[RANK.name].articles
        floor = macro_mean(
            (json.loads(topics[key].note)[0], json.loads(ref.note), ref.kept) for key, ref in ranked.items() if ref.note
        )
    build.run(SHORTLIST, floor)
