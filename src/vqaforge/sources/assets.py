"""The images that come with a page: in a browser's folder beside it, in its archive, or inside its markup."""

from __future__ import annotations

import base64
import binascii
import re
import unicodedata
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote, unquote_to_bytes

from vqaforge.errors import Rejected
from vqaforge.pages.limits import check_page
from vqaforge.pages.page import Page
from vqaforge.pages.pictures import pictures_in

MAX_IMAGE_BYTES = 32 * 2**20
OpenImage = Callable[[str], bytes | None]  # takes an address as the page writes it
Attach = Callable[[Page, OpenImage], Page]  # lets whoever reads a page take its images, while they can be reached


def without_images(page: Page, _: OpenImage) -> Page:
    """For readers that want only the markup."""
    return page


def with_images(page: Page, open_image: OpenImage, keep: Callable[[bytes], str]) -> Page:
    """The page with the largest copy at hand of each image. `keep` stores one, and names it."""
    try:
        check_page(page.html)
    except Rejected:  # the page is turned away when its tables are read
        return page
    images = {}
    for key, picture in pictures_in(page.html).items():
        copies = (embedded_image(address) or open_image(address) for address in picture.sources)
        if found := next(filter(None, copies), None):
            images[key] = keep(found)
    return replace(page, images=images)


def open_beside(page: Path, address: str) -> bytes | None:
    """A saved page's image."""
    try:
        return path.read_bytes() if (path := find_beside(page, address)) else None
    except OSError:
        return None


def find_beside(page: Path, address: str) -> Path | None:
    """The file of a saved page's image. None lies outside the page's folder, whatever the page or a link names."""
    folder = page.parent.resolve()
    plain = re.split("[?#]", address)[0].replace("\\", "/")
    # A lazy image keeps its web address, although the browser may have saved it with the others.
    names = [f"{page.stem}_files/{plain.rpartition('/')[2]}"]
    if not re.match(r"[A-Za-z][\w+.-]*:|/", address):
        names = [plain, address, *names]
    for name in dict.fromkeys(spelling for one in names for spelling in (unquote(one), one)):
        try:
            path = _find(page.parent, name)
            if path.resolve().is_relative_to(folder) and path.is_file() and path.stat().st_size <= MAX_IMAGE_BYTES:
                return path
        except (OSError, ValueError, RuntimeError):  # a name too long or with a null in it; a loop of links
            continue
    return None


def _find(folder: Path, name: str) -> Path:
    """macOS decomposes the accents in names, and other systems do not; each part may be either."""
    for part in name.split("/"):
        spellings = [folder / part, *(folder / unicodedata.normalize(form, part) for form in ("NFC", "NFD"))]
        folder = next((path for path in spellings if path.exists()), spellings[0])
    return folder


def embedded_image(address: str) -> bytes | None:
    if not address.startswith("data:image/"):
        return None
    kind, _, content = address.partition(",")
    try:
        return base64.b64decode(unquote(content) + "==") if kind.endswith(";base64") else unquote_to_bytes(content)
    except (binascii.Error, ValueError):
        return None
