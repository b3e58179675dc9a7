"""The store's cache of pages, images and replies that were fetched from the web."""

from __future__ import annotations

import gzip
import json
import zlib
from pathlib import Path
from typing import Any

from vqaforge.core.digest import digest
from vqaforge.core.errors import VqaforgeError
from vqaforge.store.base import StorePath

FORMAT = 1


class FetchCache:
    """Keeps a file for each key: a line of JSON and then the content, in gzip, whose checksum shows damage."""

    def __init__(self, folder: StorePath, compression: int = 6) -> None:
        self._folder, self._compression = folder, compression

    def read(self, key: object) -> tuple[dict[str, Any], bytes] | None:
        """Return a key's facts and content, or None if its file is absent, damaged or of another format."""
        try:
            line, _, content = gzip.decompress(self._path(key).read() or b"").partition(b"\n")
            head = json.loads(line)
            return (head["facts"], content) if head["format"] == FORMAT else None
        except (OSError, EOFError, zlib.error, ValueError, KeyError, TypeError):
            return None

    def write(self, key: object, facts: dict[str, Any], content: bytes = b"") -> None:
        line = json.dumps({"format": FORMAT, "facts": facts}).encode()
        try:
            self._path(key).write(gzip.compress(line + b"\n" + content, self._compression, mtime=0))
        except OSError as error:
            raise unwritable(self._folder.local, error) from None

    def _path(self, key: object) -> StorePath:
        name = digest(key)[:32]
        return self._folder / name[:2] / f"{name}.gz"


def unwritable(folder: Path, error: Exception) -> VqaforgeError:
    reason = getattr(error, "strerror", None) or error
    return VqaforgeError(f"{folder} cannot be written: {reason}.", "Make room, or give --store another folder.")
