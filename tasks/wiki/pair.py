"""The pair stage: sources that share keys, a measure, dates or, with a picture, a subject."""

from __future__ import annotations

from vqaforge.charts.reading.tabulate import ReadChart
from vqaforge.core.document import Article
from vqaforge.questions.pairs import Pair, find_pairs
from vqaforge.questions.pictured import pictured_sources
from vqaforge.release.figures import Gallery
from vqaforge.tasks.engine.output import Maybe, Output, in_any
from vqaforge.tasks.engine.shard import Work
from vqaforge.tasks.engine.stage import StageRun, stage


@stage("tables")
def pair(
    run: StageRun,
    articles: Output[Article],
    descriptions: Output[dict[int, str]],
    galleries: Output[Gallery] | None,
    readings: Output[dict[str, ReadChart]] | None,
) -> Output[list[Pair]]:
    return run.map(
        _pair,
        articles,
        Maybe(descriptions),
        Maybe(galleries),
        Maybe(readings),
        among=in_any(descriptions, galleries),
        settings=(run.recipe.pairs.linked_only, run.recipe.pairs.max_rows),
        shard_size=None,
    )


def _pair(
    work: Work,
    article: Article,
    descriptions: dict[int, str] | None,
    gallery: Gallery | None,
    readings: dict[str, ReadChart] | None,
) -> list[Pair]:
    pictures = pictured_sources(article, gallery, readings, work.reject).values()
    settings = work.recipe.pairs
    pairs = find_pairs(article, descriptions or {}, settings.linked_only, work.reject, pictures, settings.max_rows)
    work.kept = len({index for pair in pairs for index in (pair.a, pair.b)})
    return pairs
