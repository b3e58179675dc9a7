"""The snapshot stage: the whole article as pictures, for each chosen question."""

from __future__ import annotations

from functools import cache, partial

from vqaforge.core.document import Article, Page
from vqaforge.core.errors import Rejected, VqaforgeError
from vqaforge.questions.finish import FinishedQuestion
from vqaforge.tasks.engine.code_version import INSTALL_ALIKE
from vqaforge.tasks.engine.output import Maybe, Output
from vqaforge.tasks.engine.shard import Work
from vqaforge.tasks.engine.stage import StageRun, stage
from vqaforge.tasks.wiki.select import Choices, chosen_among
from vqaforge.wiki.figures.download import StoredImage
from vqaforge.wiki.snapshots.renderers import find_renderer

_PASSING = ("snapshot-timeout", "snapshot-failed")
_renderer = cache(find_renderer)  # once in a worker


@stage("questions")
def snapshot(
    run: StageRun,
    pages: Output[Page],
    articles: Output[Article],
    questions: Output[list[FinishedQuestion]],
    choices: Output[Choices],
    images: Output[dict[str, StoredImage]],
) -> Output[list[FinishedQuestion]]:
    renderer = find_renderer(run.recipe.snapshots.renderer)
    run.build.models["renderer"] = {"name": renderer.name, "version": renderer.version}
    function = partial(_snapshot, name=renderer.name, version=renderer.version)
    return run.map(function, pages, articles, questions, choices, Maybe(images), shard_size=1)


def _snapshot(
    work: Work,
    page: Page,
    article: Article,
    finished: list[FinishedQuestion],
    choices: Choices,
    images: dict[str, StoredImage] | None,
    *,
    name: str,
    version: str,
) -> list[FinishedQuestion]:
    from vqaforge.wiki.snapshots.attach import SnapshotTaker

    if (renderer := _renderer(name)).version != version:
        raise VqaforgeError(f"A worker has {renderer.name} {renderer.version}, not {version}.", INSTALL_ALIKE)
    photographer = SnapshotTaker(page, article, images or {}, work.blobs, renderer, work.recipe.snapshots.seconds)
    pictured = []
    for one in chosen_among(finished, choices):
        try:
            pictured.append(photographer.attach(one))
        except Rejected as rejected:
            work.reject(one.question.part, rejected)
            work.retry |= rejected.reason in _PASSING
    return pictured
