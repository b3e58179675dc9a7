"""Paths as users type them."""

from __future__ import annotations

import re
from contextlib import suppress
from os import PathLike
from pathlib import Path

PathName = str | PathLike[str]  # a `Release` is one too, and stands for its folder


def user_path(path: PathName) -> Path:
    """Expand `~`. As in a shell, `~name` of no user is just a name."""
    with suppress(RuntimeError):
        return Path(path).expanduser()
    return Path(path)


def absolute(path: Path) -> Path:
    """Make a path absolute and end in a name, without following a link in its last part."""
    return path.resolve() if path.name in ("", "..") else path.absolute()


def printable_name(path: Path) -> str:
    """The file's name, which may be in another encoding than the system's, as text that can be stored."""
    return path.name.encode(errors="replace").decode()


def storable(name: str) -> str:
    """Write the bytes of a file's name that are not UTF-8 as `%E9`, so that different names stay different."""
    name = name.encode(errors="surrogateescape").decode(errors="surrogateescape")
    return re.sub("[\udc80-\udcff]", lambda byte: f"%{ord(byte[0]) - 0xDC00:02X}", name)
