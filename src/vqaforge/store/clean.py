"""Removing cached work that no release needs. Nothing that is a release, a review or a paid reply is looked at."""

from __future__ import annotations

import json
import os
import shutil
import time
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

from vqaforge.errors import Damaged, VqaforgeError
from vqaforge.store import files, locks
from vqaforge.store.cache import PACK, Cache, payloads_of
from vqaforge.store.disk import address_of
from vqaforge.store.needs import blobs_named, needs_path, place_of, read_needs
from vqaforge.store.release import latest_base, latest_version, versions_of
from vqaforge.store.scratch import DiskDict

# Paid replies are found by the pictures of tables, which another renderer would draw otherwise.
_PICTURES = "table-pictures"
_SPARED = (_PICTURES, "claims", "failed-calls")
_ABANDONED_SECONDS = 86_400


@dataclass
class Cleaned:
    """Bytes, by the cache's folders."""

    removed: Counter[str] = field(default_factory=Counter)
    kept: Counter[str] = field(default_factory=Counter)


def clean(store: Path, *, only_latest: bool, dry_run: bool) -> Cleaned:
    """A file that is needed in part is written again without the rest; a dry run estimates what that saves."""
    if not files.folders(store / "releases") and not (files.folders(store / "cache") and locks.names(store)):
        # Another program's folder may well hold one named `cache`.
        raise VqaforgeError(
            f"Nothing has been built in {address_of(store)}.", "Give --store the one that you build into."
        )
    with ExitStack() as stack:
        for name in () if dry_run else (name for name in locks.names(store) if name.startswith("build-")):
            stack.enter_context(locks.hold(store, name, _refuse))
        return _Cleaner(store, dry_run).clean(list(_lists(store, only_latest)))


class _Cleaner:
    def __init__(self, store: Path, dry_run: bool) -> None:
        self._store, self._dry_run, self._cache, self._cleaned = store, dry_run, Cache(store), Cleaned()
        self._sizes = DiskDict(files.below(self._cache.root))
        self._keep = DiskDict[bool]()  # files

    def clean(self, lists: list[Path]) -> Cleaned:
        root = self._cache.root
        needed = DiskDict((place, True) for path in lists for place in read_needs(path))
        self._keep.update((path.relative_to(root).as_posix(), True) for path in lists)
        for name, _ in self._sizes.by_key():
            if PACK.fullmatch(name.rpartition("/")[2]):
                with suppress(Damaged):
                    self._sift(name, needed)
            elif name.startswith(f"{_PICTURES}/"):
                with suppress(ValueError, TypeError):
                    self._keep_blobs(set(json.loads(files.read(root / name) or b"")))
        doomed = DiskDict[bool]()
        for name, size in self._sizes.items():
            folder = "leftovers" if name.startswith(".") else name.partition("/")[0]
            spared = name in self._keep or folder in _SPARED
            (self._cleaned.kept if spared else self._cleaned.removed)[folder] += size
            if not spared:
                doomed[name] = True
        if not self._dry_run:
            deque(files.side_by_side(lambda name: files.remove(root / name), doomed), 0)
            for parent, *_ in os.walk(root, topdown=False):
                with suppress(OSError):  # it is not empty
                    Path(parent).rmdir()
        for begun in _abandoned(self._store):
            self._cleaned.removed["leftovers"] += sum(one.stat().st_size for one in begun.rglob("*") if one.is_file())
            if not self._dry_run:
                shutil.rmtree(begun, ignore_errors=True)
        return self._cleaned

    def _sift(self, pack: str, needed: DiskDict[bool]) -> None:
        """A result that two files hold is kept in the first."""
        refs = self._cache.refs(pack)
        if not (wanted := [ref for ref in refs if place_of(ref) in needed]):
            return
        results, names = self._cache.results(wanted), (pack, payloads_of(pack))
        self._keep_blobs(blobs_named(results))
        for ref in wanted:
            needed.pop(place_of(ref), None)
        if len(wanted) == len(refs):
            self._keep.update(dict.fromkeys(names, True))
            return
        stage, size = pack.partition("/")[0], sum(self._sizes.get(name, 0) for name in names) * len(wanted) // len(refs)
        self._cleaned.kept[stage] += size
        self._cleaned.removed[stage] -= size
        if not self._dry_run:
            new = self._cache.write(pack.rpartition("/")[0], results)[0].pack
            self._keep.update(dict.fromkeys((new, payloads_of(new)), True))

    def _keep_blobs(self, names: set[str]) -> None:
        self._keep.update((f"blobs/{name[:2]}/{name}", True) for name in names)


def _lists(store: Path, only_latest: bool) -> Iterator[Path]:
    for dataset in files.folders(store / "releases"):
        versions = [folder.name for folder in versions_of(dataset)]
        if only_latest and (latest := latest_base(dataset) or latest_version(dataset)):
            versions = [latest]
        yield from (needs_path(store, dataset.name, version) for version in versions)


def _abandoned(store: Path) -> Iterator[Path]:
    """What a killed command had begun to write. It never was a release or an evaluation."""
    for folder in chain(store.glob("releases/*/.*.tmp"), store.glob("evaluations/*/*/.*.tmp")):
        if folder.is_dir() and folder.stat().st_mtime < time.time() - _ABANDONED_SECONDS:
            yield folder


def _refuse(host: str) -> None:
    raise VqaforgeError(f"A build on {host} is using the store.", "Clean it when the build has ended.")
