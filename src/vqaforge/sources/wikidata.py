"""What we take from Wikidata, whether live or from a dump: which item an article is about, and the item's classes."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from vqaforge.loose import field
from vqaforge.pages.page import Document
from vqaforge.sources.live.hosts import site_id
from vqaforge.sources.live.targets import plain_title

ITEM = re.compile(r"Q[1-9][0-9]{0,9}")


@dataclass(frozen=True)
class Entity:
    """An item. Its classes are ids, those of preferred rank first."""

    label: str | None  # in English, else the one for all languages
    instance_of: tuple[str, ...] = ()  # P31
    subclass_of: tuple[str, ...] = ()  # P279


class Wikidata(Protocol):
    """A source of items. Ask for many at a time."""

    def items(self, documents: Sequence[Document]) -> list[str | None]:
        """The id of each document's item: its own if it has one, else the one that links to its title."""

    def entities(self, ids: Collection[str]) -> dict[str, Entity]:
        """Those that exist, under the ids asked for."""


def read_entity(record: dict[str, Any]) -> Entity:
    """From Wikibase's JSON, in which an empty object may be written as a list."""
    labels = (field(record, object, "labels", language) for language in ("en", "mul"))
    texts = (label.get("value") if isinstance(label, dict) else label for label in labels)
    label = next((text for text in texts if text and isinstance(text, str)), None)
    return Entity(label, _classes(record, "P31"), _classes(record, "P279"))


def sitelink(document: Document) -> tuple[str, str] | None:
    """The site and title under which Wikidata would list the document."""
    title = plain_title(document.title)
    return (site_id(document.url, document.language), title) if title else None


def _classes(record: dict[str, Any], name: str) -> tuple[str, ...]:
    ranks = [(field(claim, str, "rank"), claim) for claim in field(record, list, "claims", name) or ()]
    claims = (claim for rank, claim in sorted(ranks, key=lambda one: one[0] != "preferred") if rank != "deprecated")
    values = (field(claim, dict, "mainsnak", "datavalue", "value") for claim in claims)
    # Old dumps have only the number.
    ids = (field(value, str, "id") or f"Q{field(value, int, 'numeric-id')}" for value in values)
    return tuple(dict.fromkeys(filter(ITEM.fullmatch, ids)))
