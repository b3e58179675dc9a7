"""Which questions and images go into a revision, given the decisions on them and on their earlier variants."""

from __future__ import annotations

import json
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

from vqaforge.core.errors import Rejected, VqaforgeError
from vqaforge.proof.data import LETTERS
from vqaforge.questions.splits import Splitter
from vqaforge.questions.written.equal_options import equal_options
from vqaforge.recipe.sections import SplitSettings
from vqaforge.release.images import ImageQuestion, ImageRecord
from vqaforge.release.question import Credit, Question, duplicate_key, wording_key
from vqaforge.release.reading import Release
from vqaforge.release.versions import list_releases, released_so_far
from vqaforge.review.actions import Decide, QuestionEdit, RejectImage, Verify, Vote, bodies
from vqaforge.review.edits import open_question, reviewed_choice, reviewed_open
from vqaforge.review.items import PLANTED, Item, image_key, key_of
from vqaforge.review.log import ReviewTarget
from vqaforge.review.state import ReviewOutcome, ReviewState
from vqaforge.store.cache import Reject

EDITED_BEFORE = "edited-before"
STAGE = "review"
_REASONS = {
    "invalid": "most reviewers found it not valid",
    "wrong": "most reviewers found its key wrong",
    "cannot-answer": "most reviewers found no answer in the image",
    "listed": "it is listed as wrong or invalid among the known questions",
    "decision": "it was dropped by decision",
    "undecided": "its reviewers disagree, and nobody has decided",
    "unreviewed": "only reviewed questions were asked for",
    "equal-options": "its edit gives two options the same value",
    "duplicate": "another question has the same wording",
    EDITED_BEFORE: "reviewers edited it in another form, and their edit may not fit this one",
}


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
        absent = (state.live.keys() | state.listed) - state.items.keys()
        keys = {key for key in absent if not key.startswith((PLANTED, image_key("")))}
        objected = {key for key in keys if _is_objection(state.outcome_of(key, ()))}
        for key, question in _questions_by_key(objected, target):
            if _is_objection(outcome := state.outcome_of(key, getattr(question, "answers", ()))):
                for trait in _traits(question):
                    self._by_trait[trait].append(Precedent(key, question, outcome))

    def of(self, item: Item) -> Precedent | None:
        """Return what was decided on a variant of the item. A drop outranks an edit."""
        if not self._by_trait or item.refused or item.author or item.settled:
            return None
        question = self._catalogue.question(item)
        alike = (_carried(one, question) for trait in _traits(question) for one in self._by_trait.get(trait, ()))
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
    ending = [("answer", _right_option(question))] if question.written_by else []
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
        if edit == QuestionEdit(question=edit.question) and _right_option(question) == _right_option(before):
            return precedent
    return precedent._replace(outcome=ReviewOutcome("dropped", EDITED_BEFORE))


def _right_option(question: Question) -> str:
    return question.options[LETTERS.index(question.answer)]


def _content(question: Question) -> tuple[object, ...]:
    return _right_option(question), sorted(question.options), [one.data or one.file for one in question.evidence]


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


def splits_of_rescued(questions: Sequence[Question], target: ReviewTarget) -> dict[str, str | Rejected]:
    """Assign splits to the filter's rejects that reviewers passed. Returns, by id, the split or why there is none."""
    if not questions:
        return {}
    base, articles = target.base, defaultdict[Credit, list[Question]](list)
    splitter = Splitter(SplitSettings.model_validate(base.manifest.recipe["splits"]))
    for question in questions:
        articles[question.document].append(question)
    for own in articles.values():
        splitter.add(own, base.read)
    earlier = released_so_far(target.store, base.manifest.name, lambda _: None)
    return splitter.assign([*earlier, base], lambda _: None)  # the build has warned of any that cannot be read


def files_of(question: Question | ImageQuestion) -> dict[str, str]:
    """Return the files that a release must hold for a question. An infographic's are listed with its image."""
    if isinstance(question, ImageQuestion):
        return {}
    names = [name for one in question.evidence for name in (one.file, one.data) if name]
    if snapshot := question.snapshot:
        names += snapshot.files
    return {name: name for name in names}


def _duplicate_keys(question: Question | ImageQuestion) -> set[str]:
    """Return the keys that make two questions duplicates if they share one."""
    if isinstance(question, ImageQuestion):
        return {question.image_id + wording_key(question.question)}
    return {duplicate_key(question.document, question.question), question.id}


def _passes(item: Item, outcome: ReviewOutcome) -> bool:
    return outcome.status in ("valid", "edited") and not item.settled


