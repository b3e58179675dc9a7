"""An evidence table in the other forms in which a model can be shown it."""

from __future__ import annotations

from selectolax.lexbor import LexborHTMLParser

from vqaforge.pages.plain import markdown_of


def table_markdown(html: bytes) -> str:
    """Under its headings."""
    page = LexborHTMLParser(html)
    return "\n\n".join(filter(None, (*(one.text() for one in page.css("h1")), markdown_of(page.css("table")[0]))))
