"""Writing a file or a folder so that it appears whole or not at all."""

from __future__ import annotations

import shutil
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


def temporary_name() -> str:
    return f".{uuid.uuid4().hex}.tmp"


@contextmanager
def staged(target: Path, finish: Callable[[Path], object] | None = None) -> Iterator[Path]:
    """Yield a hidden, unused path beside `target`, at which to make a file or a folder. Nothing stays there.

    If all goes well it is renamed to `target`, or else handed to `finish`. A rename never replaces a folder with files.
    """
    staging = target.with_name(temporary_name())
    try:
        yield staging
        finish(staging) if finish else staging.replace(target)
    finally:
        with suppress(OSError):
            shutil.rmtree(staging, ignore_errors=True) if staging.is_dir() else staging.unlink()


def write_whole(path: Path, content: bytes) -> None:
    """Write a file that no reader sees half of."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with staged(path) as staging:
            staging.write_bytes(content)
    except OSError as error:
        error.filename = str(path)  # a failed write names no file, and the temporary one would mean nothing
        raise
