"""Turning the paths that a user gives into files to read."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from vqaforge.errors import VqaforgeError
from vqaforge.paths import user_path

ACCEPTED = "Give Wikimedia Enterprise NDJSON (plain, .gz or .tar.gz), saved HTML pages, or a folder of them."
_SUFFIXES = {".html", ".htm", ".xhtml", ".ndjson", ".jsonl", ".json", ".tar", ".tgz"}
_COMPRESSED = {".gz", ".bz2"}


def list_files(sources: Iterable[str | Path]) -> list[Path]:
    """Each file named, and the pages and dumps below each folder named, once and in a fixed order."""
    files: list[Path] = []
    for source in sources:
        path = user_path(source)
        if path.is_dir():
            found = sorted(file for file in path.rglob("*") if _is_input(file, path))
            if not found:
                raise VqaforgeError(f"The folder {path} holds no pages or dumps.", ACCEPTED)
            files += found
        elif path.is_file():
            files.append(path)
        elif path.exists():
            raise VqaforgeError(f"{path} is not a regular file.", "Save the stream to a file, and give that.")
        else:
            raise VqaforgeError(f"{source} does not exist.", ACCEPTED)
    return list({file.resolve(): file for file in files}.values())


def _is_input(file: Path, root: Path) -> bool:
    parts = file.relative_to(root).parts
    # A browser keeps a saved page's frames and scripts in NAME_files.
    if any(part.startswith(".") for part in parts) or any(part.endswith("_files") for part in parts[:-1]):
        return False
    name = file.with_suffix("") if file.suffix.lower() in _COMPRESSED else file
    return name.suffix.lower() in _SUFFIXES and file.is_file()
