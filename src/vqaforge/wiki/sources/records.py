"""The records of a JSON dump: one a line, or one indented record, or an array."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import IO, Any

from pydantic_core import from_json

from vqaforge.core.errors import Rejected
from vqaforge.core.page_limits import MAX_PAGE_BYTES, page_too_large
from vqaforge.core.text import decode

MAX_RECORD_BYTES = 3 * MAX_PAGE_BYTES  # the HTML, its escapes, and the wikitext beside it
_ESCAPE = re.compile(r"\\\\|\\u[dD][89abAB]..\\u[dD][c-fC-F]..|(\\u[dD][89a-fA-F]..)")
_SPACE = re.compile(r"[\s,]*")


def read_records(stream: IO[bytes], name: str) -> Iterator[tuple[str, Any]]:
    """Each record's place in the file, with the record, or with a `Rejected` that says why it cannot be read."""
    number, first = 0, True
    while line := stream.readline(MAX_RECORD_BYTES):
        number += 1
        place = f"{name}:{number}"
        if len(line) == MAX_RECORD_BYTES:
            while line and not line.endswith(b"\n"):
                line = stream.readline(2**20)
            yield place, page_too_large()
        elif line := line.strip().removeprefix(b"\xef\xbb\xbf"):
            if first and (line == b"{" or line.startswith(b"[") or b"}\r{" in line):
                yield from _read_whole(line + stream.read(MAX_RECORD_BYTES), name)
                if stream.read(1):
                    yield name, Rejected("file-too-large", "JSON of this size must have one record a line")
                return
            first = False
            yield place, _read_line(line)


def _read_line(line: bytes) -> Any:
    try:
        return from_json(line)
    except ValueError:  # another encoding, or a lone surrogate, is still a record
        try:
            return json.loads(_text(line))
        except (ValueError, RecursionError) as error:
            return _broken(error)


def _text(data: bytes) -> str:
    """JSON text in any encoding, without halves of surrogate pairs, which could not be stored."""
    return _ESCAPE.sub(lambda escape: "\ufffd" if escape[1] else escape[0], decode(data))


def _read_whole(data: bytes, name: str) -> Iterator[tuple[str, Any]]:
    text, decoder = _text(data), json.JSONDecoder()
    at, number = int(text.startswith("[")), 0
    while (space := _SPACE.match(text, at)) and text[(at := space.end()) : at + 1] not in ("", "]"):
        number += 1
        try:
            record, at = decoder.raw_decode(text, at)
        except (ValueError, RecursionError) as error:
            yield f"{name}:record {number}", _broken(error)
            return
        yield f"{name}:record {number}", record


def _broken(error: Exception) -> Rejected:
    return Rejected("broken-line", f"not valid JSON: {error}"[:200])