class RevisionFilter:
    """Decides which questions and images go into a revision, and applies their edits.

    Disputed questions are held back. Those that nobody has reviewed stay, unless `only_reviewed` is set.
    """

    def __init__(self, state: ReviewState, target: ReviewTarget, only_reviewed: bool) -> None:
        self.state, self._catalogue = state, state.catalogue
        self._precedents, self._followed = Precedents(state, target), dict[str, Precedent]()
        self.counts: Counter[str] = Counter()
        self.rejects: list[Reject] = []
        self.rescued: set[str] = set()  # the ids of the filter's rejects that reviewers have passed
        self.images = [image for image in self._catalogue.images.values() if self._keeps(image)]
        self.kept: dict[str, Any] = {}  # by key: the question, or None where it is as the release has it
        wordings: set[str] = set()
        cases = [(one, self._outcome(one)) for one in state.items.values() if one.kind != "image" and not one.planted]
        rescued = [self._before(item) for item, outcome in cases if item.refused and _passes(item, outcome)]
        self._splits = {} if target.base.of_images else splits_of_rescued(rescued, target)
        # Of two with one wording, one that was passed stays; and then that which had the wording in the build.
        cases.sort(key=lambda case: (case[1].status == "open", bool(case[1].edit or case[0].refused or case[0].author)))
        for item, outcome in cases:
            self._keep_or_reject(item, outcome, wordings, only_reviewed)

    def questions(self) -> Iterator[Any]:
        """Yield the questions that are kept, in the build's order."""
        return (self.kept[key] or self._before(item) for key, item in self.state.items.items() if key in self.kept)

    def _outcome(self, item: Item) -> ReviewOutcome:
        """Return an item's outcome. Until reviewers have settled it, an objection to one of its variants stands."""
        if (outcome := self.state.outcome(item)).status == "open" and (precedent := self._precedents.of(item)):
            self._followed[item.key] = precedent
            return precedent.outcome
        return outcome

    def _keep_or_reject(self, item: Item, outcome: ReviewOutcome, wordings: set[str], only_reviewed: bool) -> None:
        passed = _passes(item, outcome)
        self.counts["begun"] += outcome.status == "open" and outcome.votes > 0
        if item.refused and not passed:
            return
        self.rescued.update([item.id] if item.refused else [])
        before = self._before(item)
        split = self._splits.get(item.id) if item.refused else None
        if isinstance(split, str):
            before = before.model_copy(update={"split": split})
        question = self._after(item, before, outcome) if passed else before
        if outcome.status in ("dropped", "disputed"):
            self._reject(item, before, outcome.reason if outcome.status == "dropped" else "undecided")
        elif item.kind == "choice" and outcome.edit and equal_options(question.options, before.options):
            self._reject(item, before, "equal-options")
        elif isinstance(split, Rejected):
            self._reject(item, before, split.reason, split.detail)
        elif only_reviewed and not passed and not item.settled:
            self._reject(item, before, "unreviewed")
        elif wordings & (keys := _duplicate_keys(question)):
            self._reject(item, before, "duplicate")
        else:
            wordings.update(keys)
            self.kept[item.key] = question if passed else None
            review = question.review
            self.counts[review.outcome if review and review.outcome != "written" else "unreviewed"] += 1
            self.counts.update(written=bool(item.author), rescued=bool(item.refused))
            self.counts.update(proofs_lost=bool(review and review.proof == "lost"))

    def _before(self, item: Item) -> Any:
        if item.kind == "open":
            return open_question(self._catalogue, item)
        return self._catalogue.question(item)

    def _after(self, item: Item, question: Any, outcome: ReviewOutcome) -> Any:
        if item.kind == "choice":
            return reviewed_choice(question, outcome, self._catalogue.release, item.refused)
        votes, page = bodies(self.state.actions(item.key), Verify), self._catalogue.page(item.image)
        return reviewed_open(question, outcome, votes, page, item.refused)

    def _keeps(self, image: ImageRecord) -> bool:
        outcome = self.state.outcome(self.state.items[key := image_key(image.id)])
        self.counts["disputed_images"] += outcome.status == "disputed"
        if outcome.status == "dropped":
            self.counts["rejected_images"] += 1
            detail = self._with_notes(key, "a reviewer rejected it")
            self.rejects.append(Reject(image.name, outcome.reason, detail, image.name))
        return outcome.status != "dropped"

    def _reject(self, item: Item, question: Any, reason: str, detail: str = "") -> None:
        self.counts[{"undecided": "disputed", "unreviewed": "left_out"}.get(reason, "dropped")] += 1
        within = self._catalogue.images[item.image].name if item.image else question.document.title
        whole = json.dumps([question.model_dump_json(), files_of(question)])
        detail = detail or _REASONS.get(reason, "its image was rejected")
        if precedent := self._followed.get(item.key):
            detail = self._with_notes(precedent.key, f"as question {precedent.question.id}, {detail}")
        else:
            detail = self._with_notes(item.key, detail)
        self.rejects.append(Reject(f"{within}#{question.part}", reason, detail, within, whole))

    def _with_notes(self, key: str, detail: str) -> str:
        actions = (action.body for action in self.state.actions(key))
        notes = [one.note for one in actions if isinstance(one, Vote | Verify | RejectImage | Decide) and one.note]
        return ": ".join(filter(None, (detail, "; ".join(notes))))
