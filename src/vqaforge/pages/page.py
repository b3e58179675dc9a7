"""An article as it was read: where it is from, and its HTML."""

from __future__ import annotations

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Document:
    """An article's identity and terms."""

    title: str
    language: str
    url: str | None = None
    revision: int | None = None
    license: str | None = None
    categories: tuple[str, ...] = ()
    item: str | None = None  # on Wikidata, such as `Q42`
    api: str | None = None  # of the wiki that it was fetched from
    revised: str | None = None  # the day of its revision, as 2031-05-24
    page_id: int | None = None  # its number on its wiki, which it keeps when it is renamed

    @property
    def english(self) -> bool:
        """Whether it is in English, simple or not."""
        return self.language in ("en", "simple")

    @property
    def key(self) -> str:
        """The same for every revision of the article, whichever way it was read."""
        return f"{self.language}:{self.title}"


@dataclass(frozen=True)
class Page:
    """An article before parsing."""

    document: Document
    html: str
    text: str | None = None  # its prose, where the wiki gave it
    images: dict[str, str] = field(default_factory=dict)  # those that came with it: a blob's hash by `Picture.key`
    whole: bool = True  # False if the dump keeps only the article's tables
