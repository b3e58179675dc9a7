"""The describe stage: which tables can be sources, and a line on each."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from vqaforge.core.document import Article
from vqaforge.core.errors import Rejected
from vqaforge.questions.describe import describe_tables, table_item
from vqaforge.questions.written.describe import describe_table
from vqaforge.release.figures import Gallery
from vqaforge.tasks.engine.build import Build
from vqaforge.tasks.engine.stage import Stage, Work
from vqaforge.tasks.wiki.classify import CLASSIFY
from vqaforge.tasks.wiki.confirm import CONFIRM
from vqaforge.tasks.wiki.extract import EXTRACT
from vqaforge.tasks.wiki.guess import GUESS

_SETTINGS = {"min_rows", "max_rows", "max_rows_beside_picture", "max_columns", "min_characters"}


def _describe(work: Work, article: Article, gallery: Gallery | None) -> dict[int, str] | None:
    for section, reason in article.refused:
        work.reject(f"a table under {section}", Rejected("table-too-large", reason))
    pictures = any(figure.name for figure in (gallery.figures if gallery else ()))
    descriptions = describe_tables(article, work.recipe.pairs, work.reject, pictures=pictures)
    if work.given and descriptions:
        title, ours = article.document.title, descriptions.items()
        jobs = (
            partial(describe_table, title, article.sources[at], line, work.asker, work.prompts) for at, line in ours
        )
        descriptions = work.each(dict(zip(descriptions, jobs, strict=True)), table_item)
    work.kept = len(descriptions)
    return descriptions or None


DESCRIBE = Stage(
    "describe",
    "tables",
    dict[int, str],
    _describe,
    (EXTRACT,),
    wants=(CONFIRM,),
    among=(CLASSIFY, GUESS),
    settings=lambda recipe: recipe.pairs.model_dump(include=_SETTINGS),
    code=("questions",),
    light=True,
)


def describe(build: Build) -> None:
    """By rule, or by the describer if the recipe wants that."""
    by_model = build.recipe.pairs.descriptions == "model" and build.recipe.has("describer")
    build.run(replace(DESCRIBE, prompts=("describe_table",) * by_model), by_model)
