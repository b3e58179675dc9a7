"""The confirm stage: the describer says whether each picture is a chart, and what it shows."""

from __future__ import annotations

from functools import partial

from vqaforge.questions.written.describe import confirm_figure
from vqaforge.release.figures import Gallery
from vqaforge.tasks.engine.build import Build
from vqaforge.tasks.engine.stage import Stage, Work
from vqaforge.tasks.wiki.classify import CLASSIFY
from vqaforge.tasks.wiki.guess import GUESS
from vqaforge.tasks.wiki.recognise import RECOGNISE


def _confirm(work: Work, gallery: Gallery) -> Gallery | None:
    jobs = {
        at: partial(confirm_figure, figure, work.blobs.get(gallery.files[figure.file]), work.asker, work.prompts)
        for at, figure in enumerate(gallery.figures)
        if figure.name and figure.file
    }
    confirmed = work.each(jobs, lambda at: f"image {gallery.figures[at].name}")
    figures = [confirmed.get(at, one) for at, one in enumerate(gallery.figures) if at in confirmed or at not in jobs]
    work.kept = len(figures)
    files = {path: gallery.files[path] for figure in figures for path in (figure.file, figure.data) if path}
    return Gallery(figures, files) if figures else None


CONFIRM = Stage(
    "confirm",
    "images",
    Gallery,
    _confirm,
    (RECOGNISE,),
    among=(CLASSIFY, GUESS),
    prompts=("confirm_chart",),
    code=("questions/written", "figures/record.py"),
    light=True,
)


def confirm(build: Build) -> None:
    """Only where a writer can ask about pictures."""
    if build.recipe.confirms:
        build.run(CONFIRM)
