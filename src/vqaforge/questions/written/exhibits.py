"""The two sources of a pair, as the writer gets them."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from random import Random

from vqaforge.core.document import Article
from vqaforge.core.errors import Rejected
from vqaforge.core.table import Value
from vqaforge.llm.call import Part
from vqaforge.llm.prompts import quote
from vqaforge.proof.data import Data
from vqaforge.questions.draft import Evidence, PagePicture
from vqaforge.questions.field import Field
from vqaforge.questions.finish import shown
from vqaforge.questions.joins import Join
from vqaforge.questions.naming import quoted
from vqaforge.questions.pictured import Pictured
from vqaforge.questions.source import Source
from vqaforge.questions.views import Presenter, View
from vqaforge.questions.written.material import source_parts
from vqaforge.store.blobs import Blobs

Spellings = Mapping[Field, Sequence[Value]]
_MARK = r"(?:\b(?:the |source |table |chart |map )+)?\[{name}\](?: (?:table|chart|map)\b)?"


@dataclass(frozen=True)
class Exhibit:
    """One source of a pair."""

    evidence: Evidence
    phrase: str  # how an English question calls it
    source: Source | None = None  # None for a picture without numbers
    spellings: Spellings = field(default_factory=dict)

    def parts(self, name: str, article: Article, blobs: Blobs, *, with_data: bool) -> list[Part]:
        """What its reader sees, and perhaps the data that a query would run on."""
        evidence, picture = self.evidence, self.evidence.picture
        content = shown(evidence, article, blobs)
        parts = source_parts(name, evidence.label, picture.caption if picture else None, evidence.kind, content)
        if with_data and self.source:
            headers = {one.id: _header(one) for one in self.source.fields if one.id in evidence.data.columns}
            errors = {"errors": picture.errors} if picture and any(picture.errors.values()) else {}
            columns = {column: headers[column] for column in evidence.data.columns}
            parts.append(quote("data", {"table": name, "columns": columns, **errors, "rows": evidence.data.rows}))
        return parts

    def as_chart(self, columns: Sequence[str], presenter: Presenter) -> Exhibit:
        """A table drawn as a chart of these columns, if it can be and the dice say so."""
        if self.source is None or self.evidence.kind != "table":
            return self
        view = presenter.view(self.source, [one for one in self.source.fields if one.id in columns], self.spellings)
        return _of_view(view) if view.chart else self


def exhibit_of(source: Source | None, picture: Pictured | None, join: Join | None, rng: Random) -> Exhibit:
    """`join` leads from this source to the other, whose spelling of their common names it takes."""
    spellings: dict[Field, Sequence[Value]] = {f: f.names for f in (source.fields if source else ()) if f.is_entities}
    if join:
        spellings[join.a_key] = join.a_names
    if picture:
        return _of_picture(picture, source, spellings)
    assert source
    if source.table.form == "table":
        return _of_view(View(source, spellings))
    for count in (3, 2, 1):
        view = Presenter(rng, 1).view(source, [source.fields[0], *source.measures[:count]], spellings)
        if view.chart:
            return _of_view(view)
    raise Rejected("chart-unreadable", f"the chart {quoted(source.name.title)} cannot be drawn legibly")


def name_sources(text: str, exhibits: Sequence[Exhibit], *, english: bool) -> str:
    """With each source's name in the place of `[a]` and `[b]`."""
    phrases = {
        name: one.phrase if english else quoted(one.evidence.label) for name, one in zip("ab", exhibits, strict=True)
    }

    if phrases["a"] == phrases["b"]:
        raise Rejected("source-not-named", f"both sources would be called {phrases['a']}")

    def phrase(match: re.Match[str]) -> str:
        words = phrases[match[1].lower()]
        begins = re.search(r"(?:^|[.?!] )$", text[: match.start()])
        return words[0].upper() + words[1:] if begins else words

    return re.sub(_MARK.format(name="([ab])"), phrase, text, flags=re.IGNORECASE)


def _of_view(view: View) -> Exhibit:
    return Exhibit(view.evidence, view.name, view.source, view.spellings)


def _of_picture(picture: Pictured, source: Source | None, spellings: Spellings) -> Exhibit:
    figure = picture.figure
    assert figure.name and figure.file
    page = PagePicture(figure.name, figure.file, picture.blob, figure.caption, {})
    if source is None or picture.read is None:
        return Exhibit(Evidence(picture.index, picture.label, Data((), ()), picture=page), picture.phrase)
    errors = dict(zip(map(id, source.table.columns), picture.read.errors, strict=True))
    page = replace(page, errors={one.id: errors[id(one.column)] for one in source.fields if one.column.plotted})
    data = source.data(spellings)
    evidence = Evidence(picture.index, picture.label, data, picture=page, doubts=source.doubts(data))
    return Exhibit(evidence, picture.phrase, source, spellings)


def _header(one: Field) -> str:
    unit = one.column.unit if one.numbers and one.column.unit not in (None, *one.column.name.split()) else None
    unread = " [null in some cells that may hold any value: use only named rows]" if one.unread else ""
    return one.column.name + (f" [{unit}]" if unit else "") + unread
