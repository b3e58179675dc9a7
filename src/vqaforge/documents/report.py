"""An HTML report as a page: its title, headings and tables, without the site around them."""

from __future__ import annotations

import re
from dataclasses import replace
from html import escape

from selectolax.lexbor import LexborHTMLParser, LexborNode

from vqaforge.core.document import Document, Page
from vqaforge.core.page_limits import check_page
from vqaforge.core.titles import choose_title
from vqaforge.tables.markup import seen_text

_NOT_CONTENT = (
    "script, style, noscript, template, nav, img, svg, canvas, iframe, object, video, [role=navigation], "
    ".sr-only, .visually-hidden, .d-none, .hidden, .header-section-number, .section-number"
)
_HEADINGS = "h1, h2, h3, h4, h5, h6"
_PERMALINKS = frozenset("¶#§🔗")
_NUMBERED_CAPTION = re.compile(r"\s*Table [A-Z]?\d[\d.]*[a-z]?\s*[:.–—-]\s*\S.{0,200}", re.DOTALL)
_KEPT_ATTRIBUTES = frozenset({"colspan", "rowspan", "scope", "style", "hidden", "align", "bgcolor"})


def report_page(html: str, document: Document) -> Page:
    """Make a page of a report. The `document` has the file's name for a title, and the language to assume."""
    check_page(html)
    tree = LexborHTMLParser(html)
    body = tree.body or tree.css("html")[0]
    for node in body.css(_NOT_CONTENT):
        node.decompose(recursive=False)
    for heading in body.css(_HEADINGS):
        _drop_permalink(heading)
    for table in body.css("table"):
        _take_caption(table)
    titles = [*map(seen_text, body.css("h1")[:1]), *(node.text() for node in tree.css("head title")[:1])]
    language = (tree.css("html")[0].attributes.get("lang") or "").partition("-")[0].lower()
    for node in body.css("*"):  # a site's classes mean other things than a wiki's, and its links may be local paths
        for name in node.attributes.keys() - _KEPT_ATTRIBUTES:
            del node.attrs[name]
    document = replace(
        document,
        title=choose_title(titles, document.title),
        language=language if language.isascii() and language.isalpha() else document.language,
    )
    return Page(document, _with_one_h1(body.inner_html or ""))


def _drop_permalink(heading: LexborNode) -> None:
    for link in heading.css("a"):
        if link.text().strip() in _PERMALINKS:
            link.decompose(recursive=False)
    heading.inner_html = escape(seen_text(heading).rstrip("¶ "))


def _take_caption(table: LexborNode) -> None:
    """Give a table the caption of its figure, or the line such as `Table 2: Sales` that stands just above it."""
    if table.css_first("caption") or not table.first_child:
        return
    figure = next((node for node in (table.parent, table.parent and table.parent.parent) if _is_figure(node)), None)
    label = figure.css_first("figcaption") if figure else _line_above(table)
    if label and (figure or _NUMBERED_CAPTION.fullmatch(label.text())):
        table.inner_html = f"<caption>{escape(seen_text(label))}</caption>{table.inner_html}"
        label.inner_html = ""


def _is_figure(node: LexborNode | None) -> bool:
    return node is not None and node.tag == "figure"


def _line_above(table: LexborNode) -> LexborNode | None:
    for start in (table, table.parent):  # a table is often wrapped, so that it can scroll
        node = start and start.prev
        while node is not None and not node.text().strip():
            node = node.prev
        if node is not None:
            return node if node.tag == "p" else None
    return None


def _with_one_h1(html: str) -> str:
    """Move the headings below a second `h1` down a level, since on a page only the title is an `h1`."""
    later = [match.start() for match in re.finditer("<h1[ >]", html)][1:2]
    start = later[0] if later else len(html)
    return html[:start] + re.sub(r"<(/?)h([1-5])\b", lambda tag: f"<{tag[1]}h{int(tag[2]) + 1}", html[start:])
