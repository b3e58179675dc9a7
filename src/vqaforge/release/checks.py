"""What the checks of both kinds of release have in common."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from vqaforge.core.digest import digest_file
from vqaforge.core.errors import Rejected, VqaforgeError
from vqaforge.core.records import Record
from vqaforge.release.images import ImageQuestion
from vqaforge.release.manifest import content_hash
from vqaforge.release.question import Question
from vqaforge.release.reading import Release


class RecordFile(NamedTuple):
    """A file of records that count towards the version."""

    name: str
    record: type[Record]
    check: Callable[[Any], None]  # raises `Rejected`
    hash: Callable[[dict[str, Any]], str] = content_hash


def is_passed(question: Question | ImageQuestion) -> bool:
    """Whether reviewers have passed a question, which overrules the judge."""
    return question.review is not None and question.review.outcome != "written"


def check_names(release: Release, names: Iterable[str]) -> None:
    """Raise unless each file is in the release, and named by its checksum."""
    for name in names:
        path = release.file(name)
        if not release.manifest.files.get(name, "").startswith(path.stem):
            raise Rejected("checksum", f"{name} is not listed under the hash that names it")


class ReleaseFault(NamedTuple):
    item: str  # a file, or the id of a question or an image
    kind: str
    detail: str


def check_files(release: Release) -> Iterator[ReleaseFault]:
    for name, checksum in release.manifest.files.items():
        try:
            if digest_file(release.file(name)) != checksum:
                yield ReleaseFault(name, "checksum", "the file has changed")
        except VqaforgeError:
            yield ReleaseFault(name, "missing-file", "the file is missing")


def first_alteration(release: Release) -> ReleaseFault | None:
    """Find a changed file. The fault may be only in this machine's copy of a bucket, so that is fetched again."""
    if next(check_files(release), None):
        release.folder.fetch(release.manifest.files, again=True)
        return next(check_files(release), None)
    return None
