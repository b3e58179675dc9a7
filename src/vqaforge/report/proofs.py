"""Why a key can be trusted: the worked answer, the query and its witnesses, and the judge's trials."""

from __future__ import annotations

from collections.abc import Iterator

from vqaforge.errors import VqaforgeError
from vqaforge.evaluate.dataset import Entry
from vqaforge.infographics.records import ImageQuestion
from vqaforge.questions.proof.data import Edit, Proof
from vqaforge.questions.question import Question
from vqaforge.report.markup import Html, clip, counted, h, table
from vqaforge.store.release import Release


def proof_of(entry: Entry, release: Release | None) -> Iterator[Html]:
    """As much of that as it has."""
    if entry.explanation:
        yield h("p", clip(entry.explanation, 2000), dir="auto")
    record = entry.record
    if not release:
        return
    if isinstance(record, ImageQuestion) and record.arithmetic:
        yield h("pre", record.arithmetic)
    if isinstance(record, Question) and record.proof:
        yield h("pre", record.proof.sql)
        yield _witnesses(release, record, record.proof)
    if record.checks:
        trials = (f"{one.name} {'passed' if one.passed else 'failed'}" for one in record.checks)
        yield h("p.note", f"Judged by {record.checks[0].model}: {', '.join(trials)}.")
    if record.review:
        yield h("p.note", f"Review: {record.review.outcome}, with {counted(record.review.votes, 'vote')}.")


def _witnesses(release: Release, question: Question, proof: Proof) -> Html:
    sources = {one.name: one for one in question.evidence}

    def told(source: str, edit: Edit) -> Html:
        row, column, value = edit
        try:
            before = f"{release.data(sources[source]).column(column)[row]} "
        except (VqaforgeError, LookupError, ValueError, TypeError):  # `verify` says what is wrong with it
            before = ""
        return h("div.example", h("small", f"row {row}, {column}: "), f"{before}→ {value}")

    rows = ((one.source, [told(one.source, edit) for edit in one.edits], one.option) for one in proof.witnesses)
    title = h("summary", f"Witnesses ({len(proof.witnesses)}): edits to one source that make another option right")
    return h("details", title, table(("Source", "Edits, with rows counted from 0", "Gives"), rows, (0, 1, 2)))
