"""The cells that a query uses, and where a table's page shows them.

A cell's number is its place among the table's `td` and `th` elements, from 0.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from itertools import takewhile
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from vqaforge.core.errors import Rejected
from vqaforge.core.table import Locator, Table, Value
from vqaforge.proof.data import Data, Sources
from vqaforge.proof.sandbox import Sandbox
from vqaforge.questions.field import fields_of
from vqaforge.tables.columns import caption_of, read_columns
from vqaforge.tables.grid import build_grid
from vqaforge.tables.markup import mark_layout
from vqaforge.tables.shapes import Origin, own_origins, traced_shape
from vqaforge.tables.structure import Structure, find_structures

NOWHERE = -1  # the number of a cell that the table does not have


class UsedCells(NamedTuple):
    columns: tuple[str, ...]  # that it reads
    rows: tuple[int, ...]  # that it cannot do without; or, where rows tie, each that is enough alone


def used_cells(sql: str, sources: Sources) -> dict[str, UsedCells]:
    """Return, for each source, what the query uses of it. Raises `Rejected` if the query does not run."""
    with closing(Sandbox(sources)) as sandbox:
        key, reads = sandbox.value(sql), sandbox.reads

        def holds(source: str, row: int, alone: bool) -> bool:
            with sandbox.without(source, row, others=alone):
                try:
                    return sandbox.value(sql) == key
                except Rejected:
                    return False

        def rows(source: str, alone: bool) -> tuple[int, ...]:
            every = takewhile(lambda _: not sandbox.exhausted, range(len(sources[source].rows)))
            return tuple(row for row in every if holds(source, row, alone) == alone)

        return {name: UsedCells(reads[name], rows(name, False) or rows(name, True)) for name in sources}


def cell_numbers(html: str, data: Data, cells: Iterable[tuple[int, str]], *, composed: bool) -> list[int] | None:
    """Return the number that each cell of the data has on its evidence page, or None if any cannot be found."""
    page, wanted = LexborHTMLParser(html), list(cells)
    if (table := page.css_first("table")) is None or not all(data.has_cell(*cell) for cell in wanted):
        return None
    columns = tuple(dict.fromkeys(column for _, column in wanted))
    language = page.css("html")[0].attributes.get("lang") or "en"
    if (
        found := composed_cells(table, data, columns) if composed else find_cells(table, language, data, columns)
    ) is None:
        return None
    numbers = [found[row][columns.index(column)] for row, column in wanted]
    return None if NOWHERE in numbers else numbers


def composed_cells(table: LexborNode, data: Data, columns: tuple[str, ...]) -> list[list[int]] | None:
    """Do as `find_cells` does for a table that we composed, which is its data under one row of headers."""
    width = len(data.columns)
    if len(table.css("td, th")) != width * (len(data.rows) + 1):
        return None
    return [[width * (row + 1) + data.columns.index(name) for name in columns] for row in range(len(data.rows))]


def find_cells(table: LexborNode, language: str, data: Data, columns: tuple[str, ...]) -> list[list[int]] | None:
    """Return, for each row of the data, the number of each column's cell. The table's tree is altered.

    Returns None unless the table reads as the data, either as it stands or once it is brought into shape.
    """
    numbers = {cell.mem_id: number for number, cell in enumerate(table.css("td, th"))}
    mark_layout(table)
    try:
        [structure] = find_structures(build_grid(table), language)
    except (Rejected, ValueError):
        return None
    caption = caption_of(table, structure)
    described, body = read_columns(structure, caption, language)
    summaries, unsure = tuple(structure.summary_rows), tuple(structure.unsure_rows)
    read = Table(0, caption, (), described, body, summaries, True, "", Locator("table", 0), unsure_rows=unsure)
    for shaped, origins in (traced_shape(read, language), (read, own_origins(read))):
        if (places := _places(shaped, data, columns)) is not None:
            rows = (row for at, row in enumerate(origins) if at not in shaped.summary_rows)
            return [[_number(structure, row[at], numbers) for at in places] for row in rows]
    return None


def _places(table: Table, data: Data, columns: Sequence[str]) -> list[int] | None:
    """Return the index of each column in the table, if those columns hold what the data does."""
    fields = {field.id: field for field in fields_of(table)}
    if len(table.data_rows) != len(data.rows) or not fields.keys() >= set(columns):
        return None
    for name in columns:
        if not all(_fits(cell.value, value) for cell, value in zip(fields[name].cells, data.column(name), strict=True)):
            return None
    return [fields[name].place for name in columns]


def _fits(read: Value, stored: Value) -> bool:
    """Compare a cell with the data. Only numbers count, since names and dates are stored in other spellings."""
    return not (isinstance(read, int | float) and isinstance(stored, int | float)) or read == stored


def _number(structure: Structure, origin: Origin, numbers: Mapping[int, int]) -> int:
    row, column = origin
    if row is None:
        slot = next(line[column] for line in reversed(structure.header) if line[column].text or line[column].picture)
    else:
        slot = structure.body[row][column]
    return numbers[slot.node.mem_id] if slot.node else NOWHERE
