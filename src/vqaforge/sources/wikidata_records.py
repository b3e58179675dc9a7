"""Streaming the items of a Wikidata JSON dump."""

from __future__ import annotations

import bz2
import gzip
import io
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any, cast

from pydantic_core import from_json

from vqaforge.errors import VqaforgeError
from vqaforge.sources.decode import marked_encoding
from vqaforge.sources.wikidata import ITEM

MAX_LINE = 32 * 2**20  # characters; Wikidata's largest entities have about 5 million
_REPORT_EVERY = 2**22
_WANTED = "Give a JSON dump with an entity on each line, such as latest-all.json.gz; plain, gzip and bzip2 are read."


def read_records(path: Path, on_progress: Callable[[int, int], None]) -> Iterator[dict[str, Any]]:
    """Each item's JSON. The array need not be closed, so that the first lines of a dump are a dump too."""
    items = reported = number = 0
    try:
        size = path.stat().st_size
        with path.open("rb") as file, _text(file) as lines:
            while line := lines.readline(MAX_LINE):
                number += 1
                for record in _parse(line, path, number, items):
                    items += 1
                    yield record
                if file.tell() - reported >= _REPORT_EVERY:
                    on_progress(reported := file.tell(), size)
    except (EOFError, zlib.error, OSError) as error:
        if isinstance(error, OSError) and error.errno:
            raise unreadable(path, error) from None
        raise VqaforgeError(f"{path} is cut off or damaged ({error}).", "Download or copy it again.") from None
    if not items:
        raise VqaforgeError(f"{path} is not a Wikidata dump: it has no items.", _WANTED)
    on_progress(size, size)


def unreadable(path: Path, error: OSError) -> VqaforgeError:
    """The error for a dump that cannot be opened."""
    return VqaforgeError(f"{path} cannot be read: {error.strerror or error}.", "Check the file and its permissions.")


def _text(file: IO[bytes]) -> IO[str]:
    head = file.read(4)
    file.seek(0)
    opened = (
        gzip.GzipFile(fileobj=file) if head[:2] == b"\x1f\x8b" else bz2.BZ2File(file) if head[:3] == b"BZh" else file
    )
    stream = cast("IO[bytes]", opened)
    encoding = marked_encoding(stream.read(4)) or "utf-8"
    stream.seek(0)
    return io.TextIOWrapper(stream, encoding, "replace")


def _parse(line: str, path: Path, number: int, items_before: int) -> list[dict[str, Any]]:
    if len(line) == MAX_LINE:
        raise VqaforgeError(f"Line {number:,} of {path} is longer than {MAX_LINE:,} characters.", _WANTED)
    try:
        records = from_json(f"[{line.strip().removeprefix('[').removesuffix(']').strip(', ')}]")
    except ValueError:
        if items_before:
            cause = f"{path} is cut off or damaged at line {number:,}."
            raise VqaforgeError(cause, "Download or copy it again.") from None
        raise VqaforgeError(f"{path} is not a Wikidata dump: line {number:,} is not an entity.", _WANTED) from None
    if not items_before and not all(isinstance(record, dict) and "id" in record for record in records):
        raise VqaforgeError(f"{path} is not a Wikidata dump: line {number:,} is not an entity.", _WANTED)
    return [one for one in records if isinstance(one, dict) and ITEM.fullmatch(str(one.get("id")))]
