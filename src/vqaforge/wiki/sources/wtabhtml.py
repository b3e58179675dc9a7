"""WTabHTML (Nguyen, 2022): a line for each table, with those of an article next to each other."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from html import escape
from typing import Any

from vqaforge.core.document import Document, Page
from vqaforge.core.errors import Rejected
from vqaforge.core.json_fields import field
from vqaforge.core.page_limits import MAX_PAGE_BYTES, page_too_large
from vqaforge.wiki.sources.html import clean_title, item_id, language_of, under_headings, usual_license

_START = re.compile(r"<table\b([^<>]*)>", re.IGNORECASE)


def is_table(record: Any) -> bool:
    """Whether a record is a line of WTabHTML."""
    return bool(field(record, str, "title") and field(record, str, "html"))


class ArticleTables:
    """Gathers lines, and gives a page whenever an article's are complete."""

    def __init__(self, language: str) -> None:
        self._language, self._place, self._size = language, "", 0
        self._records: list[Any] = []

    def add(self, place: str, record: Any) -> Iterator[tuple[str, Page | Rejected]]:
        """Take the next line, and yield the article before it if the line begins another."""
        if self._records and any(record.get(key) != self._records[0].get(key) for key in ("title", "url")):
            yield from self.close()
        if self._size <= MAX_PAGE_BYTES:
            self._place, self._size = self._place or place, self._size + len(record["html"])
            self._records.append(record)

    def close(self) -> Iterator[tuple[str, Page | Rejected]]:
        """Yield the article whose lines have been gathered, if there is one."""
        if self._records:
            yield self._place, page_too_large() if self._size > MAX_PAGE_BYTES else _page(self._records, self._language)
        self._place, self._size, self._records = "", 0, []


def _page(records: Sequence[Any], language: str) -> Page:
    first = records[0]
    url = field(first, str, "url")
    document = Document(
        title=clean_title(first["title"]),
        language=language_of(url) or language,
        url=url,
        license=usual_license(url),
        item=item_id(field(first, str, "wikidata")),
    )
    distinct = {(field(record, int, "index") or 0, record["html"]): record for record in records}
    tables = [
        ([name for name in field(record, list, "aspects") or () if isinstance(name, str)], _restored_table(record))
        for _, record in sorted(distinct.items(), key=lambda item: item[0][0])
    ]
    return Page(document, under_headings(tables), whole=False)


def _restored_table(record: Any) -> str:
    """Restore the class and the caption that the dump took off a table."""
    html, caption = record["html"], field(record, str, "caption")
    caption = f"<caption>{escape(caption)}</caption>" if caption and "<caption" not in html.lower() else ""

    def restore(start: re.Match[str]) -> str:
        return (start[0] if "class=" in start[1] else f'<table class="wikitable"{start[1]}>') + caption

    return _START.sub(restore, html, count=1)
