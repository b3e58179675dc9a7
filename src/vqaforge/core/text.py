"""Bytes to text. Nothing is guessed: a user's file is UTF-8, and a web page is in the encoding that it declares."""

from __future__ import annotations

import codecs
import re

from vqaforge.core.errors import UsageError

SAVE_AS_UTF8 = 'Save it as UTF-8 (in Excel, as "CSV UTF-8").'
_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


def decode_text(data: bytes, name: str) -> str:
    """Decode UTF-8, with or without a byte-order mark. Anything else is a `UsageError` about the file `name`."""
    if is_utf16(data):
        raise UsageError(f"{name} is not UTF-8 text: it is UTF-16 or binary.", SAVE_AS_UTF8)
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line, byte = error.object.count(b"\n", 0, error.start) + 1, error.object[error.start]
        raise UsageError(f"{name} is not UTF-8 text: line {line:,} has the byte 0x{byte:02X}.", SAVE_AS_UTF8) from None


def is_utf16(head: bytes) -> bool:
    """Without a byte-order mark, UTF-16 can be valid UTF-8, but it has null bytes within its first lines."""
    return head.startswith(_UTF16_MARKS) or bool(re.search(rb"\0[^\0\r\n\x1a]", head[:200]))


def decode_html(data: bytes, charset: str | None = None) -> str:
    """Decode a page by its byte-order mark, else the server's `charset`, else its `<meta>` tag, else as UTF-8.

    As in a browser, bytes that are invalid in that encoding become U+FFFD.
    """
    from selectolax.lexbor import LexborHTMLParser

    # The parser has no argument for a server's charset, but it obeys the first declaration that it meets.
    overrides = charset and re.fullmatch(r"[\w.:-]{1,40}", charset, re.ASCII)
    meta = f"<meta charset={charset}>" if overrides and not data.startswith((codecs.BOM_UTF8, *_UTF16_MARKS)) else ""
    # Inside <plaintext> no tree is built, which for a page that has not passed its limits could take minutes.
    parser = LexborHTMLParser(meta.encode() + data, encoding=True, is_fragment=True, fragment_tag="plaintext")
    return parser.raw_html.decode(errors="replace").removeprefix(meta)


def charset_of(content_type: str) -> str | None:
    """Return the charset that a Content-Type header states."""
    return stated[1] if (stated := re.search(r"(?i)charset=\W?([\w-]+)", content_type)) else None
