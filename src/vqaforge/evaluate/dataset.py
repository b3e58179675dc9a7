"""A dataset as `audit`, `score` and `report` see it, whether it is a release or someone else's file."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from string import ascii_uppercase
from typing import Any, Literal

from vqaforge.core.errors import UsageError
from vqaforge.evaluate.keys import Answers, no_open_answers, no_options, open_key
from vqaforge.llm.reading.marker import Key
from vqaforge.release.images import ImageQuestion
from vqaforge.release.question import Question
from vqaforge.release.reading import Release

Form = Literal["release", "wikimixqa", "infographicvqa", "table"]
Tags = Mapping[str, tuple[str, ...]]
_NO_TAGS: Tags = {}


@dataclass(frozen=True, slots=True)
class Sample:
    """One question of a dataset, whatever file it came from."""

    id: str  # its number from 0, where the file gives none
    question: str
    options: tuple[str, ...]  # none for an open question
    answers: tuple[str, ...]  # the key's letter, or every answer that counts; none if it has no usable key
    document: str  # the article or image that it is on; questions on one are not independent
    split: str = ""
    evidence: tuple[str, ...] | None = None  # the names of its sources; None if the file has no such column
    # Any of topic, subtopic, pair_type, skill, relation, pattern, pairing, level, figures, check, chart_origin,
    # answer_source, evidence and operation.
    tags: Tags = field(default_factory=dict)
    explanation: str = ""
    record: Any = None  # the release's question, or the file's row by bare column names
    open_key: Key | None = None  # for a multiple-choice question that can also be put without its options
    family: str = ""  # the id that a question and its twins share
    original: str = ""  # of a twin, the key on the page's own figures, as an option would show it

    @property
    def key(self) -> int | None:
        """The right option's place."""
        return ascii_uppercase.index(self.answers[0]) if self.options and self.answers else None

    @property
    def right(self) -> tuple[str, ...]:
        """The right answers in words."""
        return self.answers if self.key is None else (self.options[self.key],)

    def without_options(self) -> Sample:
        assert self.open_key
        return replace(self, options=(), answers=self.open_key.answers)

    def as_original(self) -> Sample | None:
        """Return a twin with its original's key. It is None for no twin, and for one whose options lack that key."""
        if not self.original:
            return None
        if self.options:
            letters = tuple(
                at for at, text in zip(ascii_uppercase, self.options, strict=False) if text == self.original
            )
            return replace(self, answers=letters) if letters else None
        key, answers = self.open_key, (self.original,)
        if key:
            key = key._replace(answers=answers, rivals=(*key.answers, *(it for it in key.rivals if it not in answers)))
        return replace(self, answers=answers, open_key=key)


@dataclass(frozen=True)
class Dataset:
    name: str
    form: Form
    entries: list[Sample]
    path: Path
    release: Release | None = None
    key_column: str = ""  # the bare name of a file's column of right answers
    has_twins: bool = False
    left_out: tuple[str, ...] | None = (
        None  # the ids of the questions that need their options, once those are taken away
    )

    @property
    def answers(self) -> Answers | None:
        """How its multiple-choice questions are answered. It is None for open questions, which get ANLS too."""
        if self.left_out is not None:
            return "open"
        is_wiki = self.release and not self.release.of_images
        return "choice" if is_wiki or any(entry.options for entry in self.entries) else None

    @property
    def is_choice(self) -> bool:
        return self.answers == "choice"

    def answered_by(self, answers: Answers | None) -> Dataset:
        """Return the dataset as it is put with `--answers`. An open one lacks the questions that need their options."""
        if answers == "choice" and not self.is_choice:
            raise no_options(self.name)
        if answers != "open" or not self.is_choice:
            return self
        if not (entries := [one.without_options() for one in self.entries if one.open_key]):
            raise no_open_answers(self.name)
        return replace(self, entries=entries, left_out=tuple(one.id for one in self.entries if not one.open_key))

    def with_records(self) -> Iterator[tuple[Sample, Any]]:
        """Each entry with its record, which is read from the release if it was left out."""
        if self.release and self.entries and self.entries[0].record is None:
            return zip(self.entries, self.release.questions(), strict=True)
        return ((one, one.record) for one in self.entries)

    def shown_id(self, id_: str) -> str | int:
        """Return an id for JSON output: a number where the file has one."""
        plain = id_.isascii() and id_.isdecimal() and len(id_) < 17 and (id_ == "0" or id_[0] != "0")
        return int(id_) if plain and not self.release else id_

    def only(self, split: str | None) -> Dataset:
        if split is None:
            return self
        if not (entries := [one for one in self.entries if split_name(one.split) == split_name(split)]):
            splits = ", ".join(sorted({one.split for one in self.entries} - {""})) or "none"
            raise UsageError(f"{self.name} has no question in the split {split}.", f"Its splits: {splits}.")
        return replace(self, entries=entries)


def split_name(split: str) -> str:
    """Normalise a split's name, so that `val`, `valid` and `dev` are all `validation`."""
    name = unicodedata.normalize("NFKC", split).strip(" .").casefold()
    return {"val": "validation", "valid": "validation", "dev": "validation"}.get(name, name)


def of_release(release: Release, *, records: bool = True) -> Dataset:
    """Load a release's questions into memory; without `records`, only as much of each as an audit needs."""
    whole = (_open(one) if release.of_images else _choice(one) for one in release.questions())
    entries = [one if records else _slim(one) for one in whole]
    has_twins = any(one.original for one in entries)
    return Dataset(release.label, "release", entries, release.path, release, has_twins=has_twins)


def _slim(entry: Sample) -> Sample:
    return replace(entry, tags=_NO_TAGS if entry.options else entry.tags, explanation="", record=None, open_key=None)


def _choice(one: Question) -> Sample:
    charts = (source for source in one.evidence if source.kind == "chart")
    origins = {"picture" if chart.picture else "redrawn" if chart.redrawn else chart.origin for chart in charts}
    tags: dict[str, tuple[str, ...]] = {
        name: (getattr(one, name),) for name in ("topic", "subtopic", "pair_type", "skill", "check")
    }
    tags |= {name: (value,) for name, value in one.pattern_fields.items() if value}
    tags["chart_origin"] = tuple(sorted(origins)) or ("no chart",)
    tags |= {"level": (one.level,)} if one.level else {}
    tags |= {"figures": ("altered" if one.altered else "original",)} if one.family else {}
    files = tuple(source.file for source in one.evidence)
    asked = one.id, one.question, one.options, (one.answer,), one.document.title, one.split
    twin = one.family or "", one.original_answer or ""
    return Sample(*asked, files, tags, one.explanation, one, open_key(dict(one)), *twin)


def _open(one: ImageQuestion) -> Sample:
    tags: Tags = {
        "check": (one.check,),
        "answer_source": (one.answer_source,),
        "evidence": one.evidence_types,
        "operation": one.operations or ("none",),
    }
    return Sample(
        one.id, one.question, (), one.answers, one.image_id, one.split, (one.image,), tags, one.explanation, one
    )
