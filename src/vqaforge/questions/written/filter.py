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
from vqaforge.questions.written.judge import Hearing, Verdict
from vqaforge.questions.written.reword import restore
from vqaforge.recipe.sections import FilterSettings
from vqaforge.release.question import DISAGREES, OBJECTS, UNKNOWN, Check

T = TypeVar("T")
NO_SOURCE = "no-source-needed"


class Ruling(NamedTuple):
    """A question with its checks, and why it is refused, if it is."""

    finished: Finished
    refusal: Rejected | None


def rule(hearing: Hearing, settings: FilterSettings) -> Ruling:
    """Try a question. One that fails in the writer's rewording is tried again as rules wrote it."""
    checks: list[Check] = []
    try:
        (_as_paper if settings.method == "paper" else _blind)(hearing, settings, checks)
    except Rejected as rejected:
        if hearing.finished.question.original:
            return rule(replace(hearing, finished=restore(hearing.finished)), settings)
        return Ruling(hearing.finished.changed(checks=tuple(checks)), rejected)
    return Ruling(hearing.finished.changed(checks=tuple(checks), judge_missed=not checks[0].passed), None)


def _as_paper(hearing: Hearing, _: FilterSettings, checks: list[Check]) -> None:
    question = hearing.finished.question
    proposed = quote("proposed", {question.answer: question.options[LETTERS.index(question.answer)]})
    for name, prompt, more, reason in (
        ("sources-suffice", "judge_enough", (), "sources-insufficient"),
        ("key-is-right", "judge_key", (proposed,), "wrong-key"),
    ):
        verdict = hearing.confirm(prompt, *more)
        checks.append(hearing.check(name, prompt, [verdict], verdict.reply == "yes"))
        if not checks[-1].passed:
            raise Rejected(reason, checks[-1].note or "the judge says no")


def _blind(hearing: Hearing, settings: FilterSettings, checks: list[Check]) -> None:
    question, names = hearing.finished.question, list(hearing.sources)
    # Without a proof, the key rests on the judge alone, which a favourite letter or a lucky guess must not satisfy.
    turns = (0,) if question.proof else (0, 2)
    verdicts = _all(hearing, (partial(hearing.answer, "judge_answer", names, turn, question.answer) for turn in turns))
    agrees, flawed = all(one.reply == question.answer for one in verdicts), any(one.flaw for one in verdicts)
    checks.append(hearing.check("all-sources", "judge_answer", verdicts, agrees and not flawed))
    if flawed:
        raise Rejected(OBJECTS, checks[0].note)
    if not agrees and not (settings.keep_missed and question.proof and not question.original):
        replies = " and ".join(checks[0].replies)
        raise Rejected(DISAGREES, f"the key is {question.answer}, and it answers {replies}. {checks[0].note}".strip())
    if not settings.tries:
        return
    trials = {"no-source": [], **{f"only-{name}": [name] for name in names}}
    checks += _all(hearing, (partial(_shortcut, hearing, settings, name, shown) for name, shown in trials.items()))
    if solved := next((check for check in checks[1:] if not check.passed), None):
        reason = NO_SOURCE if solved.name == "no-source" else "one-source-enough"
        right = solved.replies.count(question.answer)
        raise Rejected(reason, f"{solved.name}: right {right} of {len(solved.replies)} times. {solved.note}".strip())


def _shortcut(hearing: Hearing, settings: FilterSettings, name: str, shown: list[str]) -> Check:
    """Asks in two steps, since most questions are cleared by the first."""
    key, needed = hearing.finished.question.answer, math.ceil(settings.reliable * settings.tries - 1e-9)
    turns, first = [(turn + 1) % len(LETTERS) for turn in range(settings.tries)], settings.tries - needed + 1
    verdicts: list[Verdict] = []
    for step in (turns[:first], turns[first:]):
        if not verdicts or any(one.reply == key for one in verdicts):
            verdicts += _all(
                hearing, (partial(hearing.answer, settings.shortcut_prompt, shown, turn, UNKNOWN) for turn in step)
            )
    return hearing.check(name, settings.shortcut_prompt, verdicts, sum(one.reply == key for one in verdicts) < needed)


def _all(hearing: Hearing, jobs: Iterable[Callable[[], T]]) -> list[T]:
    """A check that could not be made is not a check that was passed."""
    results = hearing.asker.each(jobs)
    for result in results:
        if isinstance(result, Rejected):
            raise result
    return [result for result in results if not isinstance(result, Rejected)]
