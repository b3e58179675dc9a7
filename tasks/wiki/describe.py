"""The describe stage: which tables can be sources, what their columns mean, and a line on each."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Any

from vqaforge.core.document import Article
from vqaforge.core.errors import Rejected
from vqaforge.questions.sources import Descriptions, describe_tables, table_item
from vqaforge.questions.written.describe import describe_table
from vqaforge.recipe.vocabulary import Vocabulary, load_vocabulary
from vqaforge.tasks.engine.output import Output
from vqaforge.tasks.engine.shard import Work
from vqaforge.tasks.engine.stage import StageRun, stage

_SETTINGS = {"min_rows", "max_columns", "min_characters"}


@stage("tables")
def describe(run: StageRun, articles: Output[Article], among: Output[Any]) -> Output[Descriptions]:
    recipe = run.recipe
    by_model = recipe.pairs.descriptions == "model" and recipe.has("describer")
    return run.map(
        partial(_describe, vocabulary=load_vocabulary(recipe.questions.vocabulary), by_model=by_model),
        articles,
        among=among,
        settings=recipe.pairs.model_dump(include=_SETTINGS),
        prompts=["describe_table"] if by_model else [],
        shard_size=None,
    )


def _describe(work: Work, article: Article, *, vocabulary: Vocabulary, by_model: bool) -> Descriptions | None:
    for section, reason in article.refused:
        work.reject(f"a table under {section}", Rejected("table-too-large", reason))
    descriptions = describe_tables(article, work.recipe.pairs, vocabulary, work.reject)
    if by_model and descriptions:
        title = article.document.title
        jobs = {
            at: partial(describe_table, title, article.sources[at], one.text, work.asker, work.prompts)
            for at, one in descriptions.items()
        }
        descriptions = {
            at: replace(descriptions[at], text=text) for at, text in work.ask_each(jobs, table_item).items()
        }
    work.kept = len(descriptions)
    return descriptions or None
