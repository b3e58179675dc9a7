"""The release stage: the chosen questions as a folder that stands alone."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from vqaforge.errors import VqaforgeError
from vqaforge.questions.finish import Finished
from vqaforge.store.manifest import Input, StageCount, content_hash, version_of
from vqaforge.store.publish import Provenance, publish
from vqaforge.tasks.build import Build, Done
from vqaforge.tasks.progress import Built, StageReport
from vqaforge.tasks.render import RENDER

_REMEDIES = {
    "too-few-tables": "Give articles with more tables, or lower --set read.min_tables.",
    "needs-model": "Questions are written for English articles only; `vqaforge tables` reads the others' tables.",
    "no-partner": "A question needs two tables with the same entities or the same measure. Give more articles.",
    "outside-score-band": "Widen pairs.min_score and pairs.max_score.",
    "topic-quota": "Raise select.topic_quota.",
    "pair-type-quota": "Raise select.pair_type_quota.",
    "table-too-small": "Give more articles, or lower pairs.min_rows and pairs.min_characters.",
    "broken-line": "Check that the file is Enterprise NDJSON, with one record a line.",
    "unknown-format": "Check the sources.",
    "not-an-article": "Check that the file is an Enterprise HTML dump; Structured Contents has no HTML.",
}


def release(
    build: Build, name: str, chosen: set[str], inputs: tuple[Input, ...], limit: int | None, models: dict[str, Any]
) -> Built:
    """Publish the chosen questions, or say which stage lost the last of them."""
    if not chosen:
        raise _nothing_left(build)
    version, dataset = version_of(chosen), build.store / "releases" / name
    reports = [done.report for done in build.done.values()]
    stages = tuple(StageCount(name=r.name, unit=r.unit, kept=r.kept, rejected=r.rejected) for r in reports)
    provenance = Provenance(build.recipe.model_dump(mode="json"), inputs, limit, models, stages)

    def write() -> Done:
        rejects = ((report.name, reject) for report in reports for reject in build.rejects(report.name))
        published, existed = publish(dataset, version, provenance, _questions(build, chosen), rejects)
        if (published.manifest.inputs, published.manifest.recipe) != (inputs, provenance.recipe):
            build.warn(
                f"An earlier build made these same questions as {name}@{version}, from other inputs or settings.\n"
                "Its manifest and rejects, which `vqaforge why` reads, stay as they are.\n"
                "Build under another --name to keep this build's."
            )
        return Done(StageReport("release", "questions", len(chosen), len(chosen) * existed))

    written = build.step("release", write).report
    return Built(dataset / version, version, len(chosen), (*reports, written))


def _questions(build: Build, chosen: set[str]) -> Iterator[Finished]:
    articles = build.done[RENDER.name].articles
    waiting = set(chosen)
    for finished in build.load(RENDER, sorted(articles, key=lambda key: (articles[key].article, articles[key].digest))):
        for one in finished:
            if (content := content_hash(one.question)) in waiting:
                waiting.remove(content)
                yield one


def _nothing_left(build: Build) -> VqaforgeError:
    report = next(done.report for done in build.done.values() if not done.report.kept)
    if not report.reasons:
        return VqaforgeError(f"No questions: the {report.name} stage found no {report.unit}.", "Check the sources.")
    reasons = ", ".join(f"{reason} {count:,}" for reason, count in report.reasons.most_common(4))
    commonest = report.reasons.most_common(1)[0][0]
    example = next(reject for reject in build.rejects(report.name) if reject.reason == commonest)
    return VqaforgeError(
        f"No questions: the {report.name} stage kept none of its {report.entered:,} {report.unit} ({reasons}).",
        f"For example, {example.item}: {example.detail.rstrip('.')}.\n"
        + _REMEDIES.get(commonest, "Give more articles."),
    )
