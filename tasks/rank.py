"""The rank stage: the reranker's score for an article's strongest candidates."""

from __future__ import annotations

import json
from typing import Any

from vqaforge.models.reranker import NO_RERANKER, RerankerUnavailable, score_pairs
from vqaforge.questions.pairs import Pair
from vqaforge.questions.shortlist import best_pairs, sigmoid, with_scores
from vqaforge.tasks.build import Build
from vqaforge.tasks.pair import PAIR
from vqaforge.tasks.stage import Stage, Work


def _rank(work: Work, pairs: list[Pair]) -> list[Pair]:
    pairs = best_pairs(pairs, work.recipe.pairs.candidates_per_article, work.reject)
    work.kept = len(pairs)
    if work.given == NO_RERANKER:
        return pairs
    scores = score_pairs(work.given, [pair.descriptions for pair in pairs])
    work.note = json.dumps(sum(map(sigmoid, scores)))
    return with_scores(pairs, scores)


RANK = Stage(
    "rank",
    "pairs",
    list[Pair],
    _rank,
    (PAIR,),
    settings=lambda recipe: recipe.pairs.candidates_per_article,
    code=("questions/shortlist.py", "models"),
)


def rank(build: Build) -> dict[str, Any]:
    """Score with the recipe's reranker, or else go by overlap. Returns what the manifest says of it."""
    model = build.recipe.pairs.reranker
    try:
        build.run(RANK, model)
    except RerankerUnavailable as error:
        build.warn(f"{error.cause}\nPairs are ranked by key overlap instead, and the manifest says so.")
        build.run(RANK, NO_RERANKER)
        return {"requested": model, "used": None, "fallback": "key-overlap"}
    return {"requested": model, "used": None if model == NO_RERANKER else model, "fallback": None}
