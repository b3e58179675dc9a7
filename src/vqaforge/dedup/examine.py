"""A worker's share of `vqaforge dedup`: decoding, hashing and reading one file."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from vqaforge.dedup.entry import Entry, entry_of
from vqaforge.dedup.hashes import look_of
from vqaforge.digest import digest_bytes
from vqaforge.errors import Rejected
from vqaforge.images.decode import has_frames
from vqaforge.infographics.prepare import prepare
from vqaforge.ocr.obtain import has_text, text_of
from vqaforge.ocr.settings import OcrSettings
from vqaforge.ocr.text import Text


@dataclass(frozen=True)
class Job:
    """A file whose bytes no earlier one has."""

    place: str
    file: Path
    bytes: int
    ocr: Path | None  # the OCR file that came with it
    spare: Path  # where it may be written in a plainer form; its folder is shared by all jobs


@dataclass(frozen=True)
class Examined:
    """What came of a job."""

    entry: Entry
    file: Path  # an upright RGB JPEG or PNG
    pixels: str  # their digest
    animated: bool  # the job's file has further frames or pages
    read: bool  # if not, the entry has no words, since another job read the same pixels


def examine(job: Job, settings: OcrSettings, store: Path) -> Examined | Rejected:
    try:
        content, given = job.file.read_bytes(), job.ocr.read_bytes() if job.ocr else None
    except OSError as error:
        return Rejected("unreadable-file", str(error.strerror).lower())
    try:
        prepared = prepare(content)
        image, file = prepared.image, job.file
        pixels = f"{image.width}-{digest_bytes(image.tobytes())}"
        read = _claim(job.spare.with_name(pixels)) or has_text(prepared.content, settings, store, given)
        blank = Text(engine=settings.engine, size=image.size, words=())
        text = text_of(prepared.content, settings, store, given, image=image) if read else blank
    except Rejected as rejected:
        return rejected
    if prepared.content != content:
        (file := job.spare).write_bytes(prepared.content)
    entry = entry_of(job.place, look_of(image), text, len(content), prepared.suffix)
    return Examined(entry, file, pixels, has_frames(content), read)


def _claim(path: Path) -> bool:
    try:
        path.touch(exist_ok=False)
    except FileExistsError:
        return False
    return True
