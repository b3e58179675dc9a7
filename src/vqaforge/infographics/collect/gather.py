"""Collecting the images of all sources, in a fixed order."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path

from vqaforge.core.paths import storable, user_path
from vqaforge.infographics.collect.access import Access
from vqaforge.infographics.collect.addresses import points_at_image, web_address
from vqaforge.infographics.collect.crawl import Crawler
from vqaforge.infographics.collect.folders import Disk
from vqaforge.infographics.collect.licenses import refusal
from vqaforge.infographics.collect.lists import list_entries
from vqaforge.infographics.collect.origins import CollectedImage, Entry, ImageRequest, Item
from vqaforge.infographics.collect.page import saved_images
from vqaforge.infographics.collect.search import is_search, search_entries, searches_of
from vqaforge.infographics.collect.sources import check_sources, is_local, kind_of_file
from vqaforge.recipe.infographics import CollectSettings


def collect(
    sources: Sequence[str],
    settings: CollectSettings,
    access: Access,
    store: Path,
    doing: Callable[[str], None] = lambda _: None,
) -> Generator[Item, None, None]:
    """Yield each image or reject with its place, in a fixed order. Closing the generator stops the downloads."""
    check_sources(sources, access, settings)
    disk = Disk()

    def entries() -> Iterator[Entry]:
        for source in dict.fromkeys(sources):
            if is_search(source):
                for search in searches_of(source, settings):
                    yield from search_entries(search, settings, access, store, doing)
            elif is_local(source):
                yield from _local(disk, source)
            elif url := web_address(source):
                yield ImageRequest((url,), only_image=points_at_image(url))

    with closing(Crawler(settings, access, store, doing)) as crawler:
        for place, item in crawler.images(entries()):
            yield (
                place,
                (refusal(item.origin.license, settings.licenses) or item) if isinstance(item, CollectedImage) else item,
            )


def _local(disk: Disk, source: str) -> Iterator[Entry]:
    path, place = user_path(source), storable(source)
    if path.is_dir():
        yield partial(disk.folder, path, place)
    elif (kind := kind_of_file(path)) == "other":
        yield from list_entries(disk, path, place)
    elif kind == "page":
        yield partial(saved_images, disk, path, place)
    else:
        yield partial(disk.archive if kind == "archive" else disk.image, path, place, storable(path.name))
