"""A release's manifest.json."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from vqaforge.digest import digest
from vqaforge.questions.question import Question, Record

RELEASE_FORMAT = 1


class Input(Record):
    """A file that the build read."""

    name: str
    bytes: int
    sha256: str | None  # None if only its beginning was read


class StageCount(Record):
    """One line of the funnel: `kept + rejected` items went in."""

    name: str
    unit: str
    kept: int
    rejected: int


class Manifest(Record):
    """What a release is, and how it was made."""

    format: int
    kind: str
    name: str
    version: str
    created: str
    generator: str
    parent: str | None  # the version that was the latest before it
    recipe: dict[str, Any]
    inputs: tuple[Input, ...]
    limit: int | None
    models: dict[str, Any]
    counts: dict[str, Any]
    stages: tuple[StageCount, ...]
    cost: dict[str, float]
    files: dict[str, str]  # SHA-256 of every other file


def content_hash(question: Question | dict[str, Any]) -> str:
    """A hash of all that a question's line says. Its evidence is named by content, so that is covered too."""
    return digest(question.model_dump(mode="json") if isinstance(question, Question) else question)


def version_of(content_hashes: Iterable[str]) -> str:
    """A release's version."""
    return digest(sorted(content_hashes))[:12]
