"""The audit stage, the last of every build, which decides whether the release becomes its dataset's latest."""

from __future__ import annotations

from collections import Counter
from typing import Any

from prefect.artifacts import create_markdown_artifact

from vqaforge.core.errors import VqaforgeError
from vqaforge.core.json_records import field
from vqaforge.core.markdown import escape, table
from vqaforge.core.plural import counted
from vqaforge.core.privacy import without_folders
from vqaforge.evaluate.audit import Audit, audit_questions
from vqaforge.evaluate.dataset import of_release
from vqaforge.release.reading import Release, read_release
from vqaforge.release.versions import accept, latest_release, latest_version, why_withheld
from vqaforge.review.log import log_path
from vqaforge.store.base import MANIFEST, StorePath
from vqaforge.tasks.engine.progress import Built
from vqaforge.tasks.engine.stage import StageRun, stage
from vqaforge.tasks.shared.gate import Gate
from vqaforge.tasks.shared.review import final_release

_SHOWN = 50


@stage()
def audit(run: StageRun, built: Release, reviewed: Release | None, gate: Gate | None) -> Built:
    """Audit the release and make it the latest, or raise if the gate objects. Without a gate, findings fail nothing."""
    build, dataset, release = run.build, built.folder.parent, final_release(built, reviewed)
    latest = latest_release(dataset)
    missed = _models_missed(build.models, latest)
    # A latest release that was lost, and has just been written again, is held back like a new one.
    changed = not latest or latest.path != release.path or why_withheld(built.folder) == "held back"
    if latest and latest.manifest.review and not reviewed and latest.built != built.manifest.version:
        missed.append(f"the reviews behind {latest.label}, which {log_path(build.store, build.name).address} lacks")
        build.lacks.add(missed[-1])
    if changed and gate and why_withheld(built.folder) == "taken back":
        build.warn(f"The build gives {built.label} again, which was taken back. It does not become the latest.")
        changed = False
    found = audit_questions(of_release(release, records=False))
    if found.dataset.entries:
        create_markdown_artifact(_page(found), key="audit", description="Faults and shortcuts in the release")
    if gate:
        faults = gate.objections(release, found, _last_built(dataset), built) if changed else ()
        if reasons := [*gate.shortfalls(build.lacks, build.reports), *faults]:
            raise VqaforgeError(
                f"The gate holds {release.label} back: {'; '.join(reasons)}.",
                f"It is stored, but is not the latest. Look with `vqaforge diff`, `audit` and `verify`; "
                f"`vqaforge promote {release.label}` accepts it.",
            )
    elif changed and missed:
        build.warn(
            f"{release.label} does not become the latest, since it was built without {' and '.join(missed)}.\n"
            f"Build again when that is put right, or accept it: vqaforge promote {release.label}"
        )
        changed = False
    if changed:
        build.check_lock()
        accept(release)
    return Built(
        release=release.path,
        version=release.manifest.version,
        questions=release.manifest.counts["questions"],
        stages=build.reports,
        spent=build.calls.spent,
        images=release.manifest.counts.get("images"),
        findings=dict(Counter(finding.kind for finding in found.findings)),
        changed=changed,
        latest=latest_version(dataset) == release.manifest.version,
    )


def _models_missed(models: dict[str, Any], latest: Release | None) -> list[str]:
    """Name the models that this build could not get, but that the latest release was built with."""
    theirs = latest.manifest.models if latest else {}
    return [
        without_folders(ours["requested"])
        for role, ours in models.items()
        if field(ours, str, "fallback")
        and field(theirs, str, role, "used")
        and not field(theirs, str, role, "fallback")
    ]


def _last_built(dataset: StorePath) -> Release | None:
    """Return the latest release or, if reviewers have revised it, its build, which is comparable to a new one."""
    latest = latest_release(dataset)
    if latest and (review := latest.manifest.review) and (dataset / review.base / MANIFEST).exists():
        return read_release(dataset / review.base)
    return latest


def _page(found: Audit) -> str:
    findings = [
        (one.kind, ", ".join(map(str, found.ids(one)[:4])), escape(one.detail)) for one in found.findings[:_SHOWN]
    ]
    shortcuts = [
        (name, f"{one.accuracy:.1%}", "{:.1%} to {:.1%}".format(*one.interval), one.questions)
        for name, one in found.shortcuts.items()
    ]
    parts = (
        f"{counted(len(found.dataset.entries), 'question')}: {found.summary}.",
        table(("Finding", "Questions", "Detail"), findings) if findings else "",
        table(("Shortcut", "Accuracy", "95% interval", "Questions"), shortcuts),
    )
    return "\n\n".join(filter(None, parts))
