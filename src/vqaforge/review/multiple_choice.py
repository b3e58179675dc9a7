"""Multiple-choice questions as review leaves them. A new key or option is proved again, or loses the proof."""

from __future__ import annotations

import re
from itertools import product
from typing import Any, Literal, NamedTuple

from vqaforge.core.errors import Rejected
from vqaforge.proof.data import LETTERS, Answer, Errors, Proof, Sources
from vqaforge.proof.reprove import other_options, reprove
from vqaforge.questions.display import Style, displays, number_shown
from vqaforge.release.question import Question, Review, question_id
from vqaforge.release.reading import Release
from vqaforge.review.actions import QuestionEdit, one_line
from vqaforge.review.state import ReviewOutcome

_AROUND_NUMBER = re.compile(r"[-+]?(\D*).*?(?: (million|billion|trillion))?(\D*)")


class Edited(NamedTuple):
    """A question after an edit, and what became of its proof."""

    question: Question
    proof: Literal["", "kept", "again", "lost"]  # empty if it had none
    why: str = ""  # the reason, if the proof was lost


def reviewed_choice(question: Question, outcome: ReviewOutcome, release: Release, why: str) -> Question:
    """Return a kept question with its edit and its review. `why` is the filter's reason, if it had refused it."""
    after, proof, _ = edited(question, outcome.edit, release) if outcome.edit else Edited(question, "")
    changed = tuple(name for name in QuestionEdit.model_fields if getattr(after, name) != getattr(question, name))
    review = Review(
        outcome="edited" if changed else "valid",
        votes=outcome.votes,
        decided=outcome.decided,
        refused=why,
        edited=changed,
        before={name: getattr(question, name) for name in ("id", *changed)} if changed else {},
        proof=proof,
    )
    check = "human" if why and after.check == "judged" else after.check  # it was not the judge who passed it
    return after.model_copy(update={"review": review, "check": check})


def edited(question: Question, edit: QuestionEdit, release: Release) -> Edited:
    """Apply an edit. The question gets a new id, and keeps a proof only if one holds for its new key and options.

    An explanation of the old key is removed, unless the reviewer rewrote it.
    """
    typed = zip(question.options, edit.options or question.options, strict=True)
    options = tuple(old if one_line(old) == one_line(new) else new for old, new in typed)
    answer, wording = edit.answer or question.answer, edit.question or question.question
    fields: dict[str, Any] = {"question": wording, "options": options, "answer": answer}
    state: Literal["", "kept", "again", "lost"] = "kept" if question.proof else ""
    why = ""
    if (options, answer) != (question.options, question.answer):
        fields |= {"checks": (), "judge_missed": False, "proof": None, "check": "human"}
        if question.proof:
            try:
                values = tuple(_value(option, question.proof) for option in options)
                proof = reprove(question.proof, values, answer, *_proof_inputs(question, release))
                fields, state = fields | {"proof": proof, "check": question.check}, "again"
            except Rejected as rejected:
                state, why = "lost", rejected.detail
        if state != "again" and options[LETTERS.index(answer)] != question.options[LETTERS.index(question.answer)]:
            fields["explanation"] = ""  # it argues for the old key
    if edit.explanation is not None:
        fields["explanation"] = edit.explanation
    data = [release.manifest.files[one.data or one.file] for one in question.evidence]
    return Edited(question.model_copy(update=fields | {"id": question_id(wording, options, data)}), state, why)


def provable_options(question: Question, release: Release) -> list[str]:
    """Return other wrong options under which the proof would hold, written as the present ones are."""
    if not question.proof:
        return []
    try:
        values = other_options(question.proof, *_proof_inputs(question, release))
    except Rejected:
        return []
    style = _style(question.options, question.proof.values)
    return [shown for value in values if displays(shown := style.show(value), value)]


def _proof_inputs(question: Question, release: Release) -> tuple[Sources, Errors | None]:
    errors = {one.name: one.errors or {} for one in question.evidence if one.picture}
    return {one.name: release.data(one) for one in question.evidence}, errors or None


def _value(option: str, proof: Proof) -> Answer:
    for value in proof.values:
        if displays(option, value):
            return value
    if isinstance(proof.values[0], str):
        return option
    if (number := number_shown(option)) is None:
        raise Rejected("bad-options", f"the query gives numbers, and {option} is not one")
    return number


def _style(options: tuple[str, ...], values: tuple[Answer, ...]) -> Style:
    around = _AROUND_NUMBER.fullmatch(options[0])
    prefix, scale, suffix = around.groups("") if around else ("", "", "")
    forms: tuple[Literal["number", "clock", "ordinal"], ...] = ("number", "clock", "ordinal")
    ways = product(forms, range(7), (max(map(len, options)) > 4, True, False), (False, True))
    styles = (Style(*way, prefix, suffix, scale) for way in ways)
    return next((style for style in styles if tuple(map(style.show, values)) == options), Style())
