"""Wikidata, or any Wikibase, through its API."""

from __future__ import annotations

import time
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import astuple
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from vqaforge.core.document import Document
from vqaforge.net.api_client import ApiClient
from vqaforge.net.failures import ApiError, TooLarge
from vqaforge.store.fetched import FetchCache
from vqaforge.wiki.live.api import batches
from vqaforge.wiki.live.bot import Repository
from vqaforge.wiki.live.targets import check_address
from vqaforge.wiki.wikidata.entities import ITEM, Entity, read_entity, sitelink

CACHE_DAYS = 30
_UNKNOWN_SITE = ("param-missing", "badvalue", "unknown_sites", "not-recognized-siteid")


class LiveWikidata:
    """Caches every answer in `folder`, also that there is no such item. A private `api` must be trusted first."""

    def __init__(self, client: ApiClient, api: str, folder: Path, now: Callable[[], float] = time.time) -> None:
        check_address(api)
        self._client, self._api, self._folder, self._now = client, api.partition("?")[0], folder, now
        self._cache = FetchCache(folder / "wikidata")

    def items(self, documents: Sequence[Document]) -> list[str | None]:
        """The id of each document's item: its own if it has one, else the one that links to its title."""
        links = [None if document.item else sitelink(document) for document in documents]
        titles: dict[str, list[str]] = {}
        for site, title in filter(None, links):
            titles.setdefault(site, []).append(title)
        answers = {site: self._answers(site, some, partial(self._ask_titles, site)) for site, some in titles.items()}
        return [answers[link[0]].get(link[1]) if link else one.item for one, link in zip(documents, links, strict=True)]

    def entities(self, ids: Collection[str]) -> dict[str, Entity]:
        """The entities that exist, under the ids asked for. An id that was merged into another gives that entity."""
        answers = self._answers("", sorted(filter(ITEM.fullmatch, ids)), self._ask_ids)
        return {id_: Entity(one[0], tuple(one[1]), tuple(one[2])) for id_, one in answers.items() if one}

    @cached_property
    def _repository(self) -> Repository:
        return Repository(self._client, self._api, self._folder / "pywikibot")

    def _answers(self, kind: str, keys: Iterable[str], ask: Callable[[list[str]], dict[str, Any]]) -> dict[str, Any]:
        answers, unknown = {}, []
        for key in dict.fromkeys(keys):
            cached = self._cache.read((self._api, kind, key))
            if cached and 0 <= self._now() - cached[0]["time"] < CACHE_DAYS * 86_400:
                answers[key] = cached[0]["answer"]
            else:
                unknown.append(key)
        for batch in batches(unknown):
            for key, answer in ask(batch).items():
                answers[key] = answer
                self._cache.write((self._api, kind, key), {"time": self._now(), "answer": answer})
        return answers

    def _ask_titles(self, site: str, titles: list[str]) -> dict[str, Any]:
        try:
            records = self._repository.load(
                {"sites": site, "titles": "|".join(titles), "sitefilter": site}, "sitelinks"
            )
        except ApiError as error:
            if error.code in _UNKNOWN_SITE:
                return {}
            raise
        links = {id_: (record.get("sitelinks") or {}).get(site, {}) for id_, record in records.items()}
        ids = {link.get("title"): id_ for id_, link in links.items()}
        return {title: ids.get(title) for title in titles}

    def _ask_ids(self, ids: list[str]) -> dict[str, Any]:
        """One id that the API refuses fails the whole call, and a reply that grows too large leaves some out."""
        try:
            records = self._repository.load({"ids": "|".join(ids), "languages": "en|mul"}, "labels", "claims")
        except (ApiError, TooLarge) as error:
            if isinstance(error, ApiError) and error.code != "no-such-entity":
                raise
            records = {}
        records |= {record["redirects"]["from"]: record for record in records.values() if "redirects" in record}
        answers = {
            id_: None if "missing" in records[id_] else astuple(read_entity(records[id_]))
            for id_ in ids
            if id_ in records
        }
        if len(ids) > 1 and (rest := [id_ for id_ in ids if id_ not in answers]):
            for half in filter(None, (rest[: len(rest) // 2], rest[len(rest) // 2 :])):
                answers |= self._ask_ids(half)
        return answers
