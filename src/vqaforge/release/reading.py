"""Reading a release."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar, cast

from pydantic import ValidationError

from vqaforge.core.digest import digest_file
from vqaforge.core.errors import VqaforgeError
from vqaforge.core.plural import counted
from vqaforge.core.records import Record
from vqaforge.ocr.text import OcrText
from vqaforge.proof.data import Data
from vqaforge.release.figures import FigureRecord
from vqaforge.release.images import Duplicate, ImageQuestion, ImageRecord
from vqaforge.release.manifest import RELEASE_FORMAT, Manifest, ReleaseKind
from vqaforge.release.question import EvidenceRef, Question
from vqaforge.store.base import MANIFEST, StorePath
from vqaforge.store.s3 import locate

R = TypeVar("R", bound=Record)


class UnreadableRelease(VqaforgeError):
    """A release's manifest is damaged or too new. The store itself can be reached."""


@dataclass(frozen=True)
class Release:
    """A release, whose files are in the folder `path` on this machine."""

    path: Path
    manifest: Manifest

    def __fspath__(self) -> str:
        return str(self.path)

    def __repr__(self) -> str:
        questions = counted(self.manifest.counts.get("questions", 0), "question")
        return f"<Release {self.label}: {questions} in {self.path}>"

    @property
    def folder(self) -> StorePath:
        """The release's place in a store, which is in a bucket if `path` is a copy in a working folder."""
        return locate(self.path)

    @property
    def label(self) -> str:
        """Its name and version, as NAME@VERSION."""
        return f"{self.manifest.name}@{self.manifest.version}"

    @property
    def built(self) -> str:
        """The version of the build that it was revised from, or else its own."""
        return self.manifest.review.base if self.manifest.review else self.manifest.version

    @property
    def kind(self) -> ReleaseKind:
        return cast("ReleaseKind", self.manifest.kind)

    @property
    def of_images(self) -> bool:
        return self.manifest.kind == "infographics"

    def questions(self) -> Iterator[Any]:
        """Its questions, streamed: each a `Question`, or in a release of infographics an `ImageQuestion`."""
        return (question for _, question in self.placed_questions())

    def placed_questions(self) -> Iterator[tuple[int, Any]]:
        """Stream the questions, each after the offset in the file at which its line starts."""
        return self._placed("questions.jsonl", self._question_kind, "a question")

    def question_at(self, place: int) -> Any:
        """Read the question at an offset from `placed_questions`."""
        with self.file("questions.jsonl").open("rb") as lines:
            lines.seek(place)
            return self.parse_question(lines.readline())

    def parse_question(self, line: str | bytes) -> Any:
        try:
            return self._question_kind.model_validate_json(line)
        except ValidationError:
            raise VqaforgeError(f"A question of {self.path} is damaged.", "Run `vqaforge verify` on it.") from None

    def rejects(self) -> Iterator[dict[str, Any]]:
        """The rows of rejects.parquet, streamed."""
        import pyarrow.parquet as pq

        path = self.file("rejects.parquet")
        if digest_file(path) != self.manifest.files.get(path.name):
            raise VqaforgeError(f"{path} is damaged.", "Copy or build the release again.")
        for batch in pq.ParquetFile(path).iter_batches():
            yield from batch.to_pylist()

    def refused(self) -> Iterator[tuple[str, Any]]:
        """Stream each question that the judge refused, as a pair of the reason and the question."""
        rows = (row for row in self.rejects() if row["stage"] in ("filter", "twins") and row.get("question"))
        return ((row["reason"], self.parse_question(row["question"])) for row in rows)

    def images(self) -> Iterator[ImageRecord]:
        """Its infographics, streamed. A wiki release has none."""
        return self._lines("images.jsonl", ImageRecord, "an image") if self.of_images else iter(())

    def duplicates(self) -> Iterator[Duplicate]:
        """The copies of infographics that it leaves out, streamed."""
        return self._lines("duplicates.jsonl", Duplicate, "a duplicate") if self.of_images else iter(())

    def text(self, image: ImageRecord) -> OcrText:
        """An infographic's OCR words."""
        try:
            return OcrText.model_validate_json(self.file(image.ocr).read_bytes())
        except ValidationError:
            raise VqaforgeError(f"{self.path / image.ocr} is damaged.", "Copy or build the release again.") from None

    def figures(self) -> Iterator[FigureRecord]:
        """The articles' own charts and data maps, streamed. Format 1 has none."""
        has_file = self.manifest.format > 1 and not self.of_images
        return self._lines("figures.jsonl", FigureRecord, "a figure") if has_file else iter(())

    def data(self, evidence: EvidenceRef) -> Data:
        """Read the data on which a source's proofs run."""
        if evidence.data is None:
            raise VqaforgeError(f"The numbers of {evidence.file} are not known.", "Look at `evidence.data` first.")
        content = json.loads(self.file(evidence.data).read_bytes())
        return Data(tuple(content["columns"]), tuple(map(tuple, content["rows"])))

    def file(self, name: str) -> Path:
        """A file of the release, by its relative path. Nothing outside the folder can be named."""
        path = (self.path / name).resolve()
        if name in self.manifest.files and not path.is_file():
            self.folder.fetch([name])
        if not path.is_relative_to(self.path) or not path.is_file():
            raise VqaforgeError(f"{name} is missing from the release {self.path}.", "Copy or build the release again.")
        return path

    def read(self, name: str) -> bytes:
        return self.file(name).read_bytes()

    @property
    def _question_kind(self) -> type[Record]:
        return ImageQuestion if self.of_images else Question

    def _lines(self, name: str, kind: type[R], what: str) -> Iterator[R]:
        return (record for _, record in self._placed(name, kind, what))

    def _placed(self, name: str, kind: type[R], what: str) -> Iterator[tuple[int, R]]:
        with self.file(name).open("rb") as lines:
            place = 0
            for number, line in enumerate(lines, 1):
                try:
                    yield place, kind.model_validate_json(line)
                    place += len(line)
                except ValidationError:
                    cause = f"Line {number} of {self.path / name} is not {what}."
                    raise VqaforgeError(cause, "Run `vqaforge verify` on the release.") from None


def read_release(folder: StorePath) -> Release:
    """Read a release's manifest. From a bucket, a file is only fetched when `Release.file` is asked for it."""
    path = folder.local.resolve() / MANIFEST
    locate(path.parent).fetch_manifest()
    try:
        fields = json.loads(path.read_bytes())
        if fields["format"] > RELEASE_FORMAT:
            cause = f"{folder.local} is a release of format {fields['format']}."
            raise UnreadableRelease(cause, "Upgrade vqaforge to read it.")
        return Release(path.parent, Manifest.model_validate(fields))
    except (OSError, ValueError, KeyError, TypeError, RecursionError):
        raise UnreadableRelease(f"{path} is missing or damaged.", "Copy or build the release again.") from None
