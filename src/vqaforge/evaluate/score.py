"""Scoring predictions: accuracy and ANLS with intervals, by every kind of question, and runs against each other."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean
from typing import Any, Literal, NamedTuple, get_args

from vqaforge.core.errors import UsageError
from vqaforge.core.plural import counted
from vqaforge.evaluate.dataset import Dataset, Sample
from vqaforge.evaluate.families import family_figures
from vqaforge.evaluate.marking import Mark, MarkOutcome, mark
from vqaforge.evaluate.metrics import clustered_interval, paired_difference
from vqaforge.evaluate.open_dataset import list_of
from vqaforge.evaluate.predictions import Prediction, Predictions, in_doubt

Rule = Literal["challenge", "paper"]


class Marked(NamedTuple):
    """A question with its replies: several if the options were rotated, and none if it was not answered."""

    entry: Sample
    replies: list[Prediction]
    marks: list[Mark]

    @property
    def cluster(self) -> str:
        """What it shares with the questions that it is not independent of. A family is all on one document."""
        return self.entry.document or f"#{self.entry.family or self.entry.id}"

    def value(self, measure: str) -> float:
        """Return the mean `accuracy`, `anls` or `anls_paper` of the question's replies."""
        return fmean(one.outcome == "right" if measure == "accuracy" else getattr(one, measure) for one in self.marks)


@dataclass(frozen=True)
class Score:
    name: str
    dataset: Dataset
    marked: list[Marked]
    unknown: list[str]  # ids that the dataset lacks
    keyless: list[str]  # questions that cannot be scored
    rule: Rule = "challenge"
    notes: tuple[str, ...] = ()

    @property
    def measure(self) -> str:
        return "accuracy" if self.dataset.answers else "anls" if self.rule == "challenge" else "anls_paper"

    def to_json(self) -> dict[str, Any]:
        shares = {
            name: [[m.outcome == name for m in one.marks] for one in self.marked] for name in get_args(MarkOutcome)
        }
        groups: defaultdict[str, defaultdict[str, list[Marked]]] = defaultdict(lambda: defaultdict(list))
        for one in self.marked:
            for name, values in one.entry.tags.items():
                for value in values:
                    groups[name][value].append(one)
        rotated = any(len(one.marks) > 1 for one in self.marked)
        of_spans = {"anls_challenge": "anls", "anls_paper": "anls_paper", "exact_match": "exact_match"}
        measures, left_out = {} if self.dataset.answers else of_spans, self.dataset.left_out
        return {
            "name": self.name,
            "answers": self.dataset.answers or "open",
            **self._summary(self.marked),
            **{name: fmean(map(fmean, shares[name])) for name in ("wrong", "unable", "unparsed", "failed")},
            **{name: fmean(one.value(measure) for one in self.marked) for name, measure in measures.items()},
            **family_figures(self.dataset, self.marked),
            **({} if left_out is None else {"left_out": len(left_out)}),
            **({"every_rotation": fmean(map(all, shares["right"]))} if rotated else {}),
            "counts": {name: sum(map(sum, marks)) for name, marks in shares.items()},
            "missing": [self.dataset.shown_id(one.entry.id) for one in self.marked if not one.replies],
            "unknown": list(map(self.dataset.shown_id, self.unknown)),
            "keyless": list(map(self.dataset.shown_id, self.keyless)),
            "by": {
                name: {value: self._summary(own) for value, own in sorted(named.items(), key=lambda one: -len(one[1]))}
                for name, named in groups.items()
            },
        }

    def lines(self) -> list[dict[str, Any]]:
        """Return the lines of parsed.jsonl: how each reply was read and marked."""
        return [
            {"questionId": one.entry.id, "rotation": reply.rotation, "parsed": made.parsed, "outcome": made.outcome}
            | ({} if one.entry.options or self.dataset.answers == "open" else {"anls": made.anls})
            for one in self.marked
            for reply, made in zip(one.replies, one.marks, strict=False)
        ]

    def _summary(self, marked: list[Marked]) -> dict[str, Any]:
        clusters = [one.cluster for one in marked]
        measures = {"accuracy": "accuracy"} | ({} if self.dataset.answers else {"anls": self.measure})
        values = {name: [one.value(measure) for one in marked] for name, measure in measures.items()}
        figures: dict[str, Any] = {"questions": len(marked), "accuracy": None, "anls": None}
        figures |= {name: fmean(scores) for name, scores in values.items()}
        return figures | {"intervals": {name: clustered_interval(scores, clusters) for name, scores in values.items()}}


