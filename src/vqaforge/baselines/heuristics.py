"""The baselines that need no model: three guesses and three upper bounds."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vqaforge.baselines.examples import to_learn, to_score
from vqaforge.core.errors import VqaforgeError
from vqaforge.core.plural import counted
from vqaforge.evaluate.dataset import Dataset, Sample, split_name
from vqaforge.evaluate.images import Images
from vqaforge.evaluate.marking import accepted_answers
from vqaforge.evaluate.metrics import Replies
from vqaforge.evaluate.predictions import open_predictions
from vqaforge.evaluate.runs import list_runs, open_run
from vqaforge.evaluate.score import score
from vqaforge.store.base import Store

VOCABULARY = 5000
_RUN_WORDS = 100
Marks = NDArray[np.float64]  # a row a question: its accuracy and its ANLS
_ABOUT = {
    "random-answer": "a training answer, drawn at random",
    "random-ocr-token": "a word of the image, drawn at random",
    "majority": "the commonest training answer",
    "vocabulary-bound": "the best of the {vocabulary:,} commonest training answers",
    "ocr-bound": "the best run of the image's words",
    "both-bound": "the better of those two",
}


@dataclass
class BaselineTable:
    method: str
    rows: dict[str, dict[str, Any]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)  # on what is left out or may mislead


def baseline_table(
    gold: Dataset,
    train: Dataset | None = None,
    images: Path | None = None,
    store: Store | None = None,
    split: str | None = None,
    vocabulary: int = VOCABULARY,
) -> BaselineTable:
    """Score the heuristics and upper bounds, and, if `store` is given, the models trained on a release.

    A bound's ANLS is that of the nearest candidate, so it is a ceiling for a model's ANLS. The paper gives bounds in
    accuracy only.
    """
    asked, learned = to_score(gold, split), to_learn(gold, train)
    splits = sorted({split_name(one.split) for one in asked.entries})
    named = f" ({', '.join(splits)})" * all(splits)
    table = BaselineTable(f"On {counted(len(asked.entries), 'question')} of {gold.name}{named}")
    marks: dict[str, Marks] = {}
    if learned:
        table.method += f", from the answers to {len(learned.entries):,} of {learned.name}"
        marks |= _from_answers(asked.entries, learned.entries, vocabulary)
        seen = {(one.document, one.question) for one in learned.entries}
        if again := sum((one.document, one.question) in seen for one in asked.entries):
            some = counted(again, "of these questions is", "of these questions are")
            table.notes.append(f"{some} among the training ones, which raises the figures.")
    else:
        table.notes.append("There is no training split, so those that need one are left out. Give --train.")
    table.method += "."
    marks |= _from_ocr(asked.entries, Images(gold, images), table.notes)
    if {"vocabulary-bound", "ocr-bound"} <= marks.keys():
        marks["both-bound"] = np.maximum(marks["vocabulary-bound"], marks["ocr-bound"])
    for name in (name for name in _ABOUT if name in marks):
        accuracy, anls = map(fmean, marks[name].T)
        table.rows[name] = {"accuracy": accuracy, "anls": anls, "about": _ABOUT[name].format(vocabulary=vocabulary)}
    table.rows |= _trained(gold, store, splits) if store else {}
    return table


def _from_answers(asked: Sequence[Sample], learned: Sequence[Sample], vocabulary: int) -> dict[str, Marks]:
    listed = (answer.lower().strip() for one in learned for answer in one.answers)
    answers, counts = zip(*Counter(filter(None, listed)).most_common(), strict=True)  # ties stay in the order seen
    replies, weights = Replies(answers), np.array(counts) / sum(counts)
    worth = (replies.worth(accepted_answers(one)) for one in asked)
    marks = np.array([(weights @ each, each[0], each[:vocabulary].max(axis=0)) for each in worth])
    return dict(zip(("random-answer", "majority", "vocabulary-bound"), marks.swapaxes(0, 1), strict=True))


def _from_ocr(asked: Sequence[Sample], images: Images, notes: list[str]) -> dict[str, Marks]:
    """Score the baselines that need OCR, but only if every image has it, so that all rows are comparable."""
    places: defaultdict[str, list[int]] = defaultdict(list)
    for at, one in enumerate(asked):
        places[one.document].append(at)
    drawn, best, absent = np.zeros((len(asked), 2)), np.zeros((len(asked), 2)), []
    for document, own in places.items():
        if (text := images.text(document)) is None:
            absent.append(document)
        elif not absent and (words := [word.text for word in text.words]):
            answers = [accepted_answers(asked[at]) for at in own]
            longest = 2 * max(len(answer) for each in answers for answer in each)  # a longer run scores nothing
            tokens, runs = Replies(words), Replies([*words, *_runs(words, longest)])
            drawn[own] = [tokens.worth(each).mean(axis=0) for each in answers]
            best[own] = [runs.worth(each).max(axis=0) for each in answers]
    if absent:
        notes.append(" ".join(("Those that need OCR are left out.", *images.lack_of_ocr(absent, len(places)))))
    return {} if absent else {"random-ocr-token": drawn, "ocr-bound": best}


def _runs(words: list[str], longest: int) -> Iterator[str]:
    for start in range(len(words)):
        for run in accumulate(words[start : start + _RUN_WORDS], "{} {}".format):
            if len(run) > longest:
                break
            yield run


def _trained(gold: Dataset, store: Store, splits: list[str]) -> Iterator[tuple[str, dict[str, Any]]]:
    for folder in list_runs(store, gold.release) if gold.release else ():
        try:
            if (run := open_run(folder)).prompt or [run.split] != splits:
                continue
            scores = score(gold, open_predictions(folder)).to_json()
        except VqaforgeError:  # `score` and `report` say which runs are damaged
            continue
        yield run.model, {"accuracy": scores["accuracy"], "anls": scores["anls"], "about": "what it was trained to"}
