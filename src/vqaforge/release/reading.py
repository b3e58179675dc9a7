"""Finding and reading releases."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import ValidationError

from vqaforge.core.digest import digest_file
from vqaforge.core.errors import UsageError, VqaforgeError
from vqaforge.core.paths import PathName, user_path
from vqaforge.core.records import Record
from vqaforge.ocr.text import OcrText
from vqaforge.proof.data import Data
from vqaforge.release.figures import FigureRecord
from vqaforge.release.images import Duplicate, ImageQuestion, ImageRecord
from vqaforge.release.manifest import RELEASE_FORMAT, Kind, Manifest
from vqaforge.release.question import EvidenceRef, Question
from vqaforge.release.transfer import MANIFEST, fetch_files, fetch_manifest
from vqaforge.store import files
from vqaforge.store.disk import address_of, is_bucket, store_path

R = TypeVar("R", bound=Record)
Withheld = Literal["held back", "taken back"]  # by a build, or by `promote` of an older one
LATEST = "latest"  # a file beside a dataset's versions that names one of them


class _Unreadable(VqaforgeError):
    """The manifest is at fault, not the way to the store."""


@dataclass(frozen=True)
class Release:
    """A release's folder."""

    path: Path
    manifest: Manifest

    def __fspath__(self) -> str:
        return str(self.path)

    def __repr__(self) -> str:
        return f"<Release {self.label}: {self.manifest.counts.get('questions', 0):,} questions in {self.path}>"

    @property
    def label(self) -> str:
        """NAME@VERSION."""
        return f"{self.manifest.name}@{self.manifest.version}"

    @property
    def built(self) -> str:
        """Its version; of a revision, that of its build."""
        return self.manifest.review.base if self.manifest.review else self.manifest.version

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
        """The data on which a source's proofs run."""
        if evidence.data is None:
            raise VqaforgeError(f"The numbers of {evidence.file} are not known.", "Look at `evidence.data` first.")
        content = json.loads(self.file(evidence.data).read_bytes())
        return Data(tuple(content["columns"]), tuple(map(tuple, content["rows"])))

    def file(self, name: str) -> Path:
        """A file of the release, by its relative path. Nothing outside the folder can be named."""
        path = (self.path / name).resolve()
        if name in self.manifest.files and not path.is_file():
            fetch_files(self.path, [name])
        if not path.is_relative_to(self.path) or not path.is_file():
            raise VqaforgeError(f"{name} is missing from the release {self.path}.", "Copy or build the release again.")
        return path

    def read(self, name: str) -> bytes:
        """The content of one of its files."""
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


def open_release(release: PathName, store: PathName | None = None) -> Release:
    """A release by its folder or its address in S3, or by `NAME` (the latest) or `NAME@VERSION` in the store."""
    found = find_release(release, store)
    fetch_files(found.path, found.manifest.files)
    return found


def find_release(release: PathName, store: PathName | None = None) -> Release:
    """As `open_release`, but from a bucket a file is only fetched when `Release.file` is asked for it."""
    release = os.fspath(release)
    folder = _copy_of(release) if is_bucket(release) else user_path(release).absolute()
    if files.exists(folder / MANIFEST) or (folder / "questions.jsonl").is_file():
        return _read(folder)
    name, _, version = release.partition("@")
    root = store_path(store)
    if is_bucket(name):
        root, dataset = folder.parent.parent, _copy_of(name)
    else:
        dataset = folder if (folder / LATEST).is_file() else root / "releases" / name
    latest = latest_version(dataset)
    matches = [path for path in versions_of(dataset) if path.name.startswith(version or latest or "")]
    if not (version or latest) and matches and all(map(why_withheld, matches)):
        remedy = f"`vqaforge promote {name}@{matches[0].name}` accepts a release, and NAME@VERSION opens it as it is."
        raise VqaforgeError(f"No release of {name} has passed its gate.", remedy)
    if len(matches) != 1:
        found = f"names {len(matches)} releases" if matches else "is neither a release's folder nor a release"
        raise VqaforgeError(
            f"{release} {found} in the store {address_of(root)}.",
            "`vqaforge releases` lists them; --store names the store.",
        )
    return _read(matches[0])


