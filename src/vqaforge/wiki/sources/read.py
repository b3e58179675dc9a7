"""Streaming the pages of a dump, an archive, or a saved HTML or MHTML page, whose kind is told from its content."""

from __future__ import annotations

import email
import io
import re
import tarfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from email.message import Message
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple, cast
from urllib.parse import unquote

from vqaforge.core.compression import READ_ERRORS, decompressed, is_compressed
from vqaforge.core.document import Page
from vqaforge.core.errors import Rejected, VqaforgeError
from vqaforge.core.file_types import unsupported_type
from vqaforge.core.json_records import BrokenRecord, read_records
from vqaforge.core.page_limits import MAX_PAGE_BYTES, page_too_large
from vqaforge.core.paths import printable_name, storable
from vqaforge.core.text import SAVE_AS_UTF8, decode_html
from vqaforge.release.manifest import Input
from vqaforge.wiki.sources import zim
from vqaforge.wiki.sources.assets import Attach, open_beside, without_images
from vqaforge.wiki.sources.files import ACCEPTED
from vqaforge.wiki.sources.html import page_from_html
from vqaforge.wiki.sources.json_dumps import ArticleTables, enterprise_page, is_table
from vqaforge.wiki.sources.reader import PlacedPage, input_of

MAX_MHTML_BYTES = 4 * MAX_PAGE_BYTES
MAX_RECORD_BYTES = 3 * MAX_PAGE_BYTES  # the HTML, its escapes, and the wikitext beside it
_BUFFER = 2**20
_MAX_WRAPPINGS = 4
_WIKIDATA = re.compile(r'[\s\[]*\{[^\n]{0,200}"type":\s*"(?:item|property)"')


@dataclass(frozen=True)
class WikiFile:
    """The `Reader` of a dump, an archive or a saved page."""

    path: Path
    language: str  # of the pages that state none

    named = ()
    is_dump = True

    def inputs(self, *, partly: bool) -> list[Input]:
        return [input_of(part, checksum=not partly) for part in zim.parts_of(self.path)]

    def pages(self, attach: Attach) -> Iterator[PlacedPage]:
        return read_pages(self.path, self.language, attach)


def is_mhtml(head: bytes) -> bool:
    return bool(re.search(rb"(?im)^Content-Type:\s*multipart/related", head.partition(b"<html")[0]))


def mhtml_page(data: bytes, title: str, language: str, attach: Attach) -> Page | Rejected:
    """Make a page of the file's first HTML part, with the images of its other parts."""
    if len(data) > MAX_MHTML_BYTES:
        return Rejected("page-too-large", f"the limit is {MAX_MHTML_BYTES // 2**20} MiB for a page with its images")
    try:
        parts = list(email.message_from_bytes(data.removeprefix(b"\xef\xbb\xbf")).walk())
    except RecursionError:
        parts = []
    main = next((part for part in parts if part.get_content_type() == "text/html"), None)
    if main is None:
        return Rejected("unknown-format", "the MHTML file holds no page")
    try:
        page = page_from_html(decode_html(_content(main), main.get_content_charset(), strict=True), title, language)
    except Rejected as rejected:
        return rejected
    if page.document.url is None and (origin := str(main.get("Content-Location", ""))).startswith("http"):
        page = replace(page, document=replace(page.document, url=origin))
    by_address = {_plain(str(part.get("Content-Location", ""))): part for part in parts}
    return attach(page, lambda address: _content(part) if (part := by_address.get(_plain(address))) else None)


def _content(part: Message) -> bytes:
    return content if isinstance(content := part.get_payload(decode=True), bytes) else b""


def _plain(address: str) -> str:
    return unquote(re.sub(r"^https?:|\s", "", address))


class _Context(NamedTuple):
    path: Path
    language: str
    attach: Attach


def read_pages(path: Path, language: str = "en", attach: Attach = without_images) -> Iterator[PlacedPage]:
    """Yield each page's place in the file, with the page or its reject. `language` serves pages that state none."""
    try:
        with io.BufferedReader(io.FileIO(path), _BUFFER) as file:
            if file.peek(4).startswith(zim.MAGIC):
                yield from zim.read_zim(path, language, attach)
            else:
                yield from _read(file, printable_name(path), _Context(path, language, attach), 0)
    except (*READ_ERRORS, tarfile.TarError) as error:
        if isinstance(error, OSError) and error.errno:
            cause = f"{path} cannot be read: {error.strerror}."
            raise VqaforgeError(cause, "Check the file and its permissions.") from error
        raise VqaforgeError(f"{path} is cut off or damaged ({error}).", "Download or copy it again.") from error


