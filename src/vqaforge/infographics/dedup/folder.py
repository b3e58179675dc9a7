"""`vqaforge dedup`: finding copies in folders, in worker processes. The user's files are only read."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import groupby, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

from vqaforge.core.digest import digest_bytes
from vqaforge.core.errors import Rejected, UsageError
from vqaforge.core.paths import user_path
from vqaforge.core.plural import counted
from vqaforge.core.workers import worker_pool
from vqaforge.imaging.copies import same_later_frames
from vqaforge.imaging.decode import decode_image, has_frames
from vqaforge.imaging.hashes import look_of
from vqaforge.infographics.collect.sources import collect_images, is_local, kind_of_file
from vqaforge.infographics.dedup.entry import DedupEntry, entry_of
from vqaforge.infographics.dedup.find import Compare, group_duplicates
from vqaforge.infographics.dedup.verdict import Comparison, Copy
from vqaforge.infographics.dedup.words import WordMatch
from vqaforge.infographics.prepare import prepare
from vqaforge.net.guard import Access
from vqaforge.ocr.obtain import check_engine, has_text, ocr_image
from vqaforge.ocr.settings import OcrSettings
from vqaforge.ocr.text import OcrText
from vqaforge.recipe import Recipe
from vqaforge.recipe.infographics import DedupSettings
from vqaforge.store.base import Store

_Pair = tuple[DedupEntry, DedupEntry, WordMatch]
OnProgress = Callable[[str], None]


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
    entry: DedupEntry
    file: Path  # an upright RGB JPEG or PNG
    pixels: str  # their digest
    animated: bool  # the job's file has further frames or pages
    read: bool  # if not, the entry has no words, since another job read the same pixels


def examine(job: FileJob, settings: OcrSettings, store: Store) -> Examined | Rejected:
    try:
        content, given = job.file.read_bytes(), job.ocr.read_bytes() if job.ocr else None
    except OSError as error:
        return Rejected("unreadable-file", str(error.strerror).lower())
    try:
        prepared = prepare(content)
        image, file = prepared.image, job.file
        pixels = f"{image.width}-{digest_bytes(image.tobytes())}"
        read = _claim(job.spare.with_name(pixels)) or has_text(prepared.content, settings, store, given)
        blank = OcrText(engine=settings.engine, size=image.size, words=())
        text = ocr_image(prepared.content, settings, store, given, image=image) if read else blank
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
    entries: Sequence[DedupEntry], settings: DedupSettings, files: Mapping[str, Path], pool: Executor
) -> Compare:
    """Compare ahead, in the pool, the pairs that come up if no image is a copy. The comparer returned does the rest."""
    from vqaforge.infographics.dedup.compare import Comparer

    pairs: list[_Pair] = []

    def note(one: DedupEntry, other: DedupEntry, match: WordMatch) -> Comparison:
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


@dataclass
class FolderDuplicates:
    """The result of `vqaforge dedup`. Each file is in `kept`, `copies` or `rejected`, by its path as it was given."""

    kept: list[str] = field(default_factory=list)
    copies: dict[str, Copy] = field(default_factory=dict)
    rejected: dict[str, Rejected] = field(default_factory=dict)
    families: list[list[str]] = field(default_factory=list)  # of two kept images or more
    files: dict[str, Path] = field(default_factory=dict)  # where the pixels are
    animations: dict[str, Path] = field(default_factory=dict)  # the files that have further frames or pages
    entries: list[DedupEntry] = field(default_factory=list)  # one for all the files that have the same bytes

    def load(self, place: str) -> Image.Image:
        return decode_image(self.files[place].read_bytes())


@contextmanager
def dedup_folders(
    sources: Sequence[str], recipe: Recipe, store: Store, workers: int, doing: OnProgress = lambda _: None
) -> Iterator[FolderDuplicates]:
    """Sort out the images in folders, archives and files. Their pixels can be loaded until the block ends."""
    for source in sources:
        path = user_path(source)
        if not is_local(source) or (os.path.isfile(path) and kind_of_file(path) == "other"):  # noqa: PTH113
            remedy = "`vqaforge build infographics` takes addresses, lists of them and searches."
            raise UsageError(f"{source} is not a folder, an image or an archive.", remedy)
    check_engine(recipe.ocr)
    with TemporaryDirectory(prefix="vqaforge-") as spare:
        report = FolderDuplicates()
        jobs, firsts = _list_jobs(sources, recipe, store, Path(spare), report, doing)
        with worker_pool(max(1, min(workers, len(jobs)))) as pool:
            _record_results(_examine_all(jobs, recipe, store, pool, workers, doing), report)
            doing(f"comparing {counted(len(report.entries), 'image')}")
            compare = compared_ahead(report.entries, recipe.dedup, report.files, pool)
        outcome = group_duplicates(report.entries, recipe.dedup, _with_frames(compare, report.animations))
        for place, first in firsts.items():
            if first in report.rejected:
                report.rejected[place] = report.rejected[first]
                continue
            report.files[place] = report.files[first]
            if first in outcome.copies:
                report.copies[place] = outcome.copies[first]
            elif first != place:
                report.copies[place] = Copy(first, "identical", "the same bytes")
            else:
                report.kept.append(place)
        families: dict[str, list[str]] = {}
        for place in report.kept:
            families.setdefault(outcome.families[place], []).append(place)
        report.families = [family for family in families.values() if len(family) > 1]
        report.rejected = dict(sorted(report.rejected.items()))
        yield report


def _with_frames(compare: Compare, animations: dict[str, Path]) -> Compare:
    """Extend a comparer to all frames of animations, so that files which only share a first frame are a family."""

    def compare_all(one: DedupEntry, other: DedupEntry, match: WordMatch) -> Comparison:
        verdict = compare(one, other, match)
        files = (animations[at.id].read_bytes() if at.id in animations else b"" for at in (one, other))
        return verdict if not any(verdict.faults) or same_later_frames(*files) else Comparison(True)

    return compare_all


def _list_jobs(
    sources: Sequence[str], recipe: Recipe, store: Store, spare: Path, report: FolderDuplicates, doing: OnProgress
) -> tuple[list[FileJob], dict[str, str]]:
    """List a job for each distinct content, and map each file to the first file with the same bytes."""
    jobs: dict[str, FileJob] = {}
    firsts: dict[str, str] = {}
    for place, item in collect_images(sources, recipe.collect, Access(), store):
        if isinstance(item, Rejected):
            report.rejected[place] = item
            continue
        doing(f"listing: {counted(len(firsts) + 1, 'file')}")
        key = digest_bytes(item.content)
        if place in firsts and key not in jobs:  # an archive may hold two members of one name
            place = f"{place} ({len(firsts)})"
        if key not in jobs:
            file, ocr = user_path(place), spare / f"{key}.json" if item.ocr else None
            if not os.path.isfile(file) or file.stat().st_size != len(item.content):  # noqa: PTH113
                (file := spare / f"{key}.member").write_bytes(item.content)
            if ocr and item.ocr:
                ocr.write_bytes(item.ocr)
            jobs[key] = FileJob(place, file, len(item.content), ocr, spare / key)
        firsts.setdefault(place, jobs[key].place)
    return list(jobs.values()), firsts


def _examine_all(
    jobs: list[FileJob], recipe: Recipe, store: Store, pool: Executor, workers: int, doing: OnProgress
) -> list[tuple[FileJob, Examined | Rejected]]:
    """Hash and read the files in the workers, the largest first, so that no core is left alone with one at the end."""
    waiting = iter(sorted(jobs, key=lambda job: -job.bytes))
    running: dict[Future[Examined | Rejected], FileJob] = {}
    results: list[tuple[FileJob, Examined | Rejected]] = []
    while len(results) < len(jobs):
        doing(f"reading: {len(results):,} of {counted(len(jobs), 'image')}")
        for job in islice(waiting, 2 * workers - len(running)):
            running[pool.submit(examine, job, recipe.ocr, store)] = job
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            results.append((running.pop(future), future.result()))
    return results


def _record_results(results: list[tuple[FileJob, Examined | Rejected]], report: FolderDuplicates) -> None:
    examined = []
    for job, result in results:
        if isinstance(result, Rejected):
            report.rejected[job.place] = result
        else:
            examined.append(result)
            report.files[job.place] = result.file
            if result.animated:
                report.animations[job.place] = job.file
    texts = {one.pixels: one.entry.text for one in examined if one.read}
    report.entries = [
        one.entry if one.read else replace(one.entry, text=texts.get(one.pixels, b"")) for one in examined
    ]
