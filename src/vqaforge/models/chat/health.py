"""Telling a model or a server that does not work from one that errs now and then."""

from __future__ import annotations

from collections import deque
from typing import Generic, TypeVar

T = TypeVar("T")
AT_START = 5
WINDOW, MOST = 36, 24


class Health(Generic[T]):
    """The latest outcomes, each None or what went wrong."""

    def __init__(self) -> None:
        self.recent: deque[T | None] = deque(maxlen=WINDOW)
        self.sick = False
        self._has_worked = False

    @property
    def bad(self) -> list[T]:
        return [outcome for outcome in self.recent if outcome is not None]

    def note(self, outcome: T | None, *, lenient: bool = False) -> None:
        """`lenient` is for faults that neighbouring requests may well share, such as one article's long tables."""
        self.recent.append(outcome)
        self._has_worked |= outcome is None
        if outcome is not None:
            self.sick |= len(self.bad) >= (MOST if self._has_worked or lenient else AT_START)
