"""Which of an article's tables can be sources, and a line that describes each."""

from __future__ import annotations

from itertools import islice

from vqaforge.errors import OnReject, Rejected
from vqaforge.pages.extract import Article
from vqaforge.pages.table import Table
from vqaforge.questions.naming import Name, name_tables
from vqaforge.questions.source import Source
from vqaforge.recipe import PairSettings


def describe_tables(article: Article, settings: PairSettings, on_reject: OnReject) -> dict[int, str]:
    """The description of each table that is fit to be a source, by its index."""
    names = name_tables(article.sources)
    descriptions = {}
    for table in article.sources:
        try:
            _check_fit(table, names.get(table.index), settings)
            descriptions[table.index] = _describe(Source(table, names[table.index]))
        except Rejected as rejected:
            on_reject(table_item(table.index), rejected)
    return descriptions


def table_item(index: int) -> str:
    """How rejects name a table: counted from 1, as `vqaforge tables` does."""
    return f"table {index + 1}"


def _check_fit(table: Table, name: Name | None, settings: PairSettings) -> None:
    """Reject a table that cannot be a source."""
    rows = len(table.rows) - len(table.summary_rows)
    if not table.regular or not any(column.headers for column in table.columns):
        raise Rejected("irregular-table", "no one set of headers describes its rows")
    characters = sum(len(cell.text) + 1 for row in table.rows for cell in row) if settings.min_characters else 0
    if rows < settings.min_rows or characters < settings.min_characters:
        raise Rejected("table-too-small", f"{rows} rows")
    if rows > settings.max_rows or len(table.columns) > settings.max_columns:
        raise Rejected("table-too-long", f"{rows} rows and {len(table.columns)} columns")
    if name is None:
        raise Rejected("table-unnamed", "no caption, heading or column tells it from the others")


def _describe(source: Source) -> str:
    """A source in a line: caption, section, headers and some keys."""
    table = source.table
    headers = list(dict.fromkeys(field.column.headers[-1] for field in source.fields if field.column.headers))
    key = source.subject or next((field for field in source.fields if field.is_entities), None)
    parts = [table.caption, " > ".join(table.section[-2:]), ", ".join(headers[:6])]
    parts.append(", ".join(map(str, islice(key.counts, 2))) if key else None)
    return ". ".join(part[:80] for part in parts if part)
