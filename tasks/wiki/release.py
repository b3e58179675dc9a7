"""The release stage: the chosen questions as a folder that stands alone."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from vqaforge.core.errors import VqaforgeError
from vqaforge.questions.contents import WikiContents
from vqaforge.questions.finish import Finished
from vqaforge.release.figures import Gallery
from vqaforge.release.manifest import Origins, content_hash, version_of
from vqaforge.store.cache import Ref
from vqaforge.store.scratch import DiskDict
from vqaforge.tasks.engine.build import Build
from vqaforge.tasks.engine.progress import Built
from vqaforge.tasks.shared.release import kept_none, publish_build
from vqaforge.tasks.wiki.classify import CLASSIFY
from vqaforge.tasks.wiki.confirm import CONFIRM
from vqaforge.tasks.wiki.recognise import RECOGNISE
from vqaforge.tasks.wiki.snapshot import finished_by

_REMEDIES = {
    "too-few-tables": "Give articles with more tables, or lower --set read.min_tables.",
    "revised-too-early": "Give a newer dump, or an earlier --revised-after.",
    "no-revision-date": "Give a dump that has dates, or live articles; or leave out --revised-after.",
    "needs-model": "Rules write questions on English articles only. Pass --model for the others.",
    "no-partner": "A question needs two tables with the same entities or the same measure. Give more articles.",
    "outside-score-band": "Widen pairs.min_score and pairs.max_score.",
    "topic-quota": "Raise select.topic_quota.",
    "pair-type-quota": "Raise select.pair_type_quota.",
    "split-leak": "Their sources are in other splits of earlier releases. Build under another --name.",
    "table-too-small": "Give more articles, or lower pairs.min_rows and pairs.min_characters.",
    "broken-line": "Check that the file is an Enterprise or WTabHTML dump, with one record a line.",
    "unknown-format": "Check the sources.",
    "not-an-article": "Check the sources.",
    "missing-page": "Check the spelling, and the wiki: --language and --api choose it.",
    "no-chart": "Pass --contact to download a dump's images, or keep such articles: --set figures.required=false",
    "no-topic": "Pass --contact or --wikidata to look up classes, or keep such articles: --set topics.required=false",
    "no-chart-name": "Keep such articles: --set figures.guess=none",
    "bad-reply": "Choose a stronger model. Its replies are kept; to ask it again, change models.temperature.",
    "call-failed": "Check the server, and run the command again; finished work is kept.",
    "judge-disagrees": "Choose a stronger --judge, or keep proved questions anyway: --set filter.keep_missed=true",
    "no-source-needed": "Use articles that the judge does not know, or --set filter.memory=false",
    "snapshot-timeout": "Raise snapshots.seconds.",
    "snapshot-failed": "Check the renderer, or name the other one in snapshots.renderer.",
}


def release(
    build: Build, chosen: set[str], splits: Mapping[str, str], origins: Origins, models: dict[str, Any]
) -> Built:
    """Publish the chosen questions, or say which stage lost the last of them."""
    if not chosen:
        raise _nothing_left(build)
    figures = [content_hash(figure) for gallery in _galleries(build) for figure in gallery.figures]
    questions = [content_hash(one.question) for one in _questions(build, chosen, splits)]
    contents = WikiContents(_questions(build, chosen, splits), _galleries(build), origins.revisions)
    return publish_build(build, version_of([*questions, *figures]), contents, origins, models, len(chosen))


def _questions(build: Build, chosen: set[str], splits: Mapping[str, str]) -> Iterator[Finished]:
    stage, waiting = finished_by(build), set(chosen)
    for finished in build.load(stage, _in_order(build.done[stage.name].articles)):
        for one in finished:
            if (content := content_hash(one.question)) in waiting:
                waiting.remove(content)
                yield replace(one, question=one.question.model_copy(update={"split": splits[one.question.id]}))


def _galleries(build: Build) -> Iterator[Gallery]:
    """Those of every article that the recipe wants, whether or not it gave a question."""
    stage = build.last(RECOGNISE, CONFIRM)
    articles = _in_order(build.done[stage.name].articles)
    return build.load(stage, (article for article in articles if article in build.done[CLASSIFY.name].articles))


def _in_order(articles: DiskDict[Ref]) -> Iterator[str]:
    titled = DiskDict((f"{ref.article}\0{ref.digest}{key}", key) for key, ref in articles.items())
    return (key for _, key in titled.by_key())


def _nothing_left(build: Build) -> VqaforgeError:
    reports = [done.report for done in build.done.values() if done.report.unit != "images"]
    # Rules and the writer work side by side, so the stage to blame is the last that had anything to lose.
    report = next((report for report in reversed(reports) if report.entered), reports[0])
    report = reports[reports.index(report) + 1] if report.kept else report
    error = kept_none(build, report, "questions", _REMEDIES, "Give more articles.")
    if report.reasons and not build.recipe.writes and (figures := build.done[RECOGNISE.name].report.kept):
        more = f"The articles have {figures:,} charts and maps of their own: see `vqaforge figures` or `vqaforge ui`."
        return VqaforgeError(error.cause, f"{error.remedy}\n{more} With --model they get questions.")
    return error
