"""A table as a typed grid."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from selectolax.lexbor import LexborNode

Value = int | float | str | None
ColumnType = Literal["number", "percent", "money", "duration", "date", "text"]
Form = Literal["table", "line", "bar", "pie"]
Role = Literal["key", "measure", "rank", "identifier", "date", "category"]
NUMERIC_TYPES = frozenset({"number", "percent", "money", "duration"})


@dataclass(frozen=True)
class Locator:
    """One of the matches of a selector in the article's content, counted before anything is removed from it."""

    selector: str
    ordinal: int

    def find(self, content: LexborNode) -> LexborNode:
        """Find the element again in a fresh parse of the same page."""
        return content.css(self.selector)[self.ordinal]


class Cell(NamedTuple):
    """One slot of the grid. A spanning cell fills each slot that it covers."""

    text: str  # as printed, without hidden text and footnote marks
    value: Value  # a number, seconds, an ISO date, the text itself, or None for a blank or a dash
    link: str | None = None  # title of the article that the cell's main link leads to
    link_text: str | None = None  # the words of that link
    wide: bool = False  # the cell spans more columns than its header does
    unread: bool = False  # it may hold a value, but not one that we can be sure of: `MAX`, `~400`, `77,460/Na`


@dataclass(frozen=True)
class Column:
    headers: tuple[str, ...]  # outermost header first
    type: ColumnType
    role: Role
    unit: str | None = None
    expansion: str | None = None  # what an abbreviated header stands for, where the page says
    scale: int = 0  # 6 if its values count millions
    uniform: bool = True  # so few of its cells are unread that the rest can serve as values
    merged: bool = False  # some cell is shared by several rows
    plotted: bool = False  # it is a series of a chart, and so a quantity whatever its name

    @property
    def name(self) -> str:
        return " / ".join(self.headers)


@dataclass(frozen=True)
class Table:
    """A data table of an article, or the numbers of one of its charts."""

    index: int  # place among the article's data tables, from 0
    caption: str | None
    section: tuple[str, ...]  # the headings above it, outermost first
    columns: tuple[Column, ...]
    rows: tuple[tuple[Cell, ...], ...]  # the body, summary rows included
    summary_rows: tuple[int, ...]  # totals, subheadings and notes: rows that are not entities
    regular: bool  # its markup has no other header, and no cell holds a table
    markup: str  # the page's HTML for it, not yet safe to show
    place: Locator
    form: Form = "table"  # how the page shows it
    unsure_rows: tuple[int, ...] = ()  # summary rows that a reader might take for entities, and the reverse
    upright: bool = False  # its rows are known to be entities, so it is not turned even if its columns are periods

    @property
    def data_rows(self) -> list[tuple[Cell, ...]]:
        summary = set(self.summary_rows)
        return [row for index, row in enumerate(self.rows) if index not in summary]

    def to_data(self) -> dict[str, Any]:
        """Return the column names and the cells' values, and nothing else."""
        return {"columns": [c.name for c in self.columns], "rows": [[cell.value for cell in row] for row in self.rows]}

    def to_json(self) -> dict[str, Any]:
        """Return the table as `vqaforge tables --json` prints it, without its source."""
        return {
            "form": self.form,
            "caption": self.caption,
            "section": list(self.section),
            "columns": list(map(_column_json, self.columns)),
            "rows": [[_cell_json(cell) for cell in row] for row in self.rows],
            "summary_rows": list(self.summary_rows),
            "unsure_rows": list(self.unsure_rows),
        }


def _column_json(column: Column) -> dict[str, Value]:
    fields = {"name": column.name, "type": column.type, "role": column.role, "unit": column.unit}
    return {**fields, "scale": column.scale} if column.scale else {**fields}


def _cell_json(cell: Cell) -> dict[str, Value]:
    rare = {"link": cell.link, "unread": cell.unread}
    return {"text": cell.text, "value": cell.value} | {name: value for name, value in rare.items() if value}
