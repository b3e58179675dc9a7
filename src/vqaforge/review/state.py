"""A release's items with the actions that count for each, whichever release they were taken on."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable
from copy import copy
from typing import Literal, NamedTuple

from vqaforge.infographics.questions.ground import every_order
from vqaforge.release.images import image_question_id
from vqaforge.review.actions import Action, Decide, Edit, Finish, Reject, Undo, Verify, Vote, Write, bodies
from vqaforge.review.items import Catalogue, Item, image_key, open_key
from vqaforge.review.plan import Plan

Status = Literal["open", "disputed", "valid", "edited", "dropped"]


class Outcome(NamedTuple):
    """An item's state. For an image, `valid` means that it is finished."""

    status: Status
    reason: str = ""  # why it is disputed or dropped
    votes: int = 0
    edit: Edit | None = None
    answers: tuple[tuple[str, ...], ...] = ()  # to an open question: those that join the key, or if decided, all
    decided: bool = False


def of_choice(actions: tuple[Action, ...], needed: int) -> Outcome:
    """More than half of the votes keep a question, drop it, or edit it. Edits must then be the same."""
    votes = bodies(actions, Vote)
    if decision := _decision(actions):
        status: Status = "dropped" if not decision.keep else "edited" if decision.edit else "valid"
        return Outcome(status, "" if decision.keep else "decision", len(votes), decision.edit, decided=True)
    if len(votes) < needed:
        return Outcome("open", votes=len(votes))
    labels, half = Counter(vote.label for vote in votes), len(votes) / 2
    if labels["correct"] > half:
        return Outcome("valid", votes=len(votes))
    if labels["invalid"] + labels["wrong"] > half:
        return Outcome("dropped", "invalid" if labels["invalid"] >= labels["wrong"] else "wrong", len(votes))
    if labels["edit"] <= half:
        return Outcome("disputed", "tie", len(votes))
    editors = [vote for vote in votes if vote.label == "edit"]
    if len({vote.edit for vote in editors} - {None}) > 1:
        return Outcome("disputed", "rival-edits", len(votes))
    if any(vote.flagged for vote in editors):
        return Outcome("disputed", "flagged-option", len(votes))
    return Outcome("edited", votes=len(votes), edit=editors[0].edit)


def of_open(actions: tuple[Action, ...], needed: int, key: tuple[str, ...]) -> Outcome:
    """More than half must give the key's answer, or find none. `key` is every answer that counted before."""
    votes = bodies(actions, Verify)
    if decision := _decision(actions):
        if not decision.keep:
            return Outcome("dropped", "decision", len(votes), decided=True)
        same = not decision.edit and any(", ".join(spans).lower() in key for spans in decision.answers)
        return Outcome("valid" if same else "edited", "", len(votes), decision.edit, decision.answers, True)
    if len(votes) < needed:
        return Outcome("open", votes=len(votes))
    if len(agreeing := tuple(vote.spans for vote in votes if vote.agrees)) > len(votes) / 2:
        return Outcome("valid", votes=len(votes), answers=agreeing)
    if sum(not vote.spans for vote in votes) > len(votes) / 2:
        return Outcome("dropped", "cannot-answer", len(votes))
    return Outcome("disputed", "other-answer" if any(v.spans and not v.agrees for v in votes) else "tie", len(votes))


def of_image(actions: tuple[Action, ...], authors: set[str]) -> Outcome:
    """One reviewer rejects an image, unless others' work would go with it. `authors` wrote its questions.

    A model is the author "". Its questions count only if they were there when the image was rejected.
    """
    rejections = [(one.reviewer, one.body.reason) for one in actions if isinstance(one.body, Reject)]
    finishers = {one.reviewer for one in actions if isinstance(one.body, Finish)}
    if not rejections:
        return Outcome("valid" if finishers else "open")
    reason = rejections[0][1]
    authors = authors if any(one.asked for one in bodies(actions, Reject)) else authors - {""}
    if decision := _decision(actions):
        return Outcome("valid", decided=True) if decision.keep else Outcome("dropped", reason, decided=True)
    return Outcome("disputed" if (authors | finishers) - {name for name, _ in rejections} else "dropped", reason)


def _decision(actions: tuple[Action, ...]) -> Decide | None:
    return next(reversed(bodies(actions, Decide)), None)


_UNTOUCHED = Outcome("open")


def written_key(image_id: str, written: Write) -> str:
    """The key of a question that a reviewer wrote."""
    return open_key(image_question_id(written.question, image_id), written.spans)


class ReviewState:
    """All that it knows follows from the release and the history."""

    def __init__(self, catalogue: Catalogue, history: Iterable[Action], plan: Plan) -> None:
        self.catalogue, self.needed = catalogue, plan.reviewers
        self.listed = plan.listed
        self.items = dict(catalogue.items)
        self.live: dict[str, tuple[Action, ...]] = {}  # for each item, its actions that were not undone
        self.asked: defaultdict[str, tuple[str, ...]] = defaultdict(tuple)  # for each image, its questions' keys
        self.length = 0  # of the history
        for item in self.items.values():
            if item.kind == "open":
                self.asked[item.image] += (item.key,)
        for action in history:
            self.apply(action)

    def apply(self, action: Action) -> list[str]:
        """Take in one more action. Returns the keys of the items whose state it may have changed."""
        self.length, before = action.id, self.actions(action.item)
        if isinstance(action.body, Undo):
            self.live[action.item] = tuple(one for one in before if one.id != action.body.of)
        else:
            self.live[action.item] = (*before, action)
        if (item := self.items.get(action.item)) is None or not item.image:
            return [action.item]
        former = self.asked[item.image]
        if item.kind == "image":
            self._list_written(item.image)
        return list(dict.fromkeys((image_key(item.image), *former, *self.asked[item.image])))

    def actions(self, key: str) -> tuple[Action, ...]:
        """Those that count."""
        return self.live.get(key, ())

    def outcome(self, item: Item) -> Outcome:
        """A question goes with its image."""
        if item.kind == "open" and (image := self.outcome(self.items[image_key(item.image)])).status == "dropped":
            return Outcome("dropped", f"image-{image.reason}")
        if item.kind != "image":
            return self.outcome_of(item.key, item.answers)
        questions = (self.items[key] for key in self.asked.get(item.image, ()))
        return of_image(self.actions(item.key), {one.author for one in questions if not one.refused})

    def outcome_of(self, key: str, answers: tuple[str, ...]) -> Outcome:
        """What the votes on a question come to, whether or not this release has it."""
        if key in self.listed:
            return Outcome("dropped", "listed")
        if not (actions := self.actions(key)):
            return _UNTOUCHED
        of_images = self.catalogue.release.of_images
        return of_open(actions, self.needed, answers) if of_images else of_choice(actions, self.needed)

    def snapshot(self) -> ReviewState:
        """A copy that later actions leave alone."""
        still = copy(self)
        still.items, still.live, still.asked = dict(self.items), dict(self.live), self.asked.copy()
        return still

    def _list_written(self, image_id: str) -> None:
        released = self.catalogue.items
        for key in self.asked[image_id]:
            if key in released:
                self.items[key] = released[key]
            else:
                del self.items[key]
        keys = [key for key in self.asked[image_id] if key in released]
        for action in self.actions(image_key(image_id)):
            if isinstance(body := action.body, Write):
                id_, answers = image_question_id(body.question, image_id), every_order([body.spans])
                keys.append(key := written_key(image_id, body))
                self.items[key] = Item(key, "open", id_, body, answers, "", "human", image_id, author=action.reviewer)
        self.asked[image_id] = tuple(dict.fromkeys(keys))
