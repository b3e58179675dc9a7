"""What the read stage asks of each of a build's inputs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Protocol

from vqaforge.core.digest import digest_file
from vqaforge.core.document import Page
from vqaforge.core.errors import Rejected
from vqaforge.core.paths import printable_name
from vqaforge.release.manifest import Input
from vqaforge.wiki.sources.assets import Attach

PlacedPage = tuple[str, Page | Rejected]  # after its place in the input, such as `dump.ndjson:12`


class Reader(Protocol):
    """One input of a build: a dump or a saved page, some articles on a live wiki, or a user's document."""

    @property
    def named(self) -> Sequence[str]:
        """The titles, addresses and categories that it fetches, as the user gave them."""

    @property
    def is_dump(self) -> bool:
        """Whether its pages follow from its files alone, so that files with a known checksum need not be read."""

    def inputs(self, *, partly: bool) -> list[Input]:
        """Describe its files for the manifest. With `partly`, the build may stop before their end."""

    def pages(self, attach: Attach) -> Iterator[PlacedPage]:
        """Yield each page, or the reason why there is none."""


def input_of(path: Path, *, checksum: bool = True) -> Input:
    return Input(name=printable_name(path), bytes=path.stat().st_size, sha256=digest_file(path) if checksum else None)
