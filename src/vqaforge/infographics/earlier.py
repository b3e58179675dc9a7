"""The images of earlier releases, as new ones are checked against them: from their records, with no OCR or hashing."""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from vqaforge.core.errors import UsageError, VqaforgeError
from vqaforge.infographics.dedup.entry import DedupEntry, entry_of
from vqaforge.recipe import Recipe
from vqaforge.release.images import ImageRecord
from vqaforge.release.reading import Release
from vqaforge.release.versions import open_release, released_so_far
from vqaforge.store.base import Store


class Known(NamedTuple):
    """An image, and the latest release that holds it."""

    record: ImageRecord
    release: Release
    own: bool  # of the dataset that is being built, so that it may be released again


class Earlier:
    """The images of the dataset's own releases, if the recipe says so, and of any other releases that are named."""

    def __init__(self, store: Store, name: str, against: Sequence[str], recipe: Recipe) -> None:
        own = released_so_far(store, name, _refuse) if recipe.dedup.earlier else []
        others = [open_images(one, store) for one in against]
        self.labels = tuple(dict.fromkeys(release.label for release in (*own, *others)))
        self.images = {
            image.id: Known(image, release, releases is own)
            for releases in (own, others)
            for release in releases
            for image in release.images()
        }
        self._recipe = recipe.for_kind("infographics")

    def entries(self, but: Container[str]) -> Iterator[DedupEntry]:
        """Yield a dedup entry for each earlier image whose id is not in `but`."""
        return (self.entry(id_) for id_ in self.images if id_ not in but)

    def entry(self, id_: str) -> DedupEntry:
        """Make the dedup entry of one earlier image."""
        image, release, _ = self.images[id_]
        size, suffix = release.file(image.file).stat().st_size, PurePosixPath(image.file).suffix
        return entry_of(id_, image.look, release.text(image), size, suffix, released=True)

    def split_of(self, id_: str) -> str | None:
        """The split that the dataset gave an image, unless the shares or the seed have changed since."""
        if not (known := self.images.get(id_)) or not known.own:
            return None
        same = all(known.release.manifest.recipe.get(key) == self._recipe[key] for key in ("splits", "seed"))
        return known.record.split if same else None


def open_images(release: str, store: Store) -> Release:
    if not (opened := open_release(release, store)).of_images:
        raise UsageError(f"{release} is not a release of infographics.", "Give --against one that is.")
    return opened


def _refuse(error: VqaforgeError) -> None:
    raise VqaforgeError(error.cause, f"{error.remedy} Or check against no earlier release: --set dedup.earlier=false")
