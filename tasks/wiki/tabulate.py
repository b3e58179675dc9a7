"""The tabulate stage: the numbers of each pictured chart, where two readings and OCR agree."""

from __future__ import annotations

from functools import partial

from vqaforge.charts.reading.tabulate import ReadChart
from vqaforge.charts.reading.tabulate import tabulate as read_twice
from vqaforge.release.figures import Gallery
from vqaforge.tasks.engine.build import Build
from vqaforge.tasks.engine.stage import Stage, Work
from vqaforge.tasks.wiki.confirm import CONFIRM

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
