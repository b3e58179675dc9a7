"""The release stage: the chosen questions as a folder that stands alone."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from vqaforge.errors import VqaforgeError
from vqaforge.figures.gallery import Gallery
from vqaforge.models.chat.usage import Usage
from vqaforge.models.prompt import load_prompts
from vqaforge.questions.finish import Finished
from vqaforge.store.blobs import Blobs
from vqaforge.store.cache import Ref
from vqaforge.store.manifest import Origins, StageCount, content_hash, version_of
from vqaforge.store.publish import Contents, Provenance, publish
from vqaforge.tasks.build import Build, Done
from vqaforge.tasks.classify import CLASSIFY
from vqaforge.tasks.confirm import CONFIRM
from vqaforge.tasks.progress import Built, StageReport
from vqaforge.tasks.recognise import RECOGNISE
from vqaforge.tasks.snapshot import finished_by

_REMEDIES = {
    "too-few-tables": "Give articles with more tables, or lower --set read.min_tables.",
    "needs-model": "Rules write questions on English articles only. Pass --model for the others.",
    "no-partner": "A question needs two tables with the same entities or the same measure. Give more articles.",
    "outside-score-band": "Widen pairs.min_score and pairs.max_score.",
    "topic-quota": "Raise select.topic_quota.",
    "pair-type-quota": "Raise select.pair_type_quota.",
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


def release(build: Build, name: str, chosen: set[str], origins: Origins, models: dict[str, Any]) -> Built:
    """Publish the chosen questions, or say which stage lost the last of them."""
    if not chosen:
        raise _nothing_left(build)
    figures = [content_hash(figure) for gallery in _galleries(build) for figure in gallery.figures]
    version, dataset = version_of([*chosen, *figures]), build.store / "releases" / name
    reports = [done.report for done in build.done.values()]
    stages = tuple(StageCount(name=r.name, unit=r.unit, kept=r.kept, rejected=r.rejected) for r in reports)
    usage = sum((report.usage for report in reports), Usage())
    cost = asdict(usage) | {"usd": round(usage.usd, 6)}
    provenance = Provenance(build.recipe.model_dump(mode="json"), origins, models | _roles(build), stages, cost)

    def write() -> Done:
        rejects = ((report.name, reject) for report in reports for reject in build.rejects(report.name))
        contents = Contents(_questions(build, chosen), _galleries(build), rejects, Blobs(build.store))
        published, existed = publish(dataset, version, provenance, contents)
        earlier = published.manifest
        if (earlier.inputs, earlier.live, earlier.recipe) != (origins.inputs, origins.live, provenance.recipe):
            build.warn(
                f"An earlier build made these same questions as {name}@{version}, from other inputs or settings.\n"
                "Its manifest and rejects, which `vqaforge why` reads, stay as they are.\n"
                "Build under another --name to keep this build's."
            )
        return Done(StageReport("release", "questions", len(chosen), len(chosen) * existed))

    written = build.step("release", write).report
    return Built(dataset / version, version, len(chosen), (*reports, written), build.calls.spent)


def _roles(build: Build) -> dict[str, Any]:
    """The language models that took part, and the version of each prompt that they could be sent."""
    prompts = [prompt for prompt in load_prompts(build.recipe.prompts).values() if prompt.name in build.calls.prompts]
    roles: dict[str, Any] = {prompt.role: build.recipe.models.name_of(prompt.role) for prompt in prompts}
    return roles | {"prompts": {prompt.name: prompt.version for prompt in prompts}} if prompts else {}


def _questions(build: Build, chosen: set[str]) -> Iterator[Finished]:
    stage, waiting = finished_by(build), set(chosen)
    for finished in build.load(stage, _in_order(build.done[stage.name].articles)):
        for one in finished:
            if (content := content_hash(one.question)) in waiting:
                waiting.remove(content)
                yield one


def _galleries(build: Build) -> Iterator[Gallery]:
    """Those of every article that the recipe wants, whether or not it gave a question."""
    stage = build.last(RECOGNISE, CONFIRM)
    articles = _in_order(build.done[stage.name].articles)
    return build.load(stage, [article for article in articles if article in build.done[CLASSIFY.name].articles])


def _in_order(articles: dict[str, Ref]) -> list[str]:
    return sorted(articles, key=lambda key: (articles[key].article, articles[key].digest))


def _nothing_left(build: Build) -> VqaforgeError:
    reports = [done.report for done in build.done.values() if done.report.unit != "images"]
    # Rules and the writer work side by side, so the stage to blame is the last that had anything to lose.
    report = next((report for report in reversed(reports) if report.entered), reports[0])
    report = reports[reports.index(report) + 1] if report.kept else report
    if not report.reasons:
        return VqaforgeError(f"No questions: the {report.name} stage found no {report.unit}.", "Check the sources.")
    reasons = ", ".join(f"{reason} {count:,}" for reason, count in report.reasons.most_common(4))
    commonest = report.reasons.most_common(1)[0][0]
    example = next(reject for reject in build.rejects(report.name) if reject.reason == commonest)
    remedy = _REMEDIES.get(commonest, "Give more articles.")
    if not build.recipe.writes and (figures := build.done[RECOGNISE.name].report.kept):
        remedy += f"\nThe articles have {figures:,} charts and maps of their own:"
        remedy += " see `vqaforge figures` or `vqaforge ui`. With --model they get questions."
    return VqaforgeError(
        f"No questions: the {report.name} stage kept none of its {report.entered:,} {report.unit} ({reasons}).",
        f"For example, {example.item}: {example.detail.rstrip('.')}.\n{remedy}",
    )
