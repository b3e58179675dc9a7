"""An article as it was read: where it is from, and its HTML."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Document:
    """An article's identity and terms."""

    title: str
    language: str
    url: str | None = None
    revision: int | None = None
    license: str | None = None
    categories: tuple[str, ...] = ()

    @property
    def key(self) -> str:
        """The same for every revision of the article, whichever way it was read."""
        return f"{self.language}:{self.title}"


@dataclass(frozen=True)
class Page:
    """An article before parsing."""

    document: Document
    html: str
