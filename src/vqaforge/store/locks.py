"""Locks that die with their holder: a file lock on this machine, and in a bucket a lease that is kept fresh."""

from __future__ import annotations

import json
import socket
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from vqaforge.core.errors import VqaforgeError
from vqaforge.core.json_records import field, parse_json
from vqaforge.store import files
from vqaforge.store.bucket import ABSENT, Stored, impatient
from vqaforge.store.disk import Place, in_bucket

RENEW_SECONDS, LEASE_SECONDS = 10.0, 90.0
_POLL_SECONDS = 1.0
OnBusy = Callable[[str], None]  # is told once where the holder runs, and may raise rather than wait


class Busy(Exception):
    """Another process has the lock. The argument says where."""


def refuse(host: str) -> None:
    """For `hold`, in the place of waiting."""
    raise Busy(host)


@contextmanager
def hold(store: Path, name: str, busy: OnBusy = lambda _: None) -> Iterator[Callable[[], None]]:
    """Yields a function that raises if the lock has passed to another machine, as it does after a long silence."""
    path = _path(store, name)
    path.parent.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(path).acquire(timeout=0))
        except Timeout:
            busy("this machine")
            stack.enter_context(FileLock(path).acquire(poll_interval=0.1))
        if not (place := in_bucket(path)):
            yield lambda: None
            return
        lease = _Lease(place)
        lease.take(busy)
        stack.callback(lease.give_up)
        yield lease.check


def held_elsewhere(store: Path, name: str) -> str | None:
    """The other machine that has the lock, if one has."""
    place = in_bucket(_path(store, name))
    other, fresh = _holder(place, place.bucket.get(place.key)) if place else (None, False)
    return other if fresh else None


def names(store: Path) -> list[str]:
    """Of every lock that may be held."""
    found = {name for name, _ in files.below(store / "locks")} | {one.name for one in store.glob("locks/*")}
    return sorted(name.removesuffix(".lock") for name in found if name.endswith(".lock") and "/" not in name)


class _Lease:
    def __init__(self, place: Place) -> None:
        self._place, self._etag = place, ABSENT
        self._ended, self._lock = threading.Event(), threading.Lock()

    def take(self, busy: OnBusy) -> None:
        """Clocks may differ, so a lease that looks old is only taken when it has been seen to stand still."""
        seen, deadline, told = ABSENT, 0.0, False
        while True:
            found = self._place.bucket.get(self._place.key)
            self._etag, (other, fresh) = found.etag if found else ABSENT, _holder(self._place, found)
            if other and self._etag != seen:
                if (alive := fresh or bool(seen)) and not told:
                    busy(other)
                    told = True
                seen, deadline = self._etag, time.monotonic() + (LEASE_SECONDS if alive else 3 * RENEW_SECONDS)
            if (not other or time.monotonic() > deadline) and self._renew():
                return threading.Thread(target=self._keep, daemon=True).start()
            time.sleep(_POLL_SECONDS)

    def check(self) -> None:
        if not self._renew():
            cause = f"Another machine has taken over {self._place.key}, since this one was silent for too long."
            raise VqaforgeError(cause, "Run the command again; finished work is kept.")

    def give_up(self) -> None:
        self._ended.set()
        bucket, key = self._place
        if self._lock.acquire(timeout=5):  # else the server is away, and the lease will lapse
            with suppress(VqaforgeError), impatient():
                if bucket.etag(key) == self._etag:
                    bucket.delete(key)
            self._lock.release()

    def _keep(self) -> None:
        while not self._ended.wait(RENEW_SECONDS):
            with suppress(VqaforgeError):
                if not self._renew():
                    return

    def _renew(self) -> bool:
        bucket, key = self._place
        facts = {"folder": bucket.copy_id, "host": socket.gethostname(), "at": time.time(), "nonce": uuid.uuid4().hex}
        with self._lock:
            etag = None if self._ended.is_set() else bucket.swap(key, json.dumps(facts).encode(), self._etag)
            self._etag = etag or self._etag
            return bool(etag)


def _holder(place: Place, found: Stored | None) -> tuple[str | None, bool]:
    """The other machine, and whether it has renewed the lease of late.

    A lease of this working folder is a dead process's whenever the file lock can be had.
    """
    facts = parse_json(found.content.decode(errors="replace")) if found else None
    fresh = time.time() - (field(facts, float, "at") or 0) < LEASE_SECONDS
    return None if field(facts, str, "folder") == place.bucket.copy_id else field(facts, str, "host"), fresh


def _path(store: Path, name: str) -> Path:
    return store / "locks" / f"{name}.lock"
