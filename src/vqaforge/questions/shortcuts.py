"""Rules that try to answer without reasoning over every source, and what they score."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from vqaforge.proof.data import LETTERS, Answer, Reads, Sources
from vqaforge.proof.distractors import Order, orders

Credits = Mapping[str, float]  # for each rule that applies to a question, its chance of picking the key
_PICKS = {
    "size": {"smallest": 0, "second-smallest": 1, "second-largest": -2, "largest": -1},
    "length": {"shortest": 0, "longest": -1},
    "overlap": {"least-like-question": 0, "most-like-question": -1},
    "position": {"listed-first": 0, "listed-last": -1},
    "frequency": {"listed-most-often": -1},
    "measure": {"lowest-measure": 0, "highest-measure": -1},
}


def shortcut_credits(
    options: Sequence[str], values: Sequence[Answer], answer: str, sources: Sources, reads: Reads
) -> dict[str, float]:
    """Score each rule of thumb on one question. A rule that leaves options level picks among them at random."""
    credits = {f"always-{letter}": float(letter == answer) for letter in LETTERS}
    ranked: dict[str, Order] = dict(orders(values, sources, reads))
    ranked["length"] = {value: len(option) for value, option in zip(values, options, strict=True)}
    for name, order in ranked.items():
        source, _, kind = name.rpartition(".")
        for rule, credit in rank_credits(kind, [order[value] for value in values], LETTERS.index(answer)).items():
            credits[f"{rule}-in-{source}" if source else rule] = credit
    return credits


def rank_credits(kind: str, marks: Sequence[float], key: int) -> dict[str, float]:
    """Score the rules of one kind, which rank the options by these marks. None applies if all are level."""
    if len(set(marks)) == 1:
        return {}
    below, level = sum(mark < marks[key] for mark in marks), marks.count(marks[key])
    return {rule: (below <= place % len(marks) < below + level) / level for rule, place in _PICKS[kind].items()}


def shortcut_scores(questions: Iterable[Credits]) -> dict[str, tuple[float, int]]:
    """Return each rule's accuracy, and the number of questions to which it applies."""
    totals: dict[str, list[float]] = {}
    for credits in questions:
        for rule, credit in credits.items():
            totals.setdefault(rule, []).append(credit)
    return {rule: (sum(scores) / len(scores), len(scores)) for rule, scores in sorted(totals.items())}
