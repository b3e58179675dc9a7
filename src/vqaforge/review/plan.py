"""How a release is reviewed: by how many, and which of its items, in what order."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal

from pydantic import BaseModel, Field

from vqaforge.review.actions import Label
from vqaforge.review.items import PLANTED, Catalogue, Item
from vqaforge.review.log import Log, now

Expected = Label | Literal["right-key", "wrong-key"]


class Plan(BaseModel, frozen=True):
    """The settings with which the review app was started."""

    reviewers: int = 1  # for each question
    sample: int = 0  # the number of questions to review; 0 means all
    rejects: float = 0  # the share of the filter's rejects that is mixed in
    known: dict[str, Expected] = {}  # the expected vote on each gold question, which tests the reviewers
    lapse: float = 30  # minutes until an idle reviewer's item goes to others
    inherited: dict[str, Expected] = Field(default={}, exclude=True)  # `known` of the dataset's other builds

    @property
    def listed(self) -> set[str]:
        """The keys of the questions that are known to be wrong or invalid."""
        return {key for key, label in (self.inherited | self.known).items() if label in ("wrong", "invalid")}


def last_plan(log: Log, version: str) -> Plan:
    """Return the plan under which a version was last served. The number of reviewers is the whole dataset's."""
    plans = [
        (of, Plan.model_validate_json(body)) for of, body in log.run("SELECT release, body FROM plans ORDER BY id")
    ]
    last = dict(plans)
    own = last.pop(version, Plan())
    inherited = {key: label for plan in last.values() for key, label in plan.known.items()}
    return own.model_copy(update={"reviewers": plans[-1][1].reviewers, "inherited": inherited}) if plans else own


def keep_plan(log: Log, version: str, plan: Plan) -> None:
    log.run("INSERT INTO plans (at, release, body) VALUES (?, ?, ?)", now(), version, plan.model_dump_json())


class Scope:
    """The items that a plan covers. Keys are hashes, so their order is random, and the same in every build."""

    def __init__(self, catalogue: Catalogue, plan: Plan) -> None:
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
