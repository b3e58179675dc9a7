"""Finding and reading releases."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from vqaforge.digest import digest_file
from vqaforge.errors import UsageError, VqaforgeError
from vqaforge.figures.record import FigureRecord
from vqaforge.infographics.records import Duplicate, ImageQuestion, ImageRecord
from vqaforge.ocr.text import Text
from vqaforge.paths import user_path
from vqaforge.questions.proof.data import Data
from vqaforge.questions.question import EvidenceRef, Question, Record
from vqaforge.store.disk import store_path, write_whole
from vqaforge.store.manifest import RELEASE_FORMAT, Kind, Manifest

R = TypeVar("R", bound=Record)
LATEST = "latest"  # a file beside a dataset's versions that names one of them


@dataclass(frozen=True)
class Release:
    """A release's folder."""

    path: Path
    manifest: Manifest

    @property
    def label(self) -> str:
        """NAME@VERSION."""
        return f"{self.manifest.name}@{self.manifest.version}"

    @property
    def of_images(self) -> bool:
        """Whether it is a release of infographics."""
        return self.manifest.kind == "infographics"

    def questions(self) -> Iterator[Any]:
        """Its questions, streamed: each a `Question`, or in a release of infographics an `ImageQuestion`."""
        return (question for _, question in self.placed_questions())

    def placed_questions(self) -> Iterator[tuple[int, Any]]:
        """Each with the place in the file at which its line starts."""
        return self._placed("questions.jsonl", self._question_kind, "a question")

    def question_at(self, place: int) -> Any:
        """One of them."""
        with self.file("questions.jsonl").open("rb") as lines:
            lines.seek(place)
            return self.parse_question(lines.readline())

    def parse_question(self, line: str | bytes) -> Any:
        """A question of its kind."""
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
        """Each question that the filter left out, after its reason."""
        rows = (row for row in self.rejects() if row["stage"] == "filter" and row.get("question"))
        return ((row["reason"], self.parse_question(row["question"])) for row in rows)

    def images(self) -> Iterator[ImageRecord]:
        """Its infographics, streamed. A wiki release has none."""
        return self._lines("images.jsonl", ImageRecord, "an image") if self.of_images else iter(())

    def duplicates(self) -> Iterator[Duplicate]:
        """The copies of infographics that it leaves out, streamed."""
        return self._lines("duplicates.jsonl", Duplicate, "a duplicate") if self.of_images else iter(())

    def text(self, image: ImageRecord) -> Text:
        """An infographic's OCR words."""
        try:
            return Text.model_validate_json(self.file(image.ocr).read_bytes())
        except ValidationError:
            raise VqaforgeError(f"{self.path / image.ocr} is damaged.", "Copy or build the release again.") from None

    def figures(self) -> Iterator[FigureRecord]:
        """The articles' own charts and data maps, streamed. Format 1 has none."""
        has_file = self.manifest.format > 1 and not self.of_images
        return self._lines("figures.jsonl", FigureRecord, "a figure") if has_file else iter(())

    def data(self, evidence: EvidenceRef) -> Data:
        """The data on which a source's proofs run."""
        if evidence.data is None:
            raise VqaforgeError(f"The numbers of {evidence.file} are not known.", "Look at `evidence.data` first.")
        content = json.loads(self.file(evidence.data).read_bytes())
        return Data(tuple(content["columns"]), tuple(map(tuple, content["rows"])))

    def file(self, name: str) -> Path:
        """A file of the release, by its relative path. Nothing outside the folder can be named."""
        path = (self.path / name).resolve()
        if not path.is_relative_to(self.path) or not path.is_file():
            raise VqaforgeError(f"{name} is missing from the release {self.path}.", "Copy or build the release again.")
        return path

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


def open_release(release: str | Path, store: str | Path | None = None) -> Release:
    """A release by its folder, or by `NAME` (the latest) or `NAME@VERSION` in the store."""
    folder = user_path(release)
    if (folder / "manifest.json").is_file() or (folder / "questions.jsonl").is_file():
        return _read(folder)
    name, _, version = str(release).partition("@")
    root = store_path(store)
    dataset = folder if (folder / LATEST).is_file() else root / "releases" / name
    versions = _versions(dataset)
    matches = [path for path in versions if path.name.startswith(version or latest_version(dataset) or "")]
    if len(matches) != 1:
        found = f"names {len(matches)} releases" if matches else "is neither a release's folder nor a release"
        raise VqaforgeError(
            f"{release} {found} in the store {root}.", "`vqaforge releases` lists them; --store names the store."
        )
    return _read(matches[0])


def list_releases(store: Path, on_error: Callable[[VqaforgeError], None], name: str = "*") -> list[Release]:
    """Every release in a store, or of one dataset, that can be read, oldest first."""
    releases = []
    for folder in (folder for dataset in sorted((store / "releases").glob(name)) for folder in _versions(dataset)):
        try:
            releases.append(_read(folder))
        except VqaforgeError as error:
            on_error(error)
    return sorted(releases, key=lambda release: (release.manifest.name, release.manifest.created))


def check_kind(store: Path, name: str, kind: Kind) -> None:
    """A dataset's releases are all of one kind."""
    if other := next((one for one in list_releases(store, lambda _: None, name) if one.manifest.kind != kind), None):
        raise UsageError(f"{name} is a dataset of the kind {other.manifest.kind}.", "Choose another --name.")


def latest_version(dataset: Path) -> str | None:
    """The version that a dataset's name stands for."""
    return (dataset / LATEST).read_text().strip() if (dataset / LATEST).is_file() else None


def make_latest(dataset: Path, version: str) -> None:
    """Let the dataset's name stand for a version."""
    write_whole(dataset / LATEST, f"{version}\n".encode())


def latest_base(dataset: Path) -> str | None:
    """If a dataset's name stands for a revision, the version of its build."""
    try:
        review = _read(dataset / (latest_version(dataset) or LATEST)).manifest.review
    except VqaforgeError:
        return None
    return review.base if review else None


def _versions(dataset: Path) -> list[Path]:
    return sorted(path.parent for path in dataset.glob("*/manifest.json") if not path.parent.name.startswith("."))


def _read(folder: Path) -> Release:
    path = folder.resolve() / "manifest.json"
    try:
        fields = json.loads(path.read_bytes())
        if fields["format"] > RELEASE_FORMAT:
            raise VqaforgeError(f"{folder} is a release of format {fields['format']}.", "Upgrade vqaforge to read it.")
        return Release(path.parent, Manifest.model_validate(fields))
    except (OSError, ValueError, KeyError, TypeError, RecursionError):
        raise VqaforgeError(f"{path} is missing or damaged.", "Copy or build the release again.") from None
