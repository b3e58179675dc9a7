"""Checking a release: its checksums, its version, and every proof."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from vqaforge.digest import digest_file
from vqaforge.errors import Rejected, VqaforgeError
from vqaforge.questions.display import displays
from vqaforge.questions.proof.data import LETTERS
from vqaforge.questions.proof.prover import replay
from vqaforge.questions.question import Question, question_id, wording_key
from vqaforge.store.manifest import content_hash, version_of
from vqaforge.store.release import Release


class Fault(NamedTuple):
    """Something wrong with a release."""

    item: str  # a file, or a question's id
    kind: str
    detail: str


def verify(release: Release) -> list[Fault]:
    """Every fault of a release; none if it is sound."""
    faults = list(check_files(release))
    if not (release.path / "questions.jsonl").is_file():
        return faults or [Fault("questions.jsonl", "missing-file", "the file is missing")]
    hashes: list[str] = []
    seen: set[str] = set()
    with (release.path / "questions.jsonl").open("rb") as lines:
        for number, line in enumerate(lines, 1):
            try:
                question = Question.model_validate_json(line)
            except ValueError:
                faults.append(Fault(f"questions.jsonl:{number}", "bad-record", "the line is not a question"))
                continue
            hashes.append(content_hash(json.loads(line)))
            try:
                _check_question(release, question, seen)
            except Rejected as rejected:
                faults.append(Fault(question.id, rejected.reason, rejected.detail))
            except VqaforgeError as error:
                faults.append(Fault(question.id, "missing-file", error.cause))
    manifest = release.manifest
    figures = _check_figures(release, faults)
    if len(hashes) != manifest.counts.get("questions") or version_of(hashes + figures) != manifest.version:
        faults.append(Fault("manifest.json", "wrong-version", "its version or count is not that of these questions"))
    return faults


def check_files(release: Release) -> Iterator[Fault]:
    """Files that differ from the manifest's checksums."""
    for name, checksum in release.manifest.files.items():
        try:
            if digest_file(release.file(name)) != checksum:
                yield Fault(name, "checksum", "the file has changed")
        except VqaforgeError:
            yield Fault(name, "missing-file", "the file is missing")


def _check_figures(release: Release, faults: list[Fault]) -> list[str]:
    """The content hash of each figure."""
    hashes = []
    try:
        for figure in release.figures():
            hashes.append(content_hash(figure))
            _check_names(release, filter(None, (figure.file, figure.data)))
    except Rejected as rejected:
        faults.append(Fault("figures.jsonl", rejected.reason, rejected.detail))
    except VqaforgeError as error:
        faults.append(Fault("figures.jsonl", "bad-record", error.cause))
    return hashes


def _check_names(release: Release, names: Iterable[str]) -> None:
    for name in names:
        path = release.file(name)
        if not release.manifest.files.get(name, "").startswith(path.stem):
            raise Rejected("checksum", f"{name} is not listed under the hash that names it")


def _check_question(release: Release, question: Question, seen: set[str]) -> None:
    _check_names(release, (path for one in question.evidence for path in (one.file, one.data) if path))
    if snapshot := question.snapshot:
        _check_names(release, (*snapshot.slices, snapshot.text, snapshot.images))
        if not all(one.slices and set(one.slices) <= set(range(len(snapshot.slices))) for one in question.evidence):
            raise Rejected("bad-slices", "a source lies in none of the snapshot's slices")
    _check_proof(release, question)
    if len({evidence.table for evidence in question.evidence}) < len(question.evidence):
        raise Rejected("one-table", "two sources come from one table")
    if len(question.options) != len(LETTERS) or len(set(question.options)) != len(LETTERS):
        raise Rejected("bad-options", "it does not have four different options")
    failed = [check.name for check in question.checks if not check.passed]
    if failed != ["all-sources"] * (question.judge_missed and question.proof is not None):
        raise Rejected("failed-check", "its checks are not those of a question that passed the filter")
    data = [release.manifest.files[evidence.data or evidence.file] for evidence in question.evidence]
    if question.id != question_id(question.question, question.options, data):
        raise Rejected("wrong-id", "its id is not the hash of its wording, options and data")
    if (wording := wording_key(question.question)) in seen:
        raise Rejected("duplicate", "an earlier question has the same wording")
    seen.add(wording)


def _check_proof(release: Release, question: Question) -> None:
    if question.proof is None:
        if question.check != "judged" or not question.checks:
            raise Rejected("no-proof", "only a question that a judge has passed may go without one")
        return
    errors = {one.name: one.errors or {} for one in question.evidence if one.picture}
    if question.check != ("read" if errors else "exact"):
        raise Rejected("wrong-check", f"its sources do not make it {question.check}")
    try:
        sources = {evidence.name: release.data(evidence) for evidence in question.evidence}
        replay(question.proof, question.answer, sources, errors=errors or None)
    except (ValueError, KeyError, TypeError, OverflowError, RecursionError) as error:
        raise Rejected("bad-data", f"a data file cannot be read: {error}") from error
    values = question.proof.values
    if len(question.options) != len(values) or not all(map(displays, question.options, values)):
        raise Rejected("bad-options", f"the options do not display the values {list(values)}")
