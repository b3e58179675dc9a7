"""What a web page holds: its images with their licences, its links and its directives."""

from __future__ import annotations

import os
import re
import warnings
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from bs4 import BeautifulSoup, Tag

from vqaforge.core.errors import Rejected
from vqaforge.core.licenses import spdx
from vqaforge.core.page_limits import MAX_IMAGES, check_page
from vqaforge.core.paths import storable
from vqaforge.core.saved_pages import embedded_image, find_beside
from vqaforge.core.text import decode_html
from vqaforge.infographics.collect.addresses import points_at_image, web_address
from vqaforge.infographics.collect.folders import Disk
from vqaforge.infographics.collect.origins import CollectedImage, CollectedItem, ImageMetadata, origin_of, plain
from vqaforge.infographics.collect.sniff import MAX_PAGE_BYTES, page_too_large
from vqaforge.infographics.collect.tags import attribute, caption_of, copies_of, is_icon, text_of
from vqaforge.net.robots import AGENT, directives, opt_out

_RESERVED = re.compile(r"©|\(c\)|\bcopyright\b|all rights reserved|with permission", re.IGNORECASE)
_FILE_PAGE = re.compile(r"(?:/|title=)[^/:?&]+(?::|%3A)[^/]+\.[A-Za-z]{3,4}$")
_FOOTER = re.compile(r"(?:^|\s)(?:(?:site|page|main)[-_])?footer(?:\s|$)|colophon", re.IGNORECASE)
MAX_TAGS = 150_000  # opening and closing
_SHARED = ("og:image", "og:image:url", "og:image:secure_url", "twitter:image", "twitter:image:src")
NO_IMAGES = Rejected("no-images", "the page shows none but icons; if a script adds them, save it from a browser")


def is_license_link(link: Tag) -> bool:
    """Tell whether a link has `rel="license"` or leads to a Creative Commons licence."""
    href = attribute(link, "href")
    return "license" in attribute(link, "rel").lower().split() or ("creativecommons.org/" in href and bool(spdx(href)))


def licenses_of(soup: BeautifulSoup, pictures: list[Tag], base: str) -> list[ImageMetadata]:
    """Find each picture's licence link: the one in the smallest part of the page that holds both.

    Among several pictures of one part, a link is the credit of the picture before it. A link in a figure never
    speaks for what is outside it, and a figure that claims a copyright takes no licence from outside.
    """
    links = list(filter(is_license_link, soup.find_all(["a", "link"], href=True)))
    if not links:
        return [{} for _ in pictures]
    order = {id(tag): at for at, tag in enumerate(soup.find_all())}
    held: defaultdict[int, list[int]] = defaultdict(list)  # by each part, the places of its pictures
    for picture in pictures:
        for part in picture.parents if picture.name != "meta" else ():
            held[id(part)].append(order[id(picture)])
    credits: dict[int, Tag] = {}  # by the place of a picture
    general: dict[int, Tag] = {}  # by a part
    captioned: set[int] = set()
    for link in links:
        part = _part(link, held, soup)
        places = held.get(id(part), []) if part is not soup else []
        before = bisect(places, order[id(link)])
        if 0 < before < len(places) or (before and id(part) in captioned and places[before - 1] not in credits):
            credits.setdefault(places[before - 1], link)
            captioned.add(id(part))
        elif id(part) not in general or (attribute(link, "rel") and not spdx(attribute(general[id(part)], "href"))):
            general[id(part)] = link
    return [_terms(credits.get(order[id(one)]) or _general(one, general), base) for one in pictures]


def _part(link: Tag, held: dict[int, list[int]], soup: BeautifulSoup) -> Tag:
    for part in link.parents:
        footer = part.name == "footer" or _FOOTER.search(f"{attribute(part, 'id')} {attribute(part, 'class')}")
        if part.name == "head" or (footer and not part.find_parent(["figure", "article"])):
            break
        if id(part) in held or part.name in ("figure", "article", "aside", "blockquote"):
            return part
    return soup


def _general(picture: Tag, general: dict[int, Tag]) -> Tag | None:
    for part in picture.parents:
        if part.name == "a" and _FILE_PAGE.search(attribute(part, "href")):
            break  # a wiki's licence is that of its text; a file has its own, on its own page
        if id(part) in general:
            return general[id(part)]
        if part.name == "figure" and _RESERVED.search(text_of(part)):
            break
    return None


def _terms(link: Tag | None, base: str) -> ImageMetadata:
    if link is None:
        return {}
    url, text = web_address(attribute(link, "href"), base), plain(text_of(link))
    return {"license": spdx(url) or spdx(text), "license_url": url}


@dataclass(frozen=True)
class ParsedPage:
    images: list[tuple[tuple[str, ...], ImageMetadata]]  # each one's addresses as they are written, the best first
    links: list[str]
    base: str
    robots: list[str]
    url: str | None  # the address that it states for itself


