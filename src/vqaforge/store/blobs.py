"""Images in the cache, each kept once under its hash, so that results only name them."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Protocol

from vqaforge.core.digest import digest_bytes
from vqaforge.core.errors import Damaged
from vqaforge.store.base import Store, StorePath


class BlobSource(Protocol):
    """The source of a release's files: the cache's blobs, or the release that is revised."""

    def get(self, name: str) -> bytes:
        """Return the content that has this name."""


@dataclass(frozen=True)
class Blobs:
    store: Store

    def put(self, content: bytes) -> str:
        """Store the content, and return its hash."""
        name = digest_bytes(content)
        if not self.path(name).exists():
            self.path(name).write(content)
        return name

    def get(self, name: str) -> bytes:
        """Return the content with that hash. A damaged file is removed, so that it can be put again."""
        content = (path := self.path(name)).read()
        if content is None or digest_bytes(content) != name:
            path.remove()
            raise Damaged(f"The cached image {path.address} is missing or damaged.", "Run the command again.")
        return content

    def path(self, name: str) -> StorePath:
        return self.store / "cache" / "blobs" / name[:2] / name


@dataclass
class BlobFolder:
    """The files of one folder of a release, named by their content and kept as blobs until it is written."""

    name: str
    blobs: Blobs
    files: dict[str, str] = field(default_factory=dict)  # the blob behind each path

    def add(self, content: bytes, suffix: str) -> str:
        """Keep a file, and return its path in the release."""
        blob = self.blobs.put(content)
        self.files[path := f"{self.name}/{blob[:20]}.{suffix}"] = blob
        return path
