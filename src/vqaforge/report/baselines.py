"""How hard a dataset of open questions is: what heuristics score, and what two kinds of model could at best."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from vqaforge.report.markup import Section, card, h, percent, table
from vqaforge.report.plots import interval
from vqaforge.report.subject import Subject


class Baselines(NamedTuple):
    """As `vqaforge baselines` prints them."""

    rows: Mapping[str, Mapping[str, Any]]
    method: str
    notes: Sequence[str]  # on what is left out or may mislead


def baselines(subject: Subject, found: Baselines | None) -> Section | None:
    """None without any."""
    if found is None:
        return None
    if not found.rows:
        subject.gaps.append(f"Baselines: {' '.join(found.notes)}")
        return None
    rows = (
        (name, row["about"], f"{row['anls']:.3f}", interval(row["anls"], (row["anls"],) * 2), percent(row["accuracy"]))
        for name, row in found.rows.items()
    )
    body = table(("Baseline", "Answers with", "ANLS", "", "Accuracy"), rows, (0, 1, 3))
    notes = (h("p.note", note) for note in found.notes)
    return Section("Baselines", card("Baselines and upper bounds", body, notes, note=found.method))
