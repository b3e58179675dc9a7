"""Running untrusted SQL: read-only, repeatable, and bounded in time and memory."""

from __future__ import annotations

import math
import re
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from vqaforge.core.errors import Rejected
from vqaforge.proof.data import Answer, Data, Edit, Sources
from vqaforge.proof.parse import MAX_SQL_LENGTH

MAX_STEPS = 500_000  # of SQLite's virtual machine, for one query
MAX_TOTAL_STEPS = 50_000_000  # for all the queries of one proof
_STEPS_PER_TICK = 1_000
# The longest text or row that a query may hold. It gets fewer steps for longer ones, which bounds its memory.
_WIDTHS = (1_000, 4_000, 16_000)
_MAX_SECONDS = 10  # of the processor, for one proof: a single step on long text can be slow
_LIMITS = {
    sqlite3.SQLITE_LIMIT_SQL_LENGTH: 8 * MAX_SQL_LENGTH,  # a probe repeats parts of its query
    sqlite3.SQLITE_LIMIT_LIKE_PATTERN_LENGTH: 200,
    sqlite3.SQLITE_LIMIT_VDBE_OP: 50_000,
    sqlite3.SQLITE_LIMIT_ATTACHED: 0,
}
_TOO_SLOW = "the query is too much work: join each source once, on a key, and use fewer subqueries"
_IDENTIFIER = re.compile(r"[a-z_][a-z0-9_]*")
# Nothing that reads a clock, draws a random number, allocates at will, depends on the order of rows, or makes a
# number of a missing value.
_FUNCTIONS = frozenset(
    "abs avg count iif instr length like lower ltrim max min nullif round rtrim "  # noqa: SIM905
    "substr substring sum trim upper".split()
)


