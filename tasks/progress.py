"""What a build tells whoever is watching. Light to import."""

from __future__ import annotations

from collections import Counter
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


@dataclass
class StageReport:
    """One line of the funnel."""

    name: str
    unit: str
    kept: int
    cached: int  # of the items that went in, those whose result was in the store
    reasons: Counter[str] = field(default_factory=Counter)
    seconds: float = 0.0

    @property
    def rejected(self) -> int:
        """How many items were turned away."""
        return self.reasons.total()

    @property
    def entered(self) -> int:
        """How many items went in."""
        return self.kept + self.rejected

    def to_json(self) -> dict[str, Any]:
        """As `vqaforge build --json` prints it."""
        counts = {"in": self.entered, "kept": self.kept, "rejected": self.rejected, "cached": self.cached}
        return {"name": self.name, **counts, "seconds": round(self.seconds, 3), "unit": self.unit}

    def __str__(self) -> str:
        return f"{self.name}: kept {self.kept:,} of {self.entered:,} {self.unit} in {self.seconds:.1f} s"


class Progress:
    """Listens to a build, and says nothing. The command line overrides it."""

    def __init__(self) -> None:
        self.tasks = 0  # Prefect tasks begun so far

    def started(self, stage: str) -> None:
        """A stage begins."""

    def advanced(self, stage: str, done: int, total: int | None) -> None:
        """So many articles are through it."""

    def doing(self, what: str) -> None:
        """What the build is busy with or waiting for, where that takes long."""

    def finished(self, report: StageReport) -> None:
        """A stage is over."""

    def warn(self, message: str) -> None:
        """Something that the user should know."""


# Not a parameter of the flow, which Prefect would store and offer in the UI.
WATCHER: ContextVar[Progress] = ContextVar("watcher")


@dataclass(frozen=True)
class Built:
    """The outcome of a build."""

    release: Path
    version: str
    questions: int
    stages: tuple[StageReport, ...]
