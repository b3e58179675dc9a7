"""From addresses to images: downloads, the images of pages, and a bounded crawl of a page's site."""

from __future__ import annotations

import io
import re
from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import TypeGuard

from vqaforge.core.errors import Rejected
from vqaforge.core.privacy import without_secrets
from vqaforge.core.threads import thread_map
from vqaforge.infographics.collect.addresses import points_at_image, site_of, web_address
from vqaforge.infographics.collect.archives import archive_images
from vqaforge.infographics.collect.fetch import TRANSIENT_REASONS, Download, Fetcher
from vqaforge.infographics.collect.origins import (
    CollectedImage,
    CollectedItem,
    DeferredItems,
    ImageMetadata,
    ImageRequest,
    PendingItem,
    license_reject,
    origin_of,
    reject,
)
from vqaforge.infographics.collect.page import NO_IMAGES, ParsedPage, embedded, read_markup
from vqaforge.net.guard import Access
from vqaforge.net.robots import opt_out
from vqaforge.recipe.infographics import CollectSettings
from vqaforge.store.base import Store

FIRST_WINDOW, WINDOW = 8, 64  # entries that are fetched ahead of the reader
MAX_COPIES = 4  # addresses tried for one image
_NO_PAGE = re.compile(
    r"\.(?:pdf|zip|gz|tgz|tar|bz2|xz|7z|rar|exe|dmg|mp[34]|mov|webm|css|js|json|xml|rss|csv|txt|ico|docx?|xlsx?|pptx?)$",
    re.I,
)


@dataclass(frozen=True)
class _Fetched:
    request: ImageRequest
    download: Download


