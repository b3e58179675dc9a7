"""Stopping a build whose writer sends nothing that can be used, before the rest of its calls are paid for."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

from vqaforge.core.errors import VqaforgeError
from vqaforge.store.cache import Reject
from vqaforge.tasks.engine.output import Output


@dataclass(frozen=True)
class WriterCheck:
    """The `check` of a stage in which a model writes questions."""

    writer: str
    unit: str  # what the stage rejects, such as `replies`
    hopeless: int  # so many faults without one success stop the build
    excused: Collection[str]  # the reasons for a reject that are no fault of the writer
    remedy: str

    def __call__(self, written: Output[Any], rejects: Iterable[Reject]) -> None:
        faults = [reject for reject in rejects if reject.reason not in self.excused]
        if len(faults) >= self.hopeless and not written.kept:
            raise VqaforgeError(
                f"None of the first {len(faults):,} {self.unit} of {self.writer} can be used. "
                f"For example, {faults[0].item}: {faults[0].reason}: {faults[0].detail[:300]}",
                self.remedy,
            )
