"""Paths as users type them."""

from __future__ import annotations

from contextlib import suppress
from os import PathLike
from pathlib import Path

PathName = str | PathLike[str]  # a `Release` is one too, and stands for its folder


def user_path(path: PathName) -> Path:
    """With `~` expanded. As in a shell, `~name` of no user is just a name."""
    with suppress(RuntimeError):
        return Path(path).expanduser()
    return Path(path)


def absolute(path: Path) -> Path:
    """With a last part that is a name, and is still that of a link."""
    return path.resolve() if path.name in ("", "..") else path.absolute()


def printable_name(path: Path) -> str:
    """The file's name, which may be in another encoding than the system's, as text that can be stored."""
    return path.name.encode(errors="replace").decode()
