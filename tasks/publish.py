"""The end of any build: a release with the record of how it was made, or the reason why there is none."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from vqaforge.errors import VqaforgeError
from vqaforge.models.chat.usage import Usage
from vqaforge.models.prompt import load_prompts
from vqaforge.store import files
from vqaforge.store.blobs import Blobs
from vqaforge.store.manifest import Origins, StageCount
from vqaforge.store.needs import needs_path, unfinished_path, write_needs
from vqaforge.store.publish import Contents, Provenance, publish
from vqaforge.store.release import Release, find_release, latest_release, make_latest, why_withheld, withhold
from vqaforge.store.transfer import MANIFEST
from vqaforge.tasks.audit import audit_release
from vqaforge.tasks.build import Build, Done
from vqaforge.tasks.changes import post_changes
from vqaforge.tasks.progress import Built, StageReport


def publish_build(
    build: Build,
    version: str,
    contents: Contents,
    origins: Origins,
    models: dict[str, Any],
    questions: int,
    images: int | None = None,
) -> Built:
    """The release stage. It counts the questions, or the images of a release that has none."""
    name = build.name
    dataset, reports = build.store / "releases" / name, [done.report for done in build.done.values()]
    unit, count = ("questions", questions) if questions else ("images", images or 0)
    stages = tuple(StageCount(name=r.name, unit=r.unit, kept=r.kept, rejected=r.rejected) for r in reports)
    usage = sum((report.usage for report in reports), Usage())
    cost, recipe = asdict(usage) | {"usd": round(usage.usd, 6)}, build.recipe.for_kind(contents.kind)

    before, folder = _last_built(dataset), dataset / version
    changed = not before or before.built != version
    if changed and build.gate and why_withheld(folder) == "taken back":
        build.warn(f"The build gives {name}@{version} again, which was taken back. It does not become the latest.")
        changed = False
    gate = build.gate if changed else None

    def write() -> Done:
        write_needs(needs_path(build.store, name, version), build.results())
        if gate and not files.exists(folder / MANIFEST):
            withhold(folder, "held back")
        rejects = ((report.name, reject) for report in reports for reject in build.rejects(report.name))
        provenance = Provenance(recipe, origins, models | _roles(build), stages, cost, rejects)
        published, existed = publish(dataset, version, provenance, contents, Blobs(build.store), latest=False)
        earlier = published.manifest
        if (earlier.inputs, earlier.live, earlier.recipe) != (origins.inputs, origins.live, recipe):
            build.warn(
                f"An earlier build made these same {unit} as {name}@{version}, from other inputs or settings.\n"
                "Its manifest and rejects, which `vqaforge why` reads, stay as they are.\n"
                "Build under another --name to keep this build's."
            )
        return Done(StageReport("release", unit, count, count * existed))

    written = build.step("release", write).report
    release = find_release(folder)
    files.remove(unfinished_path(build.store, name))
    if before:
        post_changes(build, before, release)
    findings = audit_release(build, release, gate, before)
    if changed:
        build.check_lock()
        make_latest(dataset, version)
    done = (*reports, written)
    return Built(release.path, version, questions, done, build.calls.spent, images, findings, changed)


def kept_none(build: Build, report: StageReport, wanted: str, remedies: Mapping[str, str], usual: str) -> VqaforgeError:
    """Why a stage has left the build with nothing. `remedies` are by reject reason."""
    if not report.reasons:
        return VqaforgeError(f"No {wanted}: the {report.name} stage found no {report.unit}.", "Check the sources.")
    reasons = ", ".join(f"{reason} {count:,}" for reason, count in report.reasons.most_common(4))
    commonest = report.reasons.most_common(1)[0][0]
    example = next(reject for reject in build.rejects(report.name) if reject.reason == commonest)
    return VqaforgeError(
        f"No {wanted}: the {report.name} stage kept none of its {report.entered:,} {report.unit} ({reasons}).",
        f"For example, {example.item}: {example.detail.rstrip('.')}.\n{remedies.get(commonest, usual)}",
    )


def _last_built(dataset: Path) -> Release | None:
    """The latest release; or, if reviewers have revised it, its build, which is the like of a new one."""
    latest = latest_release(dataset)
    if latest and (review := latest.manifest.review) and files.exists(dataset / review.base / MANIFEST):
        return find_release(dataset / review.base)
    return latest


def _roles(build: Build) -> dict[str, Any]:
    """The language models that took part, and the version of each prompt that they could be sent."""
    prompts = [prompt for prompt in load_prompts(build.recipe.prompts).values() if prompt.name in build.calls.prompts]
    roles: dict[str, Any] = {prompt.role: build.recipe.models.name_of(prompt.role) for prompt in prompts}
    return roles | {"prompts": {prompt.name: prompt.version for prompt in prompts}} if prompts else {}
