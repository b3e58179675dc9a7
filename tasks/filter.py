"""The filter stage: the judge's trials of each question. What it refuses is kept whole."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from vqaforge.errors import VqaforgeError
from vqaforge.questions.finish import Finished
from vqaforge.questions.written.filter import DISAGREES, rule
from vqaforge.questions.written.judge import Hearing
from vqaforge.store.cache import Ref, Reject
from vqaforge.tasks.build import Build
from vqaforge.tasks.render import RENDER, offer
from vqaforge.tasks.reword import REWORD
from vqaforge.tasks.stage import Stage, Work

_PROMPTS = {"blind": ("judge_answer", "judge_shortcut"), "paper": ("judge_enough", "judge_key")}
_ENOUGH_TO_TELL = 20  # questions
_MOST_MISSED = 0.6  # guessing misses three in four


def _filter(work: Work, finished: list[Finished]) -> list[Finished] | None:
    hearings = (Hearing(one, work.asker, work.prompts, work.blobs) for one in finished)
    jobs = {at: partial(rule, hearing, work.recipe.filter) for at, hearing in enumerate(hearings)}
    passed = []
    for one, refusal in work.each(jobs, lambda at: finished[at].question.part).values():
        if refusal:
            files = one.blobs | {path: work.blobs.put(content) for path, content in one.files.items()}
            work.reject(one.question.part, refusal, json.dumps([one.question.model_dump_json(), files]))
        else:
            passed.append(one)
    return offer(work, passed)


FILTER = Stage(
    "filter",
    "questions",
    list[Finished],
    _filter,
    settings=lambda recipe: recipe.filter.model_dump(),
    code=("questions", "store/manifest.py"),
    packages=("nh3",),
    light=True,
)


def offered_by(build: Build) -> Stage[list[Finished]]:
    """The stage among whose questions the release is chosen."""
    return build.last(RENDER, FILTER)


def filter_questions(build: Build) -> None:
    """Stops after a few articles if the judge does no better than a guess, since it would pass questions by luck."""

    def watch(results: Sequence[Ref], rejects: Sequence[Reject]) -> None:
        heard, missed = len(rejects) + sum(ref.kept for ref in results), sum(one.reason == DISAGREES for one in rejects)
        judge = build.recipe.models.name_of("judge")
        if heard >= _ENOUGH_TO_TELL and missed > _MOST_MISSED * heard:
            raise VqaforgeError(
                f"The judge, {judge}, misses {missed:,} of {heard:,} keys, as a guess would.",
                "Choose a stronger --judge, or keep the proved questions that it misses: --set filter.keep_missed=true",
            )

    if build.recipe.filters:
        prompts = _PROMPTS[build.recipe.filter.method]
        build.run(replace(FILTER, needs=(build.last(RENDER, REWORD),), prompts=prompts), watch=watch)
