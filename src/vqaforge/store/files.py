"""A store's files, which are named by a path whether they are on the disk or in a bucket."""

from __future__ import annotations

import os
import shutil
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from vqaforge.store.bucket import THREADS
from vqaforge.store.disk import in_bucket, write_whole

K = TypeVar("K")
T = TypeVar("T")


def read(path: Path) -> bytes | None:
    """None if there is no such file."""
    if place := in_bucket(path):
        found = place.bucket.get(place.key)
        return found.content if found else None
    try:
        return path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return None


def write(path: Path, content: bytes) -> None:
    """Whole or not at all."""
    if place := in_bucket(path):
        place.bucket.put(place.key, content)
    else:
        write_whole(path, content)


def write_paid(path: Path, content: bytes) -> None:
    """What a bucket does not take stays in the working folder, until `read_paid` is asked for it."""
    if in_bucket(path):
        with suppress(OSError):
            write_whole(path, content)
    write(path, content)
    if in_bucket(path):
        path.unlink(missing_ok=True)


def read_paid(path: Path) -> bytes | None:
    """As `read`, for a file of `write_paid`."""
    if (content := read(path)) is None and in_bucket(path):
        with suppress(FileNotFoundError):
            write_paid(path, content := path.read_bytes())
    return content


def exists(path: Path) -> bool:
    """Whether there is such a file."""
    return bool(place.bucket.etag(place.key)) if (place := in_bucket(path)) else path.is_file()


def remove(path: Path) -> None:
    """Whether or not it is there."""
    if place := in_bucket(path):
        place.bucket.delete(place.key)
    else:
        path.unlink(missing_ok=True)


def remove_folder(folder: Path) -> None:
    """With all that is in it."""
    if in_bucket(folder):
        deque(side_by_side(lambda one: remove(folder / one[0]), below(folder)), 0)
    shutil.rmtree(folder, ignore_errors=True)


def below(folder: Path) -> Iterator[tuple[str, int]]:
    """Each file at any depth, by its relative path, with its size."""
    if place := in_bucket(folder):
        yield from (one for one in place.bucket.objects(place.key) if is_relative(one[0]))
        return
    for parent, _, names in os.walk(folder):
        for path in (Path(parent, name) for name in names):
            with suppress(FileNotFoundError):
                yield path.relative_to(folder).as_posix(), path.stat().st_size


def folders(folder: Path) -> list[Path]:
    """Those directly in it, less the hidden ones."""
    place = in_bucket(folder)
    names = place.bucket.folders(place.key) if place else [one.name for one in folder.glob("*") if one.is_dir()]
    return [folder / name for name in sorted(names) if is_relative(name) and not name.startswith(".")]


def is_relative(name: str) -> bool:
    """Whether a name from a bucket or a manifest stays within the folder that it is joined to."""
    return not {"", ".", ".."} & set(name.split("/")) and not {"\\", ":", "\0"} & set(name)


def side_by_side(job: Callable[[K], T], items: Iterable[K]) -> Iterator[T]:
    """`map`, a few items ahead, since a bucket takes long to answer."""
    with ThreadPoolExecutor(THREADS) as pool:
        ahead: deque[Future[T]] = deque()
        for item in items:
            ahead.append(pool.submit(job, item))
            if len(ahead) == THREADS:
                yield ahead.popleft().result()
        yield from (one.result() for one in ahead)
