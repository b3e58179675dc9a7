"""One of an article's own charts or data maps as a release holds it: one line of figures.jsonl."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal

from vqaforge.core.records import Record, omitted
from vqaforge.net.image_credit import ImageCredit
from vqaforge.release.question import Credit


class LegendEntry(Record):
    colour: str
    text: str


class FigureRecord(Record):
    """A chart or a data map. Paths are relative to the release."""

    document: Credit
    kind: Literal["chart", "map"]
    name: str | None  # of its file on the wiki; None for a chart that the page draws from numbers
    file: str | None  # a PNG; None if its numbers are too many to draw
    data: str | None  # its numbers, where the page holds them
    redrawn: bool  # the picture is ours, from those numbers
    legible: bool  # False where only a thumbnail was to be had
    section: tuple[str, ...]
    caption: str | None
    legend: tuple[LegendEntry, ...]
    author: str | None
    license: str  # `unknown` where the wiki was not asked, or does not say
    license_url: str | None
    free: bool | None
    source: str | None  # the file's page on the wiki
    # What the describer sees in a picture, in a build with a model.
    title: str | None = omitted()
    description: str | None = omitted()
    diagram: bool = omitted(False)  # a field's own kind, which plots no numbers
    unreadable: bool = omitted(False)


def credit_fields(credit: ImageCredit) -> dict[str, Any]:
    terms = {"license": credit.license or "unknown", "license_url": credit.license_url, "free": credit.free}
    return {"author": credit.author, **terms, "source": credit.page}


@dataclass
class Gallery:
    """Figures, and the blob behind each path that they name."""

    figures: list[FigureRecord]
    files: dict[str, str]
    originals: dict[str, str] = field(default_factory=dict)  # by a picture's path, the blob that it was made from
