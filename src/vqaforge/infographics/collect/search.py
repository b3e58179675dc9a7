"""The image searches of Wikimedia Commons, Openverse and Brave, and how a source names one."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from typing import Any
from urllib.parse import urlencode

from vqaforge.core.errors import Rejected, UsageError, VqaforgeError
from vqaforge.core.json_records import field, parse_json
from vqaforge.infographics.collect.addresses import web_address
from vqaforge.infographics.collect.fetch import CACHE_FOLDER, is_stale
from vqaforge.infographics.collect.origins import ImageMetadata, ImageRequest, PendingItem, plain, reject
from vqaforge.net.api_client import ApiClient
from vqaforge.net.guard import Access
from vqaforge.net.image_credit import CREDIT_FIELDS, read_credit
from vqaforge.net.messages import RESUME, AccessDenied, Offline, Request, RequestFailed, ServerBusy
from vqaforge.net.wikimedia import GIVE_CONTACT, THUMBNAIL_WIDTHS
from vqaforge.recipe.infographics import ENGINES, CollectSettings, Engine
from vqaforge.store.base import Store
from vqaforge.store.fetched import FetchCache

KEYS = {"brave": "BRAVE_API_KEY", "openverse": "OPENVERSE_TOKEN"}
_APIS = {
    "commons": "https://commons.wikimedia.org/w/api.php",
    "openverse": "https://api.openverse.org/v1/images/",
    "brave": "https://api.search.brave.com/res/v1/images/search",
}
_MOST_CHARACTERS = {"commons": 280, "openverse": 200, "brave": 400}
_MOST_WORDS = 50  # of Brave
_Ask = Callable[[Mapping[str, object]], dict[str, Any]]
_COMMONS_DEPTH, _OPENVERSE_DEPTH, _BRAVE_DEPTH = 10_000, 240, 200
_BITMAPS = ("image/png", "image/jpeg", "image/gif", "image/webp")


@dataclass(frozen=True)
class Search:
    engine: Engine
    words: str

    def __str__(self) -> str:
        return f"search:{self.engine}:{self.words}"

    @property
    def api(self) -> str:
        return os.environ.get(f"VQAFORGE_{self.engine.upper()}_API", "").strip() or _APIS[self.engine]

    @property
    def key(self) -> str:
        """The engine's API key or token, or an empty string if none is set."""
        return os.environ.get(KEYS.get(self.engine, ""), "").strip()


def is_search(source: str) -> bool:
    """Whether a source is `search:WORDS` or `search:ENGINE:WORDS`."""
    return source.lower().startswith("search:")


def searches_of(source: str, settings: CollectSettings) -> list[Search]:
    """Turn a source into one search on the engine that it names, or else one on each of the recipe's engines."""
    words = source.partition(":")[2].encode(errors="replace").decode()
    first, colon, rest = words.partition(":")
    if colon and first.strip().lower() in ("google", "bing"):
        raise UsageError(f"{first} has no image search that is open to programs.", f"Use one of {', '.join(ENGINES)}.")
    named = [engine for engine in ENGINES if colon and engine == first.strip().lower()]
    if not (words := " ".join((rest if named else words).split())):
        raise UsageError(f"{source!r} has no words to search for.", 'Write it as "search:water use infographic".')
    return [Search(engine, words) for engine in dict.fromkeys(named or settings.engines)]


def check_search(search: Search, access: Access, settings: CollectSettings) -> None:
    """Raise `UsageError` for what the engine would refuse, or the recipe would reject whole."""
    engine = search.engine
    if not web_address(search.api):
        raise UsageError(f"VQAFORGE_{engine.upper()}_API is not an http or https address.", "Correct it, or unset it.")
    if len(search.words) > _MOST_CHARACTERS[engine] or len(search.words.split()) > _MOST_WORDS:
        limit = f"{_MOST_CHARACTERS[engine]} characters and {_MOST_WORDS} words"
        raise UsageError(f"A search on {engine} is limited to {limit}.", "Shorten it, or make it several searches.")
    if engine == "commons" and not access.contact:
        raise UsageError("Searching Wikimedia Commons requires the operator's contact.", GIVE_CONTACT)
    if engine == "brave" and not search.key:
        raise UsageError("Brave's search requires a key.", f"Set {KEYS[engine]}.")
    if not (search.key.isascii() and search.key.isprintable()):
        raise UsageError(f"{KEYS[engine]} holds characters that no key has.", "Copy the key again.")
    if engine == "brave" and settings.licenses:
        remedy = "Search commons or openverse, or require no licence."
        raise UsageError("Brave does not say what licence an image has, and collect.licenses requires one.", remedy)


