"""The describe stage: which tables can be sources, and a line on each."""

from __future__ import annotations

from functools import partial
from typing import Any

from vqaforge.core.document import Article
from vqaforge.core.errors import Rejected
from vqaforge.questions.source import describe_tables, table_item
from vqaforge.questions.written.describe import describe_table
from vqaforge.release.figures import Gallery
from vqaforge.tasks.engine.output import Maybe, Output
from vqaforge.tasks.engine.shard import Work
from vqaforge.tasks.engine.stage import StageRun, stage

_SETTINGS = {"min_rows", "max_rows", "max_rows_beside_picture", "max_columns", "min_characters"}


@stage("tables")
def describe(
    run: StageRun, articles: Output[Article], galleries: Output[Gallery] | None, among: Output[Any]
) -> Output[dict[int, str]]:
    by_model = run.recipe.pairs.descriptions == "model" and run.recipe.has("describer")
    return run.map(
        partial(_describe, by_model=by_model),
        articles,
        Maybe(galleries),
        among=among,
        settings=run.recipe.pairs.model_dump(include=_SETTINGS),
        prompts=["describe_table"] if by_model else [],
        shard_size=None,
    )


def _describe(work: Work, article: Article, gallery: Gallery | None, *, by_model: bool) -> dict[int, str] | None:
    for section, reason in article.refused:
        work.reject(f"a table under {section}", Rejected("table-too-large", reason))
    pictures = any(figure.name for figure in (gallery.figures if gallery else ()))
    descriptions = describe_tables(article, work.recipe.pairs, work.reject, pictures=pictures)
    if by_model and descriptions:
        title, ours = article.document.title, descriptions.items()
        jobs = (
            partial(describe_table, title, article.sources[at], line, work.asker, work.prompts) for at, line in ours
        )
        descriptions = work.ask_each(dict(zip(descriptions, jobs, strict=True)), table_item)
    work.kept = len(descriptions)
    return descriptions or None
