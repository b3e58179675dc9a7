"""Parquet as the Hugging Face libraries read it, written a row group at a time."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from vqaforge.export.rows import Columns, JsonRow
from vqaforge.export.selection import Selection

SHARD_BYTES = 500_000_000
GROUP_BYTES = 32_000_000
GROUP_ROWS = 100  # the Hub's viewer reads a whole group to show a row


def image_cell(selection: Selection, name: str) -> JsonRow:
    return {"bytes": selection.read(name), "path": Path(name).name}


def write_shards(folder: Path, stem: str, columns: Columns, rows: Iterable[JsonRow]) -> list[str]:
    """Write `STEM-00000-of-00002.parquet` and so on, and return their paths relative to the folder."""
    schema, groups, shards = _schema(columns), _groups(rows), list[Path]()
    (folder / stem).parent.mkdir(parents=True, exist_ok=True)
    for first in groups:
        shards.append(path := folder / f"{stem}-{len(shards)}")
        _write(path, schema, _up_to(chain([first], groups), SHARD_BYTES))
    names = [f"{stem}-{at:05}-of-{len(shards):05}.parquet" for at in range(len(shards))]
    for path, name in zip(shards, names, strict=True):
        path.rename(folder / name)
    return names


def write_table(path: Path, columns: Columns, rows: Iterable[JsonRow]) -> None:
    _write(path, _schema(columns), _groups(rows))


def _write(path: Path, schema: pa.Schema, groups: Iterable[list[JsonRow]]) -> None:
    with path.open("xb") as file, pq.ParquetWriter(file, schema, compression="zstd") as writer:
        for group in groups:
            writer.write_table(pa.Table.from_pylist(group, schema))


def _groups(rows: Iterable[JsonRow]) -> Iterator[list[JsonRow]]:
    group, size = list[JsonRow](), 0
    for row in rows:
        group.append(row)
        if (size := size + _size(row)) >= GROUP_BYTES or len(group) == GROUP_ROWS:
            yield group
            group, size = [], 0
    if group:
        yield group


def _up_to(groups: Iterator[list[JsonRow]], most: int) -> Iterator[list[JsonRow]]:
    for group in groups:
        yield group
        if (most := most - _size(group)) <= 0:
            return


def _size(value: object) -> int:
    if isinstance(value, dict | list):
        return sum(map(_size, value.values() if isinstance(value, dict) else value))
    return len(value) if isinstance(value, str | bytes) else 8


def _schema(columns: Columns) -> pa.Schema:
    metadata = {"huggingface": json.dumps({"info": {"features": _feature(columns)}})}
    return pa.schema([(name, _type(kind)) for name, kind in columns.items()], metadata)


def _type(kind: Any) -> pa.DataType:
    if isinstance(kind, list):
        return pa.list_(_type(kind[0]))
    if isinstance(kind, dict):
        return pa.struct([(name, _type(inner)) for name, inner in kind.items()])
    return pa.struct([("bytes", pa.binary()), ("path", pa.string())]) if kind == "image" else pa.type_for_alias(kind)


def _feature(kind: Any) -> Any:
    """Describe a column for `datasets`. Lists are spelled as before version 4, since later versions read that too."""
    if isinstance(kind, list):
        return [_feature(kind[0])] if isinstance(kind[0], dict) else {"feature": _feature(kind[0]), "_type": "Sequence"}
    if isinstance(kind, dict):
        return {name: _feature(inner) for name, inner in kind.items()}
    return {"_type": "Image"} if kind == "image" else {"dtype": kind, "_type": "Value"}
