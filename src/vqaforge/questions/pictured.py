"""An article's pictures of charts and maps as sources of questions."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace

from vqaforge.charts.reading.tabulate import ReadChart
from vqaforge.core.document import Article, Document
from vqaforge.core.errors import OnReject, Rejected
from vqaforge.questions.meaning.by_vocabulary import read_meaning
from vqaforge.questions.naming import TableName, quoted
from vqaforge.questions.source import Source
from vqaforge.recipe.vocabulary import Vocabulary
from vqaforge.release.figures import FigureRecord, Gallery

_LONGEST_LABEL = 120
_OPENING_WORDS = 12


@dataclass(frozen=True)
class PictureSource:
    """A picture that the describer has confirmed as a chart, a map or a diagram."""

    index: int  # numbered on from the article's other sources
    figure: FigureRecord
    blob: str
    label: str
    phrase: str  # how a question calls it
    read: ReadChart | None  # its numbers, where two readings agree
    document: Document
    vocabulary: Vocabulary

    @property
    def description(self) -> str:
        return f"{self.label}. {self.figure.description}"

    def source(self) -> Source | None:
        if self.read is None:
            return None
        table = replace(self.read.table, index=self.index)
        meaning = read_meaning(table, self.document, self.vocabulary)
        return Source(table, TableName(self.label), meaning, self.vocabulary, language=self.document.language)


def pictured_sources(
    article: Article,
    gallery: Gallery | None,
    readings: Mapping[str, ReadChart] | None,
    vocabulary: Vocabulary,
    on_reject: OnReject,
) -> dict[int, PictureSource]:
    """Return the pictures that a reader could find and make out, by index. `readings` are by the figure's file."""
    figures = [figure for figure in (gallery.figures if gallery else ()) if figure.name and figure.file]
    names = [_names(figure) for figure in figures]
    uses = Counter(phrase for options in names for _, phrase in options)
    sources = {}
    for index, (figure, options) in enumerate(zip(figures, names, strict=True), len(article.sources)):
        assert gallery and figure.file
        name = next((option for option in options if uses[option[1]] == 1), None)
        if figure.unreadable:
            on_reject(f"image {figure.name}", Rejected("illegible", "the describer cannot make out its labels"))
        elif name is None:
            on_reject(f"image {figure.name}", Rejected("image-unnamed", "no title, caption or heading singles it out"))
        else:
            read = (readings or {}).get(figure.file)
            sources[index] = PictureSource(
                index, figure, gallery.files[figure.file], *name, read, article.document, vocabulary
            )
    return sources


def _names(figure: FigureRecord) -> list[tuple[str, str]]:
    """List the labels and phrases by which a reader of the article could find a figure, the best first."""
    noun, names = "diagram" if figure.diagram else figure.kind, []
    caption = " ".join((figure.caption or "").split()).rstrip(".")
    if 0 < len(caption) <= _LONGEST_LABEL:
        names.append((caption, f"the {noun} captioned {quoted(caption)}"))
    if figure.title:
        names.append((figure.title, f"the {noun} titled {quoted(figure.title)}"))
    if len(caption) > _LONGEST_LABEL:
        opening = " ".join(re.split(r"(?<=\w\w)[.;:] ", caption)[0].split()[:_OPENING_WORDS])[:_LONGEST_LABEL]
        names.append((opening, f"the {noun} whose caption begins {quoted(opening)}"))
    if figure.section:
        names.append((figure.section[-1], f"the {noun} under {quoted(figure.section[-1])}"))
    else:
        names.append((figure.document.title, f"the {noun} in the article's introduction"))
    return names
