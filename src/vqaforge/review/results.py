"""What the review has found so far. Only items whose votes are all in are counted, so it sways no first vote."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from itertools import permutations
from statistics import fmean
from typing import Any, NamedTuple

from vqaforge.evaluate.metrics import anls, fleiss_kappa, wilson
from vqaforge.infographics.questions.write import every_order
from vqaforge.review.actions import Action, BlindAnswer, Verify, Vote, bodies
from vqaforge.review.families import unprompted
from vqaforge.review.gold import is_right
from vqaforge.review.items import PLANTED, Item, ReviewPlan, Scope
from vqaforge.review.state import ReviewOutcome, ReviewState


class _Case(NamedTuple):
    item: Item
    outcome: ReviewOutcome
    actions: tuple[Action, ...]


def results(state: ReviewState, scope: Scope, plan: ReviewPlan) -> dict[str, Any]:
    """Return the results as JSON, with the release's questions, the filter's rejects and written questions apart."""
    written = [item for item in state.items.values() if item.author]
    planned = [item for item in (state.items[one.key] for one in scope.questions) if not item.author]
    cases = [_Case(item, state.outcome(item), unprompted(state, item)) for item in (*planned, *written)]
    complete = [case for case in cases if case.outcome.status != "open"]
    released = [case for case in complete if not case.item.refused and not case.item.author]
    unrefused = [case for case in complete if not case.item.refused]
    of_images = state.catalogue.release.of_images
    return {
        "release": state.catalogue.release.label,
        "votes_needed": state.needed,
        "population": scope.population,
        "planned": sum(not item.refused for item in planned),
        "votes": dict(Counter(label for case in complete for label in _labels(case)).most_common()),
        "dropped": dict(Counter(c.outcome.reason for c in complete if c.outcome.status == "dropped").most_common()),
        "valid": _share(released),
        "by": {
            "answer_source" if of_images else "skill": _shares(released, lambda item: item.skill),
            "check": _shares(released, lambda item: item.check),
        },
        "rejects": _share([case for case in complete if case.item.refused]),
        "written": _share([case for case in complete if case.item.author]) | {"all": len(written)},
        "agreement": _open_agreement(complete) if of_images else _choice_agreement(complete),
        "human": {
            "all": _accuracy(state, unrefused),
            "valid": _accuracy(state, [case for case in unrefused if case.outcome.status == "valid"]),
        },
        "images": _images(state, scope) if of_images else None,
        "reviewers": _reviewers(state, plan),
    }


def _share(cases: Sequence[_Case]) -> dict[str, Any]:
    """Count the outcomes. The valid share's interval takes disputes as lost at its low end, and won at its high."""
    counts = Counter(case.outcome.status for case in cases)
    valid, disputed, settled = counts["valid"], counts["disputed"], len(cases) - counts["disputed"]
    return {
        "reviewed": len(cases),
        **{status: counts[status] for status in ("valid", "edited", "dropped", "disputed")},
        "share": valid / settled if settled else None,
        "interval": (wilson(valid, len(cases))[0], wilson(valid + disputed, len(cases))[1]) if cases else None,
    }


def _shares(cases: Sequence[_Case], group_of: Callable[[Item], str]) -> dict[str, dict[str, Any]]:
    groups: defaultdict[str, list[_Case]] = defaultdict(list)
    for case in cases:
        groups[group_of(case.item)].append(case)
    return {name: _share(group) for name, group in sorted(groups.items(), key=lambda one: (-len(one[1]), one[0]))}


def _labels(case: _Case) -> list[str]:
    if case.item.kind == "choice":
        return [vote.label for vote in bodies(case.actions, Vote)]
    replies = bodies(case.actions, Verify)
    return ["same-answer" if one.agrees else "other-answer" if one.spans else "cannot-answer" for one in replies]


def _kappa(cases: Sequence[_Case], labels_of: Callable[[_Case], Sequence[Hashable]]) -> dict[str, Any]:
    rated = [labels for case in cases if len(labels := labels_of(case)) > 1]
    return {"measure": "kappa", "value": fleiss_kappa(rated), "items": len(rated)}


