"""A SQLite file of a store in a bucket. It is worked on in the working folder, and sent whole when it has changed."""

from __future__ import annotations

import _thread
import sqlite3
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from vqaforge.core.atomic import write_whole
from vqaforge.core.digest import digest_bytes
from vqaforge.core.errors import VqaforgeError, explained
from vqaforge.store.bucket import ABSENT, Bucket

_HEADER = 100  # bytes, with counters that move when nothing else does
_SECONDS = 2.0


class Forked(VqaforgeError):
    """Both copies of the file have changed."""


class SharedDatabase(NamedTuple):
    """The file in the working folder, and its object in the bucket."""

    path: Path
    bucket: Bucket
    key: str

    def is_behind(self) -> bool:
        return self.bucket.etag(self.key) != self._base()[0]

    def reconcile(self, *, fetch: bool = True) -> None:
        """Bring whichever copy is behind up to date. Without `fetch`, changes are only sent."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with FileLock(self.path.with_suffix(".sync-lock")):
                self._reconcile(fetch)
        except sqlite3.Error as error:
            cause = f"{self.path} or its copy in {self.bucket.address} cannot be used: {error}."
            raise VqaforgeError(
                cause, "Check the disk's space, or restore the file. Neither has been changed."
            ) from None

    @contextmanager
    def kept_in_step(self, warn: Callable[[VqaforgeError], None]) -> Iterator[None]:
        """Send changes as they come. What the bucket does not take stays in the file, for the next try.

        If another machine has changed it too, the main thread is interrupted, so that no more is added to a fork.
        """
        ended = threading.Event()

        def follow() -> None:
            sent, told, pause = None, "", _SECONDS
            with closing(sqlite3.connect(self.path)) as db:
                while not ended.wait(pause):
                    if (version := db.execute("PRAGMA data_version").fetchone()) == sent:
                        continue
                    started = time.monotonic()
                    try:
                        self.reconcile(fetch=False)
                        sent, told = version, ""
                    except Forked:
                        _thread.interrupt_main()
                        return
                    except (VqaforgeError, OSError) as fault:
                        error = fault if isinstance(fault, VqaforgeError) else explained(fault)
                        if error.cause != told:
                            warn(error)
                        told = error.cause
                    pause = min(max(_SECONDS, 5 * (time.monotonic() - started)), 60)

        threading.Thread(target=follow, daemon=True).start()
        try:
            yield
        finally:
            ended.set()

    def _reconcile(self, fetch: bool) -> None:
        path, bucket, key = self
        note = path.with_suffix(".synced")
        sending = path.with_suffix(".sending")  # the hash that we last set out to send
        base, base_hash = self._base()
        ours, etag = _snapshot(path), bucket.etag(key)
        changed = bool(ours) and _hash(ours) != base_hash
        if etag not in (base, ABSENT) and (theirs := bucket.get(key)):
            if not changed and not fetch:
                return None
            if not changed or _hash(theirs.content) == _hash(ours):
                if not changed:
                    _restore(theirs.content, path)
                return write_whole(note, f"{theirs.etag} {_hash(ours if changed else _snapshot(path))}".encode())
            if sending.is_file() and sending.read_text() == _hash(theirs.content):  # it arrived, and we never heard
                write_whole(note, f"{theirs.etag} {_hash(theirs.content)}".encode())
                base = etag = theirs.etag
        if not ours or (etag and not changed):
            return None
        write_whole(sending, _hash(ours).encode())
        if etag in (base, ABSENT) and (new := bucket.swap(key, ours, etag)):
            return write_whole(note, f"{new} {_hash(ours)}".encode())
        bucket.put(aside := f"{key}.from-{bucket.copy_id[:8]}", ours)
        raise Forked(
            f"{bucket.address}/{key} was changed on another machine while this one had changes to send.",
            f"This machine's version is kept as {bucket.address}/{aside}. Delete {path} to go on with the other's.",
        )

    def _base(self) -> tuple[str, str]:
        """Return the bucket's ETag and our hash from when both copies were last the same."""
        note = self.path.with_suffix(".synced")
        return (note.read_text() if note.is_file() and self.path.is_file() else "").partition(" ")[::2]


def _snapshot(path: Path) -> bytes:
    """Return the database with what is still in its write-ahead log."""
    if not path.is_file():
        return b""
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as folder:
        _copy(path, copy := Path(folder, "copy"))
        return copy.read_bytes()


def _restore(content: bytes, path: Path) -> None:
    """Replace the database through SQLite, since another process may have the file open."""
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as folder:
        (copy := Path(folder, "copy")).write_bytes(content)
        _copy(copy, path)


def _copy(source: Path, target: Path) -> None:
    with closing(sqlite3.connect(source, timeout=30)) as old, closing(sqlite3.connect(target, timeout=30)) as new:
        old.backup(new)


def _hash(content: bytes) -> str:
    return digest_bytes(content[_HEADER:])
