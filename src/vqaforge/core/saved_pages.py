"""The images of any web page: their stated sizes, and those that are saved beside it or inside its markup."""

from __future__ import annotations

import base64
import binascii
import re
import unicodedata
from pathlib import Path
from urllib.parse import unquote, unquote_to_bytes

MAX_IMAGE_BYTES = 32 * 2**20


def find_beside(page: Path, address: str) -> Path | None:
    """Find the file of a saved page's image. It never lies outside the page's folder, even through a link."""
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
    """Find a path whose parts may have composed or decomposed accents, since macOS decomposes them in names."""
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


def pixels_in(text: str | None) -> int | None:
    """A width or height as HTML or CSS writes it, if it is in pixels."""
    return int(match[1]) if (match := re.fullmatch(r"([0-9]{1,6})(?:\.[0-9]*)?(?:px)?", text or "")) else None