def search_entries(
    search: Search, settings: CollectSettings, access: Access, store: Store, on_progress: Callable[[str], None]
) -> Iterator[PendingItem]:
    """Yield the results in the engine's order, a page at a time. A refused key ends the run."""
    cache, count = FetchCache(store / CACHE_FOLDER), 0

    def ask(parameters: Mapping[str, object]) -> dict[str, Any]:
        old = cache.read(key := ["search", search.api, parameters])
        if old and not is_stale(old[0], settings):
            return dict(json.loads(old[1]))
        on_progress(f"searching {search.engine} for {search.words}")
        try:
            answer = (
                client.api(search.api, parameters) if search.engine == "commons" else _get(client, search, parameters)
            )
        except (ServerBusy, RequestFailed, Offline):
            if old:
                return dict(json.loads(old[1]))
            raise
        cache.write(key, {"at": time.time()}, json.dumps(answer).encode())
        return answer

    with closing(ApiClient(access.contact or None, on_progress)) as client:
        client.guard.trust(search.api)
        results = {"commons": _commons, "openverse": _openverse, "brave": _brave}[search.engine]
        try:
            for count, metadata in enumerate(islice(results(ask, search, settings.results), settings.results), 1):
                if url := web_address(field(metadata, str, "url"), search.api):
                    yield ImageRequest((url,), metadata)
                else:
                    yield reject(f"{search}, result {count}", Rejected("no-address", "the engine gave none"))
        except (ServerBusy, RequestFailed, Offline) as error:
            remedy = RESUME if isinstance(error, Offline) else error.remedy
            yield reject(str(search), Rejected("search-failed", f"{error.cause} {remedy}".strip()))
            return
    if not count:
        yield reject(str(search), Rejected("no-results", "try fewer or other words"))


def _get(client: ApiClient, search: Search, parameters: Mapping[str, object]) -> dict[str, Any]:
    """Ask Openverse or Brave. The key is struck out of any message of the server's that is passed on."""
    name, key = KEYS[search.engine], search.key
    keys = {"X-Subscription-Token": key} if search.engine == "brave" else {"Authorization": f"Bearer {key}"}
    refused = VqaforgeError(
        f"{search.engine} refused the {'key' if key else 'request'}.", f"Set {name} to a valid key."
    )
    try:
        address = f"{search.api}{'&' if '?' in search.api else '?'}{urlencode(parameters)}"
        reply = client.follow(Request(address, headers={"Accept": "application/json", **(keys if key else {})}))
    except AccessDenied:
        raise refused from None
    except RequestFailed as error:
        raise RequestFailed(error.cause.replace(key, "***") if key else error.cause, error.remedy) from None
    answer = parse_json(reply.content.decode("utf-8-sig", "replace"))
    if reply.status == 200 and field(answer, list, "results") is not None:
        return dict(answer)
    if "TOKEN" in (field(answer, str, "error", "code") or ""):  # Brave answers a wrong key with 422
        raise refused
    detail = field(answer, str, "detail") or field(answer, str, "error", "detail") or "no results in its reply"
    raise RequestFailed(
        f"{search.engine} answered {reply.status}: {plain(detail.replace(key, '***') if key else detail)!r}.", RESUME
    )


def _commons(ask: _Ask, search: Search, limit: int) -> Iterator[ImageMetadata]:
    parameters = {
        "action": "query", "formatversion": 2, "generator": "search", "gsrnamespace": 6, "gsrlimit": min(limit, 50),
        "gsrsearch": search.words if "filetype:" in search.words else f"filetype:bitmap {search.words}",
        "prop": "imageinfo", "iiprop": "url|size|mime|extmetadata", "iiurlwidth": THUMBNAIL_WIDTHS[-1],
        "iiextmetadatafilter": CREDIT_FIELDS, "iiextmetadatalanguage": "en",
    }  # fmt: skip
    pages: dict[str, dict[str, Any]] = {}
    continuations: list[dict[str, Any]] = [{}]
    while len(continuations) <= _COMMONS_DEPTH // 10:
        answer = ask({**parameters, **continuations[-1]})
        for page in field(answer, list, "query", "pages") or ():  # one may come again, with what it lacked
            if title := field(page, str, "title"):
                pages.setdefault(title, {}).update(page)
        more = field(answer, dict, "continue")
        last = not more or more in continuations or (field(more, int, "gsroffset") or 0) >= _COMMONS_DEPTH
        if last or "batchcomplete" in answer:
            yield from map(_commons_file, sorted(pages.values(), key=lambda page: field(page, int, "index") or 0))
            pages = {}
        if last:
            return
        continuations.append(more)


def _commons_file(page: dict[str, Any]) -> ImageMetadata:
    """Take the original file, unless it is wider than the widest thumbnail or is not a plain bitmap."""
    info = next(iter(field(page, list, "imageinfo") or ()), None)
    credit = read_credit(field(info, dict, "extmetadata"), field(info, str, "descriptionurl"))
    original = field(info, str, "mime") in _BITMAPS and (field(info, int, "width") or 0) <= THUMBNAIL_WIDTHS[-1]
    url = (not original and field(info, str, "thumburl")) or field(info, str, "url")
    title = page["title"].partition(":")[2].rpartition(".")[0]
    return {**vars(credit), "url": url, "title": title}


def _openverse(ask: _Ask, search: Search, limit: int) -> Iterator[ImageMetadata]:
    size = 40 if search.key else 20  # both divide the depth
    for page in range(1, _OPENVERSE_DEPTH // size + 1):
        answer = ask({"q": search.words, "page": page, "page_size": size})
        for one in answer["results"]:
            metadata = one if isinstance(one, dict) else {}
            yield {**metadata, "page": metadata.get("foreign_landing_url"), "author": metadata.get("creator")}
        if not answer["results"] or page >= (field(answer, int, "page_count") or 0):
            return


def _brave(ask: _Ask, search: Search, limit: int) -> Iterator[ImageMetadata]:
    for one in ask({"q": search.words, "count": min(limit, _BRAVE_DEPTH)})["results"]:
        yield {
            "url": field(one, str, "properties", "url"),
            "page": field(one, str, "url"),
            "title": field(one, str, "title"),
        }
