"""The snapshot stage: the whole article as pictures, for each chosen question."""

from __future__ import annotations

import json
from dataclasses import replace
from functools import cache

from vqaforge.core.document import Article, Page
from vqaforge.core.errors import Rejected, VqaforgeError
from vqaforge.questions.finish import Finished
from vqaforge.release.manifest import content_hash
from vqaforge.tasks.engine.build import Build
from vqaforge.tasks.engine.code_version import INSTALL_ALIKE
from vqaforge.tasks.engine.stage import Stage, Work
from vqaforge.tasks.wiki.assets import ASSETS, gather_assets
from vqaforge.tasks.wiki.extract import EXTRACT
from vqaforge.tasks.wiki.filter import offered_by
from vqaforge.tasks.wiki.read import READ
from vqaforge.tasks.wiki.select import SELECT
from vqaforge.wiki.figures.download import Held
from vqaforge.wiki.snapshots.renderers import find_renderer

_PASSING = ("snapshot-timeout", "snapshot-failed")


def _snapshot(
    work: Work,
    page: Page,
    article: Article,
    finished: list[Finished],
    chosen: list[str],
    images: dict[str, Held] | None,
) -> list[Finished] | None:
    from vqaforge.wiki.snapshots.attach import Photographer

    renderer = _renderer(work.given["name"])
    if renderer.version != work.given["version"]:
        raise VqaforgeError(
            f"A worker has {renderer.name} {renderer.version}, not {work.given['version']}.", INSTALL_ALIKE
        )
    photographer = Photographer(page, article, images or {}, work.blobs, renderer, work.recipe.snapshots.seconds)
    pictured = []
    for one in finished:
        if content_hash(question := one.question) in chosen:
            try:
                pictured.append(photographer.attach(one))
            except Rejected as rejected:
                work.reject(question.part, rejected)
                work.again |= rejected.reason in _PASSING
    work.kept, work.note = len(pictured), json.dumps([content_hash(one.question) for one in pictured])
    return pictured or None


SNAPSHOT = Stage(
    "snapshot",
    "questions",
    list[Finished],
    _snapshot,
    wants=(ASSETS,),
    code=("snapshots", "pages", "images/decode.py", "data/snapshot.css"),
    packages=("pillow", "nh3"),
    smallest_shard=1,
)
_renderer = cache(find_renderer)


def finished_by(build: Build) -> Stage[list[Finished]]:
    """The stage whose questions are released."""
    return SNAPSHOT if build.recipe.snapshots.enabled else offered_by(build)


def snapshot(build: Build, chosen: set[str]) -> tuple[set[str], dict[str, str] | None]:
    """The content hashes of the questions as they will be released, and what the manifest says of the renderer."""
    if not build.recipe.snapshots.enabled:
        return chosen, None
    renderer = find_renderer(build.recipe.snapshots.renderer)
    gather_assets(build)
    stage = replace(SNAPSHOT, needs=(READ, EXTRACT, offered_by(build), SELECT))
    build.run(stage, used := {"name": renderer.name, "version": renderer.version})
    return {one for ref in build.done[SNAPSHOT.name].articles.values() for one in json.loads(ref.note)}, used
