"""The write stage: the writer's questions on each shortlisted pair, proved where the sources have data."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from vqaforge.core.document import Article
from vqaforge.core.errors import VqaforgeError
from vqaforge.questions.draft import Keyed
from vqaforge.questions.pairs import Pair
from vqaforge.questions.pictured import pictured_sources
from vqaforge.questions.written.brief import Desk
from vqaforge.questions.written.write import write_questions
from vqaforge.release.figures import Gallery
from vqaforge.store.cache import Ref, Reject
from vqaforge.tasks.engine.build import Build
from vqaforge.tasks.engine.stage import Stage, Work
from vqaforge.tasks.wiki.confirm import CONFIRM
from vqaforge.tasks.wiki.extract import EXTRACT
from vqaforge.tasks.wiki.shortlist import SHORTLIST
from vqaforge.tasks.wiki.tabulate import TABULATE, Readings

_HOPELESS = 10  # failures without one success
_NOT_ITS_FAULT = ("no-question", "no-data", "chart-unreadable", "call-failed")


def _write(
    work: Work, article: Article, pairs: list[Pair], gallery: Gallery | None, readings: Readings | None
) -> list[Keyed] | None:
    pictures = pictured_sources(article, gallery, readings, lambda *_: None)
    written = write_questions(
        Desk(article, work.recipe, work.asker, work.prompts, work.blobs), pairs, pictures, work.reject
    )
    work.kept = len(written)
    return written or None


WRITE = Stage(
    "write",
    "questions",
    list[Keyed],
    _write,
    (EXTRACT, SHORTLIST),
    wants=(CONFIRM, TABULATE),
    settings=lambda recipe: (
        recipe.seed,
        recipe.writing.per_pair,
        recipe.allows_judged,
        recipe.questions.model_dump(include={"skills", "chart_share"}),
    ),
    code=("questions", "images", "pages"),
    packages=("matplotlib", "pillow", "nh3"),
    smallest_shard=4,
)


def write(build: Build) -> None:
    """Stops after a few articles if nothing that the writer sends can be used."""

    def watch(results: Iterable[Ref], rejects: Iterable[Reject]) -> None:
        faults = [reject for reject in rejects if reject.reason not in _NOT_ITS_FAULT]
        if len(faults) >= _HOPELESS and not any(ref.kept for ref in results):
            raise VqaforgeError(
                f"None of the first {len(faults):,} questions of {build.recipe.models.name_of('writer')} can be used. "
                f"For example, {faults[0].item}: {faults[0].reason}: {faults[0].detail[:300]}",
                "Choose a stronger writer, or leave the writing to rules: --set writing.per_pair=0",
            )

    if build.recipe.writes:
        prompts = ("write_paper",) if build.recipe.writing.style == "paper" else ("write_proved", "write_judged")
        build.run(replace(WRITE, prompts=prompts), watch=watch)
