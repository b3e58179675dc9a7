"""The tabulate stage: the numbers of each pictured chart, where two readings and OCR agree."""

from __future__ import annotations

from functools import partial

from vqaforge.figures.gallery import Gallery
from vqaforge.figures.tabulate import ReadChart
from vqaforge.figures.tabulate import tabulate as read_twice
from vqaforge.tasks.build import Build
from vqaforge.tasks.confirm import CONFIRM
from vqaforge.tasks.stage import Stage, Work

Readings = dict[str, ReadChart]  # by the figure's file


def _tabulate(work: Work, gallery: Gallery) -> Readings | None:
    """A chart that is turned away here is still a source, of questions without a proof."""
    charts = {
        figure.file: figure.name
        for figure in gallery.figures
        if figure.name and figure.file and figure.kind == "chart" and not figure.diagram and not figure.unreadable
    }
    jobs = {file: partial(read_twice, work.blobs.get(gallery.files[file]), work.asker, work.prompts) for file in charts}
    readings = work.each(jobs, lambda file: f"image {charts[file]}")
    work.kept = len(readings)
    return readings or None


TABULATE = Stage(
    "tabulate",
    "images",
    Readings,
    _tabulate,
    (CONFIRM,),
    prompts=("read_chart", "reread_chart"),
    code=("figures", "images/ocr.py", "ocr/engine.py", "images/decode.py", "pages"),
    packages=("rapidocr",),
    smallest_shard=1,
)


def tabulate(build: Build) -> None:
    """Only where questions are proved."""
    if CONFIRM.name in build.done and build.recipe.writing.style == "proved":
        build.run(TABULATE)
