"""Reading JSON whose shape nobody vouches for: single values, their fields, and the records of a file."""

from __future__ import annotations

import codecs
import json
import re
from collections.abc import Iterator
from typing import IO, Any, Literal, NamedTuple

from pydantic_core import from_json

from vqaforge.core.text import is_utf16

# Between records there may be commas, the ends of arrays, comments and the fence of a Markdown code block.
_GAP = re.compile(r"(?:[\s,\ufeff]|\]\s*\[?|(?:#|//|```).*)*+")
_NEXT_RECORD = re.compile(r"\n ?[ \t]?\{")
_SURROGATE_ESCAPE = re.compile(r"\\\\|\\u[dD][89abAB]..\\u[dD][c-fC-F]..|(\\u[dD][89a-fA-F]..)")
_UNDECODED_BYTE = re.compile("[\udc80-\udcff]")
_MAX_FAULTS = 1000  # in one text, since the decoder goes over all of it to place each


def parse_json(text: str) -> Any:
    """Return the value, or None if the text is not JSON."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def field(record: Any, kind: type, *path: str) -> Any:
    """Return the value at a path of keys if it is of that kind, else None. `in_language` also finds `inLanguage`."""
    for key in path:
        if not isinstance(record, dict):
            return None
        record = record[key] if key in record else record.get(re.sub("_(.)", lambda letter: letter[1].upper(), key))
    if kind is int and isinstance(record, str) and record.isascii() and record.isdigit() and len(record) < 18:
        return int(record)
    return record if isinstance(record, kind) else None


class BrokenRecord(NamedTuple):
    """Stands in for a record that cannot be read."""

    kind: Literal["syntax", "encoding", "line-too-long", "file-too-large"]
    cause: str


_NOT_UTF8 = BrokenRecord("encoding", "not UTF-8 text")


def read_records(stream: IO[bytes], limit: int) -> Iterator[tuple[int, Any]]:
    """Yield each record, or a `BrokenRecord`, after the number of its line.

    A file with a record on each line may be of any size, and be an array that is never closed. `limit` is the most
    bytes in one line, and in a file that is laid out in any other way.
    """
    number, begun, is_array, has_lines = 0, False, False, False
    while raw := stream.readline(limit):
        number += 1
        if number == 1 and is_utf16(raw):
            yield number, _NOT_UTF8
            return
        line = raw.removeprefix(codecs.BOM_UTF8).strip()
        if line and not begun:
            begun, is_array = True, line.startswith(b"[")
        if len(raw) == limit:
            while raw and not raw.endswith(b"\n"):
                raw = stream.readline(2**20)
            yield number, BrokenRecord("line-too-long", f"longer than {limit:,} bytes")
            continue
        if is_array:
            line = line.removeprefix(b"[").removesuffix(b",")
        if not line:
            continue
        try:
            record = from_json(line)
        except ValueError as error:
            if not line.startswith((b"{", b"]", b",")) and not is_array:
                yield number, BrokenRecord("syntax", f"not valid JSON: {error}")
                continue
            spans_lines = is_array or line == b"{"
            if spans_lines:
                line = raw.removeprefix(codecs.BOM_UTF8).strip().removeprefix(b"[")  # with its comma again
                line += b"\n" + stream.read(limit) + stream.readline(limit)
            yield from parse_records(line.decode(errors="surrogateescape"), number)
            number += max(0, line.count(b"\n") - 1)
            if spans_lines and not has_lines and stream.read(1):
                yield number, BrokenRecord("file-too-large", "JSON of this size must have one record a line")
                return
        else:
            has_lines = True
            yield number, record


def parse_records(text: str, line: int = 1, *, numbers_as_text: bool = False) -> Iterator[tuple[int, Any]]:
    """Yield each top-level value, or a `BrokenRecord`, after the number of its line. `line` is that of the first.

    Half a surrogate pair, which could not be stored, becomes U+FFFD.
    """
    text = _SURROGATE_ESCAPE.sub(lambda escape: "\ufffd" if escape[1] else escape[0], text)
    decoder = json.JSONDecoder(strict=False)
    if numbers_as_text:
        decoder = json.JSONDecoder(strict=False, parse_int=str, parse_float=str, parse_constant=lambda _: None)
    end = counted = faults = 0
    while (gap := _GAP.match(text, end)) and (start := gap.end()) < len(text) and faults < _MAX_FAULTS:
        line, counted = line + text.count("\n", counted, start), start
        try:
            record, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            cause = "nested too deeply" if isinstance(error, RecursionError) else error
            record, faults = BrokenRecord("syntax", f"not valid JSON: {cause}"[:200]), faults + 1
            end = following.start() if (following := _NEXT_RECORD.search(text, start)) else len(text)
        yield line, _NOT_UTF8 if _UNDECODED_BYTE.search(text, start, end) else record
