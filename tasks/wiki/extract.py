"""The extract stage: from a page to its typed tables."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from vqaforge.core.document import Article, Document, Page
from vqaforge.core.errors import Rejected
from vqaforge.tasks.engine.output import Output
from vqaforge.tasks.engine.shard import Work
from vqaforge.tasks.engine.stage import DOCUMENTS, StageRun, stage
from vqaforge.wiki.pages.extract import extract_article


@stage(DOCUMENTS)
def extract(run: StageRun, pages: Output[Page]) -> Output[Article, Document]:
    recipe = run.recipe
    # One table is enough if it may be divided or stand alone, or if a model can ask about a picture beside it.
    one_will_do = recipe.questions.divided or recipe.questions.single or recipe.writes
    fewest = min(2, recipe.read.min_tables) if one_will_do else 2
    return run.map(partial(_extract, fewest=fewest), pages, summary=_identity)


def _extract(work: Work, page: Page, *, fewest: int) -> Article:
    article = extract_article(page)
    if len(article.sources) < fewest:
        refused = "".join(f"; {section}: {reason}" for section, reason in article.refused)
        raise Rejected("too-few-tables", f"{len(article.sources)} of its tables hold data{refused}")
    return article


def _identity(article: Article) -> Document:
    return replace(article.document, categories=())
