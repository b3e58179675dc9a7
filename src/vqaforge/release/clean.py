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
from vqaforge.core.threads import thread_map
from vqaforge.release.versions import latest_base, latest_version, versions_of
from vqaforge.store.base import Store, StorePath
from vqaforge.store.bucket import THREADS
from vqaforge.store.cache import PACK, Cache, Ref, payloads_of
from vqaforge.store.needs import blobs_named, needs_entry, needs_path, read_needs, unfinished_path
from vqaforge.store.s3 import locate
from vqaforge.store.scratch import DiskDict, DiskList

# Paid replies are found by the pictures of tables, which another renderer would draw otherwise.
_PICTURES = "table-pictures"
_SPARED = (_PICTURES, "claims", "failed-calls")
_ABANDONED_SECONDS = 86_400


@dataclass
class CleanReport:
    """The bytes that were removed and kept, by the folders of the cache."""

    removed: Counter[str] = field(default_factory=Counter)
    kept: Counter[str] = field(default_factory=Counter)


def clean(store: Store, *, only_latest: bool, dry_run: bool, unfinished: bool = False) -> CleanReport:
    """Remove what no release needs. The work of a build that has made none yet stays, unless `unfinished` is set."""
    first_files = (name for stage in ("read", "collect", "needs") for name, _ in (store / "cache" / stage).files())
    if not any(PACK.fullmatch(name.rpartition("/")[2]) or name.endswith(".gz") for name in first_files):
        # Another program's folder may well hold one named `cache`.
        raise VqaforgeError(f"Nothing has been built in {store.address}, or its cache is empty.", "Check --store.")
    with nullcontext() if dry_run else store.lock("clean", _refuse):  # builds that start now wait for it
        for name in () if dry_run else (name for name in store.lock_names() if name.startswith("build-")):
            with store.lock(name, _refuse):
                pass
        names = () if unfinished else (folder.name for folder in (store / "cache" / "needs").folders())
        unfinished_lists = [unfinished_path(store, name) for name in names]
        return _Cleaner(store, dry_run).clean(list(_needs_lists(store, only_latest)), unfinished_lists)


class _Cleaner:
    def __init__(self, store: Store, dry_run: bool) -> None:
        self._store, self._dry_run, self._report = store, dry_run, CleanReport()
        self._cache = Cache(store, read_only=dry_run)
        self._sizes = DiskDict(self._cache.root.files())
        self._keep = DiskDict[bool]()  # files
        self._partly_needed = DiskList[list[Ref]]()  # what is needed of each file that also holds other results

    def clean(self, lists: list[StorePath], unfinished_lists: list[StorePath]) -> CleanReport:
        root = self._cache.root
        needed = DiskDict((place, True) for path in lists for place in read_needs(path))
        in_use = {
            folder for path in unfinished_lists for folder in (path.read() or b"").decode(errors="replace").split()
        }
        self._keep.update((path.local.relative_to(root.local).as_posix(), True) for path in (*lists, *unfinished_lists))
        for name, _ in self._sizes.by_key():
            folder, _, file = name.rpartition("/")
            if PACK.fullmatch(file):
                with suppress(Damaged):
                    self._keep_needed(name, None if folder in in_use else needed)
            elif folder == _PICTURES:
                with suppress(ValueError, TypeError):
                    self._keep_blobs(set(json.loads((root / name).read() or b"")))
        unneeded = DiskList[str]()
        for name, size in self._sizes.items():
            folder = "leftovers" if name.startswith(".") else name.partition("/")[0]
            spared = name in self._keep or folder in _SPARED
            (self._report.kept if spared else self._report.removed)[folder] += size
            if not spared:
                unneeded.append(name)
        for what, path in _spare_folders(self._store):
            self._report.removed[what] += sum(one.stat().st_size for one in path.rglob("*") if one.is_file())
            if not self._dry_run:
                shutil.rmtree(path, ignore_errors=True)
        if not self._dry_run:
            self._remove(unneeded)
        return self._report

    def _keep_needed(self, pack: str, needed: DiskDict[bool] | None) -> None:
        """Keep a cache file's needed results, each in its first file only, and estimate what the rest would free."""
        refs = self._cache.refs(pack)
        if not (refs_kept := [ref for ref in refs if needed is None or needs_entry(ref) in needed]):
            return
        names = (pack, payloads_of(pack))
        self._keep_blobs(blobs_named(self._cache.results(refs_kept)))
        self._keep.update(dict.fromkeys(names, True))
        if needed is not None:
            for ref in refs_kept:
                needed.pop(needs_entry(ref), None)
        if spare := len(refs) - len(refs_kept):
            self._partly_needed.append(refs_kept)
            stage, size = pack.partition("/")[0], sum(self._sizes.get(name, 0) for name in names) * spare // len(refs)
            self._report.kept[stage] -= size
            self._report.removed[stage] += size

    def _remove(self, unneeded: DiskList[str]) -> None:
        """Delete unneeded files before rewriting the partly needed ones, since the disk may be full."""
        deque(thread_map(lambda name: (self._cache.root / name).remove(), unneeded, THREADS), 0)
        for refs_kept in self._partly_needed:
            self._cache.write(refs_kept[0].pack.rpartition("/")[0], self._cache.results(refs_kept))
            self._cache.remove(refs_kept[0].pack)
        for parent, *_ in os.walk(self._cache.root.local, topdown=False):
            with suppress(OSError):  # it is not empty
                Path(parent).rmdir()

    def _keep_blobs(self, names: set[str]) -> None:
        self._keep.update((f"blobs/{name[:2]}/{name}", True) for name in names)


def _needs_lists(store: Store, only_latest: bool) -> Iterator[StorePath]:
    for dataset in (store / "releases").folders():
        versions = [folder.name for folder in versions_of(dataset)]
        if only_latest and (latest := latest_base(dataset) or latest_version(dataset)):
            versions = [latest]
        yield from (needs_path(store, dataset.name, version) for version in versions)


def _spare_folders(store: Store) -> Iterator[tuple[str, Path]]:
    """Yield what a killed command had begun to write, and a working folder's copies of older releases."""
    abandoned = chain(store.local.glob("releases/*/.*.tmp"), store.local.glob("evaluations/*/*/.*.tmp"))
    copies = (one for one in store.local_copies("releases/*/[!.]*") if one.name != latest_version(locate(one.parent)))
    for what, folders in (("leftovers", abandoned), ("local copies", copies)):
        for folder in list(folders):
            if folder.is_dir() and folder.stat().st_mtime < time.time() - _ABANDONED_SECONDS:
                yield what, folder


def _refuse(host: str) -> None:
    raise VqaforgeError(f"A command on {host} is using the store's cache.", "Clean it when that has ended.")
