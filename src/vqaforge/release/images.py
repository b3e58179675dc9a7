"""The lines of an infographics release: images.jsonl, duplicates.jsonl and questions.jsonl."""

from __future__ import annotations

from typing import Any, Literal

from vqaforge.core.digest import digest, digest_bytes
from vqaforge.core.geometry import Box
from vqaforge.core.image_metadata import without_metadata
from vqaforge.core.records import Record, omitted
from vqaforge.imaging.hashes import Look
from vqaforge.release.question import Check, Review, Writer

AnswerSource = Literal["image-span", "question-span", "multi-span", "non-extractive"]
EvidenceType = Literal["text", "figure", "table/list", "map", "visual/layout"]
Operation = Literal["counting", "arithmetic", "sorting"]


class Origin(Record):
    """Where an image came from, and on what terms."""

    name: str  # its address, or its path from the source that was named down: never a path of the machine
    url: str | None = None
    page: str | None = None
    domain: str | None = None  # of the page, else of the image
    title: str | None = None
    author: str | None = None
    license: str | None = None  # an SPDX identifier where there is one
    license_url: str | None = None


class ImageRecord(Origin):
    """An infographic. Paths are relative to the release."""

    id: str  # the start of its file's SHA-256, or of `original_sha256` if it has one
    file: str
    ocr: str
    split: str
    family: str  # the id of one image of its template, or its own
    width: int
    height: int
    words: int
    language: str | None
    look: Look
    # Only if metadata was taken out of its file: the hashes after and before. Paid replies are kept under the latter.
    sha256: str | None = omitted()
    original_sha256: str | None = omitted()

    def published_from(self, content: bytes) -> ImageRecord:
        """Return the record with the file's hashes before and after its metadata is removed, if it has any."""
        if (bare := without_metadata(content)) == content:
            return self
        return self.model_copy(update={"sha256": digest_bytes(bare), "original_sha256": digest_bytes(content)})


class Duplicate(Origin):
    """A copy that was left out."""

    of: str  # the id of the image that it repeats
    of_name: str
    of_release: str | None  # NAME@VERSION, if that image is in an earlier release and not among this build's
    reason: str
    detail: str


class Ground(Record):
    """Something printed that an answer rests on, and where the OCR found it."""

    text: str
    words: tuple[int, ...]  # counted from 0 in the image's OCR file
    boxes: tuple[Box, ...]  # of those words


class ImageQuestion(Record):
    """A question on one infographic, with every answer that counts as right."""

    id: str
    split: str
    image: str  # its file
    image_id: str
    check: str
    question: str
    answers: tuple[str, ...]
    answer_source: AnswerSource
    evidence_types: tuple[EvidenceType, ...]
    operations: tuple[Operation, ...]
    spans: tuple[str, ...]  # the parts of the first answer; several only for a multi-span
    arithmetic: str | None
    grounds: tuple[Ground, ...]  # each span, or each number of the arithmetic; none where `check` is `judged`
    explanation: str
    written_by: Writer = omitted()
    checks: tuple[Check, ...] = omitted(())
    review: Review | None = omitted()

    @property
    def part(self) -> str:
        return f"question {self.id}"


def image_question_id(wording: str, image_id: str) -> str:
    return digest(wording, image_id)[:16]


def image_hash(line: dict[str, Any]) -> str:
    """Hash a line of images.jsonl for the release's version, without the name, which is a path."""
    return digest({key: value for key, value in line.items() if key != "name"})
