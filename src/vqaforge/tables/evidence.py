"""A table as its reader gets it: as a safe HTML page of its own, or as Markdown."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

import nh3
from selectolax.lexbor import LexborHTMLParser, LexborNode

from vqaforge.core.document import Document
from vqaforge.core.table import Table
from vqaforge.tables.grid import Slot, build_grid
from vqaforge.tables.markup import mark_layout, picture_text, text_of

_TAGS = {
    "table", "caption", "thead", "tbody", "tfoot", "tr", "th", "td", "abbr", "b", "br", "dd", "del", "div", "dl", "dt",
    "em", "font", "hr", "i", "li", "ol", "p", "s", "small", "span", "strike", "strong", "sub", "sup", "u", "ul",
}  # fmt: skip
_CELL = {"colspan", "rowspan", "scope", "align", "bgcolor", "style"}
_ATTRIBUTES = {
    "td": _CELL,
    "th": _CELL,
    "tr": _CELL,
    "table": {"style"},
    "span": {"style", "title"},
    "div": {"style"},
    "small": {"style"},
    "b": {"style"},
    "font": {"color"},
    "abbr": {"title"},
}
_STYLES = {
    "background", "background-color", "color", "font-style", "font-weight", "text-align", "text-decoration",
    "text-decoration-line",
}  # fmt: skip
_FETCHES = re.compile(r"\\|(?<!rgb)(?<!rgba)(?<!hsl)\(", re.IGNORECASE)  # url(), image-set() and escapes of them
_LONGEST_ICON = 32  # characters; a longer text describes a photograph
_PAGE = """<!DOCTYPE html>
<html lang="{language}">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title>
<style>
body {{ font: 14px/1.5 sans-serif; color: #202122; background: #fff; margin: 16px }}
h1 {{ font-size: 16px }}
table {{ border-collapse: collapse; background: #f8f9fa }}
caption {{ font-weight: bold }}
th, td {{ border: 1px solid #a2a9b1; padding: 3px 6px }}
th:not([bgcolor]) {{ background: #eaecf0 }}
</style>
</head>
<body>
<h1>{title}</h1>
{table}
</body>
</html>
"""


@dataclass(frozen=True)
class ComposedTable:
    """Some columns and rows of a page's table, as text."""

    section: tuple[str, ...]
    caption: str
    headers: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    note: str = ""  # a small line at the foot


def evidence_html(table: Table, document: Document) -> str:
    """Make a page of a table under its headings, without scripts, links or images, so nothing runs or is fetched."""
    tree = LexborHTMLParser(table.markup)
    for cell in tree.css("td, th"):
        # A flag or a medal that stands alone is the cell's content.
        if (image := cell.css_first("img[alt]")) and not cell.text().strip():
            image.replace_with(text if len(text := picture_text(image)) <= _LONGEST_ICON else "")
    return _page(clean_table(tree.css("table")[0].html or ""), table.section, document)


def composed_html(composed: ComposedTable, document: Document) -> str:
    """Make a page like that of `evidence_html`, of a table that we have composed."""

    def row(tag: str, texts: Sequence[str]) -> str:
        return f"<tr>{''.join(f'<{tag}>{escape(text)}</{tag}>' for text in texts)}</tr>\n"

    caption = f"<caption>{escape(composed.caption)}</caption>\n" if composed.caption else ""
    body = "".join(row("td", texts) for texts in composed.rows)
    note = f"\n<p><small>{escape(composed.note)}</small></p>" if composed.note else ""
    return _page(f"<table>\n{caption}{row('th', composed.headers)}{body}</table>{note}", composed.section, document)


def _page(table: str, section: Sequence[str], document: Document) -> str:
    title = " › ".join(filter(None, (document.shown_title, *section)))
    return _PAGE.format(language=escape(document.language), title=escape(title), table=table)


def clean_table(html: str) -> str:
    cleaned = nh3.clean(
        html,
        tags=_TAGS,
        attributes=_ATTRIBUTES,
        attribute_filter=lambda _, name, value: None if name == "style" and _FETCHES.search(value) else value,
        filter_style_properties=_STYLES,
    )
    return re.sub(r'\n\s+|(?<=<span) style=""', lambda match: "\n" * match[0].startswith("\n"), cleaned)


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
    """Write the table of an evidence page as Markdown, under its headings."""
    page = LexborHTMLParser(html)
    return "\n\n".join(filter(None, (*(one.text() for one in page.css("h1")), markdown_of(page.css("table")[0]))))
