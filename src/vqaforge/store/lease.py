"""A lock across machines: an object in the bucket that its holder keeps fresh, and that lapses if the holder dies."""

from __future__ import annotations

import json
import socket
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from vqaforge.core.errors import VqaforgeError
from vqaforge.core.json_records import field, parse_json
from vqaforge.store.base import OnBusy
from vqaforge.store.bucket import ABSENT, Bucket, impatient

RENEW_SECONDS, LEASE_SECONDS = 10.0, 90.0
_POLL_SECONDS = 1.0


class Lease:
    """A lock in the bucket. Take the file lock of its name first, so that a lease left by this folder is known dead."""

    def __init__(self, bucket: Bucket, key: str) -> None:
        self._bucket, self._key, self._etag = bucket, key, ABSENT
        self._ended, self._lock = threading.Event(), threading.Lock()

    @contextmanager
    def held(self, busy: OnBusy) -> Iterator[Callable[[], None]]:
        """Yield a function that raises if the lease has passed to another machine, as it does after a long silence."""
        self._take(busy)
        try:
            yield self._check
        finally:
            self._give_up()

    def holder(self) -> str | None:
        """Name the other machine that has renewed the lease of late, if one has."""
        _, other, fresh = self._read()
        return other if fresh else None

    def _take(self, busy: OnBusy) -> None:
        """Wait for the lease. Clocks may differ, so one that looks old is taken only after it is seen not to change."""
        seen, deadline, told = ABSENT, 0.0, False
        while True:
            self._etag, other, fresh = self._read()
            if other and self._etag != seen:
                if (alive := fresh or bool(seen)) and not told:
                    busy(other)
                    told = True
                seen, deadline = self._etag, time.monotonic() + (LEASE_SECONDS if alive else 3 * RENEW_SECONDS)
            if (not other or time.monotonic() > deadline) and self._renew():
                return threading.Thread(target=self._keep_fresh, daemon=True).start()
            time.sleep(_POLL_SECONDS)

    def _check(self) -> None:
        if not self._renew():
            cause = f"Another machine has taken over {self._key}, since this one was silent for too long."
            raise VqaforgeError(cause, "Run the command again; finished work is kept.")

    def _give_up(self) -> None:
        self._ended.set()
        if self._lock.acquire(timeout=5):  # else the server is away, and the lease will lapse
            with suppress(VqaforgeError), impatient():
                if self._bucket.etag(self._key) == self._etag:
                    self._bucket.delete(self._key)
            self._lock.release()

    def _keep_fresh(self) -> None:
        while not self._ended.wait(RENEW_SECONDS):
            with suppress(VqaforgeError):
                if not self._renew():
                    return

    def _renew(self) -> bool:
        bucket = self._bucket
        facts = {"folder": bucket.copy_id, "host": socket.gethostname(), "at": time.time(), "nonce": uuid.uuid4().hex}
        with self._lock:
            etag = None if self._ended.is_set() else bucket.swap(self._key, json.dumps(facts).encode(), self._etag)
            self._etag = etag or self._etag
            return bool(etag)

    def _read(self) -> tuple[str, str | None, bool]:
        """Return the lease's ETag, the other machine that has it, and whether it is fresh."""
        if not (stored := self._bucket.get(self._key)):
            return ABSENT, None, False
        facts = parse_json(stored.content.decode(errors="replace"))
        other = None if field(facts, str, "folder") == self._bucket.copy_id else field(facts, str, "host")
        return stored.etag, other, time.time() - (field(facts, float, "at") or 0) < LEASE_SECONDS
