"""One wiki's Action API, in the JSON of old versions and of new ones."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any, TypeVar
from urllib.parse import urljoin

from vqaforge.net.client import Web
from vqaforge.net.failures import RESUME, Failed, NoApi

BATCH = 50
FILE, CATEGORY = 6, 14  # namespaces
Json = dict[str, Any]
_T = TypeVar("_T")
_COMMONS = re.compile(r"creativecommons\.org/(?:licenses/([a-z-]+)|publicdomain/zero)/([0-9]\.[0-9])")


@dataclass(frozen=True)
class Site:
    """What a wiki says of itself."""

    language: str
    license: str | None
    article_path: str  # what stands before a title in an address
    content: frozenset[int]  # the namespaces of articles: the Spanish Wikipedia keeps its lists in a second one
    parsoid: bool  # it runs Wikimedia's own build, whose readers get Parsoid's HTML


@dataclass(frozen=True)
class Listing:
    """The answer about a batch of pages."""

    pages: dict[str, Json]  # by title
    renamed: dict[str, str]  # a title as asked for, to the wiki's spelling
    redirects: dict[str, str]
    elsewhere: set[str]  # titles with another wiki's prefix

    def resolve(self, title: str) -> str | None:
        """The title that this one leads to; None if its redirects go round in a circle."""
        for _ in range(2):  # normalised, then converted to the wiki's script
            title = self.renamed.get(title, title)
        passed = set()
        while title in self.redirects:
            if title in passed:
                return None
            passed.add(title)
            title = self.redirects[title]
        return title if title in self.pages else self.renamed.get(title, title)


class Wiki:
    """Makes no request until it is asked something."""

    def __init__(self, web: Web, api: str) -> None:
        self.web, self.api = web, api

    @cached_property
    def site(self) -> Site:
        """Asked once in a run."""
        query = next(self.query({"meta": "siteinfo", "siprop": "general|namespaces|rightsinfo"}))
        if not isinstance(general := query.get("general"), dict):
            raise NoApi(f"{self.api} is not a MediaWiki API.", "Give the address of the wiki's api.php.")
        content = {space["id"] for space in listed(query.get("namespaces")) if flag(space, "content")}
        return Site(
            language=general.get("lang") or "en",
            license=_license(query.get("rightsinfo") or {}),
            article_path=(general.get("articlepath") or "/wiki/$1").partition("$1")[0],
            content=frozenset(content - {FILE, CATEGORY} | {0}),
            parsoid="wmf" in general.get("generator", ""),
        )

    @cached_property
    def repository(self) -> str | None:
        """The API of the Wikibase that holds its items."""
        url = next(self.query({"meta": "wikibase"})).get("wikibase", {}).get("repo", {}).get("url")
        return self.absolute(f"{url['base']}{url.get('scriptpath') or ''}/api.php") if url else None

    def absolute(self, address: str | None) -> str | None:
        """An address from one of its replies, which may lack the scheme or the host."""
        return web_address(self.api, address)

    def query(self, parameters: Mapping[str, object]) -> Iterator[Json]:
        """Each part of a query's answer, asked for when the one before has been used. A part may be empty."""
        onward: Json = {"continue": ""}
        asked = set()
        while True:
            answer = self.web.api(self.api, {"action": "query", "formatversion": 2, **parameters, **onward})
            yield answer.get("query") or {}
            before_2013 = {name: at for part in listed(answer.get("query-continue")) for name, at in part.items()}
            onward = answer.get("continue") or before_2013
            if not onward or "iistart" in onward:  # which leads on to a file's earlier versions
                return
            if str(onward) in asked:
                raise Failed(f"{self.api} gives the same part of a list again and again.", RESUME)
            asked.add(str(onward))

    def look_up(self, by: str, keys: Iterable[object], parameters: Mapping[str, object]) -> Listing:
        """Pages by `titles`, `pageids` or `revids`, with the parts of each merged."""
        found = Listing({}, {}, {}, set())
        for batch in batches(dict.fromkeys(keys)):
            for part in self.query({**parameters, by: "|".join(map(str, batch))}):
                for step in (*part.get("normalized", ()), *part.get("converted", ())):
                    found.renamed[step["from"]] = step["to"]
                found.redirects.update((step["from"], step["to"]) for step in part.get("redirects", ()))
                found.elsewhere.update(link["title"] for link in part.get("interwiki", ()))
                for page in listed(part.get("pages")):
                    if "title" in page:
                        _merge(found.pages.setdefault(page["title"], {}), page)
        return found


def batches(items: Iterable[_T]) -> Iterator[list[_T]]:
    """As many at a time as one request may name."""
    rest = iter(items)
    while batch := list(islice(rest, BATCH)):
        yield batch


def listed(value: Any) -> list[Json]:
    """A list that old versions give as an object."""
    return list(value.values() if isinstance(value, dict) else value or ())


def flag(record: Json, name: str) -> bool:
    """Old versions write true as an empty string, and leave false out."""
    return record.get(name, False) is not False


def web_address(base: str, address: str | None) -> str | None:
    """An address made absolute; None unless it is http or https."""
    try:
        url = urljoin(base, address.strip()) if address else ""
    except ValueError:
        return None
    return url if re.match("https?://", url, re.IGNORECASE) else None


def _merge(page: Json, part: Json) -> None:
    for name, value in part.items():
        page[name] = page.get(name, []) + value if isinstance(value, list) else value


def _license(rights: Json) -> str | None:
    if terms := _COMMONS.search(rights.get("url") or ""):
        return f"CC-{terms[1].upper()}-{terms[2]}" if terms[1] else f"CC0-{terms[2]}"
    return " ".join((rights.get("text") or rights.get("url") or "").split())[:200] or None
