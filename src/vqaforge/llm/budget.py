"""The budget of one run."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from vqaforge.core.errors import Paused
from vqaforge.llm.usage import Usage, dollars


class Budget:
    """The spending of one run. A call in flight counts at its highest cost, so the bill cannot pass the limit."""

    def __init__(self, limit: float | None) -> None:
        self.limit = limit  # in US dollars
        self.spent = Usage()
        self.unconfirmed = 0.0  # the most that calls without an answer may have been billed
        self.in_batches = 0.0  # the most that batches still out can cost
        self._reserved: list[float] = []
        self._changed = threading.Condition()

    def fits(self, usd: float) -> bool:
        if self.limit is None or not usd:
            return True
        with self._changed:
            return self.spent.usd + self.unconfirmed + self.in_batches + sum(self._reserved) + usd <= self.limit

    @contextmanager
    def reserve(self, usd: float) -> Iterator[None]:
        """Reserve the highest cost of one call, waiting for calls in flight if need be.

        Raises `Paused` if it cannot fit. The caller records the real cost with `spend` before it leaves the block.
        """
        with self._changed:
            self._changed.wait_for(lambda: self.fits(usd) or not self._reserved)
            if not self.fits(usd):
                raise self.exceeded(usd)
            self._reserved.append(usd)
        try:
            yield
        finally:
            with self._changed:
                self._reserved.remove(usd)
                self._changed.notify_all()

    def spend(self, usage: Usage) -> None:
        with self._changed:
            self.spent += usage

    def add_unconfirmed(self, usd: float) -> None:
        with self._changed:
            self.unconfirmed += usd

    def exceeded(self, usd: float) -> Paused:
        """Return the error that says why a call that may cost `usd` is not made."""
        limit = dollars(self.limit or 0)
        if usd > (self.limit or 0):
            which = "the next call" if self.spent.calls else "even one call"
            return Paused(
                f"The budget of {limit} does not cover {which}, which may cost up to {dollars(usd)}.",
                "Run the command again with a larger --budget; replies so far are kept.",
            )
        used = [f"{dollars(self.spent.usd)} spent"]
        used += [f"up to {dollars(self.unconfirmed)} for calls that went unanswered"] * bool(self.unconfirmed)
        used += [f"up to {dollars(self.in_batches)} for batches that are still out"] * bool(self.in_batches)
        return Paused(
            f"The budget of {limit} is reached: {', '.join(used)}, and the next call may cost {dollars(usd)}.",
            f"Run the same command again to spend up to {limit} more, or raise --budget; replies so far are kept.",
        )
