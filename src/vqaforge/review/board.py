"""A release's items with the actions that count for each, whichever release they were taken on."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from copy import copy

from vqaforge.infographics.ground import every_order
from vqaforge.infographics.records import image_question_id
from vqaforge.review.actions import Action, Undo, Write
from vqaforge.review.items import Catalogue, Item, image_key, open_key
from vqaforge.review.outcome import Outcome, of_choice, of_image, of_open
from vqaforge.review.plan import Plan

_UNTOUCHED = Outcome("open")


def written_key(image_id: str, written: Write) -> str:
    """The key of a question that a reviewer wrote."""
    return open_key(image_question_id(written.question, image_id), written.spans)


class Board:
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

    def snapshot(self) -> Board:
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
