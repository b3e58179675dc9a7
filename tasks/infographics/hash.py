"""The hash stage: each file decoded into the image that a release would hold, and that image's hashes."""

from __future__ import annotations

from dataclasses import dataclass

from vqaforge.imaging.hashes import Look, look_of
from vqaforge.infographics.prepare import prepare
from vqaforge.tasks.engine.stage import Stage, Work
from vqaforge.tasks.infographics.collect import COLLECT, File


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
        """As in a release."""
        return self.blob[:20]

    @property
    def file(self) -> str:
        """Its path in a release."""
        return f"evidence/{self.id}.{self.suffix}"


def _hash(work: Work, file: File) -> Hashed:
    prepared = prepare(work.blobs.get(file.blob))
    blob = work.blobs.put(prepared.content)
    return Hashed(blob, prepared.suffix, len(prepared.content), look_of(prepared.image), file.ocr)


HASH = Stage(
    "hash",
    "images",
    Hashed,
    _hash,
    (COLLECT,),
    code=("images", "infographics/prepare.py", "infographics/blank.py", "dedup/hashes.py"),
    packages=("pillow",),
    light=True,
)
