"""The cells that a proof uses, and where they are in the table that the reviewer sees."""

from __future__ import annotations

from contextlib import closing
from itertools import takewhile
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from vqaforge.errors import Rejected
from vqaforge.pages.columns import caption_of, read_columns
from vqaforge.pages.grid import build_grid
from vqaforge.pages.markup import mark_layout
from vqaforge.pages.structure import find_structures
from vqaforge.pages.table import Value
from vqaforge.questions.proof.data import Data, Sources
from vqaforge.questions.proof.sandbox import Sandbox
from vqaforge.questions.source import column_ids


class Used(NamedTuple):
    """What a query does with one source."""

    columns: tuple[str, ...]  # that it reads
    rows: tuple[int, ...]  # that it cannot do without; or, where rows tie, each that is enough alone


def used_cells(sql: str, sources: Sources) -> dict[str, Used]:
    """For each source. Raises `Rejected` if the query does not run."""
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

        return {name: Used(reads[name], rows(name, False) or rows(name, True)) for name in sources}


def find_cells(table: LexborNode, language: str, data: Data, columns: tuple[str, ...]) -> list[list[int]] | None:
    """For each row of the data, the number of each column's `td` or `th`; None unless the table reads as the data.

    The table's tree is altered.
    """
    numbers = {cell.mem_id: number for number, cell in enumerate(table.css("td, th"))}
    mark_layout(table)
    try:
        [structure] = find_structures(build_grid(table), language)
    except (Rejected, ValueError):
        return None
    entities = sorted(set(range(len(structure.body))) - set(structure.summary_rows))
    if len(entities) != len(data.rows):
        return None
    described, body = read_columns(structure, caption_of(table, structure), language)
    rows = [body[at] for at in entities]
    places = column_ids(described, rows)
    if not places.keys() >= set(columns):
        return None
    for name in columns:
        if not all(_fits(row[places[name]].value, value) for row, value in zip(rows, data.column(name), strict=True)):
            return None
    slots = ([structure.body[at][places[name]] for name in columns] for at in entities)
    return [[numbers[slot.node.mem_id] if slot.node else -1 for slot in row] for row in slots]


def _fits(read: Value, stored: Value) -> bool:
    """Names and dates are stored in other spellings, but a number is itself."""
    return not (isinstance(read, int | float) and isinstance(stored, int | float)) or read == stored
