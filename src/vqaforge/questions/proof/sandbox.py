"""Running a stranger's SQL: read-only, repeatable, and bounded in time and memory."""

from __future__ import annotations

import math
import re
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from vqaforge.errors import Rejected
from vqaforge.questions.proof.data import Answer, Data, Edit, Sources

MAX_SQL_LENGTH = 4_000
MAX_STEPS = 500_000  # of SQLite's virtual machine, for one query
MAX_TOTAL_STEPS = 50_000_000  # for all the queries of one proof
_STEPS_PER_TICK = 1_000
_MAX_VALUE_BYTES = 100_000
_IDENTIFIER = re.compile(r"[a-z_][a-z0-9_]*")
# Nothing that reads a clock, draws a random number, allocates at will, depends on the order of rows, or makes a
# number of a missing value.
_FUNCTIONS = frozenset(
    "abs avg count iif instr length like lower ltrim max min nullif round rtrim "  # noqa: SIM905
    "substr substring sum trim upper".split()
)


class Sandbox:
    """The sources as tables of an in-memory database, without declared types."""

    def __init__(self, sources: Sources) -> None:
        self.sources = sources
        self._read: dict[str, dict[str, None]] = {name: {} for name in sources}
        self._editing = False
        self._ticks = self._deadline = 0
        self._db = sqlite3.connect(":memory:")
        self._db.execute("PRAGMA temp_store = MEMORY")
        for name, data in sources.items():
            _check_shape(name, data)
            columns = ", ".join(f'"{column}"' for column in data.columns)
            self._db.execute(f"CREATE TABLE {name} ({columns})")
            self._db.executemany(f"INSERT INTO {name} VALUES ({', '.join('?' * len(data.columns))})", data.rows)
        self._db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _MAX_VALUE_BYTES)
        self._db.setlimit(sqlite3.SQLITE_LIMIT_SQL_LENGTH, 2 * MAX_SQL_LENGTH)
        self._db.set_authorizer(self._authorise)
        self._db.set_progress_handler(self._tick, _STEPS_PER_TICK)

    def close(self) -> None:
        """Free the database."""
        self._db.close()

    @property
    def reads(self) -> dict[str, tuple[str, ...]]:
        """For each source, the columns that the queries so far have read."""
        return {name: tuple(columns) for name, columns in self._read.items()}

    @property
    def exhausted(self) -> bool:
        """Whether the steps allowed for one proof are spent."""
        return self._ticks * _STEPS_PER_TICK > MAX_TOTAL_STEPS

    def rows(self, sql: str, most: int = 2) -> list[Any]:
        """The first rows of a query's result."""
        self._deadline = self._ticks + MAX_STEPS // _STEPS_PER_TICK
        try:
            return self._db.execute(sql).fetchmany(most)
        except (sqlite3.Error, ValueError) as error:
            if self._ticks > self._deadline:
                raise Rejected("step-limit", f"the query takes more than {MAX_STEPS:,} steps") from error
            raise Rejected(_reason(str(error)), str(error)) from error

    def value(self, sql: str) -> Answer:
        """The one value that a query returns."""
        rows = self.rows(sql)
        if not rows or rows[0][0] is None:
            raise Rejected("empty-result", "the query returns no value")
        value = rows[0][0]
        if len(rows) > 1 or len(rows[0]) > 1:
            raise Rejected("not-one-value", "the query returns several rows or columns")
        if isinstance(value, bytes) or (isinstance(value, float) and not math.isfinite(value)):
            raise Rejected("not-one-value", "the query returns neither text nor a finite number")
        return value  # type: ignore[no-any-return]

    @contextmanager
    def edited(self, source: str, edits: Sequence[Edit]) -> Iterator[None]:
        """Apply edits to a source, and undo them afterwards."""
        data = self.sources[source]
        self.write(source, edits)
        try:
            yield
        finally:
            self.write(source, [(row, name, data.rows[row][data.columns.index(name)]) for row, name, _ in edits])

    def write(self, source: str, edits: Sequence[tuple[int, str, object]]) -> None:
        """Set cells of a source."""
        self._editing = True
        for row, column, value in edits:
            self._db.execute(f'UPDATE {source} SET "{column}" = ? WHERE rowid = ?', (value, row + 1))
        self._editing = False

    def _tick(self) -> bool:
        self._ticks += 1
        return self._ticks > self._deadline and not self._editing

    def _authorise(self, action: int, first: str | None, second: str | None, *_: str | None) -> int:
        allowed = self._editing or action == sqlite3.SQLITE_SELECT
        if not allowed and action == sqlite3.SQLITE_FUNCTION:
            allowed = second in _FUNCTIONS
        elif not allowed and action == sqlite3.SQLITE_READ:
            # COUNT(*) reads no column. A row's id is no column of the data, so position cannot be asked for.
            allowed = not second and not (first or "").startswith(("sqlite_", "pragma_"))
            if first and second and first in self.sources and second in self.sources[first].columns:
                self._read[first][second] = None
                allowed = True
        return sqlite3.SQLITE_OK if allowed else sqlite3.SQLITE_DENY


def _reason(message: str) -> str:
    if message.startswith(("no such column", "no such table")):
        return "unknown-identifier"
    return "forbidden-sql" if re.search("authoriz|prohibited|one statement", message) else "bad-sql"


def _check_shape(name: str, data: Data) -> None:
    names = [name, *data.columns]
    if not all(map(_IDENTIFIER.fullmatch, names)) or {"rowid", "oid", "_rowid_"} & set(names):
        raise Rejected("bad-data", f"source {name!r} needs lower-case identifiers as names")
    if not data.columns or len(set(data.columns)) < len(data.columns):
        raise Rejected("bad-data", f"source {name} needs columns, each with a name of its own")
    if any(len(row) != len(data.columns) for row in data.rows):
        raise Rejected("bad-data", f"the rows of source {name} differ in length")
    for column, values in zip(data.columns, zip(*data.rows, strict=True), strict=False):
        if len({isinstance(value, str) for value in values if value is not None}) > 1:
            raise Rejected("bad-data", f"column {name}.{column} mixes text and numbers")
