"""Images on the disk."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from vqaforge.collect.archives import archive_images
from vqaforge.collect.members import Beside, is_hidden, may_be_image, read_image
from vqaforge.collect.origins import Item, Said
from vqaforge.collect.sniff import named_as_archive
from vqaforge.errors import Rejected
from vqaforge.sources.decode import decode


class Disk:
    """Reads each file and folder once in a run, however many names lead to it."""

    def __init__(self) -> None:
        self._beside = Beside[Path](self)
        self._seen: set[str] = set()

    def folder(self, path: Path, place: str) -> Iterator[Item]:
        """The images below a folder, and those in its archives, in the order of their names."""
        top = absolute(path)
        waiting = [(top, storable(place), storable(top.name))]
        while waiting:
            path, place, name = waiting.pop()
            try:
                if not path.is_dir():
                    yield from self._member(path, place, name)
                elif self._is_new(path.resolve()):
                    below = sorted(one.name for one in path.iterdir() if not is_hidden(one.name))
                    waiting += [(path / one, _join(place, one), _join(name, one)) for one in reversed(below)]
            except OSError as error:
                yield place, _unreadable(error)
            except Rejected as rejected:
                yield place, rejected

    def image(self, path: Path, place: str, name: str, said: Said | None = None) -> Iterator[Item]:
        """A file that is taken for an image."""
        if self._is_new(path := absolute(path)):
            try:
                yield place, self._beside.found(path, name, read_image(partial(self.read, path)), said)
            except Rejected as rejected:
                yield place, rejected

    def archive(self, path: Path, place: str, name: str) -> Iterator[Item]:
        """The images in an archive."""
        if self._is_new(absolute(path)):
            try:
                with path.open("rb") as file:
                    yield from archive_images(file, place, name)
            except OSError as error:
                yield place, _unreadable(error)

    def names(self, folder: Path) -> list[str]:
        """What a folder holds, as far as it can be seen."""
        try:
            return [one.name for one in folder.iterdir()]
        except OSError:
            return []

    def read(self, path: Path, size: int) -> bytes:
        """Up to `size` bytes of a regular file: a pipe would never end."""
        try:
            if not path.is_file():
                raise Rejected("unreadable-file", "it is not a regular file, or is a link to nothing")
            with path.open("rb") as file:
                return file.read(min(size, path.stat().st_size))
        except OSError as error:
            raise _unreadable(error) from None

    def _member(self, path: Path, place: str, name: str) -> Iterator[Item]:
        if named_as_archive(name) and path.is_file():
            yield from self.archive(path, place, name)
        elif may_be_image(name, lambda size: self.read(path, size) if path.is_file() else b""):
            yield from self.image(path, place, name)

    def _is_new(self, path: Path) -> bool:
        """A link to a file counts as a file of its own: dedup then names it as a copy."""
        key = os.path.join(os.path.realpath(path.parent), path.name)  # noqa: PTH118
        new = key not in self._seen
        self._seen.add(key)
        return new


def absolute(path: Path) -> Path:
    """With a last part that is a name, and is still that of a link."""
    return path.resolve() if path.name in ("", "..") else path.absolute()


def storable(name: str) -> str:
    """A name that may be in another encoding than the system's, as text."""
    return name if name.isprintable() else "/".join(decode(os.fsencode(part)) for part in name.split("/"))


def _join(above: str, name: str) -> str:
    return f"{above.rstrip('/')}/{storable(name)}" if above else storable(name)


def _unreadable(error: OSError) -> Rejected:
    return Rejected("unreadable-file", f"{(error.strerror or str(error)).lower()}; check the file and its permissions")
