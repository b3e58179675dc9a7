"""The types that make up a proof: a source's data, witnesses, and the proof itself."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from vqaforge.core.table import Value

Answer = int | float | str
Edit = tuple[int, str, Answer]  # row from 0, column, new value


@dataclass(frozen=True)
class Data:
    """A source's data: all that its reader sees, less summary rows."""

    columns: tuple[str, ...]
    rows: tuple[tuple[Value, ...], ...]
    measures: tuple[str, ...] | None = None  # numbers that a witness may rewrite; None means every numeric column

    def column(self, name: str) -> list[Value]:
        at = self.columns.index(name)
        return [row[at] for row in self.rows]

    def has_cell(self, row: int, column: str) -> bool:
        return 0 <= row < len(self.rows) and column in self.columns

    def is_numeric(self, name: str) -> bool:
        return isinstance(next((value for value in self.column(name) if value is not None), None), int | float)

    def is_measure(self, name: str) -> bool:
        """Whether the column's cells may become other numbers. All other cells are only swapped."""
        return self.is_numeric(name) and (self.measures is None or name in self.measures)

    def only(self, names: tuple[str, ...]) -> Data:
        measures = self.measures and tuple(name for name in self.measures if name in names)
        return Data(names, tuple(zip(*map(self.column, names), strict=True)), measures)

    def to_json(self) -> dict[str, object]:
        return {"columns": self.columns, "rows": self.rows}


Sources = Mapping[str, Data]
Reads = Mapping[str, tuple[str, ...]]  # for each source, the columns that a query reads
Errors = Mapping[str, Mapping[str, float]]  # by source and column, how far numbers read off a picture may be off


@dataclass(frozen=True)
class Witness:
    """A few edits to one source under which the query returns another option."""

    source: str
    edits: tuple[Edit, ...]
    option: str


@dataclass(frozen=True)
class Proof:
    """A query, its result for each of the four options, and a witness for each wrong one in every source."""

    sql: str
    values: tuple[Answer, ...]
    witnesses: tuple[Witness, ...]


LETTERS = "ABCD"
