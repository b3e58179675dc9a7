"""The rank stage: the reranker's score for an article's strongest candidates."""

from __future__ import annotations

import json
from typing import Any

from vqaforge.core.privacy import without_folders
from vqaforge.questions.pairs import Pair
from vqaforge.questions.remote_reranker import score_remotely
from vqaforge.questions.reranker import NO_RERANKER, RerankerUnavailable, score_pairs
from vqaforge.questions.shortlist import best_pairs, sigmoid, with_scores
from vqaforge.tasks.engine.build import Build
from vqaforge.tasks.engine.stage import Stage, Work
from vqaforge.tasks.wiki.pair import PAIR


def _rank(work: Work, pairs: list[Pair]) -> list[Pair]:
    pairs = best_pairs(pairs, work.recipe.pairs.candidates_per_article, work.reject)
    work.kept = len(pairs)
    if work.given == NO_RERANKER:
        return pairs
    settings, texts = work.recipe.pairs, [pair.descriptions for pair in pairs]
    if settings.reranker_url:
        scores = score_remotely(
            settings.reranker_url, work.given, texts, key_env=settings.reranker_key_env, scale=settings.reranker_scale
        )
    else:
        scores = score_pairs(work.given, texts)
    work.note = json.dumps(sum(map(sigmoid, scores)))
    return with_scores(pairs, scores)


RANK = Stage(
    "rank",
    "pairs",
    list[Pair],
    _rank,
    (PAIR,),
    settings=lambda recipe: (
        recipe.pairs.candidates_per_article,
        recipe.pairs.reranker_url and (recipe.pairs.reranker_url, recipe.pairs.reranker_scale),
    ),
    code=("questions/shortlist.py", "models/reranker.py", "models/remote_reranker.py", "models/hub.py"),
)


def rank(build: Build) -> dict[str, Any]:
    """Score with the recipe's reranker, or else go by overlap. Returns what the manifest says of it."""
    settings = build.recipe.pairs
    model = NO_RERANKER if settings.reranker_url and build.calls.spending.dry_run else settings.reranker
    try:
        build.run(RANK, model)
    except RerankerUnavailable as error:
        build.warn(f"{error.cause}\nPairs are ranked by key overlap instead, and the manifest says so.")
        build.lacks.add(f"the reranker {without_folders(model)}")
        build.run(RANK, NO_RERANKER)
        return {"requested": model, "used": None, "fallback": "key-overlap"}
    return {"requested": model, "used": None if model == NO_RERANKER else model, "fallback": None}
