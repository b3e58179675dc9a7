"""Images on the disk."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from vqaforge.core.errors import Rejected
from vqaforge.core.paths import absolute, storable
from vqaforge.infographics.collect.archives import archive_images
from vqaforge.infographics.collect.members import Sidecars, is_hidden, may_be_image, read_image
from vqaforge.infographics.collect.origins import CollectedItem, ImageMetadata
from vqaforge.infographics.collect.sniff import named_as_archive, named_as_image


class File(NamedTuple):
    path: Path
    place: str
    name: str
    fault: Rejected | None = None


class Disk:
    """Reads each file and folder once in a run, however many names lead to it."""

    def __init__(self) -> None:
        self._sidecars = Sidecars[Path](self)
        self._seen: set[str] = set()

    def folder(self, path: Path, place: str) -> Iterator[CollectedItem]:
        """The images below a folder, and those in its archives, in the order of their names."""
        for file in self.walk(path, place):
            if file.fault:
                yield file.place, file.fault
            else:
                yield from (self.archive if named_as_archive(file.name) else self.image)(
                    file.path, file.place, file.name
                )

    def walk(self, path: Path, place: str) -> Iterator[File]:
        """The files below a folder that may be images or archives, and what cannot be read."""
        top = absolute(path)
        waiting = [(top, storable(place), storable(top.name))]
        while waiting:
            path, place, name = waiting.pop()
            try:
                if not path.is_dir():
                    if self._may_hold_images(path):
                        yield File(path, place, name)
                elif self._is_new(path.resolve()):
                    below = sorted(one.name for one in path.iterdir() if not is_hidden(one.name))
                    waiting += [(path / one, _join(place, one), _join(name, one)) for one in reversed(below)]
            except OSError as error:
                yield File(path, place, name, _unreadable(error))
            except Rejected as rejected:
                yield File(path, place, name, rejected)

    def image(self, path: Path, place: str, name: str, said: ImageMetadata | None = None) -> Iterator[CollectedItem]:
        """Yield a file as an image, unless it has been read before."""
        if self._is_new(path := absolute(path)):
            try:
                yield place, self._sidecars.collect(path, name, read_image(partial(self.read, path)), said)
            except Rejected as rejected:
                yield place, rejected

    def archive(self, path: Path, place: str, name: str) -> Iterator[CollectedItem]:
        if self._is_new(absolute(path)):
            try:
                with path.open("rb") as file:
                    yield from archive_images(file, place, name)
            except OSError as error:
                yield place, _unreadable(error)

    def names(self, folder: Path) -> list[str]:
        """List the names in a folder, or none if it cannot be read."""
        try:
            return [one.name for one in folder.iterdir()]
        except OSError:
            return []

    def read(self, path: Path, size: int) -> bytes:
        """Read up to `size` bytes. Only a regular file is read, since a pipe would never end."""
        try:
            if not path.is_file():
                raise Rejected("unreadable-file", "it is not a regular file, or is a link to nothing")
            with path.open("rb") as file:
                return file.read(min(size, path.stat().st_size))
        except OSError as error:
            raise _unreadable(error) from None

    def _may_hold_images(self, path: Path) -> bool:
        if not path.is_file():
            return named_as_image(path.name)
        return named_as_archive(path.name) or may_be_image(path.name, partial(self.read, path))

    def _is_new(self, path: Path) -> bool:
        """Whether a path is met for the first time. A link counts as its own file, so dedup names it as a copy."""
        key = os.path.join(os.path.realpath(path.parent), path.name)  # noqa: PTH118
        new = key not in self._seen
        self._seen.add(key)
        return new


def _join(above: str, name: str) -> str:
    return f"{above.rstrip('/')}/{storable(name)}" if above else storable(name)


def _unreadable(error: OSError) -> Rejected:
    return Rejected("unreadable-file", f"{(error.strerror or str(error)).lower()}; check the file and its permissions")
