"""What a report is about: a dataset, the files that go with it, and what they do not let it show."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import TypeVar

from PIL import Image

from vqaforge.digest import digest
from vqaforge.errors import Rejected, VqaforgeError
from vqaforge.evaluate.dataset import Dataset
from vqaforge.images.decode import decode_image
from vqaforge.infographics.records import ImageRecord
from vqaforge.ocr.given import given_text
from vqaforge.report.markup import counted

T = TypeVar("T")
SEED = 0
_ANY_SIZE = (1000, 1000)  # Textract's boxes are shares of the page, and only its words are wanted


@dataclass
class Subject:
    """Each section adds to `gaps` what it had to leave out, and why."""

    dataset: Dataset
    folder: Path | None = None  # of the images of someone else's file
    gaps: list[str] = field(default_factory=list)

    @property
    def of_images(self) -> bool:
        """Whether its documents are images, rather than articles."""
        release = self.dataset.release
        return release.of_images if release else self.dataset.form == "infographicvqa"

    @property
    def document(self) -> str:
        """What its questions are on."""
        return "image" if self.of_images else "document" if self.dataset.form == "table" else "article"

    @cached_property
    def images(self) -> dict[str, ImageRecord]:
        """A release's infographics, by id."""
        return {one.id: one for one in self.dataset.release.images()} if self.dataset.release else {}

    @cached_property
    def documents(self) -> list[str]:
        """Its articles or images, with or without questions."""
        return list(self.images or dict.fromkeys(one.document for one in self.dataset.entries if one.document))

    def picture(self, name: str) -> Image.Image | None:
        """None if it is absent or cannot be read."""
        try:
            path = self.dataset.release.file(name) if self.dataset.release else self._files.get(_last(name))
            return decode_image(path.read_bytes()) if path else None
        except (Rejected, VqaforgeError, OSError):
            return None

    def ocr(self) -> dict[str, str]:
        """The words of each image that has them, with a space between two."""
        if not self.of_images:
            self.gaps.append("OCR tokens and their word cloud: only a dataset of infographics has OCR.")
            return {}
        named = {} if self.images else {one.document: one.record.get("ocroutputfile") for one in self.dataset.entries}
        texts = {name: text for name in self.documents if (text := self._words(name, named.get(name))) is not None}
        if not self.dataset.release and not self.folder:
            remedy = "Give --images a folder that holds its OCR files."
            self.gaps.append(f"OCR tokens and their word cloud: the file holds no OCR. {remedy}")
        elif lost := len(self.documents) - len(texts):
            of = counted(len(self.documents), "image")
            self.gaps.append(f"The OCR of {lost:,} of the {of}: its file is absent or damaged.")
        return texts

    def _words(self, image: str, file: object) -> str | None:
        try:
            if self.dataset.release:
                return " ".join(word.text for word in self.dataset.release.text(self.images[image]).words)
            path = self._files.get(_last(str(file or f"{PurePosixPath(image).stem}.json")))
            text = given_text(path.read_bytes(), _ANY_SIZE) if path else None
        except (Rejected, VqaforgeError, OSError, KeyError):
            return None
        return " ".join(word.text for word in text.words) if text else None

    @cached_property
    def _files(self) -> dict[str, Path]:
        """By name. InfographicVQA's OCR comes in a folder beside that of its images."""
        if not self.folder:
            return {}
        beside = sorted(self.folder.resolve().parent.glob("*[oO][cC][rR]*/*.json"))
        return {path.name: path for path in (*beside, *sorted(self.folder.rglob("*"))) if path.is_file()}


def shuffled(items: Iterable[T], name: Callable[[T], str]) -> list[T]:
    """In an order that depends only on the seed and their names, so that any start of it is a random sample."""
    return sorted(items, key=lambda item: digest(SEED, ascii(name(item))))


def _last(name: str) -> str:
    return name.replace("\\", "/").rpartition("/")[2]
