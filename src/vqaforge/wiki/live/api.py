"""One wiki's Action API, in the JSON of old versions and of new ones."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any, TypeVar
from urllib.parse import urljoin

from vqaforge.core.licenses import license_at
from vqaforge.net.api_client import ApiClient
from vqaforge.net.failures import RESUME, Failed, NoApi

BATCH = 50
FILE, CATEGORY = 6, 14  # namespaces
Json = dict[str, Any]
_T = TypeVar("_T")


@dataclass(frozen=True)
class SiteInfo:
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
    """One wiki's Action API. Creating it makes no request."""

    def __init__(self, client: ApiClient, api: str) -> None:
        self.client, self.api = client, api

    @cached_property
    def site(self) -> SiteInfo:
        """The wiki's language, licence and namespaces, which are asked for once in a run."""
        query = next(self.query({"meta": "siteinfo", "siprop": "general|namespaces|rightsinfo"}))
        if not isinstance(general := query.get("general"), dict):
            raise NoApi(f"{self.api} is not a MediaWiki API.", "Give the address of the wiki's api.php.")
        content = {space["id"] for space in as_list(query.get("namespaces")) if flag(space, "content")}
        return SiteInfo(
            language=general.get("lang") or "en",
            license=_license(query.get("rightsinfo") or {}),
            article_path=(general.get("articlepath") or "/wiki/$1").partition("$1")[0],
            content=frozenset(content - {FILE, CATEGORY} | {0}),
            parsoid="wmf" in general.get("generator", ""),
        )

    @cached_property
    def repository(self) -> str | None:
        """The API of the Wikibase that holds this wiki's items."""
        url = next(self.query({"meta": "wikibase"})).get("wikibase", {}).get("repo", {}).get("url")
        return self.absolute(f"{url['base']}{url.get('scriptpath') or ''}/api.php") if url else None

    def absolute(self, address: str | None) -> str | None:
        """Complete an address from one of the wiki's replies, which may lack the scheme or the host."""
        return absolute_url(self.api, address)

    def query(self, parameters: Mapping[str, object]) -> Iterator[Json]:
        """Each part of a query's answer, asked for when the one before has been used. A part may be empty."""
        continuation: Json = {"continue": ""}
        asked = set()
        while True:
            answer = self.client.api(self.api, {"action": "query", "formatversion": 2, **parameters, **continuation})
            yield answer.get("query") or {}
            before_2013 = {name: at for part in as_list(answer.get("query-continue")) for name, at in part.items()}
            continuation = answer.get("continue") or before_2013
            if not continuation or "iistart" in continuation:  # which leads on to a file's earlier versions
                return
            if str(continuation) in asked:
                raise Failed(f"{self.api} gives the same part of a list again and again.", RESUME)
            asked.add(str(continuation))

    def look_up(self, by: str, keys: Iterable[object], parameters: Mapping[str, object]) -> Listing:
        """Pages by `titles`, `pageids` or `revids`, with the parts of each merged."""
        listing = Listing({}, {}, {}, set())
        for batch in batches(dict.fromkeys(keys)):
            for part in self.query({**parameters, by: "|".join(map(str, batch))}):
                for step in (*part.get("normalized", ()), *part.get("converted", ())):
                    listing.renamed[step["from"]] = step["to"]
                listing.redirects.update((step["from"], step["to"]) for step in part.get("redirects", ()))
                listing.elsewhere.update(link["title"] for link in part.get("interwiki", ()))
                for page in as_list(part.get("pages")):
                    if "title" in page:
                        _merge(listing.pages.setdefault(page["title"], {}), page)
        return listing


def batches(items: Iterable[_T]) -> Iterator[list[_T]]:
    """Group the items, as many at a time as one request may name."""
    rest = iter(items)
    while batch := list(islice(rest, BATCH)):
        yield batch


def as_list(value: Any) -> list[Json]:
    """Read a list, which old versions of MediaWiki give as an object."""
    return list(value.values() if isinstance(value, dict) else value or ())


def flag(record: Json, name: str) -> bool:
    """Read a boolean. Old versions of MediaWiki write true as an empty string, and leave false out."""
    return record.get(name, False) is not False


def absolute_url(base: str, address: str | None) -> str | None:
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
    url = rights.get("url") or ""
    return license_at(url, cc0=True) or " ".join((rights.get("text") or url).split())[:200] or None