def score(
    dataset: Dataset,
    predictions: Predictions,
    rule: Rule = "challenge",
    *,
    split: str | None = None,
    answered: bool = False,
) -> Score:
    """Score predictions. A question without a reply counts as wrong, unless `answered` leaves it out."""
    dataset = dataset.answered_by("open") if predictions.run and predictions.run.answers == "open" else dataset
    if repeated := [id_ for id_, count in Counter(one.id for one in dataset.entries).items() if count > 1]:
        raise UsageError(f"{dataset.name} has several questions with the id {repeated[0]}.", "Give each its own.")
    entries, ids = dataset.only(split).entries, _ids(dataset)
    if predictions.numbered:
        if len(predictions.replies) != len(entries):
            answers = counted(len(predictions.replies), "answer")
            cause = f"{predictions.name} has {answers} without ids, for {counted(len(entries), 'question')}."
            raise UsageError(cause, "Give each its questionId.")
        ids = {str(at): entry.id for at, entry in enumerate(entries)}
    _check_counting(dataset, predictions)
    replies: defaultdict[str | None, list[Prediction]] = defaultdict(list)
    for one in predictions.replies:
        exported = str(int(one.id[:13], 16)) if re.fullmatch("[0-9a-f]{16}", one.id) else ""
        replies[ids.get(one.id) or ids.get(exported)].append(one)
    if not any(entry.id in replies for entry in entries):
        theirs = ", ".join(one.id for one in predictions.replies[:3])
        cause = f"No id in {predictions.name} ({theirs}, ...) is that of a question in {dataset.name}"
        raise UsageError(
            f"{cause} ({', '.join(one.id for one in entries[:3])}, ...).", "Check the files and the split."
        )
    asked = [one for one in entries if one.id in replies or not (answered or predictions.run)]
    marked = [
        Marked(entry, own := replies.get(entry.id, []), [mark(entry, one) for one in own] or [_MISSING])
        for entry in asked
        if entry.answers
    ]
    if not marked:
        remedy = (
            "Give the file with the keys first, and the predictions after it; or name the column: --column answer=NAME."
        )
        raise UsageError(f"{dataset.name} has no answers to score against.", remedy)
    _check_not_the_key(dataset, predictions, marked)
    left_out = set(dataset.left_out or ())
    unknown = list(dict.fromkeys(one.id for one in replies.get(None, ()) if one.id not in left_out))
    notes = predictions.notes
    if predictions.run and dataset.release and predictions.run.release != dataset.name:
        notes += (f"it was made on {predictions.run.release}; only the questions of both releases are scored",)
    return Score(predictions.name, dataset, marked, unknown, [one.id for one in asked if not one.answers], rule, notes)


def leaderboard(scores: Sequence[Score]) -> dict[str, Any]:
    """Rank the runs, best first, and compare each two on the questions that both were asked."""
    measure = scores[0].measure
    ranked = sorted(scores, key=lambda one: -fmean(each.value(measure) for each in one.marked))
    comparisons = []
    for first, second in combinations(ranked, 2):
        theirs = {one.entry.id: one.value(measure) for one in second.marked}
        if both := [one for one in first.marked if one.entry.id in theirs]:
            gaps = [one.value(measure) - theirs[one.entry.id] for one in both]
            gap, low, high, p = paired_difference(gaps, [one.cluster for one in both])
            figures = {"questions": len(both), "difference": gap, "interval": (low, high), "p": p}
            comparisons.append({"first": first.name, "second": second.name, **figures})
    runs = [one.to_json() for one in ranked]
    return {"measure": measure.partition("_")[0], "runs": runs, "comparisons": comparisons}


_MISSING = Mark("missing")
_AS_GOOD_AS_THE_KEY = 0.95  # a copy of the keys may differ from the dataset in a few that were corrected since


def _check_not_the_key(dataset: Dataset, predictions: Predictions, marked: list[Marked]) -> None:
    """Refuse replies that are the dataset's own keys, or that are so nearly perfect that they may be a copy of them."""
    path, column = predictions.path, predictions.column
    if path and column == dataset.key_column and path.samefile(dataset.path):
        raise UsageError(
            f"The column {column} of {path} would be both the keys and the model's replies.",
            "Name the replies with --reply-column answer=NAME, or the keys with --column answer=NAME.",
        )
    given = [one.marks[0].outcome == "right" or _is_listed(one) for one in marked if one.replies]
    if predictions.beside and given and fmean(given) >= _AS_GOOD_AS_THE_KEY:
        raise in_doubt(f"The column {column} of {path} seems to hold the keys. Beside it are", predictions.beside)


def _is_listed(one: Marked) -> bool:
    """Tell whether the reply is the key in another form: a list of all the answers, or the option's number."""
    reply, key = one.replies[0].reply, one.entry.key
    if key is not None:
        return reply in (str(key), str(key + 1))
    return reply == ", ".join(one.entry.answers) or tuple(list_of(reply)) == one.entry.answers


def _check_counting(dataset: Dataset, predictions: Predictions) -> None:
    numbers = [str(number) for number in range(len(dataset.entries) + 1)]
    if [one.id for one in dataset.entries] == numbers[:-1] and {one.id for one in predictions.replies} == {
        *numbers[1:]
    }:
        raise UsageError(
            f"The ids of {predictions.name} count from 1, and those of {dataset.name} from 0.", "Lower them."
        )


def _ids(dataset: Dataset) -> dict[str, str]:
    """Map every id that a question goes by to its own. Exports that need a number make one of a release's id."""
    ids = {entry.id: entry.id for entry in dataset.entries}
    if dataset.release:
        return {str(int(id_[:13], 16)): id_ for id_ in ids} | ids
    return {id_.lstrip("0") or "0": id_ for id_ in ids} | ids
