"""An article's pictures of charts and maps as sources of questions."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from vqaforge.charts.reading.tabulate import ReadChart
from vqaforge.core.document import Article, Document
from vqaforge.core.errors import OnReject, Rejected
from vqaforge.core.geometry import Box
from vqaforge.proof.data import Data
from vqaforge.questions.algebra import Side
from vqaforge.questions.draft import Evidence, Extract, PagePicture
from vqaforge.questions.field import Field
from vqaforge.questions.meaning.by_vocabulary import read_meaning
from vqaforge.questions.naming import TableName, quoted
from vqaforge.questions.plotted import PlottedTable
from vqaforge.questions.source import Source, Spellings
from vqaforge.recipe.vocabulary import Vocabulary
from vqaforge.release.figures import FigureRecord, Gallery

_LONGEST_LABEL = 120
_OPENING_WORDS = 12
Readings = dict[str, PlottedTable | ReadChart]  # by the figure's file


@dataclass(frozen=True)
class PictureSource:
    """A picture of a chart, a map or a diagram that a reader of the article could find and make out."""

    index: int  # numbered on from the article's other sources
    figure: FigureRecord
    blob: str
    label: str
    phrase: str  # how a question calls it
    read: PlottedTable | ReadChart | None  # its numbers, if they are known

    @property
    def description(self) -> str:
        return ". ".join(filter(None, (self.label, self.figure.description)))

    @property
    def full_phrase(self) -> str:
        """How a question calls it if nothing else says what the question is about."""
        title, is_by_heading = self.figure.document.title, self.label in self.figure.section[-1:]
        return f"{self.phrase} in the article {quoted(title)}" if is_by_heading else self.phrase

    @property
    def stands_in_for(self) -> int | None:
        """The index of the page's table that it plots."""
        return self.read.table if isinstance(self.read, PlottedTable) else None

    @property
    def lookalikes(self) -> tuple[int, ...]:
        """The indexes of other tables that it fits as well."""
        return self.read.lookalikes if isinstance(self.read, PlottedTable) else ()

    def evidence(self) -> Evidence:
        """Show the picture without its numbers."""
        assert self.figure.name and self.figure.file
        picture = PagePicture(self.figure.name, self.figure.file, self.blob, self.figure.caption)
        return Evidence(self.index, self.label, Data((), ()), picture=picture)


@dataclass(frozen=True)
class PlottedCells:
    """The cells of a source that a picture shows."""

    picture: PictureSource
    source: Source
    key: Field
    errors: dict[Field, float]  # for each column that it plots, how far a reading may be off
    boxes: dict[int, dict[str, Box]]  # for each row that it plots, around the mark of each column

    @classmethod
    def of(cls, picture: PictureSource, source: Source) -> PlottedCells:
        read, fields = picture.read, {field.place: field for field in source.fields}
        assert read
        if isinstance(read, PlottedTable):
            key, errors, rows = read.key, dict(zip(read.columns, read.errors, strict=True)), read.rows
        else:
            key, errors, rows = 0, dict(enumerate(read.errors[1:], 1)), tuple(range(len(read.table.rows)))
        marks = dict(zip(rows, read.boxes, strict=False))
        entity_rows = (at for at in range(len(source.table.rows)) if at not in source.table.summary_rows)
        boxes = {
            row: {fields[one].id: box for one, box in zip(errors, marks.get(at, ()), strict=False) if box}
            for row, at in enumerate(entity_rows)
            if at in rows
        }
        return cls(picture, source, fields[key], {fields[at]: errors[at] for at in errors if at in fields}, boxes)

    @property
    def rows(self) -> tuple[int, ...]:
        return tuple(self.boxes)

    @property
    def shows_other_rows(self) -> bool:
        """Whether the picture also has rows that are no entities, such as a total or a remainder."""
        read = self.picture.read
        assert read
        return len(read.rows if isinstance(read, PlottedTable) else read.table.rows) > len(self.rows)

    def side(self, name: str) -> Side:
        return Side(name, self.source, self.key, self.rows, picture=self.picture.index)

    def evidence(self, spellings: Spellings) -> Evidence:
        """Show the picture, with the source's numbers for the proof."""
        bare, table = self.picture.evidence(), self.picture.stands_in_for
        assert bare.picture
        data = self.source.data(spellings, (self.key, *self.errors), self.rows)
        plotted = () if table is None else (table, *self.source.continued, *self.picture.lookalikes)
        return replace(
            bare,
            data=data,
            picture=replace(bare.picture, boxes=tuple(self.boxes.values())),
            uncertainty=self.source.uncertainty(data, self.rows),
            continued=plotted,
            extract=Extract(self.key.id, self.rows, {}),
            errors={field.id: error for field, error in self.errors.items()},
        )


