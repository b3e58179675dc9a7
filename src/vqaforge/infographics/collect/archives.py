"""Images in zip and tar archives, read where they lie."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import PurePosixPath
from typing import IO

from vqaforge.core.errors import Rejected
from vqaforge.infographics.collect.members import Sidecars, is_hidden, may_be_image, read_image
from vqaforge.infographics.collect.origins import Item, Said
from vqaforge.infographics.collect.sniff import named_as_archive
from vqaforge.infographics.collect.unpack import Member, list_members


def archive_images(file: IO[bytes], place: str, name: str, said: Said | None = None) -> Iterator[Item]:
    """What can be read of a damaged archive is, and a reject stands for the rest."""
    terms = {key: value for key, value in (said or {}).items() if key not in ("url", "title")}
    with ExitStack() as opened:
        members, fault = [], None
        try:
            for member in list_members(file, opened):
                if member.path.name and not any(map(is_hidden, member.path.parts)):
                    members.append(member)
        except Rejected as rejected:
            fault = rejected
        sidecars, counts = Sidecars[PurePosixPath](_Archive(members)), Counter[PurePosixPath]()
        for path, read in members:
            counts[path] += 1
            below = f"{path}" if counts[path] == 1 else f"{path} ({counts[path]})"  # an archive can hold a name twice
            try:
                if named_as_archive(path.name):
                    raise Rejected("nested-archive", "an archive in an archive is not opened; unpack the outer one")
                if not may_be_image(path.name, read):
                    del counts[path]
                    continue
                yield f"{place}/{below}", sidecars.collect(path, f"{name}/{below}", read_image(read), terms)
            except Rejected as rejected:
                yield f"{place}/{below}", rejected
        if fault or not counts:
            yield place, fault or Rejected("no-images", "the archive holds none")


class _Archive:
    def __init__(self, members: list[Member]) -> None:
        self._readers = dict(members)
        self._folders: defaultdict[PurePosixPath, set[str]] = defaultdict(set)
        for path in self._readers:
            for one in (path, *path.parents[:-1]):
                self._folders[one.parent].add(one.name)

    def names(self, folder: PurePosixPath) -> list[str]:
        return list(self._folders.get(folder, ()))

    def read(self, path: PurePosixPath, size: int) -> bytes:
        if path not in self._readers:
            raise Rejected("unreadable-file", "it is a folder")
        return self._readers[path](size)
