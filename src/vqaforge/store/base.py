"""A store and the places in it. These classes are the interface and the disk's backend; `s3` overrides them."""

from __future__ import annotations

import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from vqaforge.core.atomic import temporary_name, write_whole
from vqaforge.core.errors import VqaforgeError

MANIFEST = "manifest.json"  # of a published folder; it lists the checksums of the other files
OnBusy = Callable[[str], None]  # is told once where a lock's holder runs, and may raise rather than wait


class Busy(Exception):
    """Another process has the lock. The argument says where."""


def refuse(host: str) -> None:
    """Raise `Busy`. Pass this to `Store.lock` to fail instead of waiting."""
    raise Busy(host)


def is_relative(name: str) -> bool:
    """Whether a name from a bucket or a manifest stays within the folder that it is joined to."""
    return not {"", ".", ".."} & set(name.split("/")) and not {"\\", ":", "\0"} & set(name)


@dataclass(frozen=True)
class StorePath:
    """A file or a folder in a store. It is no `Path`, so that nothing reads the disk by mistake."""

    local: Path  # for a store in a bucket, only where this machine's copy would be

    def __truediv__(self, name: str) -> StorePath:
        return self._at(self.local / name)

    @property
    def parent(self) -> StorePath:
        return self._at(self.local.parent)

    @property
    def name(self) -> str:
        return self.local.name

    @property
    def address(self) -> str:
        return str(self.local)

    def read(self) -> bytes | None:
        """Return the content, or None if there is no such file."""
        try:
            return self.local.read_bytes()
        except (FileNotFoundError, NotADirectoryError):
            return None

    def write(self, content: bytes) -> None:
        """Write the file whole or not at all."""
        write_whole(self.local, content)

    def write_paid(self, content: bytes) -> None:
        """Write content that has cost money. If the bucket refuses it, it stays on this machine for `read_paid`."""
        self.write(content)

    def read_paid(self) -> bytes | None:
        return self.read()

    def exists(self) -> bool:
        """Whether there is such a file. A folder does not count."""
        return self.local.is_file()

    def remove(self) -> None:
        self.local.unlink(missing_ok=True)

    def remove_folder(self) -> None:
        shutil.rmtree(self.local, ignore_errors=True)

    def files(self) -> Iterator[tuple[str, int]]:
        """Yield the relative path and the size of each file, at any depth."""
        for parent, _, names in os.walk(self.local):
            for path in (Path(parent, name) for name in names):
                with suppress(FileNotFoundError):
                    yield path.relative_to(self.local).as_posix(), path.stat().st_size

    def folders(self) -> list[StorePath]:
        """List the folders directly in this one, less the hidden ones."""
        return [self / name for name in sorted(self._folder_names()) if is_relative(name) and not name.startswith(".")]

    def is_published(self) -> bool:
        return self.local.exists()

    def publish(self, staging: Path) -> None:
        """Turn a local folder with a manifest into this one, which never changes. Of several writers the first wins."""
        staging.rename(self.local)

    # The rest keeps `local` in step with a bucket, and so has nothing to do on a disk.

    def upload(self) -> None:
        """Store the file that has been written at `local`."""

    def fetch(self, names: Iterable[str], *, again: bool = False) -> None:
        """Copy the named files that `local` lacks from the store. With `again`, copy all of them afresh."""

    def fetch_manifest(self) -> None:
        """Copy a published folder's manifest to `local`, and drop the copy of a folder that was deleted since."""

    def reconcile(self) -> None:
        """Bring whichever copy of a SQLite file is behind up to date."""

    def is_behind(self) -> bool:
        """Whether another machine has changed the SQLite file, found out without reading it."""
        return False

    def kept_in_step(self, warn: Callable[[VqaforgeError], None]) -> AbstractContextManager[None]:
        """Return a context within which each change to the SQLite file is sent to the store."""
        return nullcontext()

    def _at(self, local: Path) -> StorePath:
        return StorePath(local)

    def _folder_names(self) -> list[str]:
        return [one.name for one in self.local.glob("*") if one.is_dir()]


@dataclass(frozen=True)
class Store:
    """Holds releases, reviews, paid replies and cached work. `open_store` makes one, and it can be pickled."""

    root: StorePath

    def __truediv__(self, name: str) -> StorePath:
        return self.root / name

    @property
    def local(self) -> Path:
        """The store's folder; for one in a bucket, its working folder on this machine."""
        return self.root.local

    @property
    def address(self) -> str:
        return self.root.address

    def create(self) -> None:
        """Make the store's folder, or say why it cannot be written."""
        try:
            self.local.mkdir(parents=True, exist_ok=True)
            (probe := self.local / temporary_name()).touch()
            probe.unlink()
        except OSError as error:
            cause = f"The store {self.local} cannot be written: {error.strerror}."
            raise VqaforgeError(cause, "Give --store another folder.") from None

    @contextmanager
    def lock(self, name: str, busy: OnBusy = lambda _: None) -> Iterator[Callable[[], None]]:
        """Hold a lock that dies with its holder. Yields a function that raises if another machine has taken it over."""
        path = self._lock_file(name).local
        path.parent.mkdir(parents=True, exist_ok=True)
        with ExitStack() as stack:
            try:
                stack.enter_context(FileLock(path).acquire(timeout=0))
            except Timeout:
                busy("this machine")
                stack.enter_context(FileLock(path).acquire(poll_interval=0.1))
            yield lambda: None

    def lock_names(self) -> list[str]:
        """Name every lock that may be held."""
        names = {name for name, _ in (self / "locks").files()} | {one.name for one in self.local.glob("locks/*")}
        return sorted(name.removesuffix(".lock") for name in names if name.endswith(".lock") and "/" not in name)

    def locked_elsewhere(self, name: str) -> str | None:
        """Name the other machine that holds a lock, if one does."""
        return None

    def changing(self, database: StorePath, lock: str) -> AbstractContextManager[None]:
        """Return a context that fetches other machines' changes to a SQLite file first, and sends ours at its end."""
        return nullcontext()

    def local_copies(self, pattern: str) -> Iterable[Path]:
        """Find what matches a glob on this machine and is only a copy, so that it may be deleted."""
        return ()

    def settles_races(self) -> bool:
        """Whether the store can tell two writers which came first. Some S3 servers ignore the condition on a write."""
        return True

    def be_patient(self) -> None:
        """Let even the first request wait for a server that is away, as suits a process that nobody watches."""

    def _lock_file(self, name: str) -> StorePath:
        return self / "locks" / f"{name}.lock"
