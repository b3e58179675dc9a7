"""What a file is, told from its first bytes."""

from __future__ import annotations

import io
import re
import struct
from contextlib import suppress
from typing import Literal, cast

from vqaforge.core.compression import READ_ERRORS, decompressed, is_compressed
from vqaforge.core.errors import Rejected
from vqaforge.core.text import decode_html

FileKind = Literal["image", "page", "archive", "other"]
HEAD = 2**14  # bytes that are enough to tell
MAX_PAGE_BYTES = 8 * 2**20
_IMAGE = re.compile(
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|II[*+]\0|MM\0[*+]|BM....\0\0\0\0|%PDF-|\xff\x0a|\xff\x4f\xff\x51"
    rb"|\0\0\0\x0c(?:jP  |JXL )|....ftyp(?:avi[fs]|he[iv][cxms]|m[is]f1)|P[1-6]\s+(?:#[^\n]*\n\s*)?\d+\s+\d+\s",
    re.DOTALL,
)
_ARCHIVE = re.compile(rb"PK\x03\x04|PK\x05\x06|BZh[1-9]1AY|\xfd7zXZ\0|.{257}ustar[\0 ]", re.DOTALL)
_SVG = re.compile(
    r"(?:\s|<\?[^>]*>|<!--.*?-->|<!doctype svg[^>\[]*(?:\[.*?\]\s*)?>)*+<(?:[\w.-]+:)?svg[\s>]", re.I | re.S
)
_HTML = re.compile(
    r"<(?:!doctype html|html|head|body|title|meta|link|script|style|div|p|a|img|h[1-6]|figure|main|table)[\s>/]",
    re.I,
)
_IMAGE_NAME = re.compile(r"\.(?:a?png|jpe?g|jpe|jfif|gif|webp|avifs?|tiff?|bmp|svgz?|hei[cf]|jxl|jp2|p[bgp]m)$", re.I)
_ARCHIVE_NAME = re.compile(r"\.(?:zip|cbz|tar|tgz|tbz2?|txz|tar\.(?:gz|bz2|xz|zst)|7z|rar)$", re.I)


def kind_of(head: bytes) -> FileKind:
    """Tell a file's kind from its first bytes. SVG and PDF count as images."""
    head = head[:HEAD]
    if is_compressed(head) and not _ARCHIVE.match(head):
        with suppress(*READ_ERRORS):  # `read1` stops before it would find that the rest is missing
            head = cast("io.BufferedIOBase", decompressed(io.BytesIO(head), head)).read1(HEAD)
    if _ARCHIVE.match(head):
        return "archive"
    if _IMAGE.match(head):
        return "image"
    text = decode_html(head).lstrip("\ufeff \t\r\n")
    if _SVG.match(text):
        return "image"
    if text.startswith("<") and (_HTML.search(text) or text.startswith("<!--")):
        return "page"
    return "page" if re.search(r"(?i)<!doctype html|<html[\s>]", text[:1024]) else "other"


def named_as_image(name: str) -> bool:
    return bool(_IMAGE_NAME.search(name))


def named_as_archive(name: str) -> bool:
    """Whether a file is named like an archive. Its content cannot tell, since Office files are zips too."""
    return bool(_ARCHIVE_NAME.search(name))


def byte_limit() -> int:
    """Return the most bytes that an image may have. The import is late, since it loads Pillow."""
    from vqaforge.imaging.decode import MAX_IMAGE_BYTES

    return MAX_IMAGE_BYTES


def too_large() -> Rejected:
    return Rejected("image-too-large", f"over the limit of {byte_limit() / 2**20:g} MiB; give a smaller copy")


def page_too_large() -> Rejected:
    return Rejected("page-too-large", f"the limit is {MAX_PAGE_BYTES / 2**20:g} MiB; list its images instead")


def check_pixels(start: bytes) -> None:
    """Refuse an image whose header, if it has arrived, states too many pixels."""
    from vqaforge.imaging.decode import MAX_IMAGE_PIXELS

    width, height = _size(start)
    if width * height > MAX_IMAGE_PIXELS:
        raise Rejected("image-too-large", f"{width} × {height} is over the limit of {MAX_IMAGE_PIXELS:,} pixels")


def is_cut_off(content: bytes) -> bool:
    """Whether a PNG, JPEG or WebP plainly lacks its end."""
    if content.startswith(b"\x89PNG"):
        return content.rfind(b"IEND") < 0
    if content.startswith(b"\xff\xd8"):
        return content.rfind(b"\xff\xd9") <= content.rfind(b"\xff\xda")
    return content.startswith(b"RIFF") and int.from_bytes(content[4:8], "little") + 8 > len(content)


def _size(start: bytes) -> tuple[int, int]:
    """Read an image's width and height from its first bytes, or return (0, 0).

    Pillow needs the whole file for WebP and AVIF, and `Image.open` does not report a size that it refuses.
    """
    from PIL import BmpImagePlugin, JpegImagePlugin

    with suppress(Exception):  # a header that is damaged, or not all here, is left to the decoder
        if start.startswith(b"\x89PNG") and start[12:16] == b"IHDR":
            return struct.unpack_from(">II", start, 16)
        if start.startswith(b"GIF8"):
            return struct.unpack_from("<HH", start, 6)
        if start[8:16] == b"WEBPVP8X":
            return int.from_bytes(start[24:27], "little") + 1, int.from_bytes(start[27:30], "little") + 1
        if start[8:16] == b"WEBPVP8L":
            bits = int.from_bytes(start[21:25], "little")
            return (bits & 0x3FFF) + 1, (bits >> 14 & 0x3FFF) + 1
        if start[8:16] == b"WEBPVP8 ":
            width, height = struct.unpack_from("<HH", start, 26)
            return width & 0x3FFF, height & 0x3FFF
        if start[4:8] == b"ftyp":
            return struct.unpack_from(">II", start, start.index(b"\0\0\0\x14ispe", 0, HEAD) + 12)
        reader = BmpImagePlugin.BmpImageFile if start.startswith(b"BM") else JpegImagePlugin.JpegImageFile
        return reader(io.BytesIO(start)).size
    return 0, 0
