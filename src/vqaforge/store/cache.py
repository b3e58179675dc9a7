"""Results of stages, kept by content. A shard's results are stored together; each is found by its own key."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from vqaforge.core.digest import digest_bytes
from vqaforge.core.errors import Damaged
from vqaforge.store import files
from vqaforge.store.disk import address_of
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
    """Something that a stage turned away."""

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
    """Where a result is, and all of it that is small."""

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

    def __init__(self, store: Path, *, read_only: bool = False) -> None:
        self.root, self._read_only = store / "cache", read_only

    def index(self, folder: str) -> DiskDict[Ref]:
        """Every result in a stage's folder, by key."""
        packs = sorted(f"{folder}/{name}" for name, _ in files.below(self.root / folder) if PACK.fullmatch(name))
        return DiskDict((ref.key, ref) for refs in files.side_by_side(self.refs, packs) for ref in refs)

    def refs(self, pack: str) -> list[Ref]:
        """The results in one file; none if it is damaged or gone."""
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
            files.write(self.root / payloads_of(pack), payloads)
        files.write(self.root / pack, content)
        return [Ref(*row, pack) for row in rows]

    def remove(self, pack: str) -> None:
        """With its payloads."""
        for name in () if self._read_only else (pack, payloads_of(pack)):
            files.remove(self.root / name)

    def payloads(self, refs: Iterable[Ref]) -> Iterator[tuple[Ref, bytes]]:
        """Each payload, a file at a time. Raises `Damaged`."""
        for pack, wanted in _by_pack(refs):
            content = files.read(self.root / payloads_of(pack)) or b""
            try:
                cells = _cells(pq.ParquetFile(pa.BufferReader(content)).read(use_threads=False), "payload", wanted)
            except MemoryError:
                raise
            except (pa.ArrowException, OSError, ValueError, KeyError):
                cells = []
            if [digest_bytes(cell or b"") for cell in cells] != [ref.digest for ref in wanted]:
                self.remove(pack)
                raise Damaged(f"The cached file {address_of(self.root / payloads_of(pack))} is missing or damaged.")
            yield from zip(wanted, cells, strict=True)

    def in_order(self, refs: Iterable[Ref]) -> Iterator[bytes]:
        """Payloads in any order, without reading a file once for each of its results."""
        order, packs = DiskList[str](), DiskDict[Ref]()
        for ref in refs:
            order.append(place := f"{ref.pack} {ref.key}")
            packs[place] = ref
        by_file = self.payloads(ref for _, ref in packs.by_key())
        payloads = DiskDict((f"{ref.pack} {ref.key}", payload) for ref, payload in by_file)
        yield from map(payloads.__getitem__, order)

    def rejects(self, refs: Iterable[Ref]) -> Iterator[Reject]:
        """Every reject of these results. Raises `Damaged`."""

        def read(group: tuple[str, list[Ref]]) -> list[str]:
            return _cells(self._table(group[0], ["key", "rejects"]), "rejects", group[1])

        for cells in files.side_by_side(read, _by_pack(ref for ref in refs if ref.rejected)):
            yield from (Reject(*fields) for cell in cells for fields in json.loads(cell))

    def results(self, refs: Sequence[Ref]) -> list[Result]:
        """As they were written. Raises `Damaged`."""
        payloads = dict(self.payloads(ref for ref in refs if ref.digest))
        rejects = {
            ref: [Reject(*fields) for fields in json.loads(cell)]
            for pack, wanted in _by_pack(refs)
            for ref, cell in zip(wanted, _cells(self._table(pack, ["key", "rejects"]), "rejects", wanted), strict=True)
        }
        return [Result(r.key, r.title, payloads.get(r), r.kept, rejects[r], r.summary, r.usage) for r in refs]

    def _table(self, pack: str, columns: list[str]) -> pa.Table:
        content = files.read(self.root / pack)
        if content is not None and digest_bytes(content)[:32] == PurePosixPath(pack).stem:
            file = pq.ParquetFile(pa.BufferReader(content))
            if file.schema_arrow.names == _SCHEMA.names:  # another version of vqaforge may have written other columns
                return file.read(columns, use_threads=False)
        self.remove(pack)
        raise Damaged(f"The cached file {address_of(self.root / pack)} is missing or damaged.")


def payloads_of(pack: str) -> str:
    """The file beside it. They are apart so that a build can see what is done without reading it all."""
    return f"{pack.removesuffix('.parquet')}.payloads.parquet"


def _parquet(columns: Iterable[Sequence[object]], schema: pa.Schema) -> bytes:
    sink = pa.BufferOutputStream()
    table = pa.table(list(map(list, columns)), schema=schema)
    pq.write_table(table, sink, compression="zstd", use_dictionary=False, write_statistics=False)
    return bytes(sink.getvalue())


def _by_pack(refs: Iterable[Ref]) -> Iterator[tuple[str, list[Ref]]]:
    waiting = iter(refs)
    while some := list(islice(waiting, _AT_ONCE)):
        packs: dict[str, list[Ref]] = {}
        for ref in some:
            packs.setdefault(ref.pack, []).append(ref)
        yield from packs.items()


def _cells(table: pa.Table, column: str, wanted: Iterable[Ref]) -> list[Any]:
    rows = {key: row for row, key in enumerate(table["key"].to_pylist())}
    return [table[column][rows[ref.key]].as_py() for ref in wanted]
