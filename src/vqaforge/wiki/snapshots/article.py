"""A page's article as a reader would open it, with no skin, controls or collapsed parts, and its plain text."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress

from selectolax.lexbor import LexborHTMLParser, LexborNode

from vqaforge.core.document import Page
from vqaforge.core.errors import Rejected
from vqaforge.core.page_limits import check_page
from vqaforge.core.table import Locator
from vqaforge.tables.evidence import markdown_of
from vqaforge.tables.markup import copy_of, mark_layout, remove_unseen, text_of
from vqaforge.wiki.pages.locate import content_of, locate_tables
from vqaforge.wiki.snapshots.sanitise import HIDING, clean_style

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
_CONTAINERS = (
    "section, details, .mw-collapsible, .collapsible, .NavFrame, .NavContent, .mw-collapsible-content, "
    ".collapsible-content, .collapsible-block, .pcs-collapse-table-content, .switcher-container > div"
)
_ROWS = 'table[class*="collaps"] > *, table[class*="collaps"] > * > tr'
_DATA = (
    "table.wikitable, table.sortable, table.infobox, .barbox, .PieChartTemplate, .smooth-pie-container, .smooth-pie, "
    "div.chart, wiki-chart, .mw-graph"
)
_CLOSED = re.compile(r"(?<!\S)(?:mw-collapsed|collapsed|autocollapse)(?!\S)")
_LENGTH = re.compile(r"height:[0-9.]+(?:px|r?em)")
_NOT_PROSE = (
    "table, figure, svg, video, wiki-chart, .mw-graph, .thumb, .gallery, .barbox, .smooth-pie-container, div.chart, "
    ".locmap, .legend, .timeline-wrapper, #toc, .toc, .hatnote, .dablink, .rellink, .navbox, .infobox, .infobox_v3, "
    ".sidebar, .side-box, .NavFrame, .metadata, .noprint, .noexcerpt, .shortdescription, .error, .references, "
    ".reflist, .mw-references-wrap, [role=navigation], [role=note]"
)
_LEVELS = {f"h{level}": level for level in range(1, 7)}
_LINE = "\ue002"  # a break that outlasts the collapsing of white space
_MARK = "\ue001"  # once for each level, before a heading


def parse_article(page: Page) -> LexborNode:
    """Parse the page afresh and return its content, in which a `Locator` can find its element."""
    check_page(page.html)
    return content_of(LexborHTMLParser(page.html)) or LexborHTMLParser("").css("body")[0]


def remove_controls(content: LexborNode) -> None:
    """Remove what is not the article, or does nothing in a picture. Inline SVG keeps its own styles."""
    drawn = {node.mem_id for node in content.css("svg style")}
    for node in content.css(_CONTROLS):
        if node.mem_id not in drawn and node.mem_id != content.mem_id:
            node.decompose(recursive=False)


def lineage(node: LexborNode | None) -> Iterator[LexborNode]:
    """The element and those around it, inside the body."""
    while node is not None and node.is_element_node and node.tag not in ("body", "html"):
        yield node
        node = node.parent


def restyle(node: LexborNode, *added: str, without: Iterable[str] = ()) -> None:
    kept = [one for one in clean_style(node.attrs.get("style") or "") if one not in without]
    node.attrs["style"] = ";".join([*kept, *added])


def reveal(content: LexborNode, sources: Iterable[LexborNode]) -> set[int]:
    """Open all that is collapsed or holds data. Gives the `mem_id`s of the elements that nothing may hide."""
    shown = {node.mem_id: node for node in content.css(f"{_CONTAINERS}, {_ROWS}")}
    shown |= _with_ancestors([*content.css(_DATA), *sources])
    for node in shown.values():
        attributes = node.attributes
        if "hidden" in attributes:
            del node.attrs["hidden"]
        if attributes.get("style"):
            restyle(node, without=HIDING)
        if attributes.get("class"):
            node.attrs["class"] = _CLOSED.sub("", attributes["class"] or "")
        if node.tag == "details":
            node.attrs["open"] = ""
    around = [node.parent for node in [*content.css("table"), *content.css(_DATA)]]
    scrolling = [node for node in content.css('[style*="overflow" i]') if "overflow:visible" in _style(node)]
    for node in [*_with_ancestors(around).values(), *scrolling]:
        if node.tag in ("div", "section", "center", "blockquote", "pre", "ul", "ol", "dl", "dd", "li"):
            _unclip(node)
    return set(shown)


def _with_ancestors(nodes: Iterable[LexborNode | None]) -> dict[int, LexborNode]:
    found: dict[int, LexborNode] = {}
    for start in nodes:
        for node in lineage(start):
            if node.mem_id in found:
                break
            found[node.mem_id] = node
    return found


def _unclip(node: LexborNode) -> None:
    """Let a box grow to what it holds. The stylesheet does the rest, by the attribute."""
    if "data-open" in node.attrs:
        return
    node.attrs["data-open"] = ""
    if style := _style(node):
        added = [f"min-{one}" for one in style if _LENGTH.fullmatch(one)]
        names = {one.partition(":")[0] for one in style}
        if names & {"overflow", "overflow-x"} and names & {"width", "max-width"}:
            added += ["min-width:-webkit-min-content"]
        restyle(node, *added)


def _style(node: LexborNode) -> tuple[str, ...]:
    return clean_style(node.attrs.get("style") or "")


def page_text(page: Page, *, tables: bool = False, rewritten: Mapping[Locator, str] = {}) -> str:
    """The text that came with the page, or else its title, headings and prose. Sections left empty are dropped.

    With `tables` it is always made from the page, and has each table of data in its place, as Markdown.
    `rewritten` has other text for some of them. That of a place which is no table comes at the end.
    """
    if page.text and page.text.strip() and not tables:
        return page.text
    content = parse_article(page)
    waiting = {place.find(content).mem_id: text for place, text in rewritten.items()}
    for formula in content.css(".mwe-math-element"):
        for source in formula.css("annotation"):
            source.decompose(recursive=False)
        formula.replace_with("".join(formula.text().split()))
    remove_controls(content)
    reveal(content, ())
    for found in list(locate_tables(content)) if tables else ():
        if not found.holds_table:
            _write_out(found.node, content, waiting.pop(found.node.mem_id, None))
    for node in content.css(_NOT_PROSE):
        if node.mem_id != content.mem_id:
            node.decompose(recursive=False)
    remove_unseen(content)
    for node in content.css("h1, h2, h3, h4, h5, h6, pre, blockquote, summary, section"):
        node.insert_before(_LINE + _MARK * _LEVELS.get(node.tag or "", 0))
        node.insert_after(_LINE)
    mark_layout(content)
    lines = [line.strip() for line in text_of(content).replace(_LINE, "\n").splitlines()]
    return (
        "\n".join([page.document.title, "", *_with_headings(lines), *waiting.values()])
        .replace("\n\n\n", "\n\n")
        .strip()
    )


def _write_out(table: LexborNode, content: LexborNode, instead: str | None) -> None:
    """Insert a table's Markdown, or other text, before the outermost table around it, as tables are then dropped."""
    remove_unseen(copy := copy_of(table))
    place = above = table
    while (parent := above.parent) is not None and parent.mem_id != content.mem_id:
        place, above = parent if parent.tag == "table" else place, parent
    with suppress(Rejected):  # too large, and so no source either
        text = markdown_of(copy.css("table")[0]) if instead is None else instead
        place.insert_before(_LINE + text.replace("\n", _LINE) + _LINE)


def _with_headings(lines: list[str]) -> Iterator[str]:
    """The lines, with each heading written only once some text comes under it."""
    waiting: list[tuple[int, str]] = []
    for line in lines:
        words = line.lstrip(_MARK)
        if level := len(line) - len(words):
            waiting = [*(above for above in waiting if above[0] < level), (level, words.strip())]
        elif words:
            yield from (f"\n{'=' * rank} {heading} {'=' * rank}" for rank, heading in waiting if heading)
            yield words
            waiting = []
