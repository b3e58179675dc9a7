"""Which of an article's tables can be sources, and a line that describes each."""

from __future__ import annotations

from itertools import islice

from vqaforge.core.document import Article
from vqaforge.core.errors import OnReject, Rejected
from vqaforge.core.table import Table
from vqaforge.questions.naming import TableName, name_tables
from vqaforge.questions.source import Source
from vqaforge.recipe.sections import PairSettings

_NARROW = 10  # columns


def describe_tables(
    article: Article, settings: PairSettings, on_reject: OnReject, *, pictures: bool = False
) -> dict[int, str]:
    """Describe each table that is fit to be a source, by its index, and reject the others.

    With `pictures`, that includes long and narrow tables, since a map or a chart often goes with a list of countries.
    """
    names = name_tables(article.sources)
    descriptions = {}
    for table in article.sources:
        try:
            _check_fit(table, names.get(table.index), settings, pictures)
            descriptions[table.index] = _describe(Source(table, names[table.index]))
        except Rejected as rejected:
            on_reject(table_item(table.index), rejected)
    return descriptions


def table_item(index: int) -> str:
    """Name a table in rejects, counting from 1 as `vqaforge tables` does."""
    return f"table {index + 1}"


def _check_fit(table: Table, name: TableName | None, settings: PairSettings, pictures: bool) -> None:
    """Reject a table that cannot be a source."""
    rows = len(table.rows) - len(table.summary_rows)
    if not table.regular or not any(column.headers for column in table.columns):
        raise Rejected("irregular-table", "no one set of headers describes its rows")
    characters = sum(len(cell.text) + 1 for row in table.rows for cell in row) if settings.min_characters else 0
    if rows < settings.min_rows or characters < settings.min_characters:
        raise Rejected("table-too-small", f"{rows} rows")
    narrow = pictures and rows <= settings.max_rows_beside_picture and len(table.columns) <= _NARROW
    if (rows > settings.max_rows and not narrow) or len(table.columns) > settings.max_columns:
        raise Rejected("table-too-long", f"{rows} rows and {len(table.columns)} columns")
    if name is None:
        raise Rejected("table-unnamed", "no caption, heading or column tells it from the others")


def _describe(source: Source) -> str:
    """Describe a source in one line, by its caption, section, headers and some keys."""
    table = source.table
    headers = list(dict.fromkeys(field.column.headers[-1] for field in source.fields if field.column.headers))
    key = source.subject or next((field for field in source.fields if field.is_entities), None)
    parts = [table.caption, " > ".join(table.section[-2:]), ", ".join(headers[:6])]
    parts.append(", ".join(map(str, islice(key.counts, 2))) if key else None)
    return ". ".join(part[:80] for part in parts if part)
