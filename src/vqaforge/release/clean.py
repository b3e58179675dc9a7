"""Removing cached work that no release needs. Nothing that is a release, a review or a paid reply is looked at."""

from __future__ import annotations

import json
import os
import shutil
import time
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

from vqaforge.core.errors import Damaged, VqaforgeError
from vqaforge.release.reading import latest_base, latest_version, versions_of
from vqaforge.store import files, locks
from vqaforge.store.cache import PACK, Cache, Ref, payloads_of
from vqaforge.store.disk import address_of, in_bucket
from vqaforge.store.needs import blobs_named, needs_path, place_of, read_needs, unfinished_path
from vqaforge.store.scratch import DiskDict, DiskList

# Paid replies are found by the pictures of tables, which another renderer would draw otherwise.
_PICTURES = "table-pictures"
_SPARED = (_PICTURES, "claims", "failed-calls")
_ABANDONED_SECONDS = 86_400


@dataclass
class Cleaned:
    """Bytes, by the cache's folders."""

    removed: Counter[str] = field(default_factory=Counter)
    kept: Counter[str] = field(default_factory=Counter)


def clean(store: Path, *, only_latest: bool, dry_run: bool, unfinished: bool = False) -> Cleaned:
    """The work of a build that has not reached its release stays, unless `unfinished` is set."""
    firsts = (name for stage in ("read", "collect", "needs") for name, _ in files.below(store / "cache" / stage))
    if not any(PACK.fullmatch(name.rpartition("/")[2]) or name.endswith(".gz") for name in firsts):
        # Another program's folder may well hold one named `cache`.
        raise VqaforgeError(f"Nothing has been built in {address_of(store)}, or its cache is empty.", "Check --store.")
    with nullcontext() if dry_run else locks.hold(store, "clean", _refuse):  # builds that start now wait for it
        for name in () if dry_run else (name for name in locks.names(store) if name.startswith("build-")):
            with locks.hold(store, name, _refuse):
                pass
        names = () if unfinished else (folder.name for folder in files.folders(store / "cache" / "needs"))
        begun = [unfinished_path(store, name) for name in names]
        return _Cleaner(store, dry_run).clean(list(_lists(store, only_latest)), begun)


class _Cleaner:
    def __init__(self, store: Path, dry_run: bool) -> None:
        self._store, self._dry_run, self._cleaned = store, dry_run, Cleaned()
        self._cache = Cache(store, read_only=dry_run)
        self._sizes = DiskDict(files.below(self._cache.root))
        self._keep = DiskDict[bool]()  # files
        self._parts = DiskList[list[Ref]]()  # what is needed of each file that also holds other results

    def clean(self, lists: list[Path], begun: list[Path]) -> Cleaned:
        root = self._cache.root
        needed = DiskDict((place, True) for path in lists for place in read_needs(path))
        in_use = {folder for path in begun for folder in (files.read(path) or b"").decode(errors="replace").split()}
        self._keep.update((path.relative_to(root).as_posix(), True) for path in (*lists, *begun))
        for name, _ in self._sizes.by_key():
            folder, _, file = name.rpartition("/")
            if PACK.fullmatch(file):
                with suppress(Damaged):
                    self._sift(name, None if folder in in_use else needed)
            elif folder == _PICTURES:
                with suppress(ValueError, TypeError):
                    self._keep_blobs(set(json.loads(files.read(root / name) or b"")))
        doomed = DiskList[str]()
        for name, size in self._sizes.items():
            folder = "leftovers" if name.startswith(".") else name.partition("/")[0]
            spared = name in self._keep or folder in _SPARED
            (self._cleaned.kept if spared else self._cleaned.removed)[folder] += size
            if not spared:
                doomed.append(name)
        for what, path in _spare_folders(self._store):
            self._cleaned.removed[what] += sum(one.stat().st_size for one in path.rglob("*") if one.is_file())
            if not self._dry_run:
                shutil.rmtree(path, ignore_errors=True)
        if not self._dry_run:
            self._remove(doomed)
        return self._cleaned

    def _sift(self, pack: str, needed: DiskDict[bool] | None) -> None:
        """A result that two files hold is kept in the first. What a smaller file saves is an estimate."""
        refs = self._cache.refs(pack)
        if not (wanted := [ref for ref in refs if needed is None or place_of(ref) in needed]):
            return
        names = (pack, payloads_of(pack))
        self._keep_blobs(blobs_named(self._cache.results(wanted)))
        self._keep.update(dict.fromkeys(names, True))
        if needed is not None:
            for ref in wanted:
                needed.pop(place_of(ref), None)
        if spare := len(refs) - len(wanted):
            self._parts.append(wanted)
            stage, size = pack.partition("/")[0], sum(self._sizes.get(name, 0) for name in names) * spare // len(refs)
            self._cleaned.kept[stage] -= size
            self._cleaned.removed[stage] += size

    def _remove(self, doomed: DiskList[str]) -> None:
        """Nothing is written until there is room, since the disk may be full."""
        deque(files.side_by_side(lambda name: files.remove(self._cache.root / name), doomed), 0)
        for wanted in self._parts:
            self._cache.write(wanted[0].pack.rpartition("/")[0], self._cache.results(wanted))
            self._cache.remove(wanted[0].pack)
        for parent, *_ in os.walk(self._cache.root, topdown=False):
            with suppress(OSError):  # it is not empty
                Path(parent).rmdir()

    def _keep_blobs(self, names: set[str]) -> None:
        self._keep.update((f"blobs/{name[:2]}/{name}", True) for name in names)


def _lists(store: Path, only_latest: bool) -> Iterator[Path]:
    for dataset in files.folders(store / "releases"):
        versions = [folder.name for folder in versions_of(dataset)]
        if only_latest and (latest := latest_base(dataset) or latest_version(dataset)):
            versions = [latest]
        yield from (needs_path(store, dataset.name, version) for version in versions)


def _spare_folders(store: Path) -> Iterator[tuple[str, Path]]:
    """What a killed command had begun to write; and in a bucket's working folder, copies of older releases."""
    begun = chain(store.glob("releases/*/.*.tmp"), store.glob("evaluations/*/*/.*.tmp"))
    copies = (
        one for one in store.glob("releases/*/[!.]*") if in_bucket(one) and one.name != latest_version(one.parent)
    )
    for what, folders in (("leftovers", begun), ("local copies", copies)):
        for folder in list(folders):
            if folder.is_dir() and folder.stat().st_mtime < time.time() - _ABANDONED_SECONDS:
                yield what, folder


def _refuse(host: str) -> None:
    raise VqaforgeError(f"A command on {host} is using the store's cache.", "Clean it when that has ended.")
