"""What a release offers for review, under keys that last across builds, and the plan that picks among it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Literal

from pydantic import BaseModel, Field

from vqaforge.core.digest import digest, seed_from
from vqaforge.infographics.questions.locate import OcrIndex
from vqaforge.proof.data import LETTERS
from vqaforge.release.images import ImageQuestion
from vqaforge.release.question import Question, duplicate_key
from vqaforge.release.reading import Release
from vqaforge.review.actions import Label
from vqaforge.review.log import ReviewLog, now

PLANTED = "planted:"  # before the key of a question that is shown with a wrong answer marked as right
ExpectedVote = Label | Literal["right-key", "wrong-key"]


@dataclass(frozen=True, slots=True)
class Item:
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
    family: str = ""
    altered: bool = False  # it is a twin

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
    sources = (*question.evidence, *question.extra_sources)
    return digest(question.id, question.answer, [(one.file, one.caption) for one in sources])[:24]


def key_of(question: Question | ImageQuestion) -> str:
    return choice_key(question) if isinstance(question, Question) else open_key(question.id, question.spans)


def is_reviewed(question: Question | ImageQuestion) -> bool:
    """Whether reviewers have settled this very question. One that was only reworded with its family has no votes."""
    review = question.review
    return review is not None and review.outcome != "written" and bool(review.votes or review.decided)


class Catalogue:
    """A release's items. Only a little of each question is held in memory."""

    def __init__(self, release: Release) -> None:
        self.release = release
        self.images = {image.id: image for image in release.images()}
        self.items = {image_key(id_): Item(image_key(id_), "image", id_, image=id_) for id_ in self.images}
        self.wordings: set[str] = set()  # a hash of each multiple-choice question's article and wording
        self._families: dict[str, list[str]] = {}  # the keys of each one's questions
        for place, question in release.placed_questions():
            if isinstance(question, Question):
                self.wordings.add(duplicate_key(question.document, question.question))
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
        self._put(replace(self.items[key], key=PLANTED + key))

    def family(self, item: Item) -> list[str]:
        """Return the keys of an item's family, with its own and those that are refused or planted."""
        return self._families.get(item.family, [])

    def siblings(self, item: Item) -> list[Item]:
        return [one for key in self.family(item) if (one := self.items[key]).id != item.id]

    def _add(self, question: Question | ImageQuestion, place: object, refused: str) -> None:
        if isinstance(question, Question):
            item = Item(key_of(question), "choice", question.id, place, (question.answer,), question.skill)
            item = replace(item, family=question.family or "", altered=question.altered)
        else:
            key, source = key_of(question), question.answer_source
            item = Item(key, "open", question.id, place, question.answers, source, image=question.image_id)
        self._put(replace(item, check=question.check, refused=refused, settled=is_reviewed(question)))

    def _put(self, item: Item) -> None:
        if self.items.setdefault(item.key, item) is item and item.family:
            self._families.setdefault(item.family, []).append(item.key)

    def _page(self, image_id: str) -> OcrIndex:
        return OcrIndex(self.release.text(self.images[image_id]))


class ReviewPlan(BaseModel, frozen=True):
    """The settings with which the review app was started."""

    reviewers: int = 1  # for each question
    sample: int = 0  # the number of questions to review; 0 means all
    rejects: float = 0  # the share of the filter's rejects that is mixed in
    known: dict[str, ExpectedVote] = {}  # the expected vote on each gold question, which tests the reviewers
    lapse: float = 30  # minutes until an idle reviewer's item goes to others
    inherited: dict[str, ExpectedVote] = Field(default={}, exclude=True)  # `known` of the dataset's other builds

    @property
    def listed(self) -> dict[str, ExpectedVote]:
        """The questions that are known to be wrong or invalid, by their keys."""
        return {key: label for key, label in (self.inherited | self.known).items() if label in ("wrong", "invalid")}


def last_plan(log: ReviewLog, version: str) -> ReviewPlan:
    """Return the plan under which a version was last served. The number of reviewers is the whole dataset's."""
    plans = [
        (of, ReviewPlan.model_validate_json(body))
        for of, body in log.run("SELECT release, body FROM plans ORDER BY id")
    ]
    last = dict(plans)
    own = last.pop(version, ReviewPlan())
    inherited = {key: label for plan in last.values() for key, label in plan.known.items()}
    return own.model_copy(update={"reviewers": plans[-1][1].reviewers, "inherited": inherited}) if plans else own


def save_plan(log: ReviewLog, version: str, plan: ReviewPlan) -> None:
    log.run("INSERT INTO plans (at, release, body) VALUES (?, ?, ?)", now(), version, plan.model_dump_json())


class Scope:
    """The items that a plan covers. Keys are hashes, so their order is random, and the same in every build."""

    def __init__(self, catalogue: Catalogue, plan: ReviewPlan) -> None:
        items = sorted(catalogue.items.values(), key=lambda item: item.key)
        questions = [item for item in items if item.kind != "image" and not item.settled and not item.planted]
        released, refused = ([item for item in questions if bool(item.refused) == which] for which in (False, True))
        self.population = len(released)
        self.questions = _mixed(released[: plan.sample or None], refused[: round(plan.rejects * len(refused))])
        images = [item for item in items if item.kind == "image"]
        asked = {item.image for item in items if item.kind == "open" and not item.refused}
        # A sample certifies the questions; only where there are none is it one of images.
        images = [] if plan.sample and released else images[: plan.sample or None]
        self.images = sorted(images, key=lambda image: image.id in asked)
        self.known = [key for key in plan.known if key.removeprefix(PLANTED) in catalogue.items]
        for key in self.known:
            if key.startswith(PLANTED):
                catalogue.plant(key.removeprefix(PLANTED))


def _mixed(*lists: list[Item]) -> list[Item]:
    """Interleave the lists, so that each is spread evenly over the result."""
    placed: Iterable[tuple[float, Item]] = (
        ((at + 0.5) / len(one), item) for one in lists for at, item in enumerate(one)
    )
    return [item for _, item in sorted(placed, key=lambda pair: pair[0])]
