"""Checking a wiki release's figures, and each question's record and proof."""

from __future__ import annotations

from functools import partial

from PIL import Image

from vqaforge.core.errors import Rejected
from vqaforge.proof.cell_check import check_shown
from vqaforge.proof.data import LETTERS
from vqaforge.proof.prover import check_source_count, replay
from vqaforge.questions.display import displays
from vqaforge.release.checks import RecordFile, check_names, is_passed
from vqaforge.release.figures import FigureRecord
from vqaforge.release.question import Question, duplicate_key, question_id
from vqaforge.release.reading import Release


def wiki_lines(release: Release) -> list[RecordFile]:
    """List a wiki release's JSON Lines files, each with the check for one of its records."""
    seen: set[str] = set()
    families: dict[str, str] = {}

    def figure(one: FigureRecord) -> None:
        check_names(release, filter(None, (one.file, one.data)))

    questions = RecordFile("questions.jsonl", Question, lambda one: _check_question(release, one, seen, families))
    return (
        [questions, RecordFile("figures.jsonl", FigureRecord, figure)] if release.manifest.format > 1 else [questions]
    )


def _check_question(release: Release, question: Question, seen: set[str], families: dict[str, str]) -> None:
    check_names(release, (path for one in question.shown for path in one.files))
    if snapshot := question.snapshot:
        check_names(release, snapshot.files)
        if not all(one.slices and set(one.slices) <= set(range(len(snapshot.slices))) for one in question.evidence):
            raise Rejected("bad-slices", "a source lies in none of the snapshot's slices")
    _check_pairing(question)
    _check_proof(release, question)
    _check_pictures(release, question)
    _check_family(question, families)
    if len(question.options) != len(LETTERS) or len(set(question.options)) != len(LETTERS):
        raise Rejected("bad-options", "it does not have four different options")
    failed = [check.name for check in question.checks if not check.passed]
    if failed != ["all-sources"] * (question.judge_missed and question.proof is not None) and not is_passed(question):
        raise Rejected("failed-check", "its checks are not those of a question that passed the filter")
    data = [release.manifest.files[evidence.data or evidence.file] for evidence in question.evidence]
    if question.id != question_id(question.question, question.options, data):
        raise Rejected("wrong-id", "its id is not the hash of its wording, options and data")
    if question.answer_text not in (None, question.options[LETTERS.index(question.answer)]):
        raise Rejected("wrong-key", f"its answer_text is not that of option {question.answer}")
    wording = duplicate_key(question.document, question.question)
    if seen & (keys := {wording + question.answer * question.altered, question.id}):
        raise Rejected("duplicate", "an earlier question has the same id, or the same article and wording")
    seen |= keys


def _check_pictures(release: Release, question: Question) -> None:
    for one in question.evidence:
        if one.image and one.boxes:
            with Image.open(release.file(one.image)) as image:
                width, height = image.size
            if not all(
                0 <= left < right <= width and 0 <= top < bottom <= height for left, top, right, bottom in one.boxes
            ):
                raise Rejected("bad-boxes", f"a box of source {one.name} does not lie within its picture")


def _check_family(question: Question, families: dict[str, str]) -> None:
    """Check that a twin has another key than its original, and its family's split."""
    if question.altered and (
        not question.proof or question.original_answer in (None, question.options[LETTERS.index(question.answer)])
    ):
        raise Rejected("bad-twin", "a twin has a proof, and another key than its original")
    if question.family and families.setdefault(question.family, question.split) != question.split:
        raise Rejected("bad-twin", "its family lies in two splits")


def _check_pairing(question: Question) -> None:
    evidence = question.evidence
    check_source_count(len(evidence), single=question.pairing == "single")
    # A picture may be paired with the rest of a table that it plots.
    tables = [number for one in evidence for number in ((one.table,) if one.picture else one.tables)]
    if question.pairing == "single" and question.pair_type != evidence[0].kind:
        raise Rejected("wrong-pairing", f"its one source is a {evidence[0].kind}, so that must be its pair type")
    if question.pairing != "divided":
        if len(set(tables)) < len(tables):
            raise Rejected("one-table", "two sources come from one table")
    elif len({one.table for one in evidence}) > 1:
        raise Rejected("wrong-pairing", "the sources of a divided question must come from one table")
    elif any(one.kind == "table" and not one.composed for one in evidence):
        raise Rejected("wrong-pairing", "a source of a divided question is the whole of its table")


def _check_proof(release: Release, question: Question) -> None:
    if question.proof is None:
        if not {"judged": question.checks, "human": is_passed(question)}.get(question.check):
            raise Rejected("no-proof", "only a question that a judge or a review has passed may go without one")
        return
    if question.check != ("read" if any(one.picture for one in question.evidence) else "exact"):
        raise Rejected("wrong-check", f"its sources do not make it {question.check}")
    try:
        sources = {evidence.name: release.data(evidence) for evidence in question.evidence}
        replay(
            question.proof,
            question.answer,
            sources,
            errors=question.reading_errors,
            single=question.pairing == "single",
        )
        tables = (one for one in question.evidence if one.kind == "table")
        check_shown(
            question.proof.sql, sources, {one.name: [release.file(one.file).read_text("utf-8")] for one in tables}
        )
    except (ValueError, KeyError, TypeError, OverflowError, RecursionError) as error:
        raise Rejected("bad-data", f"a data file cannot be read: {error}") from error
    for one in question.evidence:
        if lacking := [cell for cell in one.cells if not sources[one.name].has_cell(*cell)]:
            raise Rejected("bad-cells", f"the data of source {one.name} has no cell {list(lacking[0])}")
    values = question.proof.values
    key = values[LETTERS.index(question.answer)]
    if any(0 < abs(float(one) - float(key)) <= question.tolerance for one in values if question.tolerance):
        raise Rejected("bad-options", "a wrong option lies within its tolerance")
    shown = map(partial(displays, language=question.language), question.options, values)
    if len(question.options) != len(values) or not all(shown):
        raise Rejected("bad-options", f"the options do not display the values {list(values)}")
