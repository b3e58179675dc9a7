"""The tables of pages and dumps, in one call."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path

from vqaforge.core.document import Article
from vqaforge.core.errors import OnReject, Rejected, VqaforgeError
from vqaforge.core.table import Table
from vqaforge.wiki.pages.extract import extract_article
from vqaforge.wiki.sources.files import list_files
from vqaforge.wiki.sources.read import read_pages


def read_tables(source: str | Path, *, language: str = "en") -> list[Table]:
    """Every data table of a saved page, a dump or a folder. `language` serves pages that state none.

    A page or table that cannot be read gives a warning; if nothing can be, that is a `VqaforgeError`.
    """
    problems: list[str] = []
    articles = [
        article
        for _, article in read_articles([source], language, lambda place, why: problems.append(f"{place}: {why}"))
    ]
    if problems and not articles:
        raise VqaforgeError(f"Nothing can be read from {source}.", problems[0])
    for problem in problems:
        warnings.warn(problem, stacklevel=2)
    return [table for article in articles for table in article.tables]


def read_articles(sources: Iterable[str | Path], language: str, on_reject: OnReject) -> Iterator[tuple[Path, Article]]:
    for path in list_files(sources):
        for place, page in read_pages(path, language):
            try:
                if isinstance(page, Rejected):
                    raise page
                article = extract_article(page)
            except Rejected as rejected:
                on_reject(place, rejected)
                continue
            for section, limit in article.refused:
                on_reject(f"{place}, under {section}", Rejected("table-too-large", limit))
            yield path, article
