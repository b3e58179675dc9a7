"""A record of Wikimedia Enterprise: an article's HTML, or the tables of its Structured Contents."""

from __future__ import annotations

import re
from html import escape
from itertools import groupby
from typing import Any

from vqaforge.core.document import Document, Page
from vqaforge.core.errors import Rejected
from vqaforge.core.json_fields import field
from vqaforge.wiki.sources.dates import day_in, day_of
from vqaforge.wiki.sources.html import (
    categories_in,
    clean_title,
    item_id,
    language_of,
    page_id_in,
    under_headings,
    usual_license,
)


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
    return Page(document, under_headings(tables), whole=False)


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
    """A cell that spans columns is repeated in each. In the body that shows only where it fills the row."""
    while texts and not texts[-1]:
        texts = texts[:-1]
    spans = tag == "th" or (len(set(texts)) == 1 and any(map(str.isalpha, texts[0])))
    cells = [(text, len(list(run))) for text, run in groupby(texts)] if spans else [(text, 1) for text in texts]
    return "<tr>" + "".join(f'<{tag} colspan="{width}">{escape(text)}</{tag}>' for text, width in cells) + "</tr>"
