"""Taking the metadata out of a JPEG or PNG file, without decoding its pixels or encoding them again.

Metadata can say where a picture was taken and by whom, and a thumbnail in it can show what was cropped away. Only the
parts that are known to be needed for drawing are kept, so a kind of metadata that is unknown here goes too.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

_PNG, _JPEG = b"\x89PNG\r\n\x1a\n", b"\xff\xd8"
_DRAWING_CHUNKS = (b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"IEND", b"gAMA", b"cHRM", b"sRGB", b"pHYs")
_MARKER = re.compile(rb"\xff[\xc0-\xcf\xd9-\xfe]")  # restart markers and stuffed bytes belong to a scan's data
_JFIF, _ADOBE, _SCAN, _END = 0xE0, 0xEE, 0xDA, 0xD9


def without_metadata(content: bytes) -> bytes:
    """The file without EXIF, XMP, IPTC, comments, text chunks, thumbnails, colour profile or data after its end.

    The picture must be upright and in sRGB, as those of a release are. Other kinds of file are returned unchanged.
    """
    if content.startswith(_PNG):
        return _PNG + b"".join(_png_chunks(content))
    if content.startswith(_JPEG):
        return _JPEG + b"".join(_jpeg_segments(content))
    return content


def _png_chunks(content: bytes) -> Iterator[bytes]:
    start, kind = len(_PNG), b""
    while start < len(content) and kind != b"IEND":
        length, kind = int.from_bytes(content[start : start + 4]), content[start + 4 : start + 8]
        end = start + length + 12  # with its length, kind and checksum
        if kind in _DRAWING_CHUNKS:
            yield content[start:end]
        start = end


def _jpeg_segments(content: bytes) -> Iterator[bytes]:
    end, kind = len(_JPEG), 0
    while marker := _MARKER.search(content, end):
        if kind == _SCAN:
            yield content[end : marker.start()]
        if (kind := marker[0][1]) == _END:
            yield marker[0]
            return
        end = marker.end() + max(2, int.from_bytes(content[marker.end() : marker.end() + 2]))
        body = content[marker.end() + 2 : end]
        if kind < _JFIF:
            yield content[marker.start() : end]
        # These two say how the colours are encoded. Only their fixed fields stay, and JFIF's thumbnail is 0 by 0.
        elif kind == _JFIF and body.startswith(b"JFIF\0") and len(body) >= 14:
            yield _segment(kind, body[:12] + b"\0\0")
        elif kind == _ADOBE and body.startswith(b"Adobe"):
            yield _segment(kind, body[:12])
    if kind == _SCAN:  # the file lacks its end marker
        yield content[end:]


def _segment(kind: int, body: bytes) -> bytes:
    return bytes([0xFF, kind]) + (len(body) + 2).to_bytes(2) + body
