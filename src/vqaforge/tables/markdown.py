"""A table as Markdown."""

from __future__ import annotations

from selectolax.lexbor import LexborHTMLParser, LexborNode

from vqaforge.tables.grid import Slot, build_grid
from vqaforge.tables.markup import mark_layout, text_of


def markdown_of(table: LexborNode) -> str:
    """Write a table's caption and rows as Markdown, repeating a cell over its span. This alters the table's tree."""
    mark_layout(table)
    caption = [" ".join(text_of(child).split()) + "\n" for child in table.iter() if child.tag == "caption"]
    grid = build_grid(table)
    rows = [f"| {' | '.join(map(_cell, row))} |" for row in grid]
    return "\n".join([*caption, *rows[:1], "|" + " --- |" * len(grid[0]), *rows[1:]] if grid else caption)


def _cell(slot: Slot) -> str:
    text = (slot.text or slot.picture or "").replace("|", "\\|").replace("\n", "<br>")
    return f"~~{text}~~" if slot.struck and text else text


def table_markdown(html: bytes) -> str:
    """Write an evidence page's table as Markdown, under its headings."""
    page = LexborHTMLParser(html)
    return "\n\n".join(filter(None, (*(one.text() for one in page.css("h1")), markdown_of(page.css("table")[0]))))