def _choice_agreement(cases: Sequence[_Case]) -> dict[str, Any]:
    return {
        "valid": _kappa(cases, lambda case: [vote.valid for vote in bodies(case.actions, Vote)]),
        "verdict": _kappa(cases, lambda case: [vote.verdict for vote in bodies(case.actions, Vote)]),
        "answer": _kappa(cases, lambda case: [one.letter for one in bodies(case.actions, BlindAnswer) if one.letter]),
    }


def _open_agreement(cases: Sequence[_Case]) -> dict[str, Any]:
    """Measure agreement on open questions. A reviewer who wrote a question has given an answer to it too."""
    scores = []
    for item, _, actions in cases:
        answers = [one.spans for one in bodies(actions, Verify) if one.spans]
        answers += [item.place.spans] if item.author else []
        if len(answers) > 1:
            scores.append(fmean(anls(", ".join(one), every_order([other])) for one, other in permutations(answers, 2)))
    return {
        "answer": {"measure": "anls", "value": fmean(scores) if scores else None, "items": len(scores)},
        "answerable": _kappa(cases, lambda case: [bool(one.spans) for one in bodies(case.actions, Verify)]),
        "answer_source": _kappa(cases, lambda case: [one.source for one in bodies(case.actions, Verify) if one.spans]),
    }


def _accuracy(state: ReviewState, cases: Sequence[_Case]) -> dict[str, Any]:
    """Score blind answers against the original key. Each question counts once, however many answered it.

    On images, an answer matches by the judge's rules, and ANLS follows the challenge's rule. "Can't tell" and "can't
    answer" count as wrong.
    """
    rights, similarities, count = [], [], 0
    for item, _, actions in cases:
        saw_planted = {action.reviewer for action in state.actions(PLANTED + item.key)}
        blind = tuple(action for action in actions if action.reviewer not in saw_planted)
        letters = [one.letter in item.answers for one in bodies(blind, BlindAnswer) if one.letter]
        replies = [", ".join(one.spans) for one in bodies(blind, Verify)]
        if hits := letters or [one.agrees for one in bodies(blind, Verify)]:
            rights.append(fmean(hits))
            count += len(hits)
        if replies:
            similarities.append(fmean(anls(reply, item.answers) for reply in replies))
    return {
        "answers": count,
        "accuracy": fmean(rights) if rights else None,
        "interval": wilson(sum(rights), len(rights)) if rights else None,
        "anls": fmean(similarities) if similarities else None,
    }


def _images(state: ReviewState, scope: Scope) -> dict[str, Any]:
    outcomes = [state.outcome(item) for item in scope.images]
    counts = Counter(outcome.status for outcome in outcomes)
    rejected = Counter(outcome.reason for outcome in outcomes if outcome.status == "dropped")
    return {"planned": len(outcomes), "finished": counts["valid"], "disputed": counts["disputed"], "rejected": rejected}


def _reviewers(state: ReviewState, plan: ReviewPlan) -> list[dict[str, Any]]:
    tallies: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for key, item in state.items.items():
        for action in unprompted(state, item):
            tally = tallies[action.reviewer]
            tally[action.body.kind] += 1
            if (expected := plan.known.get(key)) is None:
                continue
            keyed = expected in ("correct", "right-key", "wrong-key")
            match action.body:
                case BlindAnswer(letter=letter) if letter and keyed:
                    tally.update(answers=1, right_answers=letter in item.answers)
                case Verify(agrees=agrees) if keyed:
                    tally.update(answers=1, right_answers=agrees)
                case Verify(agrees=agrees) if expected != "edit":
                    tally.update(verdicts=1, right_verdicts=not agrees)
                case Vote() as vote:
                    tally.update(verdicts=1, right_verdicts=is_right(vote, expected))
    return [
        {
            "name": name,
            "votes": tally["vote"] + tally["verify"],
            "written": tally["write"],
            "decisions": tally["decide"],
            "known_answers": (int(tally["right_answers"]), tally["answers"]),
            "known_verdicts": (int(tally["right_verdicts"]), tally["verdicts"]),
        }
        for name, tally in sorted(tallies.items())
    ]
