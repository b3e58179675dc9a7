"""The figures stage: an article's pictures that may be charts, and the charts that it draws from numbers."""

from __future__ import annotations

from dataclasses import replace

from vqaforge.core.document import Page
from vqaforge.core.errors import Rejected
from vqaforge.tasks.engine.build import Build
from vqaforge.tasks.engine.stage import Stage, Work
from vqaforge.tasks.wiki.extract import EXTRACT
from vqaforge.tasks.wiki.read import READ
from vqaforge.wiki.figures.candidates import Candidates, find_candidates, image_item

_SKIPPED = "image-skipped"
_TABLES_ONLY = "tables only"  # the stage's note on an article whose dump has no figures


def _figures(work: Work, page: Page) -> Candidates | None:
    found = find_candidates(page, work.recipe.figures, work.reject)
    pictures = work.recipe.figures.classifier != "none"
    if not work.given:
        for figure in found.figures:
            if not figure.blob:
                work.reject(image_item(figure), Rejected(_SKIPPED, "it is not in the input; --contact downloads it"))
        found = replace(found, figures=tuple(figure for figure in found.figures if figure.blob))
    work.kept, work.note = len(found), _TABLES_ONLY * (pictures and not page.whole)
    return found if found or (work.note and work.given) else None


FIGURES = Stage(
    "figures",
    "images",
    Candidates,
    _figures,
    (READ,),
    among=(EXTRACT,),
    settings=lambda recipe: recipe.figures.classifier,
    code=("pages", "figures/candidates.py", "images/screen.py"),
    light=True,
)


def figures(build: Build) -> None:
    """Find the figures. Without a contact, only those that came with the input go on."""
    online = build.services.wikis is not None
    build.run(FIGURES, online)
    done = build.done[FIGURES.name]
    missed = []
    if skipped := done.report.reasons[_SKIPPED]:
        missed.append(f"{skipped:,} {'image was' if skipped == 1 else 'images were'} skipped, not being in the input.")
    if bare := sum(ref.note == _TABLES_ONLY for ref in done.results):
        missed.append(f"The dump leaves out the images of {bare:,} of the articles.")
    if missed and not online:
        build.warn(f"{' '.join(missed)}\nPass --contact you@example.org to download them.")
