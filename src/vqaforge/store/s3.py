"""The backend of a store in an S3 bucket.

On each machine the store has a working folder, for what needs real files: SQLite, file locks and copies of releases.
A note in that folder names the bucket.
"""

from __future__ import annotations

import json
import os
import shutil
import uuid
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from pathlib import Path, PurePosixPath

from platformdirs import user_data_path

from vqaforge.core.atomic import staged, temporary_name, write_whole
from vqaforge.core.digest import digest
from vqaforge.core.errors import VqaforgeError
from vqaforge.core.paths import user_path
from vqaforge.core.threads import thread_map
from vqaforge.store.base import MANIFEST, OnBusy, Store, StorePath, is_relative
from vqaforge.store.bucket import ABSENT, THREADS, Bucket
from vqaforge.store.lease import Lease
from vqaforge.store.shared_database import SharedDatabase

_NOTE = ".vqaforge-bucket.json"


@dataclass(frozen=True)
class S3Path(StorePath):
    """An object, or the prefix of several."""

    working_folder: Path
    bucket: Bucket = field(compare=False, repr=False)

    def __reduce__(self) -> tuple[object, ...]:
        return locate, (self.local,)  # each process has a client of its own

    @property
    def key(self) -> str:
        return "/".join(self.local.relative_to(self.working_folder).parts)

    @property
    def address(self) -> str:
        return f"{self.bucket.address}/{self.key}".rstrip("/")

    def read(self) -> bytes | None:
        return stored.content if (stored := self.bucket.get(self.key)) else None

    def write(self, content: bytes) -> None:
        self.bucket.put(self.key, content)

    def write_paid(self, content: bytes) -> None:
        with suppress(OSError):
            write_whole(self.local, content)
        self.write(content)
        self.local.unlink(missing_ok=True)

    def read_paid(self) -> bytes | None:
        if (content := self.read()) is None:
            with suppress(FileNotFoundError):
                self.write_paid(content := self.local.read_bytes())
        return content

    def exists(self) -> bool:
        return bool(self.bucket.etag(self.key))

    def remove(self) -> None:
        self.bucket.delete(self.key)

    def remove_folder(self) -> None:
        deque(thread_map(lambda file: (self / file[0]).remove(), self.files(), THREADS), 0)
        super().remove_folder()

    def files(self) -> Iterator[tuple[str, int]]:
        return ((name, size) for name, size in self.bucket.objects(self.key) if is_relative(name))

    def is_published(self) -> bool:
        return (self / MANIFEST).exists()

    def publish(self, staging: Path) -> None:
        """The first writer to file a draft of the manifest wins, and then every writer completes that draft.

        Files that are named by their content are the same for all writers, but the others need not be. So those wait
        among the drafts until the winner is known, and a winner that dies halfway holds nobody up.
        """
        drafts = replace(self, local=self.local.parent / ".drafts" / self.name)
        bucket, ours = self.bucket, (staging / MANIFEST).read_bytes()
        uploaded = {name for name, _ in self.files()}  # by a writer that was stopped

        def upload(file: tuple[str, str]) -> None:
            name, checksum = file
            if not _is_named_by(name, checksum):
                bucket.upload(f"{drafts.key}/{checksum}", staging / name)
            elif name not in uploaded:
                bucket.upload(f"{self.key}/{name}", staging / name)

        deque(thread_map(upload, json.loads(ours)["files"].items(), THREADS), 0)
        bucket.swap(f"{drafts.key}/{MANIFEST}", ours, ABSENT)
        # Drafts are removed only once the folder is published. So if it is not yet, this draft is the first.
        if (winner := (drafts / MANIFEST).read()) and not self.is_published():
            waiting = [file for file in json.loads(winner)["files"].items() if not _is_named_by(*file)]
            if all(bucket.copy(f"{drafts.key}/{checksum}", f"{self.key}/{name}") for name, checksum in waiting):
                (self / MANIFEST).write(winner)
        final = (self / MANIFEST).read()
        drafts.remove_folder()
        if not final:
            raise VqaforgeError(f"Files of {drafts.address} have vanished.", "Run the command again.")
        if final == ours and not self.local.exists():
            super().publish(staging)

    def upload(self) -> None:
        self.write(self.local.read_bytes())

    def fetch(self, names: Iterable[str], *, again: bool = False) -> None:
        def download(name: str) -> None:
            (path := self.local / name).parent.mkdir(parents=True, exist_ok=True)
            with staged(path, lambda new: new.replace(path) if new.exists() else path.unlink(missing_ok=True)) as new:
                if not self.bucket.download(f"{self.key}/{name}", new):
                    new.unlink(missing_ok=True)  # of a try that broke off before the object was deleted

        needed = (name for name in names if is_relative(name) and (again or not (self.local / name).is_file()))
        deque(thread_map(download, needed, THREADS), 0)

    def fetch_manifest(self) -> None:
        content, copy = (self / MANIFEST).read(), self.local / MANIFEST
        if copy.is_file() and copy.read_bytes() != content:
            shutil.rmtree(self.local, ignore_errors=True)
        if content is not None and not copy.is_file():
            write_whole(copy, content)

    def reconcile(self) -> None:
        SharedDatabase(self.local, self.bucket, self.key).reconcile()

    def is_behind(self) -> bool:
        return SharedDatabase(self.local, self.bucket, self.key).is_behind()

    def kept_in_step(self, warn: Callable[[VqaforgeError], None]) -> AbstractContextManager[None]:
        return SharedDatabase(self.local, self.bucket, self.key).kept_in_step(warn)

    def _at(self, local: Path) -> StorePath:
        return replace(self, local=local) if local.is_relative_to(self.working_folder) else StorePath(local)

    def _folder_names(self) -> list[str]:
        return self.bucket.folders(self.key)


