"""ZIM archives, as Kiwix publishes them: articles with their images, in one file or in parts."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from html import unescape
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, quote, unquote, urlsplit

from vqaforge.core.document import Page
from vqaforge.core.errors import Rejected, VqaforgeError
from vqaforge.core.licenses import license_at
from vqaforge.core.page_limits import MAX_PAGE_BYTES, page_too_large
from vqaforge.core.saved_pages import MAX_IMAGE_BYTES
from vqaforge.core.text import decode_html
from vqaforge.wiki.sources.assets import Attach
from vqaforge.wiki.sources.html import clean_title, language_of, page_from_html

MAGIC = b"ZIM\x04"
PART = re.compile(r"\.zim[a-z]{2}", re.IGNORECASE)
_FOOTER = 6_000  # characters from the end, within which a page says where it was taken from
_ORIGIN = re.compile(r'href="(https?://[\w.:-]+/[^"]*[?;&]oldid=([0-9]{1,16}))"')


def parts_of(path: Path) -> list[Path]:
    """The files that an input is made of: `NAME.zimaa` goes on in `NAME.zimab`."""
    if not PART.fullmatch(path.suffix):
        return [path]
    return sorted(part for part in path.parent.iterdir() if part.stem == path.stem and PART.fullmatch(part.suffix))


def check_libzim(path: Path) -> None:
    if find_spec("libzim") is not None:
        return
    with path.open("rb") as file:
        is_zim = file.read(len(MAGIC)) == MAGIC
    if is_zim:
        remedy = "Install it with `pip install libzim`, or install vqaforge with the extra `zim`. It is GPL-3."
        raise VqaforgeError(f"{path} is a ZIM archive, and libzim, which reads them, is not installed.", remedy)


def read_zim(path: Path, language: str, attach: Attach) -> Iterator[tuple[str, Page | Rejected]]:
    """Yield each article after its place, in the archive's order."""
    check_libzim(path)
    from libzim.reader import Archive

    try:
        archive = Archive(path)
        language = _language(archive) or language
        pictured = not re.search("nopic|_pictures:no", _metadata(archive, "Tags"))
        for number in range(archive.entry_count):
            entry = archive._get_entry_by_id(number)  # libzim has no public way through an archive
            if entry.is_redirect or not (item := entry.get_item()).mimetype.startswith("text/html"):
                continue
            place = f"{path.name}:{entry.path}"
            if item.size > MAX_PAGE_BYTES:
                yield place, page_too_large()
            elif 'http-equiv="refresh"' not in (html := decode_html(bytes(item.content)))[:1000]:
                page = replace(_page(html, entry.title, language), whole=pictured)
                yield place, attach(page, partial(_open_image, archive, entry.path))
    except (RuntimeError, IndexError) as error:
        remedy = "Download it again. A split archive needs all of its parts in one folder."
        raise VqaforgeError(f"{path} is cut off or damaged ({error}).", remedy) from error


def _page(html: str, title: str, language: str) -> Page:
    document = page_from_html(html, title, language).document
    title, footer = clean_title(title) or document.title, html[-_FOOTER:]
    url, revision = document.url, document.revision
    if origins := _ORIGIN.findall(footer):
        origin = urlsplit(unescape(origins[-1][0]))
        named = parse_qs(origin.query).get("title")
        path = f"/wiki/{quote(named[0].replace(' ', '_'))}" if named else origin.path
        url, revision = url or f"https://{origin.netloc}{path}", revision or int(origins[-1][1])
    terms = license_at(footer.rpartition("oldid=")[2]) or document.license
    found = replace(
        document, title=title, language=language_of(url) or language, url=url, revision=revision, license=terms
    )
    return Page(found, html)


def _open_image(archive: Any, page: str, address: str) -> bytes | None:
    for spelling in (unquote(address), address):
        path = posixpath.normpath(posixpath.join(posixpath.dirname(page), spelling)).lstrip("/")
        if "\0" not in path and archive.has_entry_by_path(path):
            item = archive.get_entry_by_path(path).get_item()
            return bytes(item.content) if item.size <= MAX_IMAGE_BYTES else None
    return None


def _metadata(archive: Any, name: str) -> str:
    return bytes(archive.get_metadata(name)).decode(errors="replace") if name in archive.metadata_keys else ""


def _language(archive: Any) -> str:
    """Convert the archive's three-letter language code to the one that wikis use."""
    from babel.core import get_global

    code = _metadata(archive, "Language").split(",")[0].strip().lower()
    return str(get_global("language_aliases").get(code, code)).split("_")[0]
