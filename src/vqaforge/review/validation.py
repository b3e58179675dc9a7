"""What a reviewer sends, checked and put in the form in which it is kept."""

from __future__ import annotations

from vqaforge.infographics.questions.agree import matching
from vqaforge.infographics.questions.amounts import atoms
from vqaforge.infographics.questions.write import MOST_SPANS, every_order
from vqaforge.proof.data import LETTERS
from vqaforge.questions.written.equal_options import equal_options
from vqaforge.release.question import Question, duplicate_key
from vqaforge.review.actions import (
    Decide,
    QuestionEdit,
    Refused,
    RejectImage,
    SentAction,
    Verify,
    Vote,
    Write,
    one_line,
)
from vqaforge.review.edits import edited, open_question
from vqaforge.review.items import Catalogue, Item
from vqaforge.review.state import ReviewState


def checked(state: ReviewState, item: Item, body: SentAction) -> SentAction:
    """Return an action as it is to be stored. Raises `Refused` for what could not go into a release."""
    match body:
        case Vote():
            return _vote(state.catalogue, item, body)
        case Write():
            return _write(state, item, body)
        case Verify():
            return _verify(state, item, body)
        case Decide():
            return _decide(state, item, body)
        case RejectImage(reason="other", note=""):
            raise Refused("The reason is missing.", "Say in a few words what is wrong with the image.")
        case RejectImage():
            questions = (state.items[key] for key in state.asked.get(item.id, ()))
            return body.model_copy(update={"asked": any(not one.author and not one.refused for one in questions)})
    return body


def changes(catalogue: Catalogue, question: Question, edit: QuestionEdit | None) -> QuestionEdit | None:
    """Reduce an edit to what differs from the question, so that two reviewers' edits can be compared."""
    if edit is None:
        return None
    options = edit.options and tuple(
        old if one_line(old) == new else new for old, new in zip(question.options, edit.options, strict=True)
    )
    if edit.question == "" or (options and not all(options)):
        raise Refused("The question or an option is empty.", "Fill it in.")
    if options and options != question.options and (equal := equal_options(options, question.options)):
        raise Refused(f'The options "{equal[0]}" and "{equal[1]}" are the same.', "Change one of them.")
    if (
        edit.question
        and (wording := duplicate_key(question.document, edit.question))
        != duplicate_key(question.document, question.question)
        and wording in catalogue.wordings
    ):
        raise Refused(
            "Another question on this article has that wording.", "Word it otherwise, or mark this one Wrong."
        )
    changed = QuestionEdit(
        question=None if edit.question == one_line(question.question) else edit.question,
        options=None if options == question.options else edit.options,
        answer=None if edit.answer == question.answer else edit.answer,
        explanation=None if edit.explanation == one_line(question.explanation) else edit.explanation,
    )
    if question.altered and (changed.options or changed.answer):
        _check_twin(catalogue, question, changed)
    return None if changed == QuestionEdit() else changed


def _check_twin(catalogue: Catalogue, twin: Question, edit: QuestionEdit) -> None:
    after, _, why = edited(twin, edit, catalogue.release)
    if not after.proof or not twin.proof:
        raise Refused(f"A twin cannot do without its proof, and {why}.", "Edit it otherwise, or mark it Wrong.")
    # The witnesses tell the true letter, which a planted twin's `answer` does not.
    if {one.option for one in after.proof.witnesses} != {one.option for one in twin.proof.witnesses}:
        raise Refused("A twin's key cannot move to another letter.", "Leave the options in their order.")


def _vote(catalogue: Catalogue, item: Item, vote: Vote) -> Vote:
    if vote.verdict != "edit":
        return vote.model_copy(update={"edit": None, "flagged": ()})
    edit = changes(catalogue, question := catalogue.question(item), vote.edit)
    options = zip(LETTERS, question.options, edit.options, strict=True) if edit and edit.options else ()
    rewritten = {letter for letter, old, new in options if one_line(old) != new}
    flagged = tuple(sorted(set(vote.flagged) - rewritten))
    if not edit and not flagged:
        raise Refused("Nothing has been edited.", "Change something or flag an option; or mark the question Correct.")
    return vote.model_copy(update={"edit": edit, "flagged": flagged})


def _write(state: ReviewState, image: Item, written: Write) -> Write:
    if not atoms(written.question):
        raise Refused("The question is empty.", "Write it first.")
    _check_spans(written.spans)
    _check_new(state, image.id, written.question)
    return written


def _verify(state: ReviewState, item: Item, reply: Verify) -> Verify:
    if not reply.spans:
        return Verify(note=reply.note)
    _check_spans(reply.spans)
    if not reply.source or not reply.evidence:
        raise Refused("The types are not set.", "Choose the answer's source, and at least one kind of evidence.")
    question, page = open_question(state.catalogue, item), state.catalogue.page(item.image)
    parts = matching(question.spans, reply.spans, page, question.question)
    agrees = bool(parts) or ", ".join(reply.spans).lower() in question.answers
    types = {name: tuple(sorted(set(getattr(reply, name)))) for name in ("evidence", "operations")}
    return reply.model_copy(update={"spans": parts or reply.spans, "agrees": agrees, **types})


def _decide(state: ReviewState, item: Item, decision: Decide) -> Decide:
    if not decision.keep or item.kind == "image":
        return Decide(keep=decision.keep, note=decision.note)
    if item.kind == "choice":
        return Decide(
            keep=True, edit=changes(state.catalogue, state.catalogue.question(item), decision.edit), note=decision.note
        )
    if not decision.answers:
        raise Refused("No answer is chosen.", "Choose those that count, or drop the question.")
    for spans in decision.answers:
        _check_spans(spans)
    before = open_question(state.catalogue, item).question
    wording = decision.edit.question if decision.edit and decision.edit.question != one_line(before) else None
    if wording is not None and not atoms(wording):
        raise Refused("The question is empty.", "Fill it in.")
    if wording and atoms(wording) != atoms(before):
        _check_new(state, item.image, wording)
    return decision.model_copy(update={"edit": QuestionEdit(question=wording) if wording else None})


def _check_spans(spans: tuple[str, ...]) -> None:
    if not spans or not all(spans):
        raise Refused("The answer, or a part of it, is empty.", f"Give from 1 to {MOST_SPANS} parts.")
    if len(every_order((span,) for span in spans)) < len(spans):
        raise Refused("The answer repeats a part.", "Give each part once.")


def _check_new(state: ReviewState, image_id: str, wording: str) -> None:
    for item in (state.items[key] for key in state.asked.get(image_id, ())):
        if not item.refused and atoms(open_question(state.catalogue, item).question) == atoms(wording):
            raise Refused("This image already has that question.", "Ask something else.")
