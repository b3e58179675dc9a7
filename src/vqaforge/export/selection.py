"""The part of a release that is exported, once its checksums are known to hold."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from vqaforge.core.errors import UsageError, VqaforgeError
from vqaforge.core.image_metadata import without_metadata
from vqaforge.evaluate.dataset import split_name
from vqaforge.release.checks import first_alteration
from vqaforge.release.reading import Release

SPLITS = ("train", "validation", "test")
_AGAIN = "`vqaforge verify` lists every fault. Copy or build the release again."


class Selection:
    """All of a release, or one split. Questions are streamed, and the records of images and figures are in memory."""

    def __init__(self, release: Release, split: str | None = None) -> None:
        self.release, self.of_images = release, release.of_images
        if fault := first_alteration(release):
            raise VqaforgeError(f"The release {release.path} has been altered ({fault.item}: {fault.detail}).", _AGAIN)
        self.path("questions.jsonl")
        images, counts = list(release.images()), Counter(one.split for one in release.questions())
        present = {*counts, *(image.split for image in images)}
        if odd := sorted(present - set(SPLITS)):
            raise VqaforgeError(f"The release {release.path} has a split named {odd[0]!r}.", _AGAIN)
        self.split = None if split is None else split_name(split)
        if self.split is not None and self.split not in present:
            splits = ", ".join(one for one in SPLITS if one in present) or "none"
            raise UsageError(f"{release.label} has nothing in the split {split!r}.", f"Its splits: {splits}.")
        chosen = [one for one in SPLITS if self.split in (None, one)]
        self.counts = {one: counts[one] for one in chosen if counts[one]}  # of questions
        self.images = {image.id: image for image in images if image.split in chosen}
        self.image_splits = [one for one in chosen if any(image.split == one for image in images)]
        self.figures = {(one.document.title, one.name): one for one in release.figures() if one.name}

    @property
    def slug(self) -> str:
        return re.sub(r"[^a-z0-9]+", "_", self.release.manifest.name.lower())

    def questions(self, split: str | None = None) -> Iterator[Any]:
        return (one for one in self.release.questions() if one.split in self.counts and split in (None, one.split))

    def path(self, name: str) -> Path:
        """Return the path of one of the release's files, which must have a checksum in the manifest."""
        if name not in self.release.manifest.files:
            raise VqaforgeError(f"The manifest of {self.release.path} has no checksum for {name}.", _AGAIN)
        return self.release.file(name)

    def read(self, name: str) -> bytes:
        """Read one of the release's files. A picture's metadata, which an older release may hold, is left out."""
        return without_metadata(self.path(name).read_bytes())

    def copy(self, name: str, folder: Path, under: str) -> str:
        """Copy a file, once, to a subfolder of the export and return its path there. Files are named by content."""
        source = self.path(name)
        if not (target := folder / under / source.name).exists():
            target.parent.mkdir(exist_ok=True)
            target.write_bytes(self.read(name))
        return f"{under}/{source.name}"
