"""Reading the output files that users put in a batch folder, however they were saved."""

from __future__ import annotations

import gzip
import io
import json
import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from vqaforge.core.json_fields import field, parse_json
from vqaforge.core.text import decode, marked_encoding

MAX_LINE = 2**28  # characters; no line of a batch is longer than its file may be
MAX_WHOLE = 2**26  # of a file that is not one record a line
_MAX_STRANGE = 100
_BETWEEN = re.compile(r"[\s,\[\]\ufeff]*")
_NEXT_RECORD = re.compile(r"\n ?[ \t]?\{")


def files_in(folder: Path) -> list[Path]:
    """Its files and those one folder down, where an archive unpacks; not hidden ones."""
    found = (*folder.glob("[!.]*"), *folder.glob("[!._]*/[!.]*"))
    return sorted(path for path in found if path.is_file())


def is_request_file(path: Path) -> bool:
    """Whether it holds requests, and no output has been saved over it or added to it."""
    return all(field(record, dict, "body") and "response" not in record for _, record in records_in(path))


def records_in(path: Path) -> Iterator[tuple[int, Any]]:
    """Each record with the number of its line; None for what is not JSON. An array or indented JSON will do too."""
    found = False
    for count, (number, record) in enumerate(_all_records(path), 1):
        yield number, record
        found = found or bool(field(record, str, "custom_id"))
        if count >= _MAX_STRANGE and not found:  # some other file, perhaps a huge one
            return


def _all_records(path: Path) -> Iterator[tuple[int, Any]]:
    lines, number = _lines(path), 0
    try:
        for number, line in enumerate(lines, 1):
            if line.strip("\ufeff \t\r\n") in ("{", "[", "[{"):
                rest, size = [line], 0
                while size < MAX_WHOLE and (more := next(lines, None)) is not None:
                    rest.append(more)
                    size += len(more)
                yield from _records("".join(rest), number)
            elif isinstance(record := parse_json(line), dict):
                yield number, record
            else:
                yield from _records(line, number)
    except (EOFError, gzip.BadGzipFile, zlib.error, UnicodeError):
        yield number + 1, None


def _records(text: str, number: int) -> Iterator[tuple[int, Any]]:
    decoder, end, counted = json.JSONDecoder(strict=False), 0, 0
    while (gap := _BETWEEN.match(text, end)) and (start := gap.end()) < len(text):
        number, counted = number + text.count("\n", counted, start), start
        try:
            record, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict):
            following = _NEXT_RECORD.search(text, start)
            record, end = None, following.start() if following else len(text)
        yield number, record


def _lines(path: Path) -> Iterator[str]:
    with path.open("rb") as raw, gzip.GzipFile(fileobj=raw) as unpacked:
        file = unpacked if raw.peek(2).startswith(b"\x1f\x8b") else raw
        # Without a mark, a line at a time is left to `decode`: the file may be too large to hold.
        marked = marked_encoding(file.peek(4)[:4])
        with io.TextIOWrapper(file, marked or "latin-1", errors="replace") as text:
            while line := text.readline(MAX_LINE):
                yield line if marked or line.isascii() else decode(line.encode("latin-1"))
