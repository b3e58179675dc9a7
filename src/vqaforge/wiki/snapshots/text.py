"""A page's prose as plain text, in the form of a TextExtracts extract."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from selectolax.lexbor import LexborNode

from vqaforge.core.document import Page
from vqaforge.core.errors import Rejected
from vqaforge.tables.markdown import markdown_of
from vqaforge.tables.markup import copy_of, mark_layout, remove_unseen, text_of
from vqaforge.wiki.pages.locate import locate_tables
from vqaforge.wiki.snapshots.article import parse_article, remove_controls, reveal

_NOT_PROSE = (
    "table, figure, svg, video, wiki-chart, .mw-graph, .thumb, .gallery, .barbox, .smooth-pie-container, div.chart, "
    ".locmap, .legend, .timeline-wrapper, #toc, .toc, .hatnote, .dablink, .rellink, .navbox, .infobox, .infobox_v3, "
    ".sidebar, .side-box, .NavFrame, .metadata, .noprint, .noexcerpt, .shortdescription, .error, .references, "
    ".reflist, .mw-references-wrap, [role=navigation], [role=note]"
)
_LEVELS = {f"h{level}": level for level in range(1, 7)}
_LINE = "\ue002"  # a break that outlasts the collapsing of white space
_MARK = "\ue001"  # once for each level, before a heading


def page_text(page: Page, *, tables: bool = False) -> str:
    """The text that came with the page, or else its title, headings and prose. Sections left empty are dropped.

    With `tables` it is always made from the page, and has each table of data in its place, as Markdown.
    """
    if page.text and page.text.strip() and not tables:
        return page.text
    content = parse_article(page)
    for formula in content.css(".mwe-math-element"):
        for source in formula.css("annotation"):
            source.decompose(recursive=False)
        formula.replace_with("".join(formula.text().split()))
    remove_controls(content)
    reveal(content, ())
    for found in list(locate_tables(content)) if tables else ():
        if not found.holds_table:
            _write_out(found.node, content)
    for node in content.css(_NOT_PROSE):
        if node.mem_id != content.mem_id:
            node.decompose(recursive=False)
    remove_unseen(content)
    for node in content.css("h1, h2, h3, h4, h5, h6, pre, blockquote, summary, section"):
        node.insert_before(_LINE + _MARK * _LEVELS.get(node.tag or "", 0))
        node.insert_after(_LINE)
    mark_layout(content)
    lines = [line.strip() for line in text_of(content).replace(_LINE, "\n").splitlines()]
    return "\n".join([page.document.title, "", *_with_headings(lines)]).replace("\n\n\n", "\n\n").strip()


def _write_out(table: LexborNode, content: LexborNode) -> None:
    """Insert a table as Markdown before the outermost table that it is in, since tables are then dropped."""
    remove_unseen(copy := copy_of(table))
    place = above = table
    while (parent := above.parent) is not None and parent.mem_id != content.mem_id:
        place, above = parent if parent.tag == "table" else place, parent
    with suppress(Rejected):  # too large, and so no source either
        place.insert_before(_LINE + markdown_of(copy.css("table")[0]).replace("\n", _LINE) + _LINE)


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
