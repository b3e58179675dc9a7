"""An article's charts and data maps as files and records."""

from __future__ import annotations

import json
from dataclasses import dataclass
from typing import Literal

from vqaforge.errors import OnReject, Rejected
from vqaforge.figures.candidates import Candidates, image_item
from vqaforge.figures.download import LEGIBLE, UNKNOWN
from vqaforge.figures.recognise import recognise
from vqaforge.figures.record import FigureRecord, LegendEntry, credit_fields
from vqaforge.figures.redraw import picture_of_chart
from vqaforge.images.decode import decode_image, to_png
from vqaforge.images.legend import with_legend
from vqaforge.pages.figures import DrawnChart, Figure
from vqaforge.questions.question import Credit
from vqaforge.sections import FigureSettings
from vqaforge.sources.live.credit import ImageCredit
from vqaforge.store.blobs import Blobs, Folder


@dataclass
class Gallery:
    """Figures, and the blob behind each path that they name."""

    figures: list[FigureRecord]
    files: dict[str, str]


def make_gallery(
    found: Candidates, settings: FigureSettings, blobs: Blobs, on_reject: OnReject, *, drawings: bool = False
) -> Gallery:
    """The candidates that are charts or data maps, each once. With `drawings`, also those that may be diagrams."""
    folder, document, figures = Folder("figures", blobs), Credit.of(found.document), found.figures
    gallery = Gallery([], folder.files)
    verdicts = recognise(
        ((one.picture.name, blobs.get(one.blob or "")) for one in figures), settings, drawings=drawings
    )
    for figure, seen in zip(figures, verdicts, strict=True):
        if isinstance(seen, Rejected):
            on_reject(image_item(figure), seen)
        elif seen.kind == "other":
            on_reject(image_item(figure), Rejected("not-a-chart", seen.rule or f"with probability {seen.score:.2f}"))
        elif seen.copy_of is not None:
            on_reject(image_item(figure), Rejected("repeated-image", f"of {figures[seen.copy_of].picture.name}"))
        else:
            credit = found.credits.get(figure.picture.key, UNKNOWN)
            record = _pictured(figure, seen.kind, document, credit, folder)
            gallery.figures.append(record.model_copy(update={"diagram": seen.doubtful}))
    for chart in found.charts:
        try:
            gallery.figures.append(_drawn(chart, document, folder))
        except Rejected as rejected:
            on_reject(f"a chart under {' > '.join(chart.section) or 'the lead'}", rejected)
    return gallery


def _pictured(
    figure: Figure, kind: Literal["chart", "map"], document: Credit, credit: ImageCredit, folder: Folder
) -> FigureRecord:
    image = decode_image(folder.blobs.get(figure.blob or ""))
    return FigureRecord(
        document=document,
        kind=kind,
        name=figure.picture.name,
        file=folder.add(to_png(with_legend(image, figure.legend)), "png"),
        data=None,
        redrawn=False,
        legible=max(image.size) >= LEGIBLE,
        section=figure.section,
        caption=figure.caption,
        legend=tuple(LegendEntry(colour=entry.colour, text=entry.text) for entry in figure.legend),
        **credit_fields(credit),
    )


def _drawn(chart: DrawnChart, document: Credit, folder: Folder) -> FigureRecord:
    """It is part of the article, and so under the article's licence."""
    png, redrawn = picture_of_chart(chart)
    table = chart.table
    if png is None and table is None:
        raise Rejected("chart-unreadable", "the page holds neither its picture nor numbers in a form that is read")
    return FigureRecord(
        document=document,
        kind="chart",
        name=None,
        file=folder.add(png, "png") if png else None,
        data=folder.add(json.dumps(table.to_data(), ensure_ascii=False).encode(), "json") if table else None,
        redrawn=redrawn,
        legible=png is not None,
        section=chart.section,
        caption=table.caption if table else None,
        legend=(),
        **credit_fields(ImageCredit(None, document.license, None, document.url, True if document.license else None)),
    )
