"""Results of stages, kept by content. A shard's results are one Parquet file; each is found by its own key."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from vqaforge.digest import digest, digest_bytes
from vqaforge.store.disk import write_whole

_INDEX = ["key", "article", "digest", "kept", "rejected", "note", "usage"]
_SCHEMA = pa.schema(
    [
        *((name, pa.int64() if name in ("kept", "rejected") else pa.string()) for name in _INDEX),
        ("rejects", pa.string()),
        ("payload", pa.large_binary()),
    ]
)


class Reject(NamedTuple):
    """Something that a stage turned away."""

    item: str
    reason: str
    detail: str = ""
    article: str = ""
    whole: str = ""  # JSON of a question that the filter refused, and of the blob behind each of its files


@dataclass
class Result:
    """What a stage made of one article."""

    key: str
    article: str
    payload: bytes | None = None  # None if nothing goes on
    kept: int = 0
    rejects: list[Reject] = field(default_factory=list)
    note: str = ""  # what the stages that see every article need to know, without loading the payload
    usage: str = ""  # JSON of the model calls that it rests on


class Ref(NamedTuple):
    """Where a result is, and all of it that is small."""

    key: str
    article: str
    digest: str  # of the payload; empty if there is none
    kept: int
    rejected: int
    note: str
    usage: str
    pack: str  # path below the cache


class Cache:
    """The `cache` folder of a store."""

    def __init__(self, store: Path) -> None:
        self.root = store / "cache"

    def index(self, folder: str) -> dict[str, Ref]:
        """Every result in a stage's folder, by key. A damaged file is removed, so that its work is done again."""
        refs: dict[str, Ref] = {}
        for path in sorted((self.root / folder).glob("*.parquet")):
            try:
                content = path.read_bytes()
                if digest_bytes(content)[:32] != path.stem:
                    path.unlink()
                    continue
            except FileNotFoundError:  # another build removed it first
                continue
            columns = pq.ParquetFile(pa.BufferReader(content)).read(_INDEX, use_threads=False).to_pydict()
            refs |= {row[0]: Ref(*row, f"{folder}/{path.name}") for row in zip(*columns.values(), strict=True)}  # type: ignore[call-arg]
        return refs

    def write(self, folder: str, results: Sequence[Result]) -> list[Ref]:
        """Store results as one file, named by its content."""
        rows = [
            (r.key, r.article, digest_bytes(r.payload) if r.payload else "", r.kept, len(r.rejects), r.note, r.usage)
            for r in results
        ]
        columns = [*zip(*rows, strict=True), [json.dumps(r.rejects) for r in results], [r.payload for r in results]]
        sink = pa.BufferOutputStream()
        table = pa.table(list(map(list, columns)), schema=_SCHEMA)
        pq.write_table(table, sink, compression="zstd", use_dictionary=False, write_statistics=False)
        content = sink.getvalue().to_pybytes()
        pack = f"{folder}/{digest_bytes(content)[:32]}.parquet"
        write_whole(self.root / pack, content)
        return [Ref(*row, pack) for row in rows]

    def payloads(self, refs: Iterable[Ref]) -> Iterator[tuple[Ref, bytes]]:
        """Each payload, a file at a time."""
        return ((ref, cell.as_py()) for ref, cell in self._cells(refs, "payload"))

    def rejects(self, refs: Iterable[Ref]) -> Iterator[Reject]:
        """Every reject of these results."""
        for _, cell in self._cells((ref for ref in refs if ref.rejected), "rejects"):
            yield from (Reject(*fields) for fields in json.loads(cell.as_py()))

    def _cells(self, refs: Iterable[Ref], column: str) -> Iterator[tuple[Ref, pa.Scalar]]:
        packs: dict[str, list[Ref]] = {}
        for ref in refs:
            packs.setdefault(ref.pack, []).append(ref)
        for pack, wanted in packs.items():
            with pq.ParquetFile(self.root / pack) as file:
                table = file.read(["key", column], use_threads=False)
            rows = {key: row for row, key in enumerate(table["key"].to_pylist())}
            yield from ((ref, table[column][rows[ref.key]]) for ref in wanted)


def stage_folder(stage: str, *version_and_settings: object) -> str:
    """The folder for one stage under one version and one set of the settings that affect it."""
    return f"{stage}/{digest(*version_and_settings)[:16]}"
