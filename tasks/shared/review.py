"""The review stage: a build with the reviewers' decisions so far, as `vqaforge revise` would make it."""

from __future__ import annotations

from vqaforge.release.reading import Release
from vqaforge.release.versions import latest_release
from vqaforge.review.items import last_plan
from vqaforge.review.log import log_path, open_review
from vqaforge.review.revise import apply_decisions
from vqaforge.review.revision_filter import STAGE
from vqaforge.tasks.engine.build import Build
from vqaforge.tasks.engine.stage import StageRun, stage


def has_reviews(build: Build, built: Release) -> bool:
    """Whether the dataset has a review log that includes every review behind its latest release."""
    if not ((path := log_path(build.store, build.name)).local.exists() or path.exists()):
        return False
    latest = latest_release(built.folder.parent)
    with open_review(str(built.path), build.store, create=False) as target:
        return not (latest and latest.manifest.review) or target.log.made(latest.manifest.review)


@stage("questions", name=STAGE)
def review(run: StageRun, built: Release) -> Release:
    """Return the build's revision, or the build itself if no decision bears on it.

    The options with which the latest release was revised still hold, so that nothing it left out comes back.
    """
    latest, only_reviewed = latest_release(built.folder.parent), False
    with open_review(str(built.path), run.build.store, create=False) as target:
        plan = last_plan(target.log, built.built)
        if made := latest and latest.manifest.review:
            plan = plan.model_copy(update={"reviewers": min(plan.reviewers, made.results["votes_needed"])})
            only_reviewed = made.base == built.built and bool(made.counts.get("left_out"))
        revised = apply_decisions(target, plan, only_reviewed=only_reviewed)
        for reject in (reject for reject in revised.rejects if reject.whole):
            run.reject(reject)
    run.report.kept, run.reused = revised.release.manifest.counts["questions"], revised.existed
    return revised.release


def final_release(built: Release, reviewed: Release | None) -> Release:
    """Return the release that a build ends with. If the reviews are lost, the revision that they once made stands."""
    latest = latest_release(built.folder.parent)
    return reviewed or (latest if latest and latest.built == built.manifest.version else built)
