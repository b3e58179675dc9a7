"""The audit of a dataset: its faults, and what rules of thumb score on it without reading the evidence."""

from __future__ import annotations

import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean
from string import ascii_uppercase
from typing import Any, NamedTuple

from vqaforge.core.errors import Rejected, UsageError, VqaforgeError
from vqaforge.evaluate.dataset import Dataset, Sample, split_name
from vqaforge.evaluate.findings import Finding, find_faults
from vqaforge.evaluate.kinship import Kinship
from vqaforge.evaluate.metrics import clustered_interval, normalize_answer, paired_difference
from vqaforge.infographics.questions.amounts import atoms
from vqaforge.proof.distractors import rank_credits, shortcut_credits
from vqaforge.proof.sandbox import Sandbox
from vqaforge.questions.display import number_shown
from vqaforge.release.question import Question
from vqaforge.release.reading import Release

_SIGNIFICANCE = 0.01  # for all the rules together
_MIN_FAMILIES, _MIN_LEAD = 30, 0.03
_ON_TWINS = "-on-twins"


class Shortcut(NamedTuple):
    accuracy: float
    interval: tuple[float, float]
    questions: int
    chance: float | None  # None for open questions
    beats_chance: bool


def score_shortcuts(dataset: Dataset) -> dict[str, Shortcut]:
    """Score each rule, the best first. A rule that leaves several options level picks among them at random.

    Twins are scored apart. Their keys are their original's other options, so together they would hide any lead.
    """
    kinship = Kinship(dataset.entries)
    twins = set(map(id, kinship.twins))
    tried: defaultdict[str, list[Sample]] = defaultdict(list)
    scores: defaultdict[str, array[float]] = defaultdict(lambda: array("d"))

    def note(rule: str, entry: Sample, credit: float) -> None:
        rule += _ON_TWINS * (id(entry) in twins)
        tried[rule].append(entry)
        scores[rule].append(credit)

    for entry, record in dataset.with_records():
        if entry.answers and entry.options:
            for rule, credit in (_on_options(entry) | _on_sources(entry, record, dataset.release)).items():
                note(rule, entry, credit)
    for part in (kinship.originals, kinship.twins):
        for rule, credits in _on_open([one for one in part if one.answers and not one.options]):
            for entry, credit in credits:
                note(rule, entry, credit)
    shortcuts = {
        rule: _scored(list(zip(own, scores[rule], strict=True)), len(tried), kinship) for rule, own in tried.items()
    }
    return dict(sorted(shortcuts.items(), key=lambda one: (-one[1].accuracy, one[0])))


def _scored(credits: list[tuple[Sample, float]], rules: int, kinship: Kinship) -> Shortcut:
    scores, families = [credit for _, credit in credits], [kinship.name_of(one) or one.id for one, _ in credits]
    clusters = [one.document or f"#{family}" for (one, _), family in zip(credits, families, strict=True)]
    accuracy, interval = fmean(scores), clustered_interval(scores, clusters)
    if not credits[0][0].options:
        return Shortcut(accuracy, interval, len(scores), None, False)
    lead, _, _, p = paired_difference([credit - 1 / len(one.options) for one, credit in credits], clusters)
    beats = len(set(families)) >= _MIN_FAMILIES and lead >= _MIN_LEAD and p / 2 < _SIGNIFICANCE / rules
    return Shortcut(accuracy, interval, len(scores), fmean(1 / len(one.options) for one, _ in credits), beats)


def _on_options(entry: Sample) -> dict[str, float]:
    key, asked = entry.key or 0, set(atoms(entry.question))
    credits = {f"always-{letter}": float(at == key) for at, letter in enumerate(ascii_uppercase[: len(entry.options)])}
    credits |= rank_credits("length", [len(option) for option in entry.options], key)
    words = [set(atoms(option)) for option in entry.options]
    credits |= rank_credits("overlap", [len(own & asked) / max(1, len(own)) for own in words], key)
    language = entry.record.language if isinstance(entry.record, Question) else None
    numbers = [number for option in entry.options if (number := number_shown(option.strip(), language)) is not None]
    return credits | (rank_credits("size", numbers, key) if len(numbers) == len(entry.options) else {})


def _on_sources(entry: Sample, record: Any, release: Release | None) -> dict[str, float]:
    """Score the rules of thumb that need the sources' data, which only a release's proved questions have."""
    if not release or not (proof := record.proof):
        return {}
    try:
        sources = {one.name: release.data(one) for one in record.evidence}
        with closing(Sandbox(sources)) as sandbox:
            sandbox.value(proof.sql)
        credits = shortcut_credits(entry.options, proof.values, entry.answers[0], sources, sandbox.reads)
    except (Rejected, VqaforgeError, ValueError, KeyError, TypeError):  # `verify` says what is wrong with it
        return {}
    return {rule: credit for rule, credit in credits.items() if "-in-" in rule}


def _on_open(entries: list[Sample]) -> Iterator[tuple[str, list[tuple[Sample, float]]]]:
    """Guess the commonest answer of the other questions, or of those that begin with the same two words.

    These rules have no chance level, so they are reported but are never findings.
    """
    for rule, words in (("commonest-answer", 0), ("commonest-for-its-opening", 2)) if entries else ():
        openings = [tuple(atoms(one.question)[:words]) for one in entries]
        counts: defaultdict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
        for opening, entry in zip(openings, entries, strict=True):
            counts[opening][normalize_answer(entry.answers[0])] += 1
        leaders = {opening: own.most_common(2) for opening, own in counts.items()}
        credits = []
        for opening, entry in zip(openings, entries, strict=True):
            others = [
                (count - (answer == normalize_answer(entry.answers[0])), answer) for answer, count in leaders[opening]
            ]
            count, guess = max(others, key=lambda one: one[0])
            credits.append((entry, float(count > 0 and guess in map(normalize_answer, entry.answers))))
        yield rule, credits


@dataclass(frozen=True)
class Audit:
    dataset: Dataset
    findings: list[Finding]
    shortcuts: dict[str, Shortcut]

    @property
    def summary(self) -> str:
        kinds = Counter(finding.kind for finding in self.findings)
        return ", ".join(f"{kind} {count:,}" for kind, count in kinds.items()) or "nothing found"

    def ids(self, finding: Finding) -> list[str | int]:
        return [self.dataset.shown_id(entry.id) for entry in finding.items]

    def to_json(self) -> dict[str, Any]:
        return {
            "questions": len(self.dataset.entries),
            "findings": [{"kind": one.kind, "items": self.ids(one), "detail": one.detail} for one in self.findings],
            "shortcuts": {name: one.accuracy for name, one in self.shortcuts.items()},
            "shortcut_details": {name: one._asdict() for name, one in self.shortcuts.items()},
        }


def audit_questions(dataset: Dataset, images: Path | None = None) -> Audit:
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
    """Join files into one dataset. A file without splits becomes a split, and each id gets its file's name."""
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
