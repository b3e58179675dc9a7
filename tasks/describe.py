"""The describe stage: which tables can be sources, and a line on each."""

from __future__ import annotations

from vqaforge.errors import Rejected
from vqaforge.pages.extract import Article
from vqaforge.questions.describe import describe_tables
from vqaforge.tasks.classify import CLASSIFY
from vqaforge.tasks.extract import EXTRACT
from vqaforge.tasks.stage import Stage, Work

_SETTINGS = {"min_rows", "max_rows", "max_columns", "min_characters"}


def _describe(work: Work, article: Article) -> dict[int, str] | None:
    for section, reason in article.refused:
        work.reject(f"a table under {section}", Rejected("table-too-large", reason))
    descriptions = describe_tables(article, work.recipe.pairs, work.reject)
    work.kept = len(descriptions)
    return descriptions or None


DESCRIBE = Stage(
    "describe",
    "tables",
    dict[int, str],
    _describe,
    (EXTRACT,),
    among=CLASSIFY,
    settings=lambda recipe: recipe.pairs.model_dump(include=_SETTINGS),
    code=("questions",),
    light=True,
)
