"""Files that hold documents in a form that is not read, such as a PDF."""

from __future__ import annotations

from pathlib import PurePath

_BY_SUFFIX = {
    ".pdf": "a PDF",
    **dict.fromkeys((".doc", ".docx", ".odt", ".rtf"), "a word processor's file"),
    **dict.fromkeys((".ppt", ".pptx", ".odp"), "a presentation"),
    **dict.fromkeys((".xls", ".xlsb", ".ods", ".numbers"), "a workbook in another format than .xlsx"),
}
_BY_START = {
    b"%PDF-": "a PDF",
    b"{\\rtf": "a word processor's file",
    b"\xd0\xcf\x11\xe0": "an Office file in an old format, or with a password",
}
UNSUPPORTED_SUFFIXES = frozenset(_BY_SUFFIX)


def unsupported_type(name: str, head: bytes) -> str | None:
    """Say what a file is, such as `a PDF`, if its name or its first bytes show that it cannot be read."""
    by_start = (kind for start, kind in _BY_START.items() if head.startswith(start))
    return _BY_SUFFIX.get(PurePath(name).suffix.lower()) or next(by_start, None)