class Crawler:
    """Fetches each address once in a run. It prefetches both the named addresses and what their pages show."""

    def __init__(
        self, settings: CollectSettings, access: Access, store: Store, on_progress: Callable[[str], None]
    ) -> None:
        self._settings, self._on_progress, self._fetcher = settings, on_progress, Fetcher(settings, access, store)
        self._seen: set[tuple[str, str]] = set()

    def images(self, entries: Iterable[PendingItem]) -> Iterator[CollectedItem]:
        """Yield each image or reject, in the order of the entries and of each page."""
        named = self._prefetch(self._filter(entries, "named"))
        shown = (one for fetched in named for one in (self._crawl_site(fetched) if _is_page(fetched) else [fetched]))
        for fetched in self._prefetch(self._filter(shown, "shown")):
            for place, item in self._images_in(fetched) if isinstance(fetched, _Fetched) else fetched():
                if isinstance(item, CollectedImage) or self._is_new(item.reason, place):
                    yield place, item

    def close(self) -> None:
        self._fetcher.close()

    def _filter(self, entries: Iterable[PendingItem | _Fetched], step: str) -> Iterator[PendingItem | _Fetched]:
        """Leave out repeats, and spare the download of an image whose licence will not do."""
        for entry in entries:
            if isinstance(entry, ImageRequest):
                url, license_ = entry.urls[0], origin_of("", entry.metadata).license
                if (entry.only_image or license_) and (refused := license_reject(license_, self._settings.licenses)):
                    entry = reject(without_secrets(url), refused)
                elif not self._is_new(step, url):
                    continue
            yield entry

    def _prefetch(self, entries: Iterable[PendingItem | _Fetched]) -> Iterator[_Fetched | DeferredItems]:
        return thread_map(
            self._fetch,
            entries,
            WINDOW,
            first_window=FIRST_WINDOW,
            needs_thread=lambda entry: isinstance(entry, ImageRequest),
            daemon=True,
        )

    def _fetch(self, entry: PendingItem | _Fetched) -> _Fetched | DeferredItems:
        """Download an image's best copy. A smaller one stands in only after a lasting failure, so reruns agree."""
        if not isinstance(entry, ImageRequest):
            return entry
        faults = []
        for url in entry.urls if len(entry.urls) <= MAX_COPIES else (*entry.urls[: MAX_COPIES - 1], entry.urls[-1]):
            try:
                return _Fetched(entry, self._fetcher.fetch(url, entry.only_image))
            except Rejected as rejected:
                faults.append(reject(without_secrets(url), Rejected(*rejected.args)))  # less the frames' contents
                if rejected.reason in TRANSIENT_REASONS or rejected.reason == "opted-out":
                    return faults[-1]
        return faults[0]

    def _crawl_site(self, start: _Fetched) -> Iterator[PendingItem]:
        """Crawl a site level by level. The site is the one that the first page's redirects end at."""
        site, visited = site_of(start.download.url), {start.download.requested_url, start.download.url}
        room = self._settings.max_pages - 1
        level: Iterable[_Fetched | DeferredItems] = [start]
        for depth in range(self._settings.depth + 1):
            links: list[str] = []
            for fetched in level:
                if not isinstance(fetched, _Fetched):
                    yield fetched
                elif site_of(fetched.download.url) != site:
                    yield reject(
                        fetched.download.requested_url,
                        Rejected("other-site", "it redirects off the site; name it itself"),
                    )
                elif fetched.download.kind != "page":
                    yield (
                        partial(self._images_in, fetched)
                        if fetched.download.kind == "image"
                        else reject(fetched.download.requested_url, NO_IMAGES)
                    )
                elif (markup := (yield from self._read_page(fetched))) and depth < self._settings.depth:
                    new = [link for link in markup.links if link not in visited and _is_crawlable(link, site)]
                    links += new[: room - len(links)]
                    visited.update(new[:room])
            if not links:
                return
            room -= len(links)
            level = self._prefetch(ImageRequest((link,), only_image=False) for link in links)

    def _read_page(self, fetched: _Fetched) -> Generator[PendingItem, None, ParsedPage | None]:
        """Yield a page's images, and return the page if its links may be followed."""
        place, url = fetched.download.requested_url, fetched.download.url.partition("#")[0]
        first = self._is_new("page", fetched.download.url)
        self._on_progress(f"reading {place}")
        try:
            markup = read_markup(self._fetcher.content(fetched.download), url, fetched.download.charset)
        except Rejected as rejected:
            yield reject(place, rejected)
            return None
        robots = {*markup.robots, *fetched.download.robots}
        if first and (empty := opt_out(robots) or (None if markup.images else NO_IMAGES)):
            yield reject(place, empty)
        elif first:
            for number, (copies, metadata) in enumerate(markup.images, 1):
                metadata = _merged(fetched.request.metadata, metadata, url)
                if urls := tuple(filter(None, (web_address(one, markup.base) for one in copies))):
                    yield ImageRequest(urls, metadata)
                else:
                    name = f"{url}#image-{number}"
                    yield partial(embedded, copies[0], name, name, metadata)
        return None if robots & {"nofollow", "none"} else markup

    def _images_in(self, fetched: _Fetched) -> Iterator[CollectedItem]:
        url, metadata = fetched.download.requested_url, fetched.request.metadata
        if not self._is_new("found", url):
            return
        try:
            content = self._fetcher.content(fetched.download)
        except Rejected as rejected:
            yield url, rejected
            return
        if fetched.download.kind == "archive":
            yield from archive_images(io.BytesIO(content), url, url, metadata)
        else:
            yield url, CollectedImage(origin_of(url, {**metadata, "url": url}), content)

    def _is_new(self, step: str, url: str) -> bool:
        new = (step, url) not in self._seen
        self._seen.add((step, url))
        return new


def _is_page(fetched: _Fetched | DeferredItems) -> TypeGuard[_Fetched]:
    return isinstance(fetched, _Fetched) and fetched.download.kind == "page"


def _is_crawlable(link: str, site: str) -> bool:
    return site_of(link) == site and not points_at_image(link) and not _NO_PAGE.search(link.partition("?")[0])


def _merged(listed: ImageMetadata, shown: ImageMetadata, page: str) -> ImageMetadata:
    """Merge a list's metadata with a page's. The list's licence applies to images for which the page names none."""
    terms = shown if shown.get("license") else {**shown, **{k: v for k, v in listed.items() if k.startswith("license")}}
    return {**terms, "author": listed.get("author") or shown.get("author"), "page": page}
