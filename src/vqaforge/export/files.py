"""Writing the files of an export, and its folder, which appears whole or not at all."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from typing import TextIO

from vqaforge.core.atomic import staged
from vqaforge.core.errors import UsageError, VqaforgeError

_ANOTHER = "Give --out a folder that does not exist yet."


def check_free(out: Path, release: Path) -> None:
    """Raise unless the resolved path `out` is new, or an empty folder that a rename can replace."""
    if out.is_relative_to(release):
        raise UsageError(f"{out} is inside the release, which never changes.", "Give --out a folder elsewhere.")
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise UsageError(f"{out} exists already, and an export overwrites nothing.", _ANOTHER)
    if out == Path.cwd() or out.is_mount():
        raise UsageError(f"{out} cannot be replaced by the export's folder.", "Give --out a new folder inside it.")


@contextmanager
def export_folder(out: Path) -> Iterator[Path]:
    """Yield a hidden folder that becomes `out` if all goes well."""
    try:
        with staged(out) as staging:
            staging.mkdir(parents=True)
            yield staging
    except OSError as error:
        cause = f"The export cannot be written to {out}: {error.strerror or error}."
        raise VqaforgeError(cause, "Put that right, or give --out another folder.") from None


def create(path: Path, encoding: str = "utf-8") -> TextIO:
    """Open a new text file, whose bytes are the same on every system."""
    path.parent.mkdir(parents=True, exist_ok=True)
    return path.open("x", encoding=encoding, newline="")


def write_text(path: Path, text: str) -> None:
    with create(path) as file:
        file.write(text)


def write_lines(path: Path, records: Iterable[object]) -> None:
    """Write JSON Lines in ASCII, so that no reader takes a character of the text for the end of a line."""
    with create(path) as file:
        file.writelines(json.dumps(record) + "\n" for record in records)


def write_list(path: Path, records: Iterable[object], head: Mapping[str, str] | None = None) -> None:
    """Stream a JSON list. With `head`, the list is the `data` of an object that has those fields too."""
    with create(path) as file:
        file.write(json.dumps({**head, "data": []}).removesuffix("]}") if head else "[")
        file.writelines(f"{',' * bool(at)}\n{json.dumps(record)}" for at, record in enumerate(records))
        file.write("\n]}\n" if head else "\n]\n")


def template(name: str) -> str:
    """Read a file that exports ship. No text of a release is ever put into one."""
    return (files("vqaforge.export") / "templates" / f"{name}.in").read_text("utf-8")
