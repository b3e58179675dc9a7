"""Bytes to text, however the file was saved."""

from __future__ import annotations

import codecs
import re

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_DECLARED = re.compile(rb"""(?:charset|encoding)\s*=\s*["']?([\w-]+)""", re.IGNORECASE)
MAX_LIST_BYTES = 256 * 2**20


def marked_encoding(head: bytes) -> str | None:
    """The encoding that a file's first bytes give away."""
    for mark, encoding in _MARKS:
        if head.startswith(mark):
            return encoding
    if len(head) >= 4 and head[1] == head[3] == 0 != head[0]:
        return "utf-16-le"
    if len(head) >= 4 and head[0] == head[2] == 0 != head[1]:
        return "utf-16-be"
    return None


def decode(data: bytes) -> str:
    """Decode by byte order mark, else as UTF-8, else as declared, else as detected."""
    if encoding := marked_encoding(data):
        return data.decode(encoding, "replace")
    text = data.decode("utf-8", "replace")
    # A few damaged characters among many sound ones leave a file UTF-8.
    damaged = text.count("\ufffd") - data.count("\ufffd".encode())
    if not damaged or len(data) - len(text) > 4 * damaged:
        return text
    declared = _DECLARED.search(data[:4096])
    name = declared[1].decode().lower() if declared else ""
    if name and not name.startswith("utf"):
        try:
            return data.decode("cp1252" if name in ("iso-8859-1", "latin1", "us-ascii") else name)
        except (LookupError, UnicodeError):
            pass
    return data.decode(_detect(data), "replace")


def _detect(data: bytes) -> str:
    # Western text has an accented letter here and there; other scripts have runs of high bytes.
    runs = re.findall(rb"[\x80-\xff]+", data)
    if sum(map(len, runs)) < 1.8 * len(runs) or len(runs) < 8:
        return "cp1252"
    from charset_normalizer import from_bytes

    best = from_bytes(re.sub(rb"<[^<>]*>", b" ", data)).best()
    return best.encoding if best else "cp1252"
