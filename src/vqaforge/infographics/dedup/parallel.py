"""The workers' share of `vqaforge dedup`: hashing and reading files, and comparing the likely pairs in advance."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from pathlib import Path

from PIL import Image

from vqaforge.core.digest import digest_bytes
from vqaforge.core.errors import Rejected
from vqaforge.imaging.decode import decode_image, has_frames
from vqaforge.imaging.hashes import look_of
from vqaforge.infographics.dedup.entry import Entry, entry_of
from vqaforge.infographics.dedup.find import Compare, group_duplicates
from vqaforge.infographics.dedup.verdict import Comparison
from vqaforge.infographics.dedup.words import WordMatch
from vqaforge.infographics.prepare import prepare
from vqaforge.ocr.obtain import has_text, text_of
from vqaforge.ocr.settings import OcrSettings
from vqaforge.ocr.text import Text
from vqaforge.recipe.infographics import DedupSettings

_Pair = tuple[Entry, Entry, WordMatch]


@dataclass(frozen=True)
class FileJob:
    """A file whose bytes no earlier one has."""

    place: str
    file: Path
    bytes: int
    ocr: Path | None  # the OCR file that came with it
    spare: Path  # where it may be written in a plainer form; its folder is shared by all jobs


@dataclass(frozen=True)
class Examined:
    """A job's image, hashed and read."""

    entry: Entry
    file: Path  # an upright RGB JPEG or PNG
    pixels: str  # their digest
    animated: bool  # the job's file has further frames or pages
    read: bool  # if not, the entry has no words, since another job read the same pixels


def examine(job: FileJob, settings: OcrSettings, store: Path) -> Examined | Rejected:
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


def compared_ahead(
    entries: Sequence[Entry], settings: DedupSettings, files: Mapping[str, Path], pool: Executor
) -> Compare:
    """A comparer that knows the pairs which would come up if no image were a copy. It works out any other itself."""
    from vqaforge.infographics.dedup.compare import Comparer

    pairs: list[_Pair] = []

    def note(one: Entry, other: Entry, match: WordMatch) -> Comparison:
        pairs.append((one, other, match))
        return Comparison(True)

    group_duplicates(entries, settings, note)
    batches = [list(batch) for _, batch in groupby(pairs, lambda pair: pair[0].id)]
    needed = ({entry.id: files[entry.id] for pair in batch for entry in pair[:2]} for batch in batches)
    verdicts = (verdict for batch in pool.map(_compare, batches, needed) for verdict in batch)
    precomputed = {(one.id, other.id): verdict for (one, other, _), verdict in zip(pairs, verdicts, strict=True)}
    here = Comparer(partial(_load, files))
    return lambda one, other, match: precomputed.get((one.id, other.id)) or here(one, other, match)


def _compare(pairs: list[_Pair], files: Mapping[str, Path]) -> list[Comparison]:
    from vqaforge.infographics.dedup.compare import Comparer

    compare = Comparer(partial(_load, files))
    return [compare(*pair) for pair in pairs]


def _load(files: Mapping[str, Path], id_: str) -> Image.Image:
    return decode_image(files[id_].read_bytes())
