"""When the next request may start."""

from __future__ import annotations

import re
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

REQUESTS_A_MINUTE = 200
BYTES_A_SECOND = 25_000_000 / 8


@dataclass(frozen=True)
class Clock:
    """Time, in a form that tests can replace."""

    now: Callable[[], float] = time.monotonic
    sleep: Callable[[float], None] = time.sleep


class Pacer:
    """Spaces requests evenly, and further after large replies."""

    def __init__(self, clock: Clock, interval: float = 60 / REQUESTS_A_MINUTE) -> None:
        self._clock, self.interval = clock, interval
        self._started = self._next = self._held = float("-inf")

    def wait(self) -> None:
        """Wait for the next request's turn, which another thread may put off meanwhile."""
        waited = None
        while (due := max(self._started + self.interval, self._next, self._held)) != waited:
            if (wait := due - self._clock.now()) > 0:
                self._clock.sleep(wait)
            waited = due

    def start(self) -> None:
        """Wait for this request's turn, and take it."""
        self.wait()
        self._started = self._clock.now()

    def hold(self, seconds: float) -> None:
        """Let no request start for so long."""
        self._held = max(self._held, self._clock.now() + seconds)

    def received(self, size: int) -> None:
        """Count the bytes of the request that started last."""
        self._next = max(self._next, self._started + size / BYTES_A_SECOND)


def retry_after(headers: Mapping[str, str]) -> float:
    """The seconds that a reply asks us to wait; 0 if it does not say. A date is read on the server's clock."""
    value = headers.get("Retry-After", "").strip()
    if re.fullmatch(r"[0-9]+\.?[0-9]*|\.[0-9]+", value):
        return float(value)
    until = _date(value)
    return max(0, (until - (_date(headers.get("Date", "")) or datetime.now(UTC))).total_seconds()) if until else 0


def _date(text: str) -> datetime | None:
    try:
        date = parsedate_to_datetime(text)
    except (ValueError, OverflowError):
        return None
    return date if date.tzinfo else date.replace(tzinfo=UTC)
