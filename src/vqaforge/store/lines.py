"""What the checks of both kinds of release have in common."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from vqaforge.errors import Rejected
from vqaforge.infographics.records import ImageQuestion
from vqaforge.questions.question import Question, Record
from vqaforge.store.manifest import content_hash
from vqaforge.store.release import Release


class Lines(NamedTuple):
    """A file of records that count towards the version."""

    name: str
    record: type[Record]
    check: Callable[[Any], None]  # raises `Rejected`
    hash: Callable[[dict[str, Any]], str] = content_hash


def is_passed(question: Question | ImageQuestion) -> bool:
    """Whether reviewers have passed it, which overrules the judge."""
    return question.review is not None and question.review.outcome != "written"


def check_names(release: Release, names: Iterable[str]) -> None:
    """Each file is there, and named by its checksum."""
    for name in names:
        path = release.file(name)
        if not release.manifest.files.get(name, "").startswith(path.stem):
            raise Rejected("checksum", f"{name} is not listed under the hash that names it")
