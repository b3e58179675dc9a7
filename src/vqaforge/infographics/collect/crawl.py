"""From addresses to images: downloads, the images of pages, and a bounded crawl of a page's site."""

from __future__ import annotations

import io
import re
from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeGuard

from vqaforge.core.errors import Rejected
from vqaforge.core.privacy import without_secrets
from vqaforge.core.threads import ahead
from vqaforge.infographics.collect.access import Access
from vqaforge.infographics.collect.addresses import points_at_image, site_of, web_address
from vqaforge.infographics.collect.archives import archive_images
from vqaforge.infographics.collect.fetch import PASSING, Download, Fetcher
from vqaforge.infographics.collect.licenses import refusal
from vqaforge.infographics.collect.origins import (
    CollectedImage,
    Entry,
    ImageRequest,
    Item,
    Later,
    Said,
    origin_of,
    reject,
)
from vqaforge.infographics.collect.page import NO_IMAGES, Markup, embedded, read_markup
from vqaforge.infographics.collect.robots import opt_out
from vqaforge.recipe.infographics import CollectSettings

MAX_COPIES = 4  # addresses tried for one image
_NO_PAGE = re.compile(
    r"\.(?:pdf|zip|gz|tgz|tar|bz2|xz|7z|rar|exe|dmg|mp[34]|mov|webm|css|js|json|xml|rss|csv|txt|ico|docx?|xlsx?|pptx?)$",
    re.I,
)


@dataclass(frozen=True)
class _Got:
    wanted: ImageRequest
    download: Download


class Crawler:
    """Takes each address once in a run. Two windows work ahead: one on what was named, one on what its pages show."""

    def __init__(self, settings: CollectSettings, access: Access, store: Path, doing: Callable[[str], None]) -> None:
        self._settings, self._doing, self._fetcher = settings, doing, Fetcher(settings, access, store)
        self._seen: set[tuple[str, str]] = set()

    def images(self, entries: Iterable[Entry]) -> Iterator[Item]:
        """In the order of the entries, and of each page."""
        named = self._ahead(self._sift(entries, "named"))
        shown = (one for got in named for one in (self._site(got) if _is_page(got) else [got]))
        for got in self._ahead(self._sift(shown, "shown")):
            for place, item in self._found(got) if isinstance(got, _Got) else got():
                if isinstance(item, CollectedImage) or self._is_new(item.reason, place):
                    yield place, item

    def close(self) -> None:
        """Stop fetching."""
        self._fetcher.close()

    def _sift(self, entries: Iterable[Entry | _Got], step: str) -> Iterator[Entry | _Got]:
        """Leaves out repeats, and spares the download of an image whose licence will not do."""
        for entry in entries:
            if isinstance(entry, ImageRequest):
                url, license_ = entry.urls[0], origin_of("", entry.said).license
                if (entry.only_image or license_) and (refused := refusal(license_, self._settings.licenses)):
                    entry = reject(without_secrets(url), refused)
                elif not self._is_new(step, url):
                    continue
            yield entry

    def _ahead(self, entries: Iterable[Entry | _Got]) -> Iterator[_Got | Later]:
        return ahead(entries, self._fetch, lambda entry: isinstance(entry, ImageRequest))

    def _fetch(self, entry: Entry | _Got) -> _Got | Later:
        """A smaller copy stands in only for one that will never be had, so that a later run takes the same."""
        if not isinstance(entry, ImageRequest):
            return entry
        faults = []
        for url in entry.urls if len(entry.urls) <= MAX_COPIES else (*entry.urls[: MAX_COPIES - 1], entry.urls[-1]):
            try:
                return _Got(entry, self._fetcher.fetch(url, entry.only_image))
            except Rejected as rejected:
                faults.append(reject(without_secrets(url), Rejected(*rejected.args)))  # less the frames' contents
                if rejected.reason in PASSING or rejected.reason == "opted-out":
                    return faults[-1]
        return faults[0]

    def _site(self, start: _Got) -> Iterator[Entry]:
        """Level by level. The site is the one that the first page's redirects end at."""
        site, known = site_of(start.download.url), {start.download.asked, start.download.url}
        room = self._settings.max_pages - 1
        level: Iterable[_Got | Later] = [start]
        for depth in range(self._settings.depth + 1):
            links: list[str] = []
            for got in level:
                if not isinstance(got, _Got):
                    yield got
                elif site_of(got.download.url) != site:
                    yield reject(
                        got.download.asked, Rejected("other-site", "it redirects off the site; name it itself")
                    )
                elif got.download.kind != "page":
                    yield (
                        partial(self._found, got)
                        if got.download.kind == "image"
                        else reject(got.download.asked, NO_IMAGES)
                    )
                elif (markup := (yield from self._page(got))) and depth < self._settings.depth:
                    new = [link for link in markup.links if link not in known and _leads_on(link, site)]
                    links += new[: room - len(links)]
                    known.update(new[:room])
            if not links:
                return
            room -= len(links)
            level = self._ahead(ImageRequest((link,), only_image=False) for link in links)

    def _page(self, got: _Got) -> Generator[Entry, None, Markup | None]:
        """Its images. Returns the page if its links may be followed."""
        place, url, first = (
            got.download.asked,
            got.download.url.partition("#")[0],
            self._is_new("page", got.download.url),
        )
        self._doing(f"reading {place}")
        try:
            markup = read_markup(self._fetcher.content(got.download), url, got.download.charset)
        except Rejected as rejected:
            yield reject(place, rejected)
            return None
        robots = {*markup.robots, *got.download.robots}
        if first and (empty := opt_out(robots) or (None if markup.images else NO_IMAGES)):
            yield reject(place, empty)
        elif first:
            for number, (copies, said) in enumerate(markup.images, 1):
                said = _merged(got.wanted.said, said, url)
                if urls := tuple(filter(None, (web_address(one, markup.base) for one in copies))):
                    yield ImageRequest(urls, said)
                else:
                    name = f"{url}#image-{number}"
                    yield partial(embedded, copies[0], name, name, said)
        return None if robots & {"nofollow", "none"} else markup

    def _found(self, got: _Got) -> Iterator[Item]:
        url, said = got.download.asked, got.wanted.said
        if not self._is_new("found", url):
            return
        try:
            content = self._fetcher.content(got.download)
        except Rejected as rejected:
            yield url, rejected
            return
        if got.download.kind == "archive":
            yield from archive_images(io.BytesIO(content), url, url, said)
        else:
            yield url, CollectedImage(origin_of(url, {**said, "url": url}), content)

    def _is_new(self, step: str, url: str) -> bool:
        """Whether an address comes to this step for the first time."""
        new = (step, url) not in self._seen
        self._seen.add((step, url))
        return new


def _is_page(got: _Got | Later) -> TypeGuard[_Got]:
    return isinstance(got, _Got) and got.download.kind == "page"


def _leads_on(link: str, site: str) -> bool:
    return site_of(link) == site and not points_at_image(link) and not _NO_PAGE.search(link.partition("?")[0])


def _merged(listed: Said, shown: Said, page: str) -> Said:
    """A list's licence for a page is that of the images for which the page names none."""
    terms = shown if shown.get("license") else {**shown, **{k: v for k, v in listed.items() if k.startswith("license")}}
    return {**terms, "author": listed.get("author") or shown.get("author"), "page": page}
