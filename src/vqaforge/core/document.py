"""An article or a user's document: where it is from, its HTML as it was read, and its tables once they are parsed."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from vqaforge.core.table import Table
from vqaforge.core.titles import names_a_subject

OTHER = "Other"


@dataclass(frozen=True)
class Document:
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
    kind: Literal["article", "document"] = "article"  # on a wiki, or a user's report or workbook

    @property
    def english(self) -> bool:
        return self.language in ("en", "simple")

    @property
    def shown_title(self) -> str:
        """The title that stands above its sources. A file that only its name such as `data.csv` titles has none."""
        return self.title if self.kind == "article" or names_a_subject(self.title) else ""

    @property
    def key(self) -> str:
        """An id that is the same for every revision of the article, whichever way it was read."""
        return f"{self.language}:{self.title}"


class LeftOut(NamedTuple):
    """A part of a file that was not read, although the rest was."""

    part: str  # such as `sheet Sales`
    reason: str
    detail: str


@dataclass(frozen=True)
class Page:
    """An article before parsing."""

    document: Document
    html: str
    text: str | None = None  # its prose, where the wiki gave it
    images: dict[str, str] = field(default_factory=dict)  # those that came with it: a blob's hash by `ArticleImage.key`
    whole: bool = True  # False if the dump keeps only the article's tables
    left_out: tuple[LeftOut, ...] = ()


@dataclass(frozen=True)
class Lead:
    """What the top of an article says about the kind of thing that it describes."""

    description: str = ""  # its short description, such as `Town in Norway`
    infobox_kinds: tuple[str, ...] = ()  # the names of its infobox's template and classes, such as `settlement`
    infobox_labels: tuple[str, ...] = ()  # the labels of that infobox's rows, such as `Mayor`
    definite: bool = False  # its first sentence puts "the" before its name


@dataclass(frozen=True)
class Article:
    """An article's data tables, and the numbers of its charts."""

    document: Document
    tables: tuple[Table, ...]
    infobox: tuple[str, ...] = ()  # the text of each of its rows
    refused: tuple[tuple[str, str], ...] = ()  # the section of each table beyond the limits, and the limit
    charts: tuple[Table, ...] = ()  # numbered on from the tables
    lead: Lead = Lead()
    left_out: tuple[LeftOut, ...] = ()  # of its page

    @property
    def sources(self) -> tuple[Table, ...]:
        return self.tables + self.charts


@dataclass(frozen=True)
class TopicLabel:
    """An article's topic and subtopic in the taxonomy."""

    topic: str = OTHER
    subtopic: str = OTHER
