"""A page's article, without the skin around it or the controls in it."""

from __future__ import annotations

from selectolax.lexbor import LexborHTMLParser, LexborNode

from vqaforge.pages.limits import check_page
from vqaforge.pages.locate import content_of
from vqaforge.pages.page import Page

_CONTROLS = (
    "script, noscript, template, style, link, meta, title, iframe, object, embed, audio, map, input, button, select, "
    "textarea, nav, h1#firstHeading, h1.firstHeading, h1#section_0, #pcs > header, #pcs-footer-container, "
    "#siteSub, #contentSub, #jump-to-nav, .mw-jump-link, #mw-navigation, #mw-head, #mw-panel, #column-one, #footer, "
    "#catlinks, .printfooter, .mw-indicators, .topicon, .mw-editsection, .editsection, .magnify, .mw-empty-elt, "
    ".mw-collapsible-toggle, .collapseButton, .NavToggle, .toctogglespan, .toctoggle, .mw-tmh-play, "
    ".mwPlayerContainer, .mw-tmh-label, .mw-tmh-playtext, "
    ".pcs-edit-section-link-container, .pcs-collapse-table-collapsed-container, .pcs-collapse-table-collapsed-bottom, "
    ".pagelib_collapse_table_collapsed_container, .pagelib_collapse_table_collapsed_bottom, #coordinates, "
    ".mwe-math-mathml-a11y, annotation, .cite-accessibility-label, .sr-only, .visualhide"
)


def parse_article(page: Page) -> LexborNode:
    """The content of a fresh parse, in which places can be found."""
    check_page(page.html)
    return content_of(LexborHTMLParser(page.html)) or LexborHTMLParser("").css("body")[0]


def remove_controls(content: LexborNode) -> None:
    """Remove what is not the article, or does nothing in a picture. Inline SVG keeps its own styles."""
    drawn = {node.mem_id for node in content.css("svg style")}
    for node in content.css(_CONTROLS):
        if node.mem_id not in drawn and node.mem_id != content.mem_id:
            node.decompose(recursive=False)
