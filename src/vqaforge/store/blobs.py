"""Images in the cache, each kept once under its hash, so that results only name them."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from vqaforge.digest import digest_bytes
from vqaforge.errors import VqaforgeError
from vqaforge.store.disk import write_whole


class Readable(Protocol):
    """Where a release's files are taken from."""

    def get(self, name: str) -> bytes:
        """The content that has this name there."""


@dataclass(frozen=True)
class Blobs:
    """The `cache/blobs` folder of a store."""

    store: Path

    def put(self, content: bytes) -> str:
        """Keep the content, and return its hash."""
        name = digest_bytes(content)
        if self._read(name) is None:
            write_whole(self._path(name), content)
        return name

    def get(self, name: str) -> bytes:
        """The content with that hash."""
        if (content := self._read(name)) is None:
            remedy = f"Delete {self.store / 'cache'} and build again. Releases and fetched pages are kept."
            raise VqaforgeError(f"The cached image {self._path(name)} is missing or damaged.", remedy)
        return content

    def _read(self, name: str) -> bytes | None:
        try:
            content = self._path(name).read_bytes()
        except FileNotFoundError:
            return None
        return content if digest_bytes(content) == name else None

    def _path(self, name: str) -> Path:
        return self.store / "cache" / "blobs" / name[:2] / name


@dataclass
class Folder:
    """The files of one folder of a release, named by their content and kept as blobs until it is written."""

    name: str
    blobs: Blobs
    files: dict[str, str] = field(default_factory=dict)  # the blob behind each path

    def add(self, content: bytes, suffix: str) -> str:
        """Keep a file, and return its path in the release."""
        blob = self.blobs.put(content)
        self.files[path := f"{self.name}/{blob[:20]}.{suffix}"] = blob
        return path
