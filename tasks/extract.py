"""The extract stage: from a page to its typed tables."""

from __future__ import annotations

from vqaforge.errors import Rejected
from vqaforge.pages.extract import Article, extract_article
from vqaforge.pages.page import Page
from vqaforge.tasks.read import READ
from vqaforge.tasks.stage import Stage, Work


def _extract(work: Work, page: Page) -> Article:
    article = extract_article(page)
    if len(article.tables) < 2:
        refused = "".join(f"; {section}: {reason}" for section, reason in article.refused)
        raise Rejected("too-few-tables", f"{len(article.tables)} of its tables hold data{refused}")
    return article


EXTRACT = Stage("extract", "articles", Article, _extract, (READ,), code=("pages",), packages=("selectolax", "babel"))
