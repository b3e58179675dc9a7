"""The store on the local disk: where it is, and writing so that a file is whole or absent."""

from __future__ import annotations

import os
import re
import uuid
from pathlib import Path

from platformdirs import user_data_path

from vqaforge.errors import UsageError, VqaforgeError
from vqaforge.paths import user_path

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,79}")


def store_path(store: str | Path | None = None) -> Path:
    """The folder given, else `VQAFORGE_STORE`, else the user's data folder."""
    chosen = str(store or os.environ.get("VQAFORGE_STORE") or user_data_path("vqaforge"))
    if re.match(r"\w+:/", chosen) and not re.match(r"\w:/", chosen):
        raise UsageError(f"The store {chosen} is not a local folder.", "Give --store a folder on this machine.")
    return user_path(chosen).resolve()


def store_of(release: Path, store: str | Path | None = None) -> Path:
    """The store for work on a release's folder: the one given, else the one that it lies in, else the usual one."""
    return release.parents[2] if store is None and release.parent.parent.name == "releases" else store_path(store)


def create_store(store: Path) -> None:
    """Make the store's folder, or say why that cannot be done."""
    try:
        store.mkdir(parents=True, exist_ok=True)
        (probe := temporary_beside(store / "probe")).touch()
        probe.unlink()
    except OSError as error:
        raise VqaforgeError(
            f"The store {store} cannot be written: {error.strerror}.", "Give --store another folder."
        ) from None


def check_name(name: str) -> str:
    """A dataset's name, which becomes a folder's."""
    if not _NAME.fullmatch(name):
        raise UsageError(
            f"{name!r} cannot name a dataset.", "Use up to 80 letters, digits, dots, dashes and underscores."
        )
    return name


def temporary_beside(path: Path) -> Path:
    """A hidden, unused name in the same folder, from which a rename is atomic."""
    return path.with_name(f".{uuid.uuid4().hex}.tmp")


def write_whole(path: Path, content: bytes) -> None:
    """Write a file that no reader sees half of."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = temporary_beside(path)
    try:
        temporary.write_bytes(content)
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)
