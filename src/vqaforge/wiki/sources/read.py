"""Streaming the pages of a file, whose kind is told from its content."""

from __future__ import annotations

import bz2
import codecs
import gzip
import io
import re
import tarfile
import zlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple, cast

from vqaforge.core.document import Page
from vqaforge.core.errors import Rejected, VqaforgeError
from vqaforge.core.page_limits import MAX_PAGE_BYTES, page_too_large
from vqaforge.core.paths import printable_name
from vqaforge.core.text import decode, marked_encoding
from vqaforge.wiki.sources import zim
from vqaforge.wiki.sources.assets import Attach, open_beside, without_images
from vqaforge.wiki.sources.enterprise import enterprise_page
from vqaforge.wiki.sources.files import ACCEPTED
from vqaforge.wiki.sources.html import page_from_html
from vqaforge.wiki.sources.mhtml import MAX_MHTML_BYTES, is_mhtml, mhtml_page
from vqaforge.wiki.sources.records import read_records
from vqaforge.wiki.sources.wtabhtml import ArticleTables, is_table

Entry = tuple[str, Page | Rejected]
_BUFFER = 2**20
_MAX_WRAPPINGS = 4
_WIKIDATA = re.compile(rb'[\s\[]*\{[^\n]{0,200}"type":\s*"(?:item|property)"')


class _Reading(NamedTuple):
    path: Path
    language: str
    attach: Attach


def read_pages(path: Path, language: str = "en", attach: Attach = without_images) -> Iterator[Entry]:
    """Each page of a file, or why it cannot be read, after its place. `language` serves pages that state none."""
    try:
        with path.open("rb") as file:
            if file.peek(4).startswith(zim.MAGIC):
                yield from zim.read_zim(path, language, attach)
            else:
                yield from _read(file, printable_name(path), _Reading(path, language, attach), 0)
    except (EOFError, zlib.error, gzip.BadGzipFile, tarfile.TarError) as error:
        raise VqaforgeError(f"{path} is cut off or damaged ({error}).", "Download or copy it again.") from error
    except OSError as error:
        raise VqaforgeError(
            f"{path} cannot be read: {error.strerror or error}.", "Check the file and its permissions."
        ) from error


def _read(raw: IO[bytes], name: str, reading: _Reading, depth: int) -> Iterator[Entry]:
    head = raw.read(4096)
    stream = cast("IO[bytes]", io.BufferedReader(_Rewound(head, raw), _BUFFER))
    start = head.removeprefix(codecs.BOM_UTF8).lstrip()
    title = PurePosixPath(name.removesuffix(".gz")).stem.replace("_", " ")
    named_json = "json" in name.lower() and bool(start) and b"\0" not in head
    if depth > _MAX_WRAPPINGS:
        yield name, Rejected("unknown-format", f"archives are nested more than {_MAX_WRAPPINGS} deep")
    elif head.startswith((b"\x1f\x8b", b"BZh")):
        opened = gzip.open(stream) if head.startswith(b"\x1f") else bz2.open(stream)  # noqa: SIM115
        yield from _read(cast("IO[bytes]", opened), name, reading, depth + 1)
    elif head[257:262] == b"ustar":
        yield from _read_tar(stream, name, reading, depth)
    elif (encoding := marked_encoding(head)) and encoding != "utf-8-sig":
        recoded = codecs.EncodedFile(cast("Any", stream), "utf-8", encoding, "replace")
        yield from _read(cast("IO[bytes]", recoded), name, reading, depth + 1)
    elif head.startswith(zim.MAGIC):
        yield name, Rejected("unknown-format", "a ZIM archive cannot be read inside another archive. Unpack it first")
    elif _WIKIDATA.match(start):
        yield name, Rejected("unknown-format", "a Wikidata dump has no articles. Give it as --wikidata, for topics")
    elif is_mhtml(head):
        yield name, mhtml_page(stream.read(MAX_MHTML_BYTES + 1), title, reading.language, reading.attach)
    elif start.startswith((b"{", b"[")) or (not start.startswith(b"<") and (b'"article_body"' in head or named_json)):
        yield from _read_json(stream, name, reading.language)
    elif b"<mediawiki" in head[:400]:
        yield name, Rejected("unknown-format", f"a wikitext dump has no rendered tables. {ACCEPTED}")
    elif b"<" in head and b"\0" not in head:
        data = stream.read(MAX_PAGE_BYTES + 1)
        if len(data) > MAX_PAGE_BYTES:
            yield name, page_too_large()
        else:
            page = page_from_html(decode(data), title, reading.language)
            yield name, reading.attach(page, partial(open_beside, reading.path))
    else:
        why = f"neither a page nor a dump. {ACCEPTED}" if start else "the file is empty"
        yield name, Rejected("unknown-format", why)


def _read_json(stream: IO[bytes], name: str, language: str) -> Iterator[Entry]:
    tables = ArticleTables(language)
    for place, record in read_records(stream, name):
        if isinstance(record, Rejected):
            yield place, record
        elif is_table(record):
            yield from tables.add(place, record)
        else:
            yield place, enterprise_page(record, language)
    yield from tables.close()


def _read_tar(stream: IO[bytes], name: str, reading: _Reading, depth: int) -> Iterator[Entry]:
    with tarfile.open(fileobj=stream, mode="r|") as archive:
        for member in archive:
            hidden = PurePosixPath(member.name).name.startswith(".")
            if member.isfile() and not hidden and (content := archive.extractfile(member)):
                yield from _read(content, f"{name}/{member.name}", reading, depth + 1)
    while stream.read(_BUFFER):  # only at its end does a compressed stream show that it is whole
        pass


class _Rewound(io.RawIOBase):
    """A stream that cannot seek, with the bytes already read from it put back."""

    def __init__(self, head: bytes, rest: IO[bytes]) -> None:
        self._pending, self._rest = head, rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._pending or self._rest.read(len(buffer))
        size = min(len(data), len(buffer))
        buffer[:size], self._pending = data[:size], data[size:]
        return size
