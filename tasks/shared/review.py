"""The review stage: a build with the reviewers' decisions so far, as `vqaforge revise` would make it."""

from __future__ import annotations

from vqaforge.release.reading import Release
from vqaforge.review.log import log_path
from vqaforge.review.plan import last_plan
from vqaforge.review.revise import apply_decisions
from vqaforge.review.revision_filter import STAGE
from vqaforge.review.subject import Subject, open_subject
from vqaforge.store import files
from vqaforge.store.disk import address_of
from vqaforge.store.scratch import DiskList
from vqaforge.tasks.engine.build import Build, Done
from vqaforge.tasks.engine.progress import StageReport


def revise_build(build: Build, built: Release, latest: Release | None) -> Release | None:
    """The build's revision, or the build itself if no decision bears on it.

    Returns None if the latest release was made from reviews that the store has lost.
    """
    made, path = latest and latest.manifest.review, log_path(build.store, build.name)
    if not (path.exists() or files.exists(path)):
        return None if made else built
    with open_subject(str(built.path), address_of(build.store), create=False) as subject:
        return None if made and not subject.log.made(made) else _revision(build, subject, latest)


def _revision(build: Build, subject: Subject, latest: Release | None) -> Release:
    """The options with which the latest release was revised hold on, so that nothing it left out comes back."""
    release, plan, only_reviewed = subject.base, last_plan(subject.log, subject.base.built), False
    if made := latest and latest.manifest.review:
        plan = plan.model_copy(update={"reviewers": min(plan.reviewers, made.results["votes_needed"])})
        only_reviewed = made.base == release.built and bool(made.counts.get("left_out"))

    def run() -> Done:
        nonlocal release
        revised = apply_decisions(subject, plan, only_reviewed=only_reviewed)
        release, lost = revised.release, DiskList(reject for reject in revised.rejects if reject.whole)
        kept = release.manifest.counts["questions"]
        return Done(StageReport(STAGE, "questions", kept, (kept + len(lost)) * revised.existed), rejects=lost)

    build.step(STAGE, run)
    return release
