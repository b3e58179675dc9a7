"""The end of any build: a release with the record of how it was made, or the reason why there is none."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from vqaforge.core.errors import VqaforgeError
from vqaforge.core.json_fields import field
from vqaforge.core.privacy import without_folders
from vqaforge.evaluate.audit import Audit
from vqaforge.llm.prompts import load_prompts
from vqaforge.llm.usage import Usage
from vqaforge.release.manifest import Origins, StageCount
from vqaforge.release.publish import Contents, Provenance, publish
from vqaforge.release.reading import (
    Release,
    accept,
    find_release,
    held_back,
    latest_release,
    latest_version,
    why_withheld,
)
from vqaforge.release.transfer import MANIFEST
from vqaforge.review.log import log_path
from vqaforge.store import files
from vqaforge.store.blobs import Blobs
from vqaforge.store.disk import address_of
from vqaforge.store.needs import needs_path, unfinished_path, write_needs
from vqaforge.tasks.engine.build import Build, Done
from vqaforge.tasks.engine.progress import Built, StageReport
from vqaforge.tasks.shared.audit import audit_release
from vqaforge.tasks.shared.diff import post_changes
from vqaforge.tasks.shared.review import revise_build


def publish_build(
    build: Build,
    version: str,
    contents: Contents,
    origins: Origins,
    models: dict[str, Any],
    questions: int,
    images: int | None = None,
) -> Built:
    """The release stage, and all that follows it: the review's decisions, the audit and the gate."""
    dataset = build.store / "releases" / build.name
    latest, before = latest_release(dataset), _last_built(dataset)
    # The stage counts the questions, or the images of a release that has none.
    report = StageReport("release", "questions" if questions else "images", questions or images or 0, 0)
    build.step(report.name, lambda: _write(build, dataset / version, contents, origins, models, report))
    built = find_release(dataset / version)
    files.remove(unfinished_path(build.store, build.name))

    release, missed = revise_build(build, built, latest), _models_missed(models, latest)
    if latest and not release and latest.built != version:
        missed.append(f"the reviews behind {latest.label}, which {address_of(log_path(build.store, build.name))} lacks")
        build.lacks.add(missed[-1])
    release = release or (latest if latest and latest.built == version else built)
    changed = not latest or latest.path != release.path
    if changed and build.gate and why_withheld(built.path) == "taken back":
        build.warn(f"The build gives {built.label} again, which was taken back. It does not become the latest.")
        changed = False
    if latest:
        post_changes(build, latest, release)
    stages = tuple(done.report for done in build.done.values())

    def objections(found: Audit) -> list[str]:
        if not (gate := build.gate):
            return []
        faults = gate.objections(release, found, before, built) if changed else ()
        return [*gate.shortfalls(build.lacks, stages), *faults]

    findings = audit_release(build, release, objections)
    if changed and missed and not build.gate:
        build.warn(
            f"{release.label} does not become the latest, since it was built without {' and '.join(missed)}.\n"
            f"Build again when that is put right, or accept it: vqaforge promote {release.label}"
        )
        changed = False
    if changed:
        build.check_lock()
        accept(release)
    counts, spent = release.manifest.counts, build.calls.spent
    outcome = release.manifest.version, counts["questions"], stages, spent, counts.get("images"), findings, changed
    return Built(release.path, *outcome, latest=latest_version(dataset) == release.manifest.version)


def _write(
    build: Build, folder: Path, contents: Contents, origins: Origins, models: dict[str, Any], report: StageReport
) -> Done:
    """A new release is held back until the build accepts it, so that none counts as released by a build that failed."""
    reports = [done.report for done in build.done.values()]
    stages = tuple(StageCount(name=r.name, unit=r.unit, kept=r.kept, rejected=r.rejected) for r in reports)
    usage = sum((one.usage for one in reports), Usage())
    cost, recipe = asdict(usage) | {"usd": round(usage.usd, 6)}, build.recipe.for_kind(contents.kind)
    write_needs(needs_path(build.store, build.name, folder.name), build.results())
    rejects = ((one.name, reject) for one in reports for reject in build.rejects(one.name))
    provenance = Provenance(recipe, origins, models | _roles(build), stages, cost, rejects)
    with held_back(folder):
        published, existed = publish(folder.parent, folder.name, provenance, contents, Blobs(build.store), latest=False)
    made = published.manifest
    ours = made.model_copy(update=provenance.public() | {"inputs": origins.inputs})
    if made != ours:
        build.warn(
            f"An earlier build made these same {report.unit} as {published.label}, from other inputs, settings or "
            "models.\nIts manifest and rejects, which `vqaforge why` reads, stay as they are.\n"
            "Build under another --name to keep this build's."
        )
    return Done(replace(report, cached=report.kept * existed))


def _models_missed(models: dict[str, Any], latest: Release | None) -> list[str]:
    """Those that this build asked for in vain, where the latest release had its own."""
    theirs = latest.manifest.models if latest else {}
    return [
        without_folders(ours["requested"])
        for role, ours in models.items()
        if field(ours, str, "fallback")
        and field(theirs, str, role, "used")
        and not field(theirs, str, role, "fallback")
    ]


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