@dataclass(frozen=True)
class S3Store(Store):
    """A store that several machines may share, so that a lock is also a lease in the bucket."""

    root: S3Path

    def create(self) -> None:
        super().create()
        (probe := self / temporary_name()).write(b"")
        probe.remove()

    @contextmanager
    def lock(self, name: str, busy: OnBusy = lambda _: None) -> Iterator[Callable[[], None]]:
        with super().lock(name, busy), self._lease(name).held(busy) as check:
            yield check

    def locked_elsewhere(self, name: str) -> str | None:
        return self._lease(name).holder()

    @contextmanager
    def changing(self, database: StorePath, lock: str) -> Iterator[None]:
        with self.lock(lock):
            database.reconcile()
            yield
            database.reconcile()

    def local_copies(self, pattern: str) -> Iterable[Path]:
        return self.local.glob(pattern)

    def settles_races(self) -> bool:
        (probe := replace(self.root, local=self.local / temporary_name())).write(b"first")
        try:
            return probe.bucket.refuses_overwrite(probe.key)
        finally:
            probe.remove()

    def be_patient(self) -> None:
        self.root.bucket.patient = True

    def _lease(self, name: str) -> Lease:
        return Lease(self.root.bucket, replace(self.root, local=self._lock_file(name).local).key)


def locate(path: Path) -> StorePath:
    """Return what a path of this machine stands for: in a working folder a place in its bucket, and else itself."""
    folder = _working_folder_above(path)
    return S3Path(path, folder, _bucket_of(folder)) if folder else StorePath(path)


def make_working_folder(bucket: Bucket) -> Path:
    """Make the bucket's local folder. It is not in the user's cache, since it briefly holds a vote's only copy."""
    base = user_path(os.environ.get("VQAFORGE_WORK") or user_data_path("vqaforge-s3")).resolve()
    folder = base / f"{bucket.name}-{digest(bucket.endpoint, bucket.address)[:12]}"
    if not (folder / _NOTE).is_file():
        facts = {"name": bucket.name, "prefix": bucket.prefix, "endpoint": bucket.endpoint, "copy_id": uuid.uuid4().hex}
        try:
            with suppress(OSError), staged(folder) as staging:  # another process may be first
                write_whole(staging / _NOTE, json.dumps(facts).encode())
            if not (folder / _NOTE).exists():  # the folder is there, and has lost its note
                write_whole(folder / _NOTE, json.dumps(facts).encode())
        except OSError as error:
            cause = f"The working folder {folder} cannot be made: {error.strerror}."
            raise VqaforgeError(cause, "Set VQAFORGE_WORK to a folder that can be written.") from None
        _working_folder_above.cache_clear()
    return folder


@lru_cache(maxsize=4096)
def _working_folder_above(path: Path) -> Path | None:
    # Unlike `Path.is_file`, this raises nothing for a folder that may not be read.
    return next((one for one in (path, *path.parents) if os.path.isfile(one / _NOTE)), None)  # noqa: PTH113


@cache
def _bucket_of(folder: Path) -> Bucket:
    try:
        return Bucket(**json.loads((folder / _NOTE).read_bytes()))
    except (ValueError, TypeError):
        raise VqaforgeError(f"{folder / _NOTE} is damaged.", "Delete it, and give --store the s3:// address.") from None


def _is_named_by(name: str, checksum: str) -> bool:
    stem = PurePosixPath(name).stem
    return len(stem) >= 16 and checksum.startswith(stem)
