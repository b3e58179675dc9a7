"""The filter stage: the judge's trials of each question. What it refuses is kept whole."""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from vqaforge.core.errors import VqaforgeError
from vqaforge.questions.finish import Finished
from vqaforge.questions.written.filter import NO_SOURCE, rule
from vqaforge.questions.written.judge import Hearing
from vqaforge.release.question import DISAGREES, OBJECTS
from vqaforge.store.cache import Ref, Reject
from vqaforge.store.scratch import DiskList
from vqaforge.tasks.engine.build import Build
from vqaforge.tasks.engine.stage import Stage, Work
from vqaforge.tasks.wiki.render import CANDIDATES, RENDER, offer
from vqaforge.tasks.wiki.reword import REWORD

_KNOWS_THEM = 4  # if it answers more than one in so many with no source
_ENOUGH_TO_TELL = 20  # questions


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
    settings=lambda recipe: recipe.filter.model_dump(exclude={"max_missed"}),
    code=("questions", "store/manifest.py"),
    packages=("nh3",),
    light=True,
)


def offered_by(build: Build) -> Stage[list[Finished]]:
    """The stage among whose questions the release is chosen."""
    return build.last(RENDER, FILTER)


def filter_questions(build: Build) -> None:
    """Stops after a few articles if the judge does no better than a guess, since it would pass questions by luck."""

    settings, judge = build.recipe.filter, build.recipe.models.name_of("judge")

    def watch(results: Iterable[Ref], rejects: DiskList[Reject]) -> None:
        kept = [one for ref in results if ref.kept for one in CANDIDATES.validate_json(ref.note)]
        heard, missed = len(rejects) + len(kept), sum(one.reason in (DISAGREES, OBJECTS) for one in rejects)
        if any(one.ending is None for one in kept):  # these rest on the judge alone, so its other misses matter too
            missed += sum(one.missed for one in kept)
        if heard >= _ENOUGH_TO_TELL and missed > settings.max_missed * heard:
            way = "writing.judged=false" if settings.keep_missed else "filter.keep_missed=true"
            raise VqaforgeError(
                f"The judge, {judge}, misses or faults {missed:,} of {heard:,} questions, as a guess would.",
                f"Choose a stronger --judge, or rely on the proofs: --set {way}\n"
                "If the questions are at fault, not the judge, go on with --set filter.max_missed=1",
            )

    if build.recipe.filters:
        prompts = (
            ("judge_enough", "judge_key") if settings.method == "paper" else ("judge_answer", settings.shortcut_prompt)
        )
        build.run(replace(FILTER, needs=(build.last(RENDER, REWORD),), prompts=prompts), watch=watch)
        report = build.done[FILTER.name].report
        if settings.memory and (known := report.reasons[NO_SOURCE]) * _KNOWS_THEM > report.entered:
            build.warn(
                f"{judge} answers {known:,} of {report.entered:,} questions with no source: it knows these articles.\n"
                "Use newer articles. Where that does not matter, as in training data: --set filter.memory=false"
            )
