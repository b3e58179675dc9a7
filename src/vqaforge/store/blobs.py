"""Images in the cache, each kept once under its hash, so that results only name them."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from vqaforge.core.digest import digest_bytes
from vqaforge.core.errors import Damaged
from vqaforge.store import files
from vqaforge.store.disk import address_of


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
        if not files.exists(self.path(name)):
            files.write(self.path(name), content)
        return name

    def get(self, name: str) -> bytes:
        """The content with that hash. A damaged file is removed, so that it can be put again."""
        content = files.read(path := self.path(name))
        if content is None or digest_bytes(content) != name:
            files.remove(path)
            raise Damaged(f"The cached image {address_of(path)} is missing or damaged.", "Run the command again.")
        return content

    def path(self, name: str) -> Path:
        """Where it is kept."""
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
