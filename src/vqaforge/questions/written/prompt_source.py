"""One source as the writer is shown it: a table of the page's, a part of one, a chart or a picture."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from random import Random

from vqaforge.core.document import Article
from vqaforge.core.errors import Rejected
from vqaforge.llm.call import Part
from vqaforge.llm.prompts import quote
from vqaforge.questions.algebra import Side
from vqaforge.questions.draft import Evidence
from vqaforge.questions.evidence_files import evidence_file
from vqaforge.questions.field import Field
from vqaforge.questions.forms import plain_chart
from vqaforge.questions.joins import Join
from vqaforge.questions.naming import quoted
from vqaforge.questions.pictured import PictureSource, PlottedCells
from vqaforge.questions.source import Source, Spellings
from vqaforge.questions.views import View, page_table
from vqaforge.questions.written.material import source_parts
from vqaforge.store.blobs import Blobs


@dataclass(frozen=True)
class PromptSource:
    evidence: Evidence
    phrase: str  # how an English question calls it
    source: Source | None = None  # None for a picture without numbers
    side: Side | None = None  # the rows that a table shows

    @property
    def fields(self) -> list[Field]:
        """The columns of its data."""
        fields = {one.id: one for one in (self.source.fields if self.source else ())}
        return [fields[column] for column in self.evidence.data.columns]

    def parts(self, name: str, article: Article, blobs: Blobs, *, with_data: bool) -> list[Part]:
        """Return what the source's reader sees and, `with_data`, the data that a query would run on."""
        evidence, picture = self.evidence, self.evidence.picture
        content = evidence_file(evidence, article, blobs)
        parts = source_parts(name, evidence.label, picture.caption if picture else None, evidence.kind, content)
        if with_data and self.source:
            errors = {"errors": evidence.errors} if any(evidence.errors.values()) else {}
            alike = {"lookalikes": True} if self.source.name.qualifier != "" else {}
            columns = {one.id: _header(one) for one in self.fields}
            about = {"table": name, "columns": columns, **errors, **alike}
            parts.append(quote("data", {**about, "rows": evidence.data.rows}))
        return parts

    def narrowed(self, columns: Collection[str], title: str) -> PromptSource:
        """Cut a part of a divided table down to these columns, since another might give the answer away."""
        if not self.side or not self.side.divided or not (fields := self._beside(self.side.key, columns)):
            return self
        return composed_source(self.side, fields, title)

    def as_chart(self, columns: Collection[str], title: str, rng: Random) -> PromptSource:
        """Redraw a table as a chart of these columns, if it can be drawn."""
        if self.side is None or self.evidence.kind != "table":
            return self
        return _drawn(self.side, [one for one in self.fields if one.id in columns], title, rng) or self

    def _beside(self, key: Field, columns: Collection[str]) -> list[Field]:
        return [one for one in self.fields if one.id in columns and one is not key]


def prompt_source_of(
    source: Source | None, picture: PictureSource | None, join: Join | None, title: str, rng: Random
) -> PromptSource:
    """Prepare a whole source for the writer. `join` leads from it to the other, and respells their common names."""
    spellings: Spellings = {join.a_key: join.a_names} if join else {}
    if picture:
        return _of_picture(picture, source, spellings)
    assert source
    side = Side("a", source, source.key or source.fields[0], tuple(range(source.size)), spellings)
    if source.table.form != "table":
        measures = [field for field in source.fields if field.column.role == "measure"]
        for count in (3, 2, 1):
            if drawn := _drawn(side, [source.fields[0], *measures[:count]], title, rng):
                return drawn
        raise Rejected("chart-unreadable", f"the chart {quoted(source.name.title)} cannot be drawn legibly")
    if source.continued or not source.table.regular:  # no one table of the page holds just these rows
        return composed_source(side, [field for field in source.fields if field is not side.key], title)
    return PromptSource(page_table(side), source.name.phrase("table"), source, side)


def composed_source(side: Side, fields: Sequence[Field], title: str) -> PromptSource:
    """Show the key and these columns of a side as a table of their own."""
    return PromptSource(View(side, fields, title).table(), side.source.name.phrase("table"), side.source, side)


def _drawn(side: Side, fields: Sequence[Field], title: str, rng: Random) -> PromptSource | None:
    keys = [field for field in fields if field.column.role != "measure"]
    if len(keys) != 1 or len(set((side := replace(side, key=keys[0])).keys)) < len(side.rows):
        return None
    evidence = plain_chart(View(side, [field for field in fields if field is not side.key], title), rng)
    return PromptSource(evidence, side.source.name.phrase("chart"), side.source) if evidence else None


def _of_picture(picture: PictureSource, source: Source | None, spellings: Spellings) -> PromptSource:
    evidence = PlottedCells.of(picture, source).evidence(spellings) if source else picture.evidence()
    return PromptSource(evidence, picture.phrase, source)


def _header(one: Field) -> str:
    unit = one.column.unit if one.numbers and one.column.unit not in re.split(r"[ ()]", one.column.name) else None
    unread = " [null in some cells that may hold any value: use only named rows]" if one.unread else ""
    merged = " [some cells span several rows, and the answer must not depend on those]" if one.merged_rows else ""
    return one.column.name + (f" [{unit}]" if unit else "") + unread + merged
