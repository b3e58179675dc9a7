"""The records of JSON dumps: Wikimedia Enterprise's articles, and the tables of WTabHTML (Nguyen, 2022)."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from html import escape
from itertools import groupby
from typing import Any

from vqaforge.core.document import Document, Page
from vqaforge.core.errors import Rejected
from vqaforge.core.json_records import field
from vqaforge.core.page_limits import MAX_PAGE_BYTES, page_too_large
from vqaforge.wiki.sources.html import (
    categories_in,
    clean_title,
    day_in,
    day_of,
    item_id,
    language_of,
    page_id_in,
    under_headings,
    usual_license,
)

_START = re.compile(r"<table\b([^<>]*)>", re.IGNORECASE)


def enterprise_page(record: Any, language: str) -> Page | Rejected:
    """Make a page of a record. `language` is used if the record states none."""
    title, html = field(record, str, "name"), field(record, str, "article_body", "html")
    structured = not html and any(field(record, list, part) is not None for part in ("tables", "sections", "infoboxes"))
    if not title or not (html or structured):
        return Rejected("not-an-article", "the record lacks `name`, or both `article_body.html` and `tables`")
    if field(record, int, "namespace", "identifier"):
        return Rejected("not-an-article", f"{title} is outside the article namespace")
    url = field(record, str, "url")
    categories = [field(category, str, "name") or "" for category in field(record, list, "categories") or ()]
    document = Document(
        title=clean_title(title),
        language=(field(record, str, "in_language", "identifier") or language_of(url) or language).lower(),
        url=url,
        revision=field(record, int, "version", "identifier"),
        license=field((field(record, list, "license") or [None])[0], str, "identifier") or usual_license(url),
        categories=tuple(name.partition(":")[2] or name for name in categories if name) or categories_in(html or ""),
        item=item_id(field(record, str, "main_entity", "identifier")),
        revised=day_of(field(record, str, "date_modified")) or day_in(html or ""),
        page_id=field(record, int, "identifier") or page_id_in(html or ""),
    )
    if html:
        return Page(document, html)
    tables = [(_headings(table), _table_html(table)) for table in field(record, list, "tables") or ()]
    description = escape(field(record, str, "description") or "")
    lead = f'<div class="shortdescription" style="display:none">{description}</div>\n' if description else ""
    return Page(document, lead + under_headings(tables), whole=False)


def _headings(table: Any) -> list[str]:
    """Recover the headings above a table from its identifier, such as `results.by_state_table2`."""
    path = re.sub(r"_?table[0-9]+$", "", field(table, str, "identifier") or "")
    return [words[:1].upper() + words[1:] for part in path.split(".") if (words := part.replace("_", " ").strip())]


def _table_html(table: Any) -> str:
    head, body, foot = (
        [[field(cell, str, "value") or "" for cell in row] for row in rows if isinstance(row, list)]
        for rows in (field(table, list, part) or () for part in ("headers", "rows", "footers"))
    )
    if not body:  # every row begins with a header cell
        head, body = head[:1], head[1:]
    lines = [_row_html(row, "th") for row in head] + [_row_html(row, "td") for row in body + foot]
    return f'<table class="wikitable">{"".join(lines)}</table>'


def _row_html(texts: list[str], tag: str) -> str:
    """Write a row as HTML. The dump repeats a spanning cell, so repeats merge in a header or if they fill the row."""
    while texts and not texts[-1]:
        texts = texts[:-1]
    spans = tag == "th" or (len(set(texts)) == 1 and any(map(str.isalpha, texts[0])))
    cells = [(text, len(list(run))) for text, run in groupby(texts)] if spans else [(text, 1) for text in texts]
    return "<tr>" + "".join(f'<{tag} colspan="{width}">{escape(text)}</{tag}>' for text, width in cells) + "</tr>"


def is_table(record: Any) -> bool:
    return bool(field(record, str, "title") and field(record, str, "html"))


class ArticleTables:
    """Gathers WTabHTML's lines, one for each table, and makes a page once all of an article's have come."""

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
