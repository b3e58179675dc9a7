"""Which cached work a release rests on. It is kept in the cache, since a release never changes."""

from __future__ import annotations

import gzip
import re
import zlib
from collections.abc import Iterable, Iterator
from io import BytesIO

from vqaforge.core.errors import Damaged
from vqaforge.store.base import Store, StorePath
from vqaforge.store.blobs import Blobs
from vqaforge.store.cache import Cache, Ref, Result
from vqaforge.store.scratch import DiskDict

_HASH = re.compile(rb"(?<![0-9a-f])[0-9a-f]{64}(?![0-9a-f])")


def needs_path(store: Store, name: str, version: str) -> StorePath:
    """Return the file that lists the results on which a release rests."""
    return store / "cache" / "needs" / name / f"{version}.gz"


def unfinished_path(store: Store, name: str) -> StorePath:
    """Return the file in which a build that has made no release yet lists the folders that it works in."""
    return store / "cache" / "needs" / name / "unfinished.txt"


def write_unfinished(store: Store, name: str, folders: Iterable[str]) -> None:
    """Record a build's cache folders in advance, so that `clean` spares them even if the build is killed."""
    unfinished_path(store, name).write("\n".join(sorted(folders)).encode())


def needs_entry(ref: Ref) -> str:
    """Return a result's line in a list of needs: its folder and key, whichever file holds it."""
    return f"{ref.pack.rpartition('/')[0]} {ref.key}"


def write_needs(path: StorePath, refs: Iterable[Ref]) -> None:
    """List a release's results, in place of those of an earlier build of the same version."""
    with gzip.GzipFile(fileobj=(content := BytesIO()), mode="wb", compresslevel=1, mtime=0) as packed:
        for ref in refs:
            packed.write(f"{needs_entry(ref)}\n".encode())
    path.write(content.getvalue())


def read_needs(path: StorePath) -> Iterator[str]:
    """Yield the entries of a list, or none if it is missing. Raises `Damaged`."""
    try:
        with gzip.open(BytesIO(path.read() or b""), "rt") as lines:
            yield from (line.rstrip("\n") for line in lines)
    except (gzip.BadGzipFile, EOFError, zlib.error, UnicodeError):
        raise Damaged(f"{path.local} is damaged.", "Build that release again, or delete the file.") from None


def blobs_named(results: Iterable[Result]) -> set[str]:
    """Find every hash in the results. This includes all their blobs, and some hashes of other things."""
    texts = (text for one in results for text in (one.payload or b"", *(r.whole.encode() for r in one.rejects)))
    return {name.decode() for text in texts for name in _HASH.findall(text)}


def forget_damaged(store: Store, refs: Iterable[Ref]) -> None:
    """Remove those files of these results that are damaged or name a lost image, so that their work is done again."""
    cache, blobs, intact = Cache(store), Blobs(store), DiskDict[bool]()

    def is_intact(name: str) -> bool:
        if name not in intact:
            try:
                intact[name] = blobs.get(name) is not None
            except Damaged:
                intact[name] = False
        return intact[name]

    for pack in dict.fromkeys(ref.pack for ref in refs):
        try:
            if not all(map(is_intact, blobs_named(cache.results(cache.refs(pack))))):
                cache.remove(pack)
        except Damaged:
            continue
