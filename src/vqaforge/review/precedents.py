"""What reviewers decided on a question's variants in earlier builds."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator
from itertools import chain, product
from typing import Any, NamedTuple

from vqaforge.core.errors import VqaforgeError
from vqaforge.release.images import ImageQuestion
from vqaforge.release.question import Question, wording_key
from vqaforge.release.reading import Release
from vqaforge.release.versions import list_releases
from vqaforge.review.actions import QuestionEdit
from vqaforge.review.edits import right_option
from vqaforge.review.families import faults_family
from vqaforge.review.items import PLANTED, Item, image_key, key_of
from vqaforge.review.log import ReviewTarget
from vqaforge.review.state import ReviewOutcome, ReviewState

EDITED_BEFORE = "edited-before"


class Precedent(NamedTuple):
    """A question that reviewers dropped, disputed or edited, and the outcome that its variants inherit."""

    key: str
    question: Any
    outcome: ReviewOutcome


class Precedents:
    """Carries objections over to a question's variants in a later build: other options or words, or an edited table.

    A pass is not carried over, since the variant may have a fault of its own.
    """

    def __init__(self, state: ReviewState, target: ReviewTarget) -> None:
        self._catalogue = state.catalogue
        self._by_trait: defaultdict[Hashable, list[Precedent]] = defaultdict(list)
        absent = (state.live.keys() | state.listed.keys()) - state.items.keys()
        keys = {key for key in absent if not key.startswith((PLANTED, image_key("")))}
        objected = {key for key in keys if _is_objection(state.outcome_of(key, ()))}
        for key, question in _questions_by_key(objected, target):
            if _is_objection(outcome := state.outcome_of(key, getattr(question, "answers", ()))):
                reworded = bool(outcome.edit and outcome.edit.question)
                shared = reworded or faults_family(state, key, outcome, is_twin=bool(_member(question)))
                member = None if shared else _member(question)
                for trait in _traits(question):
                    self._by_trait[trait, member].append(Precedent(key, question, outcome))

    def of(self, item: Item) -> Precedent | None:
        """Return what was decided on a variant of the item. A drop outranks an edit."""
        if not self._by_trait or item.refused or item.author or item.settled:
            return None
        question = self._catalogue.question(item)
        traits = product(_traits(question), (None, _member(question)))
        alike = (_carried(one, question) for trait in traits for one in self._by_trait.get(trait, ()))
        return min(alike, key=lambda one: (one.outcome.status == "edited", one.key), default=None)


def _is_objection(outcome: ReviewOutcome) -> bool:
    return outcome.status not in ("open", "valid")


def _traits(question: Question | ImageQuestion) -> Iterator[Hashable]:
    """Yield a question's traits. Two questions that have one in common are taken to ask the same."""
    if isinstance(question, ImageQuestion):
        yield question.image_id, wording_key(question.question)
        yield question.image_id, question.answers[:1]
        return
    wordings = [wording_key(wording) for wording in (question.question, question.original) if wording]
    sql = [" ".join(question.proof.sql.split())] if question.proof else []
    # A model may put one question in other words and with another query, but the sources and the answer stay.
    ending = [("answer", right_option(question))] if question.written_by else []
    labels = frozenset(one.label for one in question.evidence)
    data = frozenset(one.data or one.file for one in question.evidence)
    for article in {question.document.identity, question.document.title}:
        yield from ((article, wording) for wording in wordings)
        yield from ((article, labels, what) for what in (*sql, *ending))
    yield from ((data, what) for what in (*wordings, *sql, *ending))


def _carried(precedent: Precedent, question: Question | ImageQuestion) -> Precedent:
    """Carry an edit over where it is sure to fit. Elsewhere drop the question, as the mended fault may be back."""
    before, outcome = precedent.question, precedent.outcome
    if outcome.status != "edited" or (isinstance(question, ImageQuestion) and question.id == before.id):
        return precedent
    if isinstance(question, Question) and (edit := outcome.edit) and question.question == before.question:
        if _content(question) == _content(before):  # only the order of the options, or a drawing, differs
            whole = {"options": edit.options or before.options, "answer": edit.answer or before.answer}
            return precedent._replace(outcome=outcome._replace(edit=edit.model_copy(update=whole)))
        if edit == QuestionEdit(question=edit.question) and _asks_the_same(question, before):
            return precedent
    return precedent._replace(outcome=ReviewOutcome("dropped", EDITED_BEFORE))


def _member(question: Question | ImageQuestion) -> str:
    """Tell a question from its siblings: a twin by its key."""
    return right_option(question) if isinstance(question, Question) and question.altered else ""


def _asks_the_same(question: Question, other: Question) -> bool:
    """Whether two questions of one wording have one key or, where a twin's is bound to differ, one query."""
    if (question.altered or other.altered) and question.proof and other.proof:
        return question.proof.sql == other.proof.sql
    return right_option(question) == right_option(other)


def _content(question: Question) -> tuple[object, ...]:
    return right_option(question), sorted(question.options), [one.data or one.file for one in question.evidence]


def _questions_by_key(keys: set[str], target: ReviewTarget) -> Iterator[tuple[str, Any]]:
    """Look up questions by key. The log has those that someone objected to; the rest are sought in releases."""
    missing = set()
    for key in keys:
        if line := target.log.question(key):
            yield key, target.base.parse_question(line)
        else:
            missing.add(key)
    releases = list_releases(target.store, lambda _: None, target.base.manifest.name) if missing else []
    for question in chain.from_iterable(map(_all_questions, reversed(releases))):
        if (key := key_of(question)) in missing:
            missing.remove(key)
            yield key, question
        if not missing:
            return


def _all_questions(release: Release) -> Iterator[Any]:
    try:
        yield from release.questions()
        yield from (release.parse_question(row["question"]) for row in release.rejects() if row.get("question"))
    except VqaforgeError as error:
        remedy = "Earlier decisions are looked up in it. Restore that release, or delete its folder."
        raise VqaforgeError(error.cause, remedy) from None