def _read(stream: io.BufferedReader[Any], name: str, context: _Context, depth: int) -> Iterator[PlacedPage]:
    head = stream.peek()[:4096]
    start = decode_html(head).lstrip()
    title = PurePosixPath(name.removesuffix(".gz")).stem.replace("_", " ")
    named_json = "json" in name.lower() and bool(start) and "\0" not in start
    if depth > _MAX_WRAPPINGS:
        yield name, Rejected("unknown-format", f"archives are nested more than {_MAX_WRAPPINGS} deep")
    elif kind := unsupported_type(name, head):
        yield name, Rejected("unknown-format", f"it is {kind}, and neither a page nor a dump. {ACCEPTED}")
    elif is_compressed(head):
        yield from _read(_peekable(decompressed(stream, head)), name, context, depth + 1)
    elif head[257:262] == b"ustar":
        yield from _read_tar(stream, name, context, depth)
    elif head.startswith(zim.MAGIC):
        yield name, Rejected("unknown-format", "a ZIM archive cannot be read inside another archive. Unpack it first")
    elif _WIKIDATA.match(start):
        yield name, Rejected("unknown-format", "a Wikidata dump has no articles. Give it as --wikidata, for topics")
    elif is_mhtml(head):
        yield name, mhtml_page(stream.read(MAX_MHTML_BYTES + 1), title, context.language, context.attach)
    elif start.startswith(("{", "[")) or (not start.startswith("<") and ('"article_body"' in start or named_json)):
        yield from _read_json(stream, name, context.language, by_line=not re.match(r"\[|\{\s*\n", start))
    elif "<mediawiki" in start[:400]:
        yield name, Rejected("unknown-format", f"a wikitext dump has no rendered tables. {ACCEPTED}")
    elif "<" in start and "\0" not in start:
        yield name, _saved_page(stream.read(MAX_PAGE_BYTES + 1), title, context)
    else:
        why = f"neither a page nor a dump. {ACCEPTED}" if start else "the file is empty"
        yield name, Rejected("unknown-format", why)


def _saved_page(data: bytes, title: str, context: _Context) -> Page | Rejected:
    if len(data) > MAX_PAGE_BYTES:
        return page_too_large()
    try:
        html = decode_html(data, strict=True)  # a garbled name must not become an option
    except Rejected as rejected:
        return rejected
    return context.attach(page_from_html(html, title, context.language), partial(open_beside, context.path))


def _read_json(stream: IO[bytes], name: str, language: str, *, by_line: bool) -> Iterator[PlacedPage]:
    """Yield the pages of a JSON dump, placed by line or, in an array or an indented file, by record number."""
    tables = ArticleTables(language)
    for number, (line, record) in enumerate(read_records(stream, MAX_RECORD_BYTES), 1):
        place = f"{name}:{line}" if by_line else f"{name}:record {number}"
        if isinstance(record, BrokenRecord):
            yield name if record.kind == "file-too-large" else place, _rejection(record)
        elif is_table(record):
            yield from tables.add(place, record)
        else:
            yield place, enterprise_page(record, language)
    yield from tables.close()


def _rejection(record: BrokenRecord) -> Rejected:
    if record.kind == "line-too-long":
        return page_too_large()
    if record.kind == "file-too-large":
        return Rejected("file-too-large", record.cause)
    return Rejected("broken-line", f"{record.cause}. {SAVE_AS_UTF8}" if record.kind == "encoding" else record.cause)


def _read_tar(stream: IO[bytes], name: str, context: _Context, depth: int) -> Iterator[PlacedPage]:
    with tarfile.open(fileobj=stream, mode="r|") as archive:
        for member in archive:
            hidden = PurePosixPath(member.name).name.startswith(".")
            if member.isfile() and not hidden and (content := archive.extractfile(member)):
                yield from _read(_peekable(content), f"{name}/{storable(member.name)}", context, depth + 1)
    while stream.read(_BUFFER):  # only at its end does a compressed stream show that it is whole
        pass


def _peekable(stream: IO[bytes]) -> io.BufferedReader:
    """Buffer a stream, since one inside an archive cannot seek, and its own `peek` may show too little."""
    return io.BufferedReader(cast("io.RawIOBase", stream), _BUFFER)