def list_releases(store: Path, on_error: Callable[[VqaforgeError], None], name: str | None = None) -> list[Release]:
    """Every release in a store, or of one dataset, that can be read, oldest first."""
    releases = []
    datasets = [store / "releases" / name] if name else files.folders(store / "releases")
    for folder in (folder for dataset in datasets for folder in versions_of(dataset)):
        try:
            releases.append(_read(folder))
        except _Unreadable as error:
            on_error(error)
    return sorted(releases, key=lambda release: (release.manifest.name, release.manifest.created))


def released_so_far(store: Path, name: str, on_error: Callable[[VqaforgeError], None]) -> list[Release]:
    """A dataset's releases without those that are held back, oldest first and the latest last."""
    latest = latest_version(store / "releases" / name)
    releases = (one for one in list_releases(store, on_error, name) if why_withheld(one.path) != "held back")
    return sorted(releases, key=lambda release: release.manifest.version == latest)


def check_kind(store: Path, name: str, kind: Kind) -> None:
    """A dataset's releases are all of one kind."""
    found = (one for folder in versions_of(store / "releases" / name) if (one := _readable(folder)))
    if (other := next(found, None)) and other.manifest.kind != kind:
        raise UsageError(f"{name} is a dataset of the kind {other.manifest.kind}.", "Choose another --name.")


def latest_version(dataset: Path) -> str | None:
    """The version that a dataset's name stands for."""
    return (files.read(dataset / LATEST) or b"").decode(errors="replace").strip() or None


def latest_release(dataset: Path) -> Release | None:
    """That release, if it can be read."""
    return _readable(dataset / version) if (version := latest_version(dataset)) else None


def make_latest(dataset: Path, version: str) -> None:
    """Let the dataset's name stand for a version."""
    files.remove(_mark(dataset / version))
    files.write(dataset / LATEST, f"{version}\n".encode())


def withhold(folder: Path, why: Withheld) -> None:
    """Mark a release, which need not exist yet, until it is made the latest."""
    files.write(_mark(folder), why.encode())


@contextmanager
def held_back(folder: Path) -> Iterator[None]:
    """Hold back a release that is written meanwhile, unless it exists already. If the writing fails, no mark stays."""
    if not files.exists(folder / MANIFEST):
        withhold(folder, "held back")
    try:
        yield
    finally:
        if not files.exists(folder / MANIFEST):
            files.remove(_mark(folder))


def why_withheld(folder: Path) -> str | None:
    """A `Withheld`, if it is marked."""
    return (files.read(_mark(folder)) or b"").decode(errors="replace") or None


def promote(release: Release) -> None:
    """Make it the latest. A newer build that it displaces is not put back by the next gated run."""
    dataset = release.path.parent
    latest = latest_release(dataset)
    if latest and latest.built != release.built and latest.manifest.created >= release.manifest.created:
        withhold(dataset / latest.built, "taken back")
    accept(release)


def accept(release: Release) -> None:
    """Let its dataset's name stand for a release. Neither it nor its build is withheld any more."""
    files.remove(_mark(release.path.with_name(release.built)))
    make_latest(release.path.parent, release.manifest.version)


def latest_base(dataset: Path) -> str | None:
    """If a dataset's name stands for a revision, the version of its build."""
    latest = latest_release(dataset)
    return latest.manifest.review.base if latest and latest.manifest.review else None


def _mark(folder: Path) -> Path:
    return folder.with_name(f"{folder.name}.withheld")


def _copy_of(address: str) -> Path:
    store, within, name = address.strip().rstrip("/").rpartition("/releases/")
    if not within or not files.is_relative(name):
        raise UsageError(f"{address} is not in a store's releases.", "Give s3://BUCKET/PREFIX/releases/NAME/VERSION.")
    return store_path(store) / "releases" / name


def versions_of(dataset: Path) -> list[Path]:
    """The folders of its releases."""
    return [folder for folder in files.folders(dataset) if files.exists(folder / MANIFEST)]


def _readable(folder: Path) -> Release | None:
    try:
        return _read(folder)
    except _Unreadable:
        return None


def _read(folder: Path) -> Release:
    path = folder.resolve() / MANIFEST
    fetch_manifest(path.parent)
    try:
        fields = json.loads(path.read_bytes())
        if fields["format"] > RELEASE_FORMAT:
            raise _Unreadable(f"{folder} is a release of format {fields['format']}.", "Upgrade vqaforge to read it.")
        return Release(path.parent, Manifest.model_validate(fields))
    except (OSError, ValueError, KeyError, TypeError, RecursionError):
        raise _Unreadable(f"{path} is missing or damaged.", "Copy or build the release again.") from None
