"""Telling a model or a server that does not work from one that errs now and then."""

from __future__ import annotations

from collections import deque
from typing import Generic, TypeVar

T = TypeVar("T")
AT_START = 5
WINDOW, MOST = 36, 24


class Health(Generic[T]):
    """The latest outcomes, each None or what went wrong. Those of a batch have no order, and are judged `whole`."""

    def __init__(self, *, whole: bool = False) -> None:
        self.recent: deque[T | None] = deque(maxlen=None if whole else WINDOW)
        self.sick = False
        self._whole, self._has_worked, self._grave = whole, False, 0

    @property
    def bad(self) -> list[T]:
        return [outcome for outcome in self.recent if outcome is not None]

    def note(self, outcome: T | None, *, mild: bool = False) -> None:
        """`mild` is for faults that a few neighbours may well share, such as the long tables of one article."""
        self.recent.append(outcome)
        self._has_worked |= outcome is None
        self._grave += outcome is not None and not mild
        if outcome is not None and not self._whole:
            self.sick |= len(self.bad) >= MOST or (self._grave >= AT_START and not self._has_worked)

    def conclude(self) -> None:
        """Judge a whole batch."""
        bad = len(self.bad)
        self.sick = (bad >= MOST or self._grave >= AT_START) and bad * WINDOW >= len(self.recent) * MOST
