"""Wikimedia Enterprise's JSON: a record a line, or one indented record, or an array."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import IO, Any

from pydantic_core import from_json

from vqaforge.errors import Rejected
from vqaforge.pages.limits import MAX_PAGE_BYTES, page_too_large
from vqaforge.pages.page import Document, Page
from vqaforge.sources.decode import decode
from vqaforge.sources.html import categories_in, clean_title

MAX_RECORD_BYTES = 3 * MAX_PAGE_BYTES  # the HTML, its escapes, and the wikitext beside it
_ESCAPE = re.compile(r"\\\\|\\u[dD][89abAB]..\\u[dD][c-fC-F]..|(\\u[dD][89a-fA-F]..)")
_SPACE = re.compile(r"[\s,]*")


def read_records(stream: IO[bytes], name: str, language: str) -> Iterator[tuple[str, Page | Rejected]]:
    """Each record's place in the file, with its page or the reason why it has none."""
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
                yield from _read_whole(line + stream.read(MAX_RECORD_BYTES), name, language)
                if stream.read(1):
                    yield name, Rejected("file-too-large", "JSON of this size must have one record a line")
                return
            first = False
            yield place, _read_line(line, language)


def _read_line(line: bytes, language: str) -> Page | Rejected:
    try:
        return _page(from_json(line), language)
    except ValueError:  # another encoding, or a lone surrogate, is still a record
        try:
            return _page(json.loads(_text(line)), language)
        except (ValueError, RecursionError) as error:
            return _broken(error)


def _text(data: bytes) -> str:
    """JSON text in any encoding, without halves of surrogate pairs, which could not be stored."""
    return _ESCAPE.sub(lambda escape: "\ufffd" if escape[1] else escape[0], decode(data))


def _read_whole(data: bytes, name: str, language: str) -> Iterator[tuple[str, Page | Rejected]]:
    text, decoder = _text(data), json.JSONDecoder()
    at, number = int(text.startswith("[")), 0
    while (space := _SPACE.match(text, at)) and text[(at := space.end()) : at + 1] not in ("", "]"):
        number += 1
        try:
            record, at = decoder.raw_decode(text, at)
        except (ValueError, RecursionError) as error:
            yield f"{name}:record {number}", _broken(error)
            return
        yield f"{name}:record {number}", _page(record, language)


def _broken(error: Exception) -> Rejected:
    return Rejected("broken-line", f"not valid JSON: {error}"[:200])


def _page(record: Any, language: str) -> Page | Rejected:
    title, html = _field(record, str, "name"), _field(record, str, "article_body", "html")
    if not title or not html:
        return Rejected("not-an-article", "the record lacks `name` or `article_body.html`")
    if _field(record, int, "namespace", "identifier"):
        return Rejected("not-an-article", f"{title} is outside the article namespace")
    url = _field(record, str, "url")
    host = re.search(r"//([a-z]+)\.wikipedia\.org", url or "")
    categories = [_field(category, str, "name") or "" for category in _field(record, list, "categories") or ()]
    document = Document(
        title=clean_title(title),
        language=(_field(record, str, "in_language", "identifier") or (host[1] if host else language)).lower(),
        url=url,
        revision=_field(record, int, "version", "identifier"),
        license=_field((_field(record, list, "license") or [None])[0], str, "identifier"),
        categories=tuple(name.partition(":")[2] or name for name in categories if name) or categories_in(html),
    )
    return Page(document, html)


def _field(record: Any, kind: type, *path: str) -> Any:
    for key in path:
        record = record.get(key) if isinstance(record, dict) else None
    if kind is int and isinstance(record, str) and record.isascii() and record.isdigit() and len(record) < 18:
        return int(record)
    return record if isinstance(record, kind) else None
