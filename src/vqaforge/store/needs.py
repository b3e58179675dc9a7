"""Which cached work a release rests on. It is kept in the cache, since a release never changes."""

from __future__ import annotations

import gzip
import re
import zlib
from collections.abc import Iterable, Iterator
from io import BytesIO
from pathlib import Path

from vqaforge.core.errors import Damaged
from vqaforge.store import files
from vqaforge.store.blobs import Blobs
from vqaforge.store.cache import Cache, Ref, Result
from vqaforge.store.scratch import DiskDict

_HASH = re.compile(rb"(?<![0-9a-f])[0-9a-f]{64}(?![0-9a-f])")


def needs_path(store: Path, name: str, version: str) -> Path:
    """Where the list of one release is."""
    return store / "cache" / "needs" / name / f"{version}.gz"


def unfinished_path(store: Path, name: str) -> Path:
    """Where a build that has made no release yet lists the folders that it works in."""
    return store / "cache" / "needs" / name / "unfinished.txt"


def write_unfinished(store: Path, name: str, folders: Iterable[str]) -> None:
    """Before the work is done, since a killed build writes nothing afterwards."""
    files.write(unfinished_path(store, name), "\n".join(sorted(folders)).encode())


def place_of(ref: Ref) -> str:
    """A result's name in such a list, whichever file holds it."""
    return f"{ref.pack.rpartition('/')[0]} {ref.key}"


def write_needs(path: Path, refs: Iterable[Ref]) -> None:
    """In place of those of an earlier build of the same version."""
    with gzip.GzipFile(fileobj=(content := BytesIO()), mode="wb", compresslevel=1, mtime=0) as packed:
        for ref in refs:
            packed.write(f"{place_of(ref)}\n".encode())
    files.write(path, content.getvalue())


def read_needs(path: Path) -> Iterator[str]:
    """Nothing, if the list is missing. Raises `Damaged`."""
    try:
        with gzip.open(BytesIO(files.read(path) or b""), "rt") as lines:
            yield from (line.rstrip("\n") for line in lines)
    except (gzip.BadGzipFile, EOFError, zlib.error, UnicodeError):
        raise Damaged(f"{path} is damaged.", "Build that release again, or delete the file.") from None


def blobs_named(results: Iterable[Result]) -> set[str]:
    """Every hash in them. Some are of other things than blobs."""
    texts = (text for one in results for text in (one.payload or b"", *(r.whole.encode() for r in one.rejects)))
    return {name.decode() for text in texts for name in _HASH.findall(text)}


def forget_damaged(store: Path, refs: Iterable[Ref]) -> None:
    """Remove those files of these results that are damaged or name a lost image, so that their work is done again."""
    cache, blobs, sound = Cache(store), Blobs(store), DiskDict[bool]()

    def is_sound(name: str) -> bool:
        if name not in sound:
            try:
                sound[name] = blobs.get(name) is not None
            except Damaged:
                sound[name] = False
        return sound[name]

    for pack in dict.fromkeys(ref.pack for ref in refs):
        try:
            if not all(map(is_sound, blobs_named(cache.results(cache.refs(pack))))):
                cache.remove(pack)
        except Damaged:
            continue
