"""The pictures and OCR that go with a dataset, whether it is a release or someone else's file."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath

from PIL import Image

from vqaforge.core.errors import Rejected, UsageError, VqaforgeError
from vqaforge.core.paths import user_path
from vqaforge.core.plural import counted
from vqaforge.evaluate.dataset import Dataset
from vqaforge.imaging.decode import decode_image
from vqaforge.ocr.given import given_text
from vqaforge.ocr.text import OcrText
from vqaforge.release.images import ImageRecord

_OCR, _PICTURES = "*[oO][cC][rR]*/*.json", "*[iI][mM][aA][gG][eE]*/*"


@dataclass
class Images:
    """Finds a dataset's pictures and OCR by document: a release's id of an image, or a file's name for it."""

    dataset: Dataset
    folder: Path | None = None  # of the images of someone else's file

    @cached_property
    def records(self) -> dict[str, ImageRecord]:
        return {one.id: one for one in self.dataset.release.images()} if self.dataset.release else {}

    @property
    def are_given(self) -> bool:
        return bool(self.dataset.release or self.folder or self._files)

    def path(self, name: str) -> Path | None:
        """A picture's file, by its name or its document."""
        try:
            if release := self.dataset.release:
                return release.file(self.records[name].file if name in self.records else name)
        except VqaforgeError:
            return None
        return self._files.get(_last(name))

    def picture(self, name: str) -> Image.Image | None:
        """Decode a picture, or return None if it is absent or damaged."""
        try:
            return decode_image(path.read_bytes()) if (path := self.path(name)) else None
        except (Rejected, OSError):
            return None

    def text(self, document: str) -> OcrText | None:
        """Return an image's OCR, or None if it is absent or damaged."""
        try:
            if self.dataset.release:
                return self.dataset.release.text(self.records[document])
            return given_text(path.read_bytes()) if (path := self._files.get(self.ocr_name(document))) else None
        except (Rejected, VqaforgeError, OSError, KeyError):
            return None

    def ocr_name(self, document: str) -> str:
        """Return the name of the file that should hold an image's OCR."""
        if record := self.records.get(document):
            return record.ocr
        return _last(str(self._named.get(document) or f"{PurePosixPath(_last(document)).stem}.json"))

    def lack_of_ocr(self, absent: Iterable[str], total: int) -> tuple[str, str]:
        """Return the cause and the remedy for an error about images without OCR."""
        first, *others = absent
        some = f"{len(others) + 1:,} of {counted(total, 'image')} {'have' if others else 'has'}"
        cause = f"{some} no OCR that can be read, such as {self.ocr_name(first)}."
        cause = cause if self.are_given else "No OCR comes with it."
        if self.dataset.release:
            return cause, "Copy or build the release again."
        return cause, "Give --images a folder that holds an OCR file for every image."

    @cached_property
    def _named(self) -> dict[str, object]:
        return {one.document: one.record.get("ocroutputfile") for one in self.dataset.entries}

    @cached_property
    def _files(self) -> dict[str, Path]:
        """The files by their names. InfographicVQA's questions, images and OCR come side by side."""
        if self.folder:
            found = [*sorted(self.folder.resolve().parent.glob(_OCR)), *sorted(self.folder.rglob("*"))]
        else:
            patterns = (_OCR, _PICTURES) if self.dataset.form == "infographicvqa" else ()
            found = [path for pattern in patterns for path in sorted(self.dataset.path.parent.glob(pattern))]
        return {path.name: path for path in found if path.is_file()}


def images_folder(name: str | None, dataset: Dataset) -> Path | None:
    folder = user_path(name) if name else None
    if folder and dataset.release:
        raise UsageError("A release holds its own images.", "Leave out --images.")
    if folder and not folder.is_dir():
        raise UsageError(f"{folder} is not a folder.", "Give --images the folder that holds the dataset's pictures.")
    return folder


def _last(name: str) -> str:
    return name.replace("\\", "/").rpartition("/")[2]
