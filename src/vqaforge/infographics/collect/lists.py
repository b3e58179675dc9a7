"""A list's entries: addresses of images or of pages, and paths of images."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from vqaforge.core.errors import Rejected, UsageError
from vqaforge.core.paths import user_path
from vqaforge.core.privacy import without_secrets
from vqaforge.infographics.collect.addresses import has_scheme, lacks_scheme, points_at_image, web_address
from vqaforge.infographics.collect.columns import GIVE_LIST, read_list
from vqaforge.infographics.collect.folders import Disk
from vqaforge.infographics.collect.origins import ImageRequest, PendingItem, plain, reject
from vqaforge.infographics.collect.sniff import named_as_image


def list_entries(disk: Disk, path: Path, place: str) -> Iterator[PendingItem]:
    """Yield an entry for each row: the file that it names if that exists, else its address, else its page."""
    for at, row in read_list(path, place):
        written = [_without_quotes(row[name]) for name in ("file", "url") if name in row]
        full = (f"https://{one.lstrip('/')}" if lacks_scheme(one) else one for one in reversed(written))
        url = next(filter(None, map(web_address, full)), None)
        if file := next((one for one in map(_path, written) if one and os.path.isfile(path.parent / one)), None):  # noqa: PTH113
            name = file.name if file.is_absolute() or ".." in file.parts else file.as_posix()
            yield partial(disk.image, path.parent / file, (Path(place).parent / file).as_posix(), name, row)
        elif url := url or (None if written else web_address(row.get("page"))):
            yield ImageRequest((url,), row, points_at_image(url))
        else:
            yield reject(f"{place}, {at}", _fault(written[-1] if written else ""))


def check_list(path: Path, place: str) -> None:
    """Raise `UsageError` unless the file names something to collect."""
    for _, row in read_list(path, place):
        cells = [_without_quotes(row.get(name, "")) for name in ("url", "file", "page")]
        if any(has_scheme(cell) or lacks_scheme(cell) or named_as_image(cell) for cell in cells):
            return
    raise UsageError(f"{place} lists no addresses or images.", GIVE_LIST)


def _without_quotes(cell: str) -> str:
    return cell.strip("<>\"'“”‘’\u200b\u00a0 ")


def _path(cell: str) -> Path | None:
    if cell.startswith("file:///"):
        return Path(url2pathname(urlsplit(cell).path))
    return None if has_scheme(cell) or "\0" in cell else user_path(cell.replace("\\", "/"))


def _fault(cell: str) -> Rejected:
    shown = repr(without_secrets(plain(cell) or "")[:100])
    if not cell:
        return Rejected("no-address", "the row names no image; fill it in or remove it")
    if named_as_image(cell) and not has_scheme(cell):
        if (path := _path(cell)) and path.is_absolute():  # a release names no path of the machine
            return Rejected("missing-image", f"there is no file {plain(path.name)!r} at the full path given")
        return Rejected("missing-image", f"there is no file {shown}; a path counts from the list's folder")
    return Rejected("no-address", f"{shown} is not an http or https address")
