"""An image as the stages hand it on: as it was collected, and as a release would hold it."""

from __future__ import annotations

from dataclasses import dataclass

from vqaforge.imaging.hashes import Look
from vqaforge.release.images import Origin

IDENTICAL = "identical"  # the reason for which a file with the bytes of another is left out


@dataclass(frozen=True)
class File:
    """A collected file. It and the OCR that came with it are blobs."""

    origin: Origin
    blob: str
    ocr: str | None

    @property
    def rank(self) -> tuple[bool, bool, bool, int, str]:
        """The sort key among identical files: the best documented comes first, then `a.png` before `a (1).png`."""
        origin = self.origin
        return not self.ocr, not origin.license, not origin.page, len(origin.name), origin.model_dump_json()


@dataclass(frozen=True)
class Hashed:
    """An upright JPEG or PNG."""

    blob: str
    suffix: str
    bytes: int
    look: Look
    given_ocr: str | None  # a blob

    @property
    def id(self) -> str:
        return self.blob[:20]

    @property
    def file(self) -> str:
        return f"evidence/{self.id}.{self.suffix}"
