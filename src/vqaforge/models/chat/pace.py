"""Keeping to a server's rate limits."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable


class Pace:
    """Spaces calls evenly, since servers enforce a limit for a minute over seconds. A limit of 0 is none."""

    def __init__(self, requests: int, tokens: int, clock: Callable[[], float] = time.monotonic) -> None:
        self._each = 60 / requests if requests else 0.0
        self._per_token = 60 / tokens if tokens else 0.0
        self._clock = clock
        self._next = 0.0
        self._lock = threading.Lock()

    def take(self, tokens: int) -> float:
        """0 if a call of that size may start now, which it then must; else the seconds until it may ask again."""
        with self._lock:
            if (now := self._clock()) < self._next:
                return self._next - now
            self._next = now + max(self._each, tokens * self._per_token)
            return 0.0

    def hold(self, seconds: float) -> None:
        """Let no call start for so long."""
        with self._lock:
            self._next = max(self._next, self._clock() + seconds)
