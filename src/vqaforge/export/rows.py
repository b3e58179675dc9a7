"""Questions, sources and images as flat rows, which the tabular formats share."""

from __future__ import annotations

import json
from typing import Any

from vqaforge.export.selection import Selection
from vqaforge.release.images import ImageQuestion, ImageRecord
from vqaforge.release.question import EvidenceRef, Question
from vqaforge.tables.markdown import table_markdown

Row = dict[str, Any]
# A column's type is `string`, `int64`, `bool` or `image`; a list of one type; or a dictionary of them.
Columns = dict[str, Any]


def strings(names: str) -> Columns:
    """Columns of text."""
    return dict.fromkeys(names.split(), "string")


_NESTED = ("difficulty", "proof")
_IMAGE_CREDIT = strings("title url page author license license_url")
CHOICE: Columns = {
    **strings("id split question"),
    "options": ["string"],
    **strings("answer explanation topic subtopic pair_type skill check title url"),
    "revision": "int64",
    **strings("license difficulty proof"),
}
OPEN: Columns = {
    **strings("id split question"),
    "answers": ["string"],
    **strings("explanation answer_source"),
    "evidence_types": ["string"],
    "operations": ["string"],
    **strings("check arithmetic image_id"),
    **_IMAGE_CREDIT,
}
_MAKING: Columns = {"origin": "string", "redrawn": "bool", "legend_added": "bool"}
MAKINGS: Columns = {name: [kind] for name, kind in _MAKING.items()}
SOURCE: Columns = {
    **strings("name kind"),
    **_MAKING,
    **strings("label caption html markdown data picture page author license license_url"),
}
IMAGE: Columns = {
    **strings("id split family name language"),
    "width": "int64",
    "height": "int64",
    **_IMAGE_CREDIT,
    "text": "string",
}


def question_columns(selection: Selection) -> Columns:
    """Those of `question_row`."""
    return OPEN if selection.of_images else CHOICE


def question_row(selection: Selection, one: Question | ImageQuestion) -> Row:
    """With the credit of its article or its image. `difficulty` and `proof` are JSON."""
    if isinstance(one, ImageQuestion):
        fields = selection.images[one.image_id].model_dump(include=set(_IMAGE_CREDIT)) | one.model_dump(mode="json")
    else:
        fields = one.model_dump(mode="json")
        nested = {name: fields[name] and json.dumps(fields[name], ensure_ascii=False) for name in _NESTED}
        fields |= fields["document"] | nested
    return {name: fields[name] for name in question_columns(selection)}


def source_row(selection: Selection, one: Question, source: EvidenceRef) -> Row:
    """A table in two forms, the data of its proof as JSON, and the credit of one of the page's pictures."""
    row: Row = dict.fromkeys(SOURCE) | source.model_dump(include=set(SOURCE))
    row["data"] = source.data and selection.read(source.data).decode()
    if source.kind == "table":
        html = selection.read(source.file)
        row |= {"html": html.decode(), "markdown": table_markdown(html)}
    return row | making(selection, one, source) | picture_credit(selection, one, source)


def making(selection: Selection, one: Question, source: EvidenceRef) -> Row:
    """Whether vqaforge drew a source from a table or from a chart's numbers, or added a legend to its picture."""
    figure = selection.figures.get((one.document.title, source.picture)) if source.picture else None
    return {"origin": source.origin, "redrawn": source.redrawn, "legend_added": bool(figure and figure.legend)}


def makings(selection: Selection, one: Question | ImageQuestion) -> Row:
    """That for a format without a record of each source, as lists in the order of the sources."""
    if isinstance(one, ImageQuestion):
        return {}
    return {name: [making(selection, one, source)[name] for source in one.evidence] for name in _MAKING}


def picture_credit(selection: Selection, one: Question, source: EvidenceRef) -> Row:
    """Nothing for a source that is under its article's licence."""
    if not source.picture:
        return {}
    if not (figure := selection.figures.get((one.document.title, source.picture))):
        return {"page": None, "author": None, "license": "unknown", "license_url": None}
    return {"page": figure.source, **figure.model_dump(include={"author", "license", "license_url"})}


def image_row(selection: Selection, image: ImageRecord) -> Row:
    """`text` is its OCR, a line to a line."""
    lines = selection.release.text(image).lines()
    fields = image.model_dump() | {"text": "\n".join(" ".join(word.text for word in line) for line in lines)}
    return {name: fields[name] for name in IMAGE}


def integer_id(id_: str) -> int:
    """A question's id where a number is needed. It has 52 bits, which every reader of JSON keeps exactly."""
    return int(id_[:13], 16)
