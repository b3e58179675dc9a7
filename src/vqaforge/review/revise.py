"""Making the next release from the reviewers' decisions."""

from __future__ import annotations

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

from vqaforge.core.digest import digest
from vqaforge.core.errors import VqaforgeError
from vqaforge.core.plural import counted
from vqaforge.infographics.contents import ImageContents, Released
from vqaforge.questions.contents import WikiContents
from vqaforge.questions.finish import FinishedQuestion
from vqaforge.release.checks import first_alteration
from vqaforge.release.figures import Gallery
from vqaforge.release.manifest import Origins, Revision, StageCount, content_hash, version_of
from vqaforge.release.publish import Contents, Provenance, publish
from vqaforge.release.reading import Release
from vqaforge.release.versions import check_kind, held_back, latest_base, latest_version, make_latest, why_withheld
from vqaforge.review.items import Catalogue, ReviewPlan, Scope
from vqaforge.review.log import ReviewTarget
from vqaforge.review.results import results
from vqaforge.review.revision_filter import STAGE, RevisionFilter, files_of
from vqaforge.review.state import ReviewState
from vqaforge.store.base import MANIFEST, StorePath
from vqaforge.store.cache import Reject


class Revised(NamedTuple):
    release: Release
    counts: Counter[str]
    rejects: list[Reject]
    existed: bool
    latest: bool = False  # whether the dataset's name now stands for it


@dataclass(frozen=True)
class _Files:
    """Serves a release's files to `publish`, in place of the cache's blobs."""

    release: Release

    def get(self, name: str) -> bytes:
        return self.release.read(name)


def revise(target: ReviewTarget, plan: ReviewPlan, *, only_reviewed: bool) -> Revised:
    """Publish the build with every decision that bears on it, as the latest release unless a later build is."""
    base = target.base
    dataset, version = target.store / "releases" / base.manifest.name, base.manifest.version
    revised = apply_decisions(target, plan, only_reviewed=only_reviewed)
    # Where every decision has been undone, the name goes back from the revision to its build.
    if revised.release == base and (latest_base(dataset) != version or not (dataset / version / MANIFEST).exists()):
        raise _nothing_decided(base, revised.counts["begun"], plan)
    if _is_current(dataset, target):
        make_latest(dataset, revised.release.manifest.version)
    return revised._replace(latest=latest_version(dataset) == revised.release.manifest.version)


def apply_decisions(target: ReviewTarget, plan: ReviewPlan, *, only_reviewed: bool) -> Revised:
    """Store the build's revision, unless no decision bears on the build. The same decisions give the same version."""
    base, log = target.base, target.log
    if fault := first_alteration(base):
        raise VqaforgeError(f"{base.path} has been altered ({fault.item}: {fault.detail}).", "Copy or build it again.")
    check_kind(target.store, base.manifest.name, base.kind)
    scope = Scope(catalogue := Catalogue(base), plan)
    state = ReviewState(catalogue, log.actions(), plan)
    selection = RevisionFilter(state, target, only_reviewed)
    contents, hashes = _image_contents(selection) if base.of_images else _wiki_contents(selection)
    if version_of(hashes) == base.manifest.version and not selection.rejects:
        return Revised(base, selection.counts, [], existed=True)
    if not selection.kept and not (base.of_images and selection.images):
        raise VqaforgeError("The review leaves nothing to release.", "`vqaforge votes` says what it has found.")
    summary = results(state, scope, plan)
    revision = Revision(
        base=base.manifest.version,
        log=log.fact("id") or "",
        actions=state.length,
        left_out=digest(sorted(reject[:3] for reject in selection.rejects)),
        reviewers=len(summary.pop("reviewers")),
        counts=dict(selection.counts),
        results=json.loads(json.dumps(summary)),
    )
    dataset, version = target.store / "releases" / base.manifest.name, version_of([*hashes, revision.left_out])
    is_held = why_withheld(dataset / base.manifest.version) == "held back"
    provenance = _provenance(base, selection, target.named.manifest.version, revision)
    with held_back(dataset / version) if is_held else nullcontext():
        release, existed = publish(dataset, version, provenance, contents, _Files(base), latest=False)
    return Revised(release, selection.counts, selection.rejects, existed)


def _wiki_contents(selection: RevisionFilter) -> tuple[Contents, list[str]]:
    base = selection.state.catalogue.release
    figures = list(base.figures())
    files = {name: name for figure in figures for name in (figure.file, figure.data) if name}
    pinned = (
        base.file("revisions.txt").read_text("utf-8").splitlines() if "revisions.txt" in base.manifest.files else ()
    )
    questions = (FinishedQuestion(question, {}, files_of(question)) for question in selection.questions())
    hashes = [content_hash(one) for one in chain(selection.questions(), figures)]
    return WikiContents(questions, [Gallery(figures, files)], tuple(pinned), base.kind), hashes


def _image_contents(selection: RevisionFilter) -> tuple[Contents, list[str]]:
    asked: defaultdict[str, list[Any]] = defaultdict(list)
    for question in selection.questions():
        asked[question.image_id].append(question)
    files = _Files(selection.state.catalogue.release)
    records = (one.published_from(files.get(one.file)) for one in selection.images)
    images = [Released(one, {one.file: one.file, one.ocr: one.ocr}, asked[one.id]) for one in records]
    duplicates = list(selection.state.catalogue.release.duplicates())
    return ImageContents(images, duplicates), [one for image in images for one in image.hashes()]


def _provenance(base: Release, selection: RevisionFilter, parent: str, revision: Revision) -> Provenance:
    manifest = base.manifest
    origins = Origins(manifest.inputs, manifest.live, (), manifest.limit, manifest.earlier)
    lost = sum(bool(reject.whole) for reject in selection.rejects)
    stages = (*manifest.stages, StageCount(name=STAGE, unit="questions", kept=len(selection.kept), rejected=lost))
    rejects = chain(_earlier_rejects(base, selection), ((STAGE, reject) for reject in selection.rejects))
    return Provenance(manifest.recipe, origins, manifest.models, stages, manifest.cost, rejects, parent, revision)


def _earlier_rejects(base: Release, selection: RevisionFilter) -> Iterator[tuple[str, Reject]]:
    for row in base.rejects():
        whole = row.get("question") or ""
        if whole:
            question = base.parse_question(whole)
            if question.id in selection.rescued:
                continue
            whole = json.dumps([whole, files_of(question)])
        yield row["stage"], Reject(row["item"], row["reason"], row["detail"], row["article"], whole)


def _is_current(dataset: StorePath, target: ReviewTarget) -> bool:
    """Tell whether the revision may become the latest release. That of an older or withheld build may not."""
    own = (target.named.manifest.version, target.base.manifest.version)
    if why_withheld(dataset / own[1]):
        return False
    return latest_version(dataset) in (None, *own) or latest_base(dataset) in own


def _nothing_decided(base: Release, begun: int, plan: ReviewPlan) -> VqaforgeError:
    cause = f"The review has decided nothing on {base.label} yet."
    if begun:
        lacking = counted(begun, "question lacks some of its", "questions lack some of their")
        remedy = f"{lacking} {counted(plan.reviewers, 'vote')}. --reviewers N settles a question on fewer."
        return VqaforgeError(cause, remedy)
    return VqaforgeError(cause, "Run `vqaforge review` on it first.")
