"""From a page to its typed tables."""

from __future__ import annotations

from dataclasses import replace

from selectolax.lexbor import LexborHTMLParser

from vqaforge.core.document import Article, Document, Page
from vqaforge.core.errors import Rejected
from vqaforge.core.page_limits import check_page
from vqaforge.core.table import Table
from vqaforge.tables.breakdowns import parts_of
from vqaforge.tables.columns import caption_of, read_columns
from vqaforge.tables.documents import in_context
from vqaforge.tables.grid import build_grid
from vqaforge.tables.markup import mark_layout, remove_unseen, spell_out
from vqaforge.tables.plot import latest_points
from vqaforge.tables.structure import Structure, find_structures
from vqaforge.wiki.pages.charts import count_charts, find_charts
from vqaforge.wiki.pages.locate import LocatedTable, content_of, count_tables, infobox_rows, locate_tables, read_lead

MAX_PAGE_CELLS = 2_000_000  # in all of a page's tables, spans expanded


def count_sources(page: Page) -> int:
    """About how many tables and charts with numbers a page has, without parsing it."""
    return count_tables(page.html) + count_charts(page.html)


def extract_article(page: Page) -> Article:
    """Read every data table of a page, and every chart whose numbers it holds."""
    check_page(page.html)
    content = content_of(LexborHTMLParser(page.html))
    if content is None:
        return Article(page.document, ())
    lead = read_lead(content)  # before reading the tables removes hidden text
    plotted = [chart.table for chart in find_charts(page, content) if chart.table]
    tables: list[Table] = []
    refused, cells = [], 0
    for located in list(locate_tables(content)):
        try:
            parts = _read_table(located, len(tables), page.document)
        except Rejected as rejected:
            refused.append((" > ".join(located.section) or "the lead", rejected.detail))
            continue
        for table in parts:
            tables.append(table)
            if (cells := cells + len(table.rows) * len(table.columns)) > MAX_PAGE_CELLS:
                raise Rejected("page-too-large", f"the limit is {MAX_PAGE_CELLS:,} table cells")
    charts = tuple(replace(latest_points(chart), index=index) for index, chart in enumerate(plotted, len(tables)))
    return Article(page.document, tuple(tables), infobox_rows(content), tuple(refused), charts, lead, page.left_out)


def _read_table(located: LocatedTable, first_index: int, document: Document) -> list[Table]:
    """Read one table for each header that the element has, or none if it only lays out the page."""
    node, language = located.node, document.language
    spell_out(node)
    remove_unseen(node)
    markup = node.html or ""
    if located.holds_table:  # marking the layout would alter the inner tables, which are yet to be read
        node = LexborHTMLParser(markup).css("table")[0]
    mark_layout(node)
    of_a_document = document.kind == "document"  # in which only the tables that we made of sheets are `declared`
    structures = find_structures(build_grid(node), language, one_header=of_a_document and located.declared)
    if not structures or not (located.declared or _looks_like_data(structures[0])):
        return []
    caption = caption_of(node, structures[0])
    parts = [(caption, structure) for structure in structures]
    if of_a_document:
        parts = [
            (caption if part is whole else ", ".join(filter(None, (caption, part.title))), part)
            for whole in structures
            for part in parts_of(whole, language)
        ]
    tables = [
        Table(
            index,
            title,
            located.section,
            *read_columns(structure, caption, language),
            summary_rows=tuple(structure.summary_rows),
            unsure_rows=tuple(structure.unsure_rows),
            regular=len(parts) == 1 and not located.holds_table,
            markup=markup,
            place=located.place,
        )
        for index, (title, structure) in enumerate(parts, first_index)
    ]
    return [in_context(table, document.title) for table in tables] if of_a_document else tables


def _looks_like_data(structure: Structure) -> bool:
    """Whether a table without a class has a header and is well filled. Otherwise it is layout, such as a bracket."""
    if not structure.header or (not all(slot.heading for slot in structure.header[0]) and len(structure.body) < 2):
        return False
    slots = [slot for row in structure.body for slot in row]
    filled, characters = sum(bool(slot.text) for slot in slots), sum(len(slot.text) for slot in slots)
    return filled * 2 >= len(slots) and characters < 200 * len(slots)
