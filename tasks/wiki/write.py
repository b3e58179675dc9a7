"""The write stage: the writer's questions on each shortlisted pair, proved where the sources have data."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial

from vqaforge.charts.reading.tabulate import ReadChart
from vqaforge.core.document import Article
from vqaforge.core.errors import VqaforgeError
from vqaforge.questions.draft import KeyedQuestion
from vqaforge.questions.pairs import Pair
from vqaforge.questions.pictured import pictured_sources
from vqaforge.questions.sources import Descriptions, sources_of
from vqaforge.questions.written.request import WriterContext
from vqaforge.questions.written.write import write_questions
from vqaforge.recipe.vocabulary import Vocabulary, load_vocabulary
from vqaforge.release.figures import Gallery
from vqaforge.store.cache import Reject
from vqaforge.tasks.engine.output import Maybe, Output
from vqaforge.tasks.engine.shard import Work
from vqaforge.tasks.engine.stage import StageRun, stage

_HOPELESS = 10  # failures without one success
_NOT_ITS_FAULT = ("no-question", "no-data", "chart-unreadable", "call-failed")


@stage("questions")
def write(
    run: StageRun,
    articles: Output[Article],
    descriptions: Output[Descriptions],
    pairs: Output[list[Pair]],
    galleries: Output[Gallery] | None,
    readings: Output[dict[str, ReadChart]] | None,
) -> Output[list[KeyedQuestion]]:
    recipe = run.recipe
    questions = recipe.questions.model_dump(include={"skills", "chart_share"})
    return run.map(
        partial(_write, vocabulary=load_vocabulary(recipe.questions.vocabulary)),
        articles,
        Maybe(descriptions),
        pairs,
        Maybe(galleries),
        Maybe(readings),
        settings=(recipe.seed, recipe.writing.per_pair, recipe.allows_judged, questions),
        prompts=["write_paper"] if recipe.writing.style == "paper" else ["write_proved", "write_judged"],
        check=partial(_check_writer, recipe.models.name_of("writer")),
        shard_size=4,
    )


def _write(
    work: Work,
    article: Article,
    descriptions: Descriptions | None,
    pairs: list[Pair],
    gallery: Gallery | None,
    readings: dict[str, ReadChart] | None,
    *,
    vocabulary: Vocabulary,
) -> list[KeyedQuestion]:
    pictures = pictured_sources(article, gallery, readings, lambda *_: None)
    return write_questions(
        WriterContext(article, work.recipe, work.asker, work.prompts, work.blobs),
        pairs,
        sources_of(article, descriptions or {}, vocabulary),
        pictures,
        work.reject,
    )


def _check_writer(writer: str, written: Output[list[KeyedQuestion]], rejects: Iterable[Reject]) -> None:
    """Stop the build if nothing that the writer has sent can be used."""
    faults = [reject for reject in rejects if reject.reason not in _NOT_ITS_FAULT]
    if len(faults) >= _HOPELESS and not written.kept:
        raise VqaforgeError(
            f"None of the first {len(faults):,} questions of {writer} can be used. "
            f"For example, {faults[0].item}: {faults[0].reason}: {faults[0].detail[:300]}",
            "Choose a stronger writer, or leave the writing to rules: --set writing.per_pair=0",
        )
