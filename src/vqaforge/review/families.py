"""What a verdict on one question means for its siblings, which share its wording and its query."""

from __future__ import annotations

from collections.abc import Sequence

from vqaforge.review.actions import Action, BlindAnswer, ViewVotes, Vote, bodies
from vqaforge.review.items import Item
from vqaforge.review.state import ReviewOutcome, ReviewState


def faults_family(state: ReviewState, key: str, outcome: ReviewOutcome, *, is_twin: bool) -> bool:
    """Whether the objection for which a question is dropped or disputed holds for its siblings too.

    A twin's wrong key may come of its own figures. Whatever makes an original's wrong, its twins were made from it.
    """
    if outcome.status not in ("dropped", "disputed"):
        return False
    if outcome.reason == "listed":
        return not is_twin or state.listed[key] == "invalid"
    if outcome.reason in ("invalid", "wrong"):
        return not is_twin or outcome.reason == "invalid"
    votes = bodies(state.actions(key), Vote)
    of_wording = any(not vote.valid or (vote.edit and vote.edit.question) for vote in votes)
    return of_wording or (not is_twin and any(vote.verdict == "wrong" for vote in votes))


def family_wording(members: Sequence[tuple[Item, ReviewOutcome]]) -> str | None:
    """Choose among the new wordings of a family's questions: a decided one, and then the original's."""
    ranked = sorted(members, key=lambda one: (not one[1].decided, one[0].altered, one[0].key))
    return next((outcome.edit.question for _, outcome in ranked if outcome.edit and outcome.edit.question), None)


def unprompted(state: ReviewState, item: Item) -> tuple[Action, ...]:
    """Return an item's actions without the answers of those who knew a sibling's key, which rules out an option."""
    others = (action for sibling in state.catalogue.siblings(item) for action in state.actions(sibling.key))
    seen = [action for action in others if isinstance(action.body, BlindAnswer | ViewVotes)]
    return tuple(
        action
        for action in state.actions(item.key)
        if not isinstance(action.body, BlindAnswer)
        or not any(one.reviewer == action.reviewer and one.id < action.id for one in seen)
    )
