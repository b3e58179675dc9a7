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

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._started = self._next = float("-inf")

    def start(self) -> None:
        """Wait for this request's turn."""
        if (wait := self._next - self._clock.now()) > 0:
            self._clock.sleep(wait)
        self._started = self._clock.now()
        self._next = self._started + 60 / REQUESTS_A_MINUTE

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
