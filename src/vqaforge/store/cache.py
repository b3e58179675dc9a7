"""Results of stages, kept by content. A shard's results are stored together; each is found by its own key."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from vqaforge.core.batches import batches
from vqaforge.core.digest import digest_bytes
from vqaforge.core.errors import Damaged
from vqaforge.core.threads import thread_map
from vqaforge.store.base import Store
from vqaforge.store.bucket import THREADS
from vqaforge.store.scratch import DiskDict, DiskList

_INDEX = ["key", "title", "digest", "kept", "rejected", "summary", "usage"]
_SCHEMA = pa.schema(
    [
        *((name, pa.int64() if name in ("kept", "rejected") else pa.string()) for name in _INDEX),
        ("rejects", pa.string()),
    ]
)
_PAYLOADS = pa.schema([("key", pa.string()), ("payload", pa.large_binary())])
PACK = re.compile(r"[0-9a-f]{32}\.parquet")
_AT_ONCE = 2000  # results that are sorted by their files


class Reject(NamedTuple):
    item: str
    reason: str
    detail: str = ""
    article: str = ""
    whole: str = ""  # JSON of a question that the filter refused, and of the blob behind each of its files


@dataclass
class Result:
    """What a stage made of one document, which is an article or an image."""

    key: str
    title: str
    payload: bytes | None = None  # None if nothing goes on
    kept: int = 0
    rejects: list[Reject] = field(default_factory=list)
    summary: str = ""  # JSON of what the stages over the whole dataset need to know, without loading the payload
    usage: str = ""  # JSON of the model calls that it rests on


class Ref(NamedTuple):
    """Where a result is stored, with those of its fields that are small."""

    key: str
    title: str
    digest: str  # of the payload; empty if there is none
    kept: int
    rejected: int
    summary: str
    usage: str
    pack: str  # path below the cache


class Cache:
    """The `cache` folder of a store. A damaged file is removed as it is found, unless the cache is `read_only`."""

    def __init__(self, store: Store, *, read_only: bool = False) -> None:
        self.root, self._read_only = store / "cache", read_only

    def index(self, folder: str) -> DiskDict[Ref]:
        """Find every result in a stage's folder, by key."""
        packs = sorted(f"{folder}/{name}" for name, _ in (self.root / folder).files() if PACK.fullmatch(name))
        return DiskDict((ref.key, ref) for refs in thread_map(self.refs, packs, THREADS) for ref in refs)

    def refs(self, pack: str) -> list[Ref]:
        """List the results in one file, or none if it is damaged or gone."""
        try:
            columns = self._table(pack, _INDEX).to_pydict()
        except Damaged:
            return []
        return [Ref(*row, pack) for row in zip(*columns.values(), strict=True)]  # type: ignore[call-arg]

    def write(self, folder: str, results: Sequence[Result]) -> list[Ref]:
        """Store results as one file, named by its content, and their payloads as another."""
        rows = [
            (r.key, r.title, digest_bytes(r.payload) if r.payload else "", r.kept, len(r.rejects), r.summary, r.usage)
            for r in results
        ]
        content = _parquet([*zip(*rows, strict=True), [json.dumps(r.rejects) for r in results]], _SCHEMA)
        pack = f"{folder}/{digest_bytes(content)[:32]}.parquet"
        if any(r.payload for r in results):
            payloads = _parquet([[r.key for r in results], [r.payload for r in results]], _PAYLOADS)
            (self.root / payloads_of(pack)).write(payloads)
        (self.root / pack).write(content)
        return [Ref(*row, pack) for row in rows]

    def remove(self, pack: str) -> None:
        for name in () if self._read_only else (pack, payloads_of(pack)):
            (self.root / name).remove()

    def payloads(self, refs: Iterable[Ref]) -> Iterator[tuple[Ref, bytes]]:
        """Yield each payload, reading a file at a time. Raises `Damaged`."""
        for pack, group in _by_pack(refs):
            content = (self.root / payloads_of(pack)).read() or b""
            try:
                cells = _cells(pq.ParquetFile(pa.BufferReader(content)).read(use_threads=False), "payload", group)
            except MemoryError:
                raise
            except (pa.ArrowException, OSError, ValueError, KeyError):
                cells = []
            if [digest_bytes(cell or b"") for cell in cells] != [ref.digest for ref in group]:
                self.remove(pack)
                raise Damaged(f"The cached file {(self.root / payloads_of(pack)).address} is missing or damaged.")
            yield from zip(group, cells, strict=True)

    def in_order(self, refs: Iterable[Ref]) -> Iterator[bytes]:
        """Yield payloads in the order of `refs`, without reading a file once for each of its results."""
        order, packs = DiskList[str](), DiskDict[Ref]()
        for ref in refs:
            order.append(location := f"{ref.pack} {ref.key}")
            packs[location] = ref
        by_file = self.payloads(ref for _, ref in packs.by_key())
        payloads = DiskDict((f"{ref.pack} {ref.key}", payload) for ref, payload in by_file)
        yield from map(payloads.__getitem__, order)

    def rejects(self, refs: Iterable[Ref]) -> Iterator[Reject]:
        """Yield every reject of these results. Raises `Damaged`."""

        def read(group: tuple[str, list[Ref]]) -> list[str]:
            return _cells(self._table(group[0], ["key", "rejects"]), "rejects", group[1])

        for cells in thread_map(read, _by_pack(ref for ref in refs if ref.rejected), THREADS):
            yield from (Reject(*fields) for cell in cells for fields in json.loads(cell))

    def results(self, refs: Sequence[Ref]) -> list[Result]:
        """Read results back as they were written. Raises `Damaged`."""
        payloads = dict(self.payloads(ref for ref in refs if ref.digest))
        rejects = {
            ref: [Reject(*fields) for fields in json.loads(cell)]
            for pack, group in _by_pack(refs)
            for ref, cell in zip(group, _cells(self._table(pack, ["key", "rejects"]), "rejects", group), strict=True)
        }
        return [Result(r.key, r.title, payloads.get(r), r.kept, rejects[r], r.summary, r.usage) for r in refs]

    def _table(self, pack: str, columns: list[str]) -> pa.Table:
        content = (self.root / pack).read()
        if content is not None and digest_bytes(content)[:32] == PurePosixPath(pack).stem:
            file = pq.ParquetFile(pa.BufferReader(content))
            if file.schema_arrow.names == _SCHEMA.names:  # another version of vqaforge may have written other columns
                return file.read(columns, use_threads=False)
        self.remove(pack)
        raise Damaged(f"The cached file {(self.root / pack).address} is missing or damaged.")


def payloads_of(pack: str) -> str:
    """Name the file of payloads, which is apart so that a build can see what is done without reading it all."""
    return f"{pack.removesuffix('.parquet')}.payloads.parquet"


def _parquet(columns: Iterable[Sequence[object]], schema: pa.Schema) -> bytes:
    sink = pa.BufferOutputStream()
    table = pa.table(list(map(list, columns)), schema=schema)
    pq.write_table(table, sink, compression="zstd", use_dictionary=False, write_statistics=False)
    return bytes(sink.getvalue())


def _by_pack(refs: Iterable[Ref]) -> Iterator[tuple[str, list[Ref]]]:
    for some in batches(refs, _AT_ONCE):
        packs: dict[str, list[Ref]] = {}
        for ref in some:
            packs.setdefault(ref.pack, []).append(ref)
        yield from packs.items()


def _cells(table: pa.Table, column: str, group: Iterable[Ref]) -> list[Any]:
    rows = {key: row for row, key in enumerate(table["key"].to_pylist())}
    return [table[column][rows[ref.key]].as_py() for ref in group]
