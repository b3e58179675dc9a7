"""Which questions a baseline learns from, and which it is scored on."""

from __future__ import annotations

from dataclasses import replace

from vqaforge.errors import UsageError
from vqaforge.evaluate.dataset import Dataset, split_name

TRAIN = "train"


def by_split(dataset: Dataset) -> dict[str, Dataset]:
    """Its parts, under their usual names. A file that names none has the one part ''."""
    if dataset.is_choice:
        remedy = "`vqaforge audit` scores the shortcuts of multiple-choice questions."
        raise UsageError(f"{dataset.name} has options, and these baselines are for open questions on images.", remedy)
    return {name: dataset.only(name) for name in dict.fromkeys(split_name(one.split) for one in dataset.entries)}


def keyed(dataset: Dataset) -> Dataset:
    """Without the questions that have no answer."""
    return replace(dataset, entries=[one for one in dataset.entries if any(map(str.strip, one.answers))])


def to_score(gold: Dataset, split: str | None) -> Dataset:
    """The split that is named, else the test or the validation split, else all that is not for training."""
    parts = by_split(keyed(gold))
    if not parts:
        raise UsageError(f"{gold.name} has no questions with answers.", "Give a release or a file that has some.")
    if split or (split := next((name for name in ("test", "validation") if name in parts), None)):
        return keyed(gold).only(split)
    held_out = [entry for name, part in parts.items() if name != TRAIN for entry in part.entries]
    return replace(gold, entries=held_out) if held_out else parts[TRAIN]


def to_learn(gold: Dataset, train: Dataset | None) -> Dataset | None:
    """The training split of `train`, else all of it; without `train`, the training split of `gold`, if it has one."""
    if train is None:
        return by_split(keyed(gold)).get(TRAIN)
    if not (parts := by_split(keyed(train))):
        raise UsageError(f"{train.name} has no questions with answers.", "Give --train the training questions.")
    return parts.get(TRAIN) or keyed(train)
