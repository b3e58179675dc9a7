"""What a web page holds: images, links and directives."""

from __future__ import annotations

import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass

from bs4 import BeautifulSoup, Tag

from vqaforge.collect.addresses import points_at_image, web_address
from vqaforge.collect.origins import Said
from vqaforge.collect.robots import AGENT, directives
from vqaforge.collect.sniff import MAX_PAGE_BYTES, page_too_large
from vqaforge.collect.tags import attribute, copies_of, is_icon, words_of
from vqaforge.collect.terms import is_license_link, licenses_of
from vqaforge.errors import Rejected
from vqaforge.pages.limits import check_page
from vqaforge.pages.pictures import MAX_IMAGES
from vqaforge.sources.decode import decode, marked_encoding

MAX_TAGS = 150_000  # opening and closing
_SHARED = ("og:image", "og:image:url", "og:image:secure_url", "twitter:image", "twitter:image:src")


@dataclass(frozen=True)
class Markup:
    """A page, read."""

    images: list[tuple[tuple[str, ...], Said]]  # each one's addresses as they are written, the best first
    links: list[str]
    base: str
    robots: list[str]
    url: str | None  # the address that it states for itself


def read_markup(content: bytes, url: str, charset: str | None = None) -> Markup:
    """`charset` is the server's word, and goes before the page's own. A saved page has no `url`."""
    if len(content) > MAX_PAGE_BYTES:
        raise page_too_large()
    declared = f"<!-- charset={charset} -->".encode() if charset and not marked_encoding(content) else b""
    check_page(html := decode(declared + content).encode(errors="replace").decode())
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
    images: list[tuple[tuple[str, ...], Said]] = [
        (copies, {"title": words_of(tag) or title, "author": said.get("author"), **license_})
        for (tag, copies), license_ in zip(pictures, terms, strict=True)
    ]
    followed = (
        tag for tag in soup.find_all(["a", "area"], href=True) if "nofollow" not in attribute(tag, "rel").lower()
    )
    links = (web_address(attribute(tag, "href"), base) for tag in followed)
    robots = directives(attribute(tag, "content") for name in ("robots", AGENT) for tag in metas.get(name, ()))
    return Markup(images, list(dict.fromkeys(filter(None, links))), base, robots, web_address(own))


def _pictures(soup: BeautifulSoup, shared: list[Tag], saved: bool) -> Iterator[tuple[Tag, list[str]]]:
    """In the page's order; the picture by which it is shared comes last."""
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
    """One picture is often there twice: lazily and in `<noscript>`, or in the page and as `og:image`."""
    kept: list[tuple[Tag, tuple[str, ...]]] = []
    seen: set[str] = set()
    for tag, written in pictures:
        if copies := tuple(dict.fromkeys(filter(None, written))):
            full = [web_address(one, base) or one for one in copies]
            if full[0] not in seen:
                kept.append((tag, copies))
            seen.update(full)
        if len(kept) > MAX_IMAGES:
            raise Rejected("page-too-large", f"the limit is {MAX_IMAGES:,} images; list them instead")
    return kept
