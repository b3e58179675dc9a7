"""The figures of a page that are worth a look, before any is downloaded or decoded."""

from __future__ import annotations

from dataclasses import dataclass, field

from vqaforge.errors import OnReject, Rejected
from vqaforge.images.screen import screen, screen_as_paper
from vqaforge.pages.figures import DrawnChart, Figure, find_figures
from vqaforge.pages.page import Document, Page
from vqaforge.sections import FigureSettings
from vqaforge.sources.live.credit import ImageCredit


@dataclass(frozen=True)
class Candidates:
    """An article's pictures that may be charts, and the charts that it draws from numbers."""

    document: Document
    figures: tuple[Figure, ...]
    charts: tuple[DrawnChart, ...]
    whole: bool  # False if the dump left the article's figures out
    credits: dict[str, ImageCredit] = field(default_factory=dict)  # by `Picture.key`, where the wiki was asked

    def __len__(self) -> int:
        return len(self.figures) + len(self.charts)


def find_candidates(page: Page, settings: FigureSettings, on_reject: OnReject) -> Candidates:
    """Those that pass the rules on size and file name."""
    figures, charts = find_figures(page)
    kept = []
    for figure in figures if settings.classifier != "none" else ():
        picture = figure.picture
        if why := ruled_out(picture.name, picture.width, picture.height, settings):
            on_reject(image_item(figure), Rejected("not-a-chart", why))
        else:
            kept.append(figure)
    return Candidates(page.document, tuple(kept), tuple(charts), page.whole)


def ruled_out(name: str, width: int | None, height: int | None, settings: FigureSettings) -> str | None:
    """Why an image is no chart, by the cheap rules that go with the classifier."""
    return screen_as_paper(name) if settings.classifier == "imagenet" else screen(name, width, height)


def image_item(figure: Figure) -> str:
    """How rejects name a picture."""
    return f"image {figure.picture.name}"
