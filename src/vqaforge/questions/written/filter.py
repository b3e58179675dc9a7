"""The filter: which questions the judge lets through, and the checks that are recorded on them."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import NamedTuple, TypeVar

from vqaforge.core.errors import Rejected
from vqaforge.llm.prompts import quote
from vqaforge.proof.data import LETTERS
from vqaforge.questions.finish import Finished
from vqaforge.questions.written.judge import Hearing, JudgeReply
from vqaforge.recipe.sections import FilterSettings
from vqaforge.release.question import DISAGREES, OBJECTS, UNKNOWN, Check

T = TypeVar("T")
NO_SOURCE = "no-source-needed"


class FilterResult(NamedTuple):
    """A question with its checks, and why it is refused, if it is."""

    finished: Finished
    refusal: Rejected | None


def rule(judge: Hearing, settings: FilterSettings) -> FilterResult:
    """Have the judge check a question. One that fails in the writer's rewording is tried again as rules wrote it."""
    checks: list[Check] = []
    try:
        (_check_as_paper if settings.method == "paper" else _check_blind)(judge, settings, checks)
    except Rejected as rejected:
        if original := judge.finished.question.original:
            restored = judge.finished.changed(question=original, original=None, reworded_by=None)
            return rule(replace(judge, finished=restored), settings)
        return FilterResult(judge.finished.changed(checks=tuple(checks)), rejected)
    return FilterResult(judge.finished.changed(checks=tuple(checks), judge_missed=not checks[0].passed), None)


def _check_as_paper(judge: Hearing, _: FilterSettings, checks: list[Check]) -> None:
    """Show the judge the key, as WikiMixQA does, and ask whether the sources suffice and the key is right."""
    question = judge.finished.question
    proposed = quote("proposed", {question.answer: question.options[LETTERS.index(question.answer)]})
    for name, prompt, more, reason in (
        ("sources-suffice", "judge_enough", (), "sources-insufficient"),
        ("key-is-right", "judge_key", (proposed,), "wrong-key"),
    ):
        reply = judge.confirm(prompt, *more)
        checks.append(judge.check(name, prompt, [reply], reply.reply == "yes"))
        if not checks[-1].passed:
            raise Rejected(reason, checks[-1].note or "the judge says no")


def _check_blind(judge: Hearing, settings: FilterSettings, checks: list[Check]) -> None:
    """Have the judge answer without the key: with all sources, with none, and with each alone."""
    question, names = judge.finished.question, list(judge.sources)
    # Without a proof, the key rests on the judge alone, which a favourite letter or a lucky guess must not satisfy.
    turns = (0,) if question.proof else (0, 2)
    replies = _run_all(judge, (partial(judge.answer, "judge_answer", names, turn, question.answer) for turn in turns))
    agrees, flawed = all(one.reply == question.answer for one in replies), any(one.flaw for one in replies)
    checks.append(judge.check("all-sources", "judge_answer", replies, agrees and not flawed))
    if flawed:
        raise Rejected(OBJECTS, checks[0].note)
    if not agrees and not (settings.keep_missed and question.proof and not question.original):
        given = " and ".join(checks[0].replies)
        raise Rejected(DISAGREES, f"the key is {question.answer}, and it answers {given}. {checks[0].note}".strip())
    if not settings.tries:
        return
    trials = {"no-source": [], **{f"only-{name}": [name] for name in names}}
    checks += _run_all(
        judge, (partial(_check_shortcut, judge, settings, name, shown) for name, shown in trials.items())
    )
    if solved := next((check for check in checks[1:] if not check.passed), None):
        reason = NO_SOURCE if solved.name == "no-source" else "one-source-enough"
        right = solved.replies.count(question.answer)
        raise Rejected(reason, f"{solved.name}: right {right} of {len(solved.replies)} times. {solved.note}".strip())


def _check_shortcut(judge: Hearing, settings: FilterSettings, name: str, shown: list[str]) -> Check:
    """Check that the judge cannot answer from the `shown` sources alone.

    It is asked in two steps, since the first clears most questions. It may answer "unknown", because a model that must
    guess tends to guess the same option in every order.
    """
    key, needed = judge.finished.question.answer, math.ceil(settings.reliable * settings.tries - 1e-9)
    turns, first = [(turn + 1) % len(LETTERS) for turn in range(settings.tries)], settings.tries - needed + 1
    replies: list[JudgeReply] = []
    for step in (turns[:first], turns[first:]):
        if not replies or any(one.reply == key for one in replies):
            replies += _run_all(
                judge, (partial(judge.answer, settings.shortcut_prompt, shown, turn, UNKNOWN) for turn in step)
            )
    return judge.check(name, settings.shortcut_prompt, replies, sum(one.reply == key for one in replies) < needed)


def _run_all(judge: Hearing, jobs: Iterable[Callable[[], T]]) -> list[T]:
    """Run the jobs and raise the first reject, since a check that could not be made has not been passed."""
    results = judge.asker.each(jobs)
    for result in results:
        if isinstance(result, Rejected):
            raise result
    return [result for result in results if not isinstance(result, Rejected)]
