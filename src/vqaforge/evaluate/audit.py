"""The audit of a dataset: its faults, and what can be scored on it without reading the evidence."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from vqaforge.core.errors import UsageError
from vqaforge.evaluate.dataset import Dataset, split_name
from vqaforge.evaluate.findings import Finding, find_faults
from vqaforge.evaluate.shortcuts import Shortcut, score_shortcuts


@dataclass(frozen=True)
class Audit:
    """A dataset's faults, and the scores of rules of thumb on it."""

    dataset: Dataset
    findings: list[Finding]
    shortcuts: dict[str, Shortcut]

    @property
    def summary(self) -> str:
        """How many findings of each kind, in a line."""
        kinds = Counter(finding.kind for finding in self.findings)
        return ", ".join(f"{kind} {count:,}" for kind, count in kinds.items()) or "nothing found"

    def ids(self, finding: Finding) -> list[str | int]:
        return [self.dataset.shown_id(entry.id) for entry in finding.items]

    def to_json(self) -> dict[str, Any]:
        """Return what `vqaforge audit --json` prints."""
        return {
            "questions": len(self.dataset.entries),
            "findings": [{"kind": one.kind, "items": self.ids(one), "detail": one.detail} for one in self.findings],
            "shortcuts": {name: one.accuracy for name, one in self.shortcuts.items()},
            "shortcut_details": {name: one._asdict() for name, one in self.shortcuts.items()},
        }


def audit(dataset: Dataset, images: Path | None = None) -> Audit:
    """Audit a dataset. `images` is the folder in which the evidence of someone else's dataset should be."""
    shortcuts = score_shortcuts(dataset)
    strong = [
        Finding(
            "shortcut", (), f"{name} scores {one.accuracy:.1%} on {one.questions:,}, where chance is {one.chance:.1%}"
        )
        for name, one in shortcuts.items()
        if one.beats_chance
    ]
    return Audit(dataset, [*find_faults(dataset, images), *strong], shortcuts)


def joined(datasets: Sequence[Dataset]) -> Dataset:
    """Join files into one dataset. A file without splits becomes one, and each id gets its file's name."""
    if len(datasets) == 1:
        return datasets[0]
    if any(one.release for one in datasets):
        raise UsageError("A release is audited on its own.", "Give one release, or several files.")
    distinct = len({one.name for one in datasets}) == len(datasets)
    names = [one.name if distinct else str(one.path) for one in datasets]
    entries = [
        replace(
            entry,
            id=f"{name}:{entry.id}",
            split=entry.split or split_name(re.sub(r"(-\d+-of-\d+)?(\.\w+)*$", "", name)),
        )
        for name, one in zip(names, datasets, strict=True)
        for entry in one.entries
    ]
    return replace(datasets[0], name=", ".join(names), entries=entries)
