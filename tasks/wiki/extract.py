"""The extract stage: from a page to its typed tables."""

from __future__ import annotations

from dataclasses import replace

from pydantic import TypeAdapter

from vqaforge.core.document import Article, Document, Page
from vqaforge.core.errors import Rejected
from vqaforge.recipe import Recipe
from vqaforge.tasks.engine.stage import Stage, Work
from vqaforge.tasks.wiki.read import READ
from vqaforge.wiki.pages.extract import extract_article

IDENTITY = TypeAdapter(Document)  # the stage's note on an article


def _fewest(recipe: Recipe) -> int:
    """With a model, a picture can be the other source."""
    return min(2, recipe.read.min_tables) if recipe.writes else 2


def _extract(work: Work, page: Page) -> Article:
    article = extract_article(page)
    if len(article.sources) < _fewest(work.recipe):
        refused = "".join(f"; {section}: {reason}" for section, reason in article.refused)
        raise Rejected("too-few-tables", f"{len(article.sources)} of its tables hold data{refused}")
    work.note = IDENTITY.dump_json(replace(article.document, categories=()), exclude_defaults=True).decode()
    return article


EXTRACT = Stage(
    "extract",
    "articles",
    Article,
    _extract,
    (READ,),
    settings=_fewest,
    code=("pages", "loose.py"),
    packages=("selectolax", "babel"),
)
