"""What a release offers for review, each thing under a key that lasts as long as it and its evidence do."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Literal

from vqaforge.core.digest import digest, seed_from
from vqaforge.infographics.questions.locate import Page
from vqaforge.proof.data import LETTERS
from vqaforge.release.images import ImageQuestion
from vqaforge.release.question import Question, wording_key
from vqaforge.release.reading import Release

PLANTED = "planted:"  # before the key of a question that is shown with a wrong answer marked as right


@dataclass(frozen=True, slots=True)
class Item:
    """A multiple-choice question, an image, or an open question on an image."""

    key: str
    kind: Literal["choice", "image", "open"]
    id: str
    place: Any = None  # where its line starts in questions.jsonl; else the question, or the action that wrote it
    answers: tuple[str, ...] = ()  # the right ones
    skill: str = ""  # on an image, the answer's source
    check: str = ""
    image: str = ""  # the id of the image that it is on
    refused: str = ""  # the filter's reason, if the release left it out
    author: str = ""  # the reviewer who wrote it
    settled: bool = False  # by a review that the release has from elsewhere

    @property
    def planted(self) -> bool:
        """Whether the item is a copy of a question with a wrong key, which only tests the reviewer."""
        return self.key.startswith(PLANTED)


def image_key(image_id: str) -> str:
    """Return an image's key. Its id is already a hash of its file."""
    return f"image:{image_id}"


def open_key(question_id: str, spans: tuple[str, ...]) -> str:
    """Return an open question's key. Its id already covers the wording and the image."""
    return digest(question_id, spans)[:24]


def choice_key(question: Question) -> str:
    """Return a multiple-choice question's key. Its id covers the wording, options and data; file names are hashes."""
    return digest(question.id, question.answer, [(one.file, one.caption) for one in question.evidence])[:24]


def key_of(question: Question | ImageQuestion) -> str:
    return choice_key(question) if isinstance(question, Question) else open_key(question.id, question.spans)


class Catalogue:
    """A release's items. Only a little of each question is held in memory."""

    def __init__(self, release: Release) -> None:
        self.release = release
        self.images = {image.id: image for image in release.images()}
        self.items = {image_key(id_): Item(image_key(id_), "image", id_, image=id_) for id_ in self.images}
        self.wordings: set[str] = set()  # a hash of each question's wording
        for place, question in release.placed_questions():
            self.wordings.add(wording_key(question.question))
            self._add(question, place, "")
        for reason, question in release.refused():
            if not release.of_images or question.image_id in self.images:
                self._add(question, question, reason)
        self.page = lru_cache(64)(self._page)

    def question(self, item: Item) -> Any:
        """Return an item's whole question as the reviewer is shown it, whether the release holds or has refused it."""
        question = self.release.question_at(item.place) if isinstance(item.place, int) else item.place
        if item.planted:
            others = LETTERS.replace(question.answer, "")
            return question.model_copy(update={"answer": others[seed_from(item.key) % len(others)]})
        return question

    def plant(self, key: str) -> None:
        """Add a copy of a question that has a wrong key."""
        self.items[PLANTED + key] = replace(self.items[key], key=PLANTED + key)

    def _add(self, question: Question | ImageQuestion, place: object, refused: str) -> None:
        if isinstance(question, Question):
            item = Item(key_of(question), "choice", question.id, place, (question.answer,), question.skill)
        else:
            key, source = key_of(question), question.answer_source
            item = Item(key, "open", question.id, place, question.answers, source, image=question.image_id)
        settled = question.review is not None and question.review.outcome != "written"
        self.items.setdefault(item.key, replace(item, check=question.check, refused=refused, settled=settled))

    def _page(self, image_id: str) -> Page:
        return Page(self.release.text(self.images[image_id]))
