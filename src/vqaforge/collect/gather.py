"""Collecting the images of all sources, in a fixed order."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path

from vqaforge.collect.access import Access
from vqaforge.collect.addresses import points_at_image, web_address
from vqaforge.collect.crawl import Crawler
from vqaforge.collect.engines import is_search, searches_of
from vqaforge.collect.fetch import PASSING
from vqaforge.collect.folders import Disk, storable
from vqaforge.collect.found import Found
from vqaforge.collect.licenses import refusal
from vqaforge.collect.lists import list_entries
from vqaforge.collect.origins import Item
from vqaforge.collect.saved import saved_images
from vqaforge.collect.search import search_entries
from vqaforge.collect.settings import CollectSettings
from vqaforge.collect.sources import check_sources, is_local, kind_of_file
from vqaforge.collect.wanted import Entry, Wanted
from vqaforge.paths import user_path

__all__ = ["PASSING", "collect"]


def collect(
    sources: Sequence[str],
    settings: CollectSettings,
    access: Access,
    store: Path,
    doing: Callable[[str], None] = lambda _: None,
) -> Generator[Item, None, None]:
    """Each image or reject, after its place. Closing it stops the downloads; only they touch the store."""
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
                yield Wanted((url,), only_image=points_at_image(url))

    with closing(Crawler(settings, access, store, doing)) as crawler:
        for place, item in crawler.images(entries()):
            yield place, (refusal(item.origin.license, settings.licenses) or item) if isinstance(item, Found) else item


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
