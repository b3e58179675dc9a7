"""When a request may start: retries, back-off, `Retry-After` and pacing. It needs only the standard library."""

from __future__ import annotations

import math
import re
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import TypeVar

FIRST_WAIT = 0.5
_T = TypeVar("_T")
_E = TypeVar("_E", bound=Exception)


def retry(
    attempt: Callable[[], _T],
    errors: type[_E] | tuple[type[_E], ...],
    wait_after: Callable[[_E, int], float],
    sleep: Callable[[float], object] = time.sleep,
) -> _T:
    """Call `attempt` until it raises none of `errors`.

    `wait_after` gets the error and the number of tries so far. It returns the seconds to wait, or raises to give up.
    """
    tries = 0
    while True:
        tries += 1
        try:
            return attempt()
        except errors as error:
            seconds = wait_after(error, tries)
        sleep(seconds)


def backoff(tries: int, longest: float = math.inf) -> float:
    """The wait after so many failed tries starts at `FIRST_WAIT` seconds and doubles, up to `longest`."""
    return min(FIRST_WAIT * 2.0 ** min(tries - 1, 60), longest)


def is_transient(status: int) -> bool:
    """Whether the same request may succeed later, after a reply with this HTTP status."""
    return status in (408, 429) or (status >= 500 and status != 501)


def retry_after(headers: Mapping[str, str]) -> float | None:
    """The seconds that a reply asks us to wait, or None if it does not say. A date is read on the server's clock."""
    value = headers.get("Retry-After", "").strip()
    if re.fullmatch(r"[0-9]+\.?[0-9]*|\.[0-9]+", value):
        return float(value)
    until = _date(value)
    return max(0, (until - (_date(headers.get("Date", "")) or datetime.now(UTC))).total_seconds()) if until else None


def _date(text: str) -> datetime | None:
    try:
        date = parsedate_to_datetime(text)
    except (ValueError, OverflowError):
        return None
    return date if date.tzinfo else date.replace(tzinfo=UTC)


@dataclass(frozen=True)
class Clock:
    """Time, in a form that tests can replace."""

    now: Callable[[], float] = time.monotonic
    sleep: Callable[[float], None] = time.sleep


class Pacer:
    """Starts requests at least `interval` seconds apart."""

    def __init__(self, clock: Clock, interval: float) -> None:
        self._clock, self.interval = clock, interval
        self._started = self._next = self._held = -math.inf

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
        self._held = max(self._held, self._clock.now() + seconds)

    def charge(self, seconds: float) -> None:
        """Let no request start until so many seconds after the last one did, as after a large reply."""
        self._next = max(self._next, self._started + seconds)
