"""The download stage: a legible picture of each figure, with its author and licence."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TypeVar

from vqaforge.core.errors import Rejected
from vqaforge.imaging.decode import decode_image
from vqaforge.tasks.engine.build import Build
from vqaforge.tasks.engine.stage import AGAIN, Stage, Work
from vqaforge.tasks.wiki.figures import FIGURES
from vqaforge.wiki.figures.candidates import Candidates
from vqaforge.wiki.figures.download import PASSING, Downloader
from vqaforge.wiki.online import Services

T = TypeVar("T")
DOWNLOAD = Stage(
    "download",
    "images",
    Candidates,
    needs=(FIGURES,),
    settings=lambda recipe: (recipe.figures.classifier, recipe.figures.non_free),
    code=("figures", "sources", "pages"),
)


def run_online(build: Build, stage: Stage[T], run: Callable[..., T | None]) -> None:
    """Run a stage in the flow's own process, so that one client keeps to the wiki's rate limit.

    `run` takes the run's `Services` before its `Work`.
    """
    online = build.services.online
    build.run(replace(stage, run=partial(run, build.services)), [bool(online.contact), online.api], here=True)
    done = build.done[stage.name]
    if not done.report.reasons[PASSING] and any(ref.key.startswith(AGAIN) for ref in done.results):
        build.go_without("the credits or the larger copies of some images", "A download failed.")


def download(build: Build) -> None:
    """Download, and say how much failed for now."""
    run_online(build, DOWNLOAD, _download)
    if failed := build.done[DOWNLOAD.name].report.reasons[PASSING]:
        build.warn(f"{failed:,} of the images could not be downloaded. The next build tries them again.")


def _download(services: Services, work: Work, found: Candidates) -> Candidates | None:
    def width_of(blob: str) -> int:
        try:
            return decode_image(work.blobs.get(blob)).width
        except Rejected:
            return 0

    if services.wikis:
        downloader = Downloader(services.wikis, work.recipe.figures, work.blobs.put)
        found = downloader.complete(found, width_of, work.reject)
        work.again = downloader.failed or services.wikis.unanswered
    work.kept = len(found)
    return found or None
