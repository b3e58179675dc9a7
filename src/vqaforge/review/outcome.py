"""What the actions on one item come to."""

from __future__ import annotations

from collections import Counter
from typing import Literal, NamedTuple

from vqaforge.review.actions import Action, Decide, Edit, Finish, Reject, Verify, Vote, bodies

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
