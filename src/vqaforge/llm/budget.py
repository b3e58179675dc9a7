"""The budget of one run."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from vqaforge.core.errors import Paused
from vqaforge.llm.usage import Usage, dollars


class Budget:
    """Whatever is in flight counts at the most that it can cost, so the bill cannot pass the budget."""

    def __init__(self, budget: float | None) -> None:
        self.budget = budget
        self.spent = Usage()
        self.doubtful = 0.0  # the most that calls without an answer may have been billed
        self.in_batches = 0.0  # the most that batches still out can cost
        self._held: list[float] = []
        self._changed = threading.Condition()

    def fits(self, usd: float) -> bool:
        if self.budget is None or not usd:
            return True
        with self._changed:
            return self.spent.usd + self.doubtful + self.in_batches + sum(self._held) + usd <= self.budget

    @contextmanager
    def holding(self, usd: float) -> Iterator[None]:
        """Reserve for one call, after those in flight if need be. Spend before leaving. Raises `Paused`."""
        with self._changed:
            self._changed.wait_for(lambda: self.fits(usd) or not self._held)
            if not self.fits(usd):
                raise self.pause(usd)
            self._held.append(usd)
        try:
            yield
        finally:
            with self._changed:
                self._held.remove(usd)
                self._changed.notify_all()

    def spend(self, usage: Usage) -> None:
        with self._changed:
            self.spent += usage

    def doubt(self, usd: float) -> None:
        with self._changed:
            self.doubtful += usd

    def pause(self, usd: float) -> Paused:
        """Why a call that may cost so much is not made."""
        budget = dollars(self.budget or 0)
        if usd > (self.budget or 0):
            which = "the next call" if self.spent.calls else "even one call"
            return Paused(
                f"The budget of {budget} does not cover {which}, which may cost up to {dollars(usd)}.",
                "Run the command again with a larger --budget; replies so far are kept.",
            )
        used = [f"{dollars(self.spent.usd)} spent"]
        used += [f"up to {dollars(self.doubtful)} for calls that went unanswered"] * bool(self.doubtful)
        used += [f"up to {dollars(self.in_batches)} for batches that are still out"] * bool(self.in_batches)
        return Paused(
            f"The budget of {budget} is reached: {', '.join(used)}, and the next call may cost {dollars(usd)}.",
            f"Run the same command again to spend up to {budget} more, or raise --budget; replies so far are kept.",
        )
