"""Where a store is, and writing so that a file is whole or absent.

A store is always named by a folder. For one in S3 that is a working folder on this machine, which holds a note of its
bucket; `files` then reads and writes the bucket in its place.
"""

from __future__ import annotations

import json
import os
import re
import shutil
import uuid
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_data_path

from vqaforge.core.digest import digest
from vqaforge.core.errors import UsageError, VqaforgeError
from vqaforge.core.paths import PathName, user_path
from vqaforge.store.bucket import Bucket

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,79}")
_NOTE = ".vqaforge-bucket.json"


class Place(NamedTuple):
    """Where a path of a working folder is kept."""

    bucket: Bucket
    key: str


def store_path(store: PathName | None = None) -> Path:
    """The folder given, else `VQAFORGE_STORE`, else the user's data folder."""
    chosen = os.fspath(store or os.environ.get("VQAFORGE_STORE") or user_data_path("vqaforge"))
    if is_bucket(chosen):
        return _working_folder(Bucket.at(chosen))
    if re.match(r"\w+:/", chosen) and not re.match(r"\w:/", chosen):
        raise UsageError(
            f"The store {chosen} is neither a folder nor in S3.", "Give --store a folder, or s3://BUCKET/PREFIX."
        )
    return user_path(chosen).resolve()


def is_bucket(address: str) -> bool:
    """Whether it is meant as an address in S3."""
    return address.strip().lower().startswith("s3:")


def in_bucket(path: Path) -> Place | None:
    """None for a path that is simply on the disk."""
    root, bucket = _home(path.parent) or (path, None)
    return Place(bucket, path.relative_to(root).as_posix()) if bucket else None


def address_of(path: Path) -> str:
    """A store, or anything in it, as its user and other machines know it."""
    root, bucket = _home(path.parent) or _home(path) or (path, None)
    return "/".join((bucket.address, *path.relative_to(root).parts)) if bucket else str(path)


def store_of(release: Path, store: PathName | None = None) -> Path:
    """The store for work on a release's folder: the one given, else the one that it lies in, else the usual one."""
    return release.parents[2] if store is None and release.parent.parent.name == "releases" else store_path(store)


def create_store(store: Path) -> None:
    """Make the store's folder, or say why that cannot be done."""
    try:
        store.mkdir(parents=True, exist_ok=True)
        (probe := temporary_beside(store / "probe")).touch()
        probe.unlink()
    except OSError as error:
        raise VqaforgeError(
            f"The store {store} cannot be written: {error.strerror}.", "Give --store another folder."
        ) from None
    if place := in_bucket(probe):
        place.bucket.put(place.key, b"")
        place.bucket.delete(place.key)


def be_patient(store: Path) -> None:
    """In a process that nobody watches, even the first request waits for a server that is away."""
    if home := _home(store):
        home[1].patient = True


def settles_races(store: Path) -> bool:
    """Whether the store can tell two writers which came first. Some S3 servers ignore the condition on a write."""
    if not (place := in_bucket(temporary_beside(store / "probe"))):
        return True
    place.bucket.put(place.key, b"first")
    try:
        return place.bucket.refuses_overwrite(place.key)
    finally:
        place.bucket.delete(place.key)


def check_name(name: str) -> str:
    """A dataset's name, which becomes a folder's."""
    if not _NAME.fullmatch(name):
        raise UsageError(
            f"{name!r} cannot name a dataset.", "Use up to 80 letters, digits, dots, dashes and underscores."
        )
    return name


def temporary_beside(path: Path) -> Path:
    """A hidden, unused name in the same folder, from which a rename is atomic."""
    return path.with_name(f".{uuid.uuid4().hex}.tmp")


def write_whole(path: Path, content: bytes) -> None:
    """Write a file that no reader sees half of."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = temporary_beside(path)
    try:
        temporary.write_bytes(content)
        temporary.replace(path)
    except OSError as error:
        error.filename = str(path)  # a failed write names no file, and the temporary one would mean nothing
        raise
    finally:
        temporary.unlink(missing_ok=True)


def _working_folder(bucket: Bucket) -> Path:
    """Not in the user's cache folder: for a moment it is the only place of a reviewer's vote."""
    base = user_path(os.environ.get("VQAFORGE_WORK") or user_data_path("vqaforge-s3")).resolve()
    folder = base / f"{bucket.name}-{digest(bucket.endpoint, bucket.address)[:12]}"
    if not (folder / _NOTE).is_file():
        staging = temporary_beside(folder)
        facts = {"name": bucket.name, "prefix": bucket.prefix, "endpoint": bucket.endpoint, "copy_id": uuid.uuid4().hex}
        try:
            write_whole(staging / _NOTE, json.dumps(facts).encode())
            with suppress(OSError):  # another process was first, or the folder has lost its note
                staging.rename(folder)
            if staging.exists() and not (folder / _NOTE).exists():
                (staging / _NOTE).replace(folder / _NOTE)
        except OSError as error:
            cause = f"The working folder {folder} cannot be made: {error.strerror}."
            raise VqaforgeError(cause, "Set VQAFORGE_WORK to a folder that can be written.") from None
        finally:
            shutil.rmtree(staging, ignore_errors=True)
        _home.cache_clear()
    return folder


@lru_cache(maxsize=4096)
def _home(folder: Path) -> tuple[Path, Bucket] | None:
    if os.path.isfile(note := folder / _NOTE):  # noqa: PTH113 - it never raises
        return folder, _bucket(note)
    return _home(folder.parent) if folder.parent != folder else None


@cache
def _bucket(note: Path) -> Bucket:
    try:
        return Bucket(**json.loads(note.read_bytes()))
    except (ValueError, TypeError):
        raise VqaforgeError(f"{note} is damaged.", "Delete it, and give --store the s3:// address.") from None
