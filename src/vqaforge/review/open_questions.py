"""Questions on images as review leaves them: written by a reviewer, answered again, or corrected."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

from vqaforge.core.errors import Rejected
from vqaforge.core.geometry import Box
from vqaforge.infographics.questions.agree import matching
from vqaforge.infographics.questions.amounts import atoms, holds, numbers_in
from vqaforge.infographics.questions.arithmetic import check_arithmetic
from vqaforge.infographics.questions.ground import every_order
from vqaforge.infographics.questions.locate import Page
from vqaforge.release.images import AnswerSource, Ground, ImageQuestion, image_question_id
from vqaforge.release.question import Review
from vqaforge.review.actions import Verify, Write
from vqaforge.review.items import Catalogue, Item
from vqaforge.review.state import ReviewOutcome


def open_question(catalogue: Catalogue, item: Item) -> ImageQuestion:
    """Return an open question as it was before review, whether a model or a reviewer wrote it."""
    image = catalogue.images[item.image]
    if not isinstance(written := item.place, Write):
        question: ImageQuestion = catalogue.question(item)
        return question.model_copy(update={"split": image.split})
    grounds = _grounds(written.question, written.spans, written.boxes, catalogue.page(image.id))
    return ImageQuestion(
        id=item.id,
        split=image.split,
        image=image.file,
        image_id=image.id,
        check="human",
        question=written.question,
        answers=item.answers,
        answer_source=_answer_source(written.question, written.spans, grounds),
        evidence_types=(),
        operations=(),
        spans=written.spans,
        arithmetic=None,
        grounds=grounds,
        explanation="",
        review=Review(outcome="written", votes=0),
    )


def reviewed_open(
    question: ImageQuestion, outcome: ReviewOutcome, votes: Sequence[Verify], page: Page, why: str
) -> ImageQuestion:
    """Return a kept question with its reviewers' answers and types. `why` is the filter's reason, if it refused it."""
    keeps_key = not outcome.decided or any(", ".join(one).lower() in question.answers for one in outcome.answers)
    fields: dict[str, Any] = {}
    if outcome.edit and outcome.edit.question:
        fields["question"] = outcome.edit.question
    wording = fields.get("question", question.question)
    if not keeps_key:
        fields["spans"] = outcome.answers[0]
    changed = tuple(fields)
    before = {name: getattr(question, name) for name in ("id", *changed)} if changed else {}
    # A log holds whether an answer agreed when it was given, so that is checked again before it counts as right.
    given = [one for one in outcome.answers if outcome.decided or matching(question.spans, one, page, wording)]
    fields["answers"] = tuple(dict.fromkeys((*question.answers * keeps_key, *every_order(given))))
    if not keeps_key or not _still_computes(question, wording):
        spans = fields.get("spans", question.spans)
        grounds = () if keeps_key else _grounds(wording, spans, (), page)
        check = "grounded" if grounds and question.check != "human" else "human"
        fields |= {"grounds": grounds, "arithmetic": None, "check": check, "checks": ()}
        fields |= {} if keeps_key else {"explanation": "", "answer_source": _answer_source(wording, spans, grounds)}
    elif why and question.check == "judged":  # it was not the judge who passed it
        fields["check"] = "human"
    right = [vote for vote in votes if vote.spans and ", ".join(vote.spans).lower() in fields["answers"]]
    fields |= _types(right, computed=bool(fields.get("arithmetic", question.arithmetic)))
    proof = "" if question.check != "grounded" or "grounds" not in fields else "again" if fields["grounds"] else "lost"
    review = Review(
        outcome="edited" if changed else "valid",
        votes=outcome.votes,
        decided=outcome.decided,
        refused=why,
        edited=changed,
        before=before,
        proof=proof,
    )
    return question.model_copy(update=fields | {"id": image_question_id(wording, question.image_id), "review": review})


def _types(votes: Sequence[Verify], *, computed: bool) -> dict[str, Any]:
    """Return the types set by at least half of the reviewers who had the answer right."""
    if not votes:
        return {}
    evidence = Counter(one for vote in votes for one in vote.evidence)
    operations = Counter(one for vote in votes for one in vote.operations)
    least = min(len(votes) / 2, max(evidence.values(), default=0))
    chosen = {one for one, count in operations.items() if 2 * count >= len(votes)}
    return {
        "answer_source": Counter(vote.source for vote in votes).most_common(1)[0][0],
        "evidence_types": tuple(sorted(one for one, count in evidence.items() if count >= least)),
        "operations": tuple(sorted(chosen | {"arithmetic"} if computed else chosen)),
    }


def _still_computes(question: ImageQuestion, wording: str) -> bool:
    """Tell whether the arithmetic holds for a new wording. It may use a number that only the old one gave."""
    try:
        if question.arithmetic:
            check_arithmetic(question.arithmetic, [one.text for one in question.grounds], wording, question.spans[0])
    except Rejected:
        return False
    return True


def _grounds(wording: str, spans: Sequence[str], boxes: Sequence[Box | None], page: Page) -> tuple[Ground, ...]:
    """Locate each span, or return () unless all are printed. A typed number may be a count, so it is not sought."""
    grounds: list[Ground] = []
    for span, box in zip_longest(spans, boxes[: len(spans)]):
        typed_count = box is None and len(spans) == 1 and numbers_in(span) == atoms(span) and len(span) < 3
        if typed_count or not (places := page.places(span)):
            return ()
        if box:
            words = min(places, key=lambda place: math.dist(page.text.words[place[0]].box, box))
            grounds.append(Ground(text=span, words=words, boxes=tuple(page.text.words[at].box for at in words)))
        elif ground := page.ground(span, wording, grounds):
            grounds.append(ground)
    return tuple(grounds)


def _answer_source(wording: str, spans: Sequence[str], grounds: Sequence[Ground]) -> AnswerSource:
    """Guess where an answer comes from. The reviewers who verify it set the real value."""
    if holds(wording, "or") and all(holds(wording, span) for span in spans):
        return "question-span"
    if len(spans) > 1:
        return "multi-span"
    return "image-span" if grounds or not numbers_in(spans[0]) else "non-extractive"
