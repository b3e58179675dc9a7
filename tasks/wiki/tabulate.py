"""The tabulate stage: the numbers of each pictured chart, where two readings and OCR agree."""

from __future__ import annotations

from functools import partial

from vqaforge.charts.reading.tabulate import ReadChart, read_chart_table
from vqaforge.release.figures import Gallery
from vqaforge.tasks.engine.output import Output
from vqaforge.tasks.engine.shard import Work
from vqaforge.tasks.engine.stage import StageRun, stage


@stage("images")
def tabulate(run: StageRun, galleries: Output[Gallery]) -> Output[dict[str, ReadChart]]:
    """Read the numbers of each article's charts, by file. An unread chart can still serve questions without a proof."""
    return run.map(_tabulate, galleries, prompts=["read_chart", "reread_chart"], shard_size=1)


def _tabulate(work: Work, gallery: Gallery) -> dict[str, ReadChart] | None:
    charts = {
        figure.file: figure.name
        for figure in gallery.figures
        if figure.name and figure.file and figure.kind == "chart" and not figure.diagram and not figure.unreadable
    }
    jobs = {
        file: partial(read_chart_table, work.blobs.get(gallery.files[file]), work.asker, work.prompts)
        for file in charts
    }
    readings = work.ask_each(jobs, lambda file: f"image {charts[file]}")
    work.kept = len(readings)
    return readings or None
