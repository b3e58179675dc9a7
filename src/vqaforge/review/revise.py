"""Making the next release from the reviewers' decisions."""

from __future__ import annotations

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from vqaforge.core.digest import digest
from vqaforge.core.errors import VqaforgeError
from vqaforge.infographics.contents import ImageContents, Released
from vqaforge.questions.contents import WikiContents
from vqaforge.questions.finish import Finished
from vqaforge.release.checks import first_alteration
from vqaforge.release.figures import Gallery
from vqaforge.release.manifest import Origins, Revision, StageCount, content_hash, version_of
from vqaforge.release.publish import Contents, Provenance, publish
from vqaforge.release.reading import (
    Release,
    check_kind,
    held_back,
    latest_base,
    latest_version,
    make_latest,
    why_withheld,
)
from vqaforge.release.transfer import MANIFEST
from vqaforge.review.items import Catalogue
from vqaforge.review.plan import Plan, Scope
from vqaforge.review.results import results
from vqaforge.review.revision_filter import STAGE, RevisionFilter, files_of
from vqaforge.review.state import ReviewState
from vqaforge.review.subject import Subject
from vqaforge.store.cache import Reject
from vqaforge.store.files import exists


class Revised(NamedTuple):
    """The new release, and how it differs from its build."""

    release: Release
    counts: Counter[str]
    rejects: list[Reject]
    existed: bool
    latest: bool = False  # whether the dataset's name now stands for it


@dataclass(frozen=True)
class _Files:
    """A release's files, in the place of the cache's blobs."""

    release: Release

    def get(self, name: str) -> bytes:
        return self.release.read(name)


def revise(subject: Subject, plan: Plan, *, only_reviewed: bool) -> Revised:
    """Publish the build with every decision that bears on it, as the latest release unless a later build is."""
    base = subject.base
    dataset, version = subject.store / "releases" / base.manifest.name, base.manifest.version
    revised = apply_decisions(subject, plan, only_reviewed=only_reviewed)
    # Where every decision has been undone, the name goes back from the revision to its build.
    if revised.release == base and (latest_base(dataset) != version or not exists(dataset / version / MANIFEST)):
        raise _nothing_decided(base, revised.counts["begun"], plan)
    if _is_current(dataset, subject):
        make_latest(dataset, revised.release.manifest.version)
    return revised._replace(latest=latest_version(dataset) == revised.release.manifest.version)


def apply_decisions(subject: Subject, plan: Plan, *, only_reviewed: bool) -> Revised:
    """Store the build's revision, unless no decision bears on the build. The same decisions give the same version."""
    base, log = subject.base, subject.log
    if fault := first_alteration(base):
        raise VqaforgeError(f"{base.path} has been altered ({fault.item}: {fault.detail}).", "Copy or build it again.")
    check_kind(subject.store, base.manifest.name, "infographics" if base.of_images else "wiki")
    scope = Scope(catalogue := Catalogue(base), plan)
    board = ReviewState(catalogue, log.actions(), plan)
    sifting = RevisionFilter(board, subject, only_reviewed)
    contents, hashes = _images(sifting) if base.of_images else _wiki(sifting)
    if version_of(hashes) == base.manifest.version and not sifting.rejects:
        return Revised(base, sifting.counts, [], existed=True)
    if not sifting.kept and not (base.of_images and sifting.images):
        raise VqaforgeError("The review leaves nothing to release.", "`vqaforge votes` says what it has found.")
    found = results(board, scope, plan)
    revision = Revision(
        base=base.manifest.version,
        log=log.fact("id") or "",
        actions=board.length,
        left_out=digest(sorted(reject[:3] for reject in sifting.rejects)),
        reviewers=len(found.pop("reviewers")),
        counts=dict(sifting.counts),
        results=json.loads(json.dumps(found)),
    )
    dataset, version = subject.store / "releases" / base.manifest.name, version_of([*hashes, revision.left_out])
    is_held = why_withheld(dataset / base.manifest.version) == "held back"
    provenance = _provenance(base, sifting, subject.named.manifest.version, revision)
    with held_back(dataset / version) if is_held else nullcontext():
        release, existed = publish(dataset, version, provenance, contents, _Files(base), latest=False)
    return Revised(release, sifting.counts, sifting.rejects, existed)


def _wiki(sifting: RevisionFilter) -> tuple[Contents, list[str]]:
    base = sifting.board.catalogue.release
    figures = list(base.figures())
    files = {name: name for figure in figures for name in (figure.file, figure.data) if name}
    pinned = (
        base.file("revisions.txt").read_text("utf-8").splitlines() if "revisions.txt" in base.manifest.files else ()
    )
    questions = (Finished(question, {}, files_of(question)) for question in sifting.questions())
    hashes = [content_hash(one) for one in chain(sifting.questions(), figures)]
    return WikiContents(questions, [Gallery(figures, files)], tuple(pinned)), hashes


def _images(sifting: RevisionFilter) -> tuple[Contents, list[str]]:
    asked: defaultdict[str, list[Any]] = defaultdict(list)
    for question in sifting.questions():
        asked[question.image_id].append(question)
    files = _Files(sifting.board.catalogue.release)
    records = (one.published_from(files.get(one.file)) for one in sifting.images)
    images = [Released(one, {one.file: one.file, one.ocr: one.ocr}, asked[one.id]) for one in records]
    duplicates = list(sifting.board.catalogue.release.duplicates())
    return ImageContents(images, duplicates), [one for image in images for one in image.hashes()]


def _provenance(base: Release, sifting: RevisionFilter, parent: str, revision: Revision) -> Provenance:
    made = base.manifest
    origins = Origins(made.inputs, made.live, (), made.limit, made.earlier)
    lost = sum(bool(reject.whole) for reject in sifting.rejects)
    stages = (*made.stages, StageCount(name=STAGE, unit="questions", kept=len(sifting.kept), rejected=lost))
    rejects = chain(_earlier_rejects(base, sifting), ((STAGE, reject) for reject in sifting.rejects))
    return Provenance(made.recipe, origins, made.models, stages, made.cost, rejects, parent, revision)


def _earlier_rejects(base: Release, sifting: RevisionFilter) -> Iterator[tuple[str, Reject]]:
    for row in base.rejects():
        whole = row.get("question") or ""
        if whole:
            question = base.parse_question(whole)
            if question.id in sifting.rescued:
                continue
            whole = json.dumps([whole, files_of(question)])
        yield row["stage"], Reject(row["item"], row["reason"], row["detail"], row["article"], whole)


def _is_current(dataset: Path, subject: Subject) -> bool:
    """Revising last month's build must not take the dataset's name from this month's, nor get past the gate."""
    own = (subject.named.manifest.version, subject.base.manifest.version)
    if why_withheld(dataset / own[1]):
        return False
    return latest_version(dataset) in (None, *own) or latest_base(dataset) in own


def _nothing_decided(base: Release, begun: int, plan: Plan) -> VqaforgeError:
    cause = f"The review has decided nothing on {base.label} yet."
    if begun:
        remedy = f"{begun:,} questions lack some of their {plan.reviewers} votes. --reviewers N settles them on fewer."
        return VqaforgeError(cause, remedy)
    return VqaforgeError(cause, "Run `vqaforge review` on it first.")