def with_pictures(
    sources: Mapping[int, Source], pictures: Iterable[PictureSource], document: Document, vocabulary: Vocabulary
) -> dict[int, Source]:
    """Add each picture whose numbers are known. One that plots a table has that table's very source."""
    every = dict(sources)
    for picture in {one.index: one for one in pictures}.values():
        if isinstance(picture.read, ReadChart):
            caption = picture.read.table.caption or picture.figure.caption
            table = replace(picture.read.table, index=picture.index, caption=caption, section=picture.figure.section)
            meaning = read_meaning(table, document, vocabulary)
            every[picture.index] = Source(table, TableName(picture.label), meaning, vocabulary, (), document.language)
        elif picture.read and picture.read.table in sources:
            every[picture.index] = sources[picture.read.table]
    return every


def pictured_sources(
    article: Article, gallery: Gallery | None, readings: Readings | None, on_reject: OnReject
) -> list[PictureSource]:
    """Return the pictures that a reader could find and make out, and whose numbers or subject are known."""
    figures = [figure for figure in (gallery.figures if gallery else ()) if figure.name and figure.file]
    reads = [(readings or {}).get(figure.file or "") for figure in figures]
    names = list(map(_names, figures, reads))
    uses = Counter(phrase for options in names for _, phrase in options)
    sources = []
    for index, (figure, read, options) in enumerate(zip(figures, reads, names, strict=True), len(article.sources)):
        assert gallery and figure.file
        name = next((option for option in options if uses[option[1]] == 1), None)
        if figure.unreadable:
            on_reject(f"image {figure.name}", Rejected("illegible", "the describer cannot make out its labels"))
        elif not read and figure.description is None:
            on_reject(f"image {figure.name}", Rejected("needs-model", "its numbers are not known: pass --model"))
        elif name is None:
            on_reject(f"image {figure.name}", Rejected("image-unnamed", "no title, caption or heading singles it out"))
        else:
            sources.append(PictureSource(index, figure, gallery.files[figure.file], *name, read))
    return sources


def _names(figure: FigureRecord, read: PlottedTable | ReadChart | None) -> list[tuple[str, str]]:
    """List the labels and phrases by which a reader of the article could find a figure, the best first."""
    noun, names = "diagram" if figure.diagram else figure.kind, []
    caption = " ".join((figure.caption or "").split()).rstrip(".")
    if 0 < len(caption) <= _LONGEST_LABEL:
        names.append((caption, f"the {noun} captioned {quoted(caption)}"))
    if title := figure.title or (read.table.caption if isinstance(read, ReadChart) else None):
        names.append((title, f"the {noun} titled {quoted(title)}"))
    if len(caption) > _LONGEST_LABEL:
        opening = " ".join(re.split(r"(?<=\w\w)[.;:] ", caption)[0].split()[:_OPENING_WORDS])[:_LONGEST_LABEL]
        names.append((opening, f"the {noun} whose caption begins {quoted(opening)}"))
    if figure.section:
        names.append((figure.section[-1], f"the {noun} under {quoted(figure.section[-1])}"))
    else:
        names.append((figure.document.title, f"the {noun} in the article's introduction"))
    return names
