"""Reading a file that may be compressed with gzip, bzip2 or xz. Each caller limits how much it reads."""

from __future__ import annotations

import bz2
import gzip
import lzma
import zlib
from collections.abc import Callable
from typing import IO, Any, cast

READ_ERRORS = (OSError, EOFError, zlib.error, lzma.LZMAError)  # an OSError without an errno means damaged data
_OPENERS: dict[bytes, Callable[[IO[bytes]], Any]] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}


def is_compressed(head: bytes) -> bool:
    return head.startswith(tuple(_OPENERS))


def decompressed(file: IO[bytes], head: bytes) -> IO[bytes]:
    """Return a stream of the content of a file whose first bytes are `head`. The caller still closes the file."""
    opener = next((opener for magic, opener in _OPENERS.items() if head.startswith(magic)), None)
    return cast("IO[bytes]", opener(file)) if opener else file
