"""What is out in batches or has been written to a folder, kept so that a later run can take in the replies."""

from __future__ import annotations

import json
import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from dataclasses import astuple, dataclass
from typing import NamedTuple

from vqaforge.core.errors import VqaforgeError
from vqaforge.llm.pending import PendingRequest
from vqaforge.llm.request_body import Dialect
from vqaforge.store.base import Store

STATE_FORMAT = 1
_FILE = "batches.sqlite"
ATTEMPTS_KEPT_SECONDS = 7 * 86_400
FOLDER = ""  # the `file` of a request that was written to a folder
_TABLES = f"""
CREATE TABLE IF NOT EXISTS batches (file PRIMARY KEY, address, model, dialect, created, lines, usd, id);
CREATE TABLE IF NOT EXISTS tickets (key, file, ticket, PRIMARY KEY (key, file));
CREATE TABLE IF NOT EXISTS setbacks (key PRIMARY KEY, tries, why, time);
CREATE INDEX IF NOT EXISTS by_file ON tickets (file);
PRAGMA user_version = {STATE_FORMAT};
"""


@dataclass(frozen=True)
class RemoteBatch:
    """A batch of the Batch API, from the moment that its file is uploaded."""

    file: str  # the server's id for its input
    address: str
    model: str
    dialect: Dialect
    created: float
    lines: int
    usd: float  # the most that it can cost
    id: str = ""  # empty until the server has confirmed it


class FailedAttempts(NamedTuple):
    """How often batches have answered a request with an error. Without it, a run that pauses would retry for ever."""

    key: str
    tries: int
    why: str  # the reason for giving up on it, or "" while it is still tried


class BatchState:
    def __init__(self, connection: sqlite3.Connection, store: Store) -> None:
        self._db, self._store = connection, store

    def prepare(self) -> None:
        with self._in_step():
            self._db.executescript(_TABLES)

    def batches(self) -> list[RemoteBatch]:
        with self._in_step() if (self._store / _FILE).is_behind() else nullcontext():
            rows = self._db.execute("SELECT * FROM batches ORDER BY created").fetchall()
        return [
            RemoteBatch(file, at, model, Dialect(**json.loads(dialect)), *rest)
            for file, at, model, dialect, *rest in rows
        ]

    def record(self, batch: RemoteBatch, requests: Iterable[PendingRequest] = ()) -> None:
        row = (*astuple(batch)[:3], json.dumps(vars(batch.dialect)), *astuple(batch)[4:])
        with self._in_step(), self._db:
            self._db.execute("INSERT OR REPLACE INTO batches VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)
            self._add(batch.file, requests)

    def add(self, file: str, requests: Iterable[PendingRequest]) -> None:
        with self._in_step(), self._db:
            self._add(file, requests)

    def close(self, batch: RemoteBatch, failures: Iterable[FailedAttempts] = ()) -> None:
        rows = [(*failure, time.time()) for failure in failures]
        with self._in_step(), self._db:
            self._db.executemany("INSERT OR REPLACE INTO setbacks VALUES (?, ?, ?, ?)", rows)
            self._db.execute("DELETE FROM tickets WHERE file = ?", (batch.file,))
            self._db.execute("DELETE FROM batches WHERE file = ?", (batch.file,))

    def request(self, key: str, file: str) -> PendingRequest | None:
        row = self._db.execute("SELECT ticket FROM tickets WHERE key = ? AND file = ?", (key, file)).fetchone()
        return PendingRequest(**json.loads(row[0])) if row else None

    def requests(self, file: str) -> Iterator[PendingRequest]:
        rows = self._db.execute("SELECT ticket FROM tickets WHERE file = ?", (file,))
        return (PendingRequest(**json.loads(pending)) for (pending,) in rows)

    def failed_attempts(self, key: str) -> FailedAttempts:
        recent = "SELECT key, tries, why FROM setbacks WHERE key = ? AND time > ?"
        return FailedAttempts(
            *self._db.execute(recent, (key, time.time() - ATTEMPTS_KEPT_SECONDS)).fetchone() or (key, 0, "")
        )

    def files_with(self, key: str) -> set[str]:
        """Return the input files of the running batches that hold a request."""
        return {file for (file,) in self._db.execute("SELECT file FROM tickets WHERE key = ?", (key,))} - {FOLDER}

    def _add(self, file: str, requests: Iterable[PendingRequest]) -> None:
        rows = ((pending.key, file, json.dumps(vars(pending))) for pending in requests)
        self._db.executemany("INSERT OR REPLACE INTO tickets VALUES (?, ?, ?)", rows)

    def _in_step(self) -> AbstractContextManager[None]:
        is_in_memory = not self._db.execute("PRAGMA database_list").fetchone()[2]
        return nullcontext() if is_in_memory else self._store.changing(self._store / _FILE, "ledger")


@contextmanager
def open_batch_state(store: Store, *, create: bool) -> Iterator[BatchState]:
    """Open the store's record of batches. A store that has never had one gets no file, unless `create` is set."""
    (store / _FILE).reconcile()
    path = store.local / _FILE
    try:
        with closing(sqlite3.connect(path if create or path.exists() else ":memory:", timeout=120)) as connection:
            if (version := connection.execute("PRAGMA user_version").fetchone()[0]) > STATE_FORMAT:
                raise VqaforgeError(f"{path} has format {version}.", "Upgrade vqaforge to read it.")
            state = BatchState(connection, store)
            state.prepare()
            yield state
    except sqlite3.Error as error:
        remedy = "If it is damaged, delete it; the requests of batches that are still out are then paid for again."
        raise VqaforgeError(f"The record of batches, {path}, cannot be used: {error}.", remedy) from None