class Sandbox:
    def __init__(self, sources: Sources) -> None:
        self.sources = sources
        self._read: dict[str, dict[str, None]] = {name: {} for name in sources}
        self._editing = self._trusting = False
        self._ticks = self._deadline = 0
        self._started, self._started_working = time.monotonic(), time.thread_time()
        self._db = sqlite3.connect(":memory:")
        self._db.execute("PRAGMA temp_store = MEMORY")
        for name, data in sources.items():
            _check_shape(name, data)
            columns = ", ".join(f'"{column}"' for column in data.columns)
            try:
                self._db.execute(f"CREATE TABLE {name} ({columns})")
                self._db.executemany(f"INSERT INTO {name} VALUES ({', '.join('?' * len(data.columns))})", data.rows)
            except (sqlite3.Error, OverflowError, ValueError) as error:
                raise Rejected("bad-data", f"source {name} cannot be loaded: {error}") from error
        self._width = self._any_length = self._db.getlimit(sqlite3.SQLITE_LIMIT_LENGTH)
        most_columns = 40 + 2 * sum(len(data.columns) for data in sources.values())
        for limit, value in (*_LIMITS.items(), (sqlite3.SQLITE_LIMIT_COLUMN, most_columns)):
            self._db.setlimit(limit, value)
        self._updates = {
            name: {column: f'UPDATE {name} SET "{column}" = ? WHERE rowid = ?' for column in data.columns}
            for name, data in sources.items()
        }
        self._cursor = self._db.cursor()
        self._db.set_authorizer(self._authorise)
        self._db.set_progress_handler(self._tick, _STEPS_PER_TICK)

    def close(self) -> None:
        self._db.close()

    @property
    def reads(self) -> dict[str, tuple[str, ...]]:
        """For each source, the columns that the queries so far have read."""
        return {name: tuple(columns) for name, columns in self._read.items()}

    @property
    def steps(self) -> int:
        """The steps of SQLite's virtual machine that all queries so far have taken."""
        return self._ticks * _STEPS_PER_TICK

    @property
    def exhausted(self) -> bool:
        """Whether the steps allowed for one proof are spent. Running out of time raises, as that is not repeatable."""
        if self._late():
            raise Rejected("step-limit", _TOO_SLOW)
        return self.steps > MAX_TOTAL_STEPS

    def rows(self, sql: str, most: int = 2) -> list[Any]:
        """The first rows of a query's result."""
        for least in _WIDTHS:
            width = least if len(sql) < 250 else max(least, len(sql.encode(errors="replace")))  # it may name a column
            self._deadline = self._ticks + MAX_STEPS * _WIDTHS[0] // width // _STEPS_PER_TICK
            if width != self._width:
                self._allow(width)
            try:
                return self._cursor.execute(sql).fetchmany(most)
            except (sqlite3.Error, ValueError, MemoryError) as error:
                # SQLite reports a program that is too long as a MemoryError.
                if self._ticks > self._deadline or self._late() or isinstance(error, MemoryError):
                    raise Rejected("step-limit", _TOO_SLOW) from error
                if "too big" not in str(error):
                    raise self.fault(str(error)) from error
        raise Rejected(
            "step-limit", f"the query holds text of over {_WIDTHS[-1]:,} bytes: use short cells, as they are"
        )

    def overflows(self, sql: str) -> bool:
        """Whether a query fails by integer overflow, which is how a probe reports from within."""
        try:
            self.rows(sql)
        except Rejected as rejected:
            if "integer overflow" not in rejected.detail:
                raise
            return True
        return False

    def value(self, sql: str) -> Answer:
        """Return a query's one value, or raise `Rejected` if it has none or several."""
        rows = self.rows(sql)
        if not rows or rows[0][0] is None:
            remedy = "check that the row it looks for is in each source, spelled the same, and that its cell is filled"
            raise Rejected("empty-result", f"the query returns no value: {remedy}")
        value = rows[0][0]
        if len(rows[0]) > 1:
            raise Rejected("not-one-value", "the query returns several columns: select only the answer")
        if len(rows) > 1:
            remedy = "add a condition that leaves one, or, if they tie, ask about something else"
            raise Rejected("not-one-value", f"the query returns several rows: {remedy}")
        if isinstance(value, bytes) or (isinstance(value, float) and not math.isfinite(value)):
            raise Rejected("not-one-value", "the query must return text or a finite number")
        return value  # type: ignore[no-any-return]

    def fault(self, message: str) -> Rejected:
        """Turn one of SQLite's errors into a reject that says what to do about it."""
        message = message[:200]
        if message.startswith(("no such column", "no such table")):
            tables = "; ".join(f"{name}({', '.join(data.columns)})" for name, data in self.sources.items())
            return Rejected("unknown-identifier", f"{message}. Put text in single quotes, and use only {tables}")
        if re.match("not authorized to use function|no such function", message):
            reason = "forbidden-sql" if message.startswith("not") else "bad-sql"
            return Rejected(reason, f"{message}. Use only {', '.join(sorted(_FUNCTIONS)).upper()}")
        if re.search("authoriz|prohibited|one statement", message):
            return Rejected("forbidden-sql", f"{message}. Write one SELECT that reads only the sources' columns")
        return Rejected("bad-sql", f"{message}. Correct the query for SQLite")

    @contextmanager
    def trusting(self) -> Iterator[None]:
        """Within the block, our own probes may number rows, and the columns that they read are not recorded."""
        self._trusting = True
        try:
            yield
        finally:
            self._trusting = False

    @contextmanager
    def without(self, source: str, row: int, *, others: bool = False) -> Iterator[None]:
        """Within the block, leave one row out of a source or, with `others`, every row but that one."""
        self._change("SAVEPOINT whole", f"DELETE FROM {source} WHERE rowid {'!=' if others else '='} {row + 1}")
        try:
            yield
        finally:
            self._change("ROLLBACK TO whole", "RELEASE whole")

    def undo(self, source: str, edits: Sequence[Edit]) -> None:
        """Give edited cells their own values back."""
        data = self.sources[source]
        self.write(source, [(row, name, data.rows[row][data.columns.index(name)]) for row, name, _ in edits])

    def write(self, source: str, edits: Sequence[tuple[int, str, object]]) -> None:
        self._editing = True
        for row, column, value in edits:
            update = self._updates[source][column]
            try:
                self._cursor.execute(update, (value, row + 1))
            except sqlite3.DataError:  # the row is longer than the last query could hold
                self._allow(self._any_length)
                self._cursor.execute(update, (value, row + 1))
        self._editing = False

    def _change(self, *statements: str) -> None:
        self._allow(self._any_length)
        self._editing = True
        for statement in statements:
            self._cursor.execute(statement)
        self._editing = False

    def _allow(self, width: int) -> None:
        self._db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, width)
        self._width = width

    def _tick(self) -> bool:
        self._ticks += 1
        return (self._ticks > self._deadline or self._late()) and not self._editing

    def _late(self) -> bool:
        # The wall clock is the cheaper to read.
        return time.monotonic() - self._started > _MAX_SECONDS < time.thread_time() - self._started_working

    def _authorise(self, action: int, first: str | None, second: str | None, *_: str | None) -> int:
        allowed = self._editing or action == sqlite3.SQLITE_SELECT
        if not allowed and action == sqlite3.SQLITE_FUNCTION:
            allowed = second in _FUNCTIONS or (self._trusting and second == "row_number")
        elif not allowed and action == sqlite3.SQLITE_READ:
            # COUNT(*) reads no column. A row's id is no column of the data, so position cannot be asked for.
            allowed = not second and not (first or "").startswith(("sqlite_", "pragma_"))
            if first and second and first in self.sources and second in self.sources[first].columns:
                if not self._trusting:
                    self._read[first][second] = None
                allowed = True
        return sqlite3.SQLITE_OK if allowed else sqlite3.SQLITE_DENY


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