def read_markup(content: bytes, url: str, charset: str | None = None) -> ParsedPage:
    """Parse a page. `charset` is the one that the server stated. A saved page has no `url`."""
    if len(content) > MAX_PAGE_BYTES:
        raise page_too_large()
    check_page(html := decode_html(content, charset))
    if html.count("<") > MAX_TAGS:
        raise Rejected("page-too-large", f"the limit is {MAX_TAGS:,} tags; list its images instead")
    with warnings.catch_warnings(action="ignore"):  # that it looks like XML, or like an address
        soup = BeautifulSoup(html, "lxml")
    metas: dict[str, list[Tag]] = {}
    for meta in soup.find_all("meta"):
        metas.setdefault((attribute(meta, "property") or attribute(meta, "name")).lower(), []).append(meta)
    said = {name: attribute(tags[0], "content") for name, tags in metas.items()}
    stated = re.search(r"<!-- saved from url=\(\d+\)(\S+)", html[:2000])
    own = (stated and stated[1]) or attribute(soup.find("link", rel="canonical"), "href") or said.get("og:url")
    base = web_address(attribute(soup.find("base", href=True), "href"), url) or url
    title = said.get("og:title") or (soup.title.get_text() if soup.title else "")
    pictures = _distinct(_pictures(soup, [tag for name in _SHARED for tag in metas.get(name, ())], not url), base)
    terms = licenses_of(soup, [tag for tag, _ in pictures], base)
    images: list[tuple[tuple[str, ...], ImageMetadata]] = [
        (copies, {"title": caption_of(tag) or title, "author": said.get("author"), **license_})
        for (tag, copies), license_ in zip(pictures, terms, strict=True)
    ]
    followed = (
        tag for tag in soup.find_all(["a", "area"], href=True) if "nofollow" not in attribute(tag, "rel").lower()
    )
    links = (web_address(attribute(tag, "href"), base) for tag in followed)
    robots = directives(attribute(tag, "content") for name in ("robots", AGENT) for tag in metas.get(name, ()))
    return ParsedPage(images, list(dict.fromkeys(filter(None, links))), base, robots, web_address(own))


def _pictures(soup: BeautifulSoup, shared: list[Tag], saved: bool) -> Iterator[tuple[Tag, list[str]]]:
    """Yield each picture's tag and addresses in the page's order, and last the one by which the page is shared."""
    for tag in soup.find_all(["img", "amp-img", "a"]):
        if tag.name == "a":
            if points_at_image(href := attribute(tag, "href")) and not tag.find(["img", "amp-img"]):
                yield tag, [href]
            continue
        link = tag.find_parent("a", href=True)
        if points_at_image(href := attribute(link, "href")) or attribute(link, "type").startswith("image/"):
            yield tag, [href, *copies_of(tag, saved)]
        elif not is_icon(tag) and not (link and is_license_link(link)):
            yield tag, copies_of(tag, saved)
    for tag in shared:
        yield tag, [attribute(tag, "content")]


def _distinct(pictures: Iterator[tuple[Tag, list[str]]], base: str) -> list[tuple[Tag, tuple[str, ...]]]:
    """Drop repeats. A picture is often there twice: lazily and in `<noscript>`, or in the page and as `og:image`."""
    distinct: list[tuple[Tag, tuple[str, ...]]] = []
    seen: set[str] = set()
    for tag, written in pictures:
        if copies := tuple(dict.fromkeys(filter(None, written))):
            full = [web_address(one, base) or one for one in copies]
            if full[0] not in seen:
                distinct.append((tag, copies))
            seen.update(full)
        if len(distinct) > MAX_IMAGES:
            raise Rejected("page-too-large", f"the limit is {MAX_IMAGES:,} images; list them instead")
    return distinct


def saved_images(disk: Disk, path: Path, place: str) -> Iterator[CollectedItem]:
    """Yield the largest copy that the browser saved of each of a page's images."""
    try:
        markup = read_markup(disk.read(path, MAX_PAGE_BYTES + 1), "")
    except Rejected as rejected:
        yield place, rejected
        return
    if empty := opt_out(markup.robots) or (None if markup.images else NO_IMAGES):
        yield place, empty
        return
    for number, (copies, shown) in enumerate(markup.images, 1):
        said = {**shown, "page": markup.url}
        if file := next(filter(None, (find_beside(path, one) for one in copies if not one.startswith("data:"))), None):
            name = storable(file.relative_to(path.parent).as_posix())
            yield from disk.image(file, os.path.join(os.path.dirname(place), name), name, said)  # noqa: PTH118, PTH120
        else:
            yield from embedded(copies[-1], f"{place}#image-{number}", f"{storable(path.name)}#image-{number}", said)


def embedded(address: str, place: str, name: str, said: ImageMetadata) -> Iterator[CollectedItem]:
    """Yield the image in a `data:` address, or a reject for any other address."""
    if content := embedded_image(address):
        yield place, CollectedImage(origin_of(name, said), content)
    else:
        yield place, Rejected("missing-image", f"{address[:100]!r} is not with the page; give the page's web address")
