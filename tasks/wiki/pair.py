"""The pair stage: sources that are related or, for a model to ask about, a map and a table on one subject."""

from __future__ import annotations

from functools import partial

from vqaforge.core.document import Article
from vqaforge.questions.pairs import Pair, find_pairs
from vqaforge.questions.pictured import Readings, pictured_sources
from vqaforge.questions.sources import Descriptions
from vqaforge.recipe.vocabulary import Vocabulary, load_vocabulary
from vqaforge.release.figures import Gallery
from vqaforge.tasks.engine.output import Maybe, Output, in_any
from vqaforge.tasks.engine.shard import Work
from vqaforge.tasks.engine.stage import StageRun, stage


@stage("tables")
def pair(
    run: StageRun,
    articles: Output[Article],
    descriptions: Output[Descriptions],
    galleries: Output[Gallery],
    readings: Output[Readings] | None,
) -> Output[list[Pair]]:
    recipe = run.recipe
    sizes = recipe.pairs.model_dump(include={"linked_only", "max_rows", "max_rows_beside_picture"})
    return run.map(
        partial(_pair, vocabulary=load_vocabulary(recipe.questions.vocabulary)),
        articles,
        Maybe(descriptions),
        Maybe(galleries),
        Maybe(readings),
        among=in_any(descriptions, galleries),
        settings=(sizes, recipe.questions.divided, recipe.questions.single, recipe.writes),
        shard_size=None,
    )


def _pair(
    work: Work,
    article: Article,
    descriptions: Descriptions | None,
    gallery: Gallery | None,
    readings: Readings | None,
    *,
    vocabulary: Vocabulary,
) -> list[Pair]:
    pictures = pictured_sources(article, gallery, readings, work.reject)
    pairs = find_pairs(article, descriptions or {}, work.recipe, vocabulary, work.reject, pictures)
    work.kept = len({index for pair in pairs for index in (pair.a, pair.b)})
    return pairs
