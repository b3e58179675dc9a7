"""From a page to its typed tables."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from selectolax.lexbor import LexborHTMLParser

from vqaforge.errors import Rejected
from vqaforge.pages.charts.find import count_charts, find_charts
from vqaforge.pages.charts.plot import latest_points
from vqaforge.pages.grid import Slot, build_grid
from vqaforge.pages.limits import MAX_PAGE_CELLS, check_page
from vqaforge.pages.locate import Located, content_of, count_tables, infobox_rows, locate_tables
from vqaforge.pages.markup import mark_layout, one_line, remove_unseen, text_of
from vqaforge.pages.page import Document, Page
from vqaforge.pages.roles import names_a_rank, role_of
from vqaforge.pages.structure import Structure, find_structure
from vqaforge.pages.table import NUMERIC_TYPES, Cell, Column, Table
from vqaforge.pages.values import type_column

_HEADER_UNIT = re.compile(
    r"[(\[](?:in )?((?:US)?[$£€%]|USD|k?m[²2]?|km/h|mph|mi|ft|sq mi|ha|kg|lbs?|cm|mm|s|MW|°[CF]"
    r"|tonnes|[$£€]? ?(?:million|billion|thousand)s?)[)\]]|(%)"
)
_MEDALS = {"gold": "1", "silver": "2", "bronze": "3", "1st": "1", "2nd": "2", "3rd": "3"}


@dataclass(frozen=True)
class Article:
    """An article's data tables, and the numbers of its charts."""

    document: Document
    tables: tuple[Table, ...]
    infobox: tuple[str, ...] = ()  # the text of each of its rows
    refused: tuple[tuple[str, str], ...] = ()  # the section of each table beyond the limits, and the limit
    charts: tuple[Table, ...] = ()  # numbered on from the tables

    @property
    def sources(self) -> tuple[Table, ...]:
        """All that a question can rest on, by index."""
        return self.tables + self.charts


def count_sources(page: Page) -> int:
    """About how many tables and charts with numbers a page has, without parsing it."""
    return count_tables(page.html) + count_charts(page.html)


def extract_article(page: Page) -> Article:
    """Read every data table of a page, and every chart whose numbers it holds."""
    check_page(page.html)
    content = content_of(LexborHTMLParser(page.html))
    if content is None:
        return Article(page.document, ())
    plotted = [chart.table for chart in find_charts(page, content) if chart.table]
    tables: list[Table] = []
    refused, cells = [], 0
    for found in list(locate_tables(content)):
        try:
            table = _read_table(found, len(tables), page.document.language)
        except Rejected as rejected:
            refused.append((" > ".join(found.section) or "the lead", rejected.detail))
            continue
        if table:
            tables.append(table)
            if (cells := cells + len(table.rows) * len(table.columns)) > MAX_PAGE_CELLS:
                raise Rejected("page-too-large", f"the limit is {MAX_PAGE_CELLS:,} table cells")
    charts = tuple(replace(latest_points(chart), index=index) for index, chart in enumerate(plotted, len(tables)))
    return Article(page.document, tuple(tables), infobox_rows(content), tuple(refused), charts)


def _read_table(found: Located, index: int, language: str) -> Table | None:
    node = found.node
    remove_unseen(node)
    markup = node.html or ""
    if found.holds_table:  # marking the layout would alter the inner tables, which are yet to be read
        node = LexborHTMLParser(markup).css("table")[0]
    mark_layout(node)
    structure = find_structure(build_grid(node))
    if not structure.body or not (found.declared or _looks_like_data(structure)):
        return None
    caption = next((one_line(text_of(child)) for child in node.iter() if child.tag == "caption"), None)
    columns, rows = read_columns(structure, language)
    return Table(
        index=index,
        caption=caption or structure.title,
        section=found.section,
        columns=columns,
        rows=rows,
        summary_rows=tuple(structure.summary_rows),
        regular=structure.regular and not found.holds_table,
        markup=markup,
        place=found.place,
    )


def read_columns(structure: Structure, language: str) -> tuple[tuple[Column, ...], tuple[tuple[Cell, ...], ...]]:
    """What each column holds, and the body's rows with their values."""
    summary = set(structure.summary_rows)
    entities = [at for at in range(len(structure.body)) if at not in summary] or list(range(len(structure.body)))
    columns, cells = [], []
    for at, slots in enumerate(zip(*structure.body, strict=True)):
        column, column_cells = _read_column([row[at] for row in structure.header], slots, entities, language)
        columns.append(column)
        cells.append(column_cells)
    return tuple(columns), tuple(zip(*cells, strict=True))


def _looks_like_data(structure: Structure) -> bool:
    """A table without a class is layout (a bracket, a match report, columns of text) unless headed and well filled."""
    if not structure.header or (not all(slot.heading for slot in structure.header[0]) and len(structure.body) < 2):
        return False
    slots = [slot for row in structure.body for slot in row]
    return sum(bool(slot.text) for slot in slots) * 2 >= len(slots) and sum(len(s.text) for s in slots) < 200 * len(
        slots
    )


def _read_column(
    header: list[Slot], slots: Sequence[Slot], entities: list[int], language: str
) -> tuple[Column, list[Cell]]:
    headers = tuple(dict.fromkeys(filter(None, (one_line(slot.text or slot.picture or "") for slot in header))))
    places = names_a_rank(headers)
    header_width = header[-1].width if header else 1
    texts = [slot.text or _picture_text(slot, places) for slot in slots]
    # `Bye` or `Did not start` across several columns says nothing about any one of them.
    voters = [at for at in entities if slots[at].width <= header_width] or entities
    typed = type_column(texts, voters, language, places=places)
    role = role_of(headers, typed, [texts[at] for at in voters], [typed.values[at] for at in voters])
    unit = typed.unit
    if unit is None and typed.type in NUMERIC_TYPES and (match := _HEADER_UNIT.search(" ".join(headers))):
        unit = match[1] or match[2]
    spread = len(voters) < len(entities) and any(
        slots[at].width > header_width and not isinstance(typed.values[at], str | None) for at in entities
    )
    column = Column(
        headers=headers,
        type="percent" if unit == "%" else typed.type,
        role=role,
        unit=unit,
        expansion=_expansion(header[-1]) if header else None,
        uniform=typed.uniform and not spread,
        merged=len({slots[at] for at in entities if slots[at].text}) < sum(bool(slots[at].text) for at in entities),
    )
    cells = [
        Cell(slot.text, value, slot.link, slot.link_text, slot.width > header_width)
        for slot, value in zip(slots, typed.values, strict=True)
    ]
    return column, cells


def _picture_text(slot: Slot, places: bool) -> str:
    """A cell that holds only a flag or a medal means what the picture shows."""
    if not slot.picture:
        return ""
    return _MEDALS.get(re.split(r"\W", slot.picture.lower())[0], slot.picture) if places else slot.picture


def _expansion(header: Slot) -> str | None:
    if header.node is None or len(header.text) > 6:
        return None
    explained = header.node.css_first("abbr[title], span[title]")
    return (explained.attrs.get("title") or "").strip() or None if explained else None
