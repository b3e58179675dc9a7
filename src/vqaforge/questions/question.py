"""A question as a release holds it: one line of questions.jsonl."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from vqaforge.digest import digest
from vqaforge.pages.page import Document
from vqaforge.questions.draft import Difficulty
from vqaforge.questions.proof.data import Proof


class Record(BaseModel):
    """A stored record. Fields that a later release adds are kept."""

    model_config = ConfigDict(frozen=True, extra="allow")


def omitted(default: Any = None) -> Any:
    """A field that is left out while it has its default, so that a record without it keeps its hash."""
    return Field(default=default, exclude_if=lambda value: value == default)


class Credit(Record):
    """The article that a question comes from."""

    title: str
    url: str | None
    revision: int | None
    license: str | None

    @classmethod
    def of(cls, document: Document) -> Credit:
        """The part of a document that a release records."""
        return cls(title=document.title, url=document.url, revision=document.revision, license=document.license)


class EvidenceRef(Record):
    """One source of a question. Paths are relative to the release."""

    name: str  # in the proof's SQL
    kind: Literal["table", "chart"]
    origin: Literal["page", "rendered"]
    label: str
    file: str
    data: str
    table: int  # which of the article's tables, counted from 1; its charts are numbered on from them
    redrawn: bool = omitted(False)  # one of the page's charts, drawn again from its numbers
    slices: tuple[int, ...] | None = omitted()  # those of the snapshot in which it lies, counted from 0


class SnapshotRef(Record):
    """The whole article, as a reader of one question sees it. Paths are relative to the release."""

    slices: tuple[str, ...]
    text: str
    images: str  # a JSON list of the author and licence of each image in it


class Question(Record):
    """A multiple-choice question with its evidence and proof."""

    id: str
    split: str
    pair_type: str
    skill: str
    topic: str
    subtopic: str
    check: str
    difficulty: Difficulty
    question: str
    options: tuple[str, ...]
    answer: Literal["A", "B", "C", "D"]
    explanation: str
    document: Credit
    evidence: tuple[EvidenceRef, ...]
    proof: Proof
    snapshot: SnapshotRef | None = omitted()


def question_id(wording: str, options: Sequence[str], data_digests: Sequence[str]) -> str:
    """A hash of the wording, the options and the evidence's data files."""
    return digest(wording, list(options), list(data_digests))[:16]


def wording_key(wording: str) -> str:
    """The same for two questions that differ only in case and spacing."""
    return digest(re.sub(r"\s+", " ", wording).casefold())[:16]


def question_part(tables: Sequence[int], id_: str) -> str:
    """How rejects name a question or a draft within its article: by its tables, counted from 1, and its id."""
    return f"tables {'+'.join(map(str, tables))} question {id_}"
