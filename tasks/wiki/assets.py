"""The assets stage: every image of the articles that get snapshots, with its author and licence."""

from __future__ import annotations

from vqaforge.core.document import Page
from vqaforge.core.errors import Rejected
from vqaforge.tasks.engine.build import Build
from vqaforge.tasks.engine.stage import Stage, Work
from vqaforge.tasks.wiki.download import run_online
from vqaforge.tasks.wiki.read import READ
from vqaforge.tasks.wiki.select import SELECT
from vqaforge.wiki.figures.download import Downloader, Held, Need
from vqaforge.wiki.online import Services
from vqaforge.wiki.pages.pictures import pictures_in

ASSETS = Stage(
    "assets",
    "images",
    dict[str, Held],
    needs=(READ,),
    among=(SELECT,),
    settings=lambda recipe: recipe.figures.non_free,
    code=("figures", "sources", "pages"),
)
_USUAL_WIDTH = 250  # of an image whose width the page does not state


def gather_assets(build: Build) -> None:
    """Those that came with each page, and with a contact the rest."""
    run_online(build, ASSETS, _assets)


def _assets(services: Services, work: Work, page: Page) -> dict[str, Held] | None:
    needs = [
        Need(picture, blob := page.images.get(key), None if blob else picture.width or _USUAL_WIDTH)
        for key, picture in pictures_in(page.html).items()
    ]
    skipped = Rejected("image-skipped", "it is not in the input, so the snapshot has a blank in its place")
    results = [Held(need.picture.name, need.blob) if need.blob else skipped for need in needs]
    if services.wikis:
        downloader = Downloader(services.wikis, work.recipe.figures, work.blobs.put)
        results = downloader.obtain(page.document, needs)
        work.again = downloader.failed or services.wikis.unanswered
    held = {}
    for need, result in zip(needs, results, strict=True):
        if isinstance(result, Rejected):
            work.reject(f"image {need.picture.name}", result)
        else:
            held[need.picture.key] = result
    work.kept = len(held)
    return held or None
