"""Which of a page's licence links speaks for which of its images."""

from __future__ import annotations

import re
from bisect import bisect
from collections import defaultdict

from bs4 import BeautifulSoup, Tag

from vqaforge.collect.addresses import web_address
from vqaforge.collect.licenses import spdx
from vqaforge.collect.origins import Said, plain
from vqaforge.collect.tags import attribute, text_of

_RESERVED = re.compile(r"©|\(c\)|\bcopyright\b|all rights reserved|with permission", re.IGNORECASE)
_FILE_PAGE = re.compile(r"(?:/|title=)[^/:?&]+(?::|%3A)[^/]+\.[A-Za-z]{3,4}$")
_FOOTER = re.compile(r"(?:^|\s)(?:(?:site|page|main)[-_])?footer(?:\s|$)|colophon", re.IGNORECASE)


def is_license_link(link: Tag) -> bool:
    """Whether it says so, or leads to a Creative Commons licence."""
    href = attribute(link, "href")
    return "license" in attribute(link, "rel").lower().split() or ("creativecommons.org/" in href and bool(spdx(href)))


def licenses_of(soup: BeautifulSoup, pictures: list[Tag], base: str) -> list[Said]:
    """For each picture, the link in the smallest part of the page that holds both.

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


def _terms(link: Tag | None, base: str) -> Said:
    if link is None:
        return {}
    url, text = web_address(attribute(link, "href"), base), plain(text_of(link))
    return {"license": spdx(url) or spdx(text), "license_url": url}
