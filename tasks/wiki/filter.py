"""The stages that filter questions: the user's own, and the judge's trials. What the judge refuses is kept whole."""

from __future__ import annotations

import json
from dataclasses import replace
from functools import partial

from vqaforge.core.errors import Rejected, VqaforgeError
from vqaforge.questions.finish import FinishedQuestion
from vqaforge.questions.written.judge import NO_SOURCE, QuestionJudge, filter_question
from vqaforge.recipe.sections import FilterSettings
from vqaforge.release.question import DISAGREES, OBJECTS
from vqaforge.store.cache import Reject
from vqaforge.store.scratch import DiskList
from vqaforge.tasks.engine.build import Build
from vqaforge.tasks.engine.shard import Work
from vqaforge.tasks.engine.stage import StageRun, stage
from vqaforge.tasks.shared.user_filters import UserFilter
from vqaforge.tasks.wiki.render import Questions, candidates

_KNOWS_THEM = 4  # if it answers more than one in so many with no source
_ENOUGH_TO_TELL = 20  # questions


@stage("questions", name="filter")
def judge(run: StageRun, questions: Questions) -> Questions:
    settings, model = run.recipe.filter, run.recipe.models.name_of("judge")
    passed = run.map(
        _judge,
        questions,
        settings=settings.model_dump(exclude={"max_missed"}),
        prompts=["judge_enough", "judge_key"]
        if settings.method == "paper"
        else ["judge_answer", settings.shortcut_prompt],
        summary=candidates,
        check=partial(_check_judge, model, settings),
        shard_size=None,
    )
    if settings.memory and (known := run.report.reasons[NO_SOURCE]) * _KNOWS_THEM > run.report.entered:
        run.build.warn(
            f"{model} answers {known:,} of {run.report.entered:,} questions with no source: it knows these articles.\n"
            "Use newer articles. Where that does not matter, as in training data: --set filter.memory=false"
        )
    return passed


def user_filter(build: Build, questions: Questions, chosen: UserFilter) -> Questions:
    return stage("questions", chosen.stage)(_user_filter)(build, questions, chosen)


def _user_filter(run: StageRun, questions: Questions, chosen: UserFilter) -> Questions:
    return run.map(partial(_apply, chosen), questions, settings=chosen.version, summary=candidates, shard_size=None)


def _apply(chosen: UserFilter, work: Work, finished: list[FinishedQuestion]) -> list[FinishedQuestion]:
    return [one for one in finished if chosen.keeps(one.question, partial(one.content, blobs=work.blobs), work.reject)]


def _judge(work: Work, finished: list[FinishedQuestion]) -> list[FinishedQuestion]:
    hearings = (QuestionJudge(one, work.asker, work.prompts, work.blobs) for one in finished)
    jobs = {at: partial(filter_question, hearing, work.recipe.filter) for at, hearing in enumerate(hearings)}
    passed = []
    for one, refusal in work.ask_each(jobs, lambda at: finished[at].question.part).values():
        if refusal is None:
            passed.append(one)
        elif refusal.reason == NO_SOURCE and work.recipe.replaces_known and one.question.proof:
            passed.append(replace(one, known=refusal.detail))  # for a twin to take its place
        else:
            reject_whole(work, one, refusal)
    return passed


def reject_whole(work: Work, refused: FinishedQuestion, why: Rejected) -> None:
    """Reject a question that the judge refused, and keep it with its files, since reviewers may want it after all."""
    files = refused.blobs | {path: work.blobs.put(content) for path, content in refused.files.items()}
    work.reject(refused.question.part, why, json.dumps([refused.question.model_dump_json(), files]))


def _check_judge(model: str, settings: FilterSettings, passed: Questions, rejects: DiskList[Reject]) -> None:
    """Stop the build if the judge does no better than a guess, since it would pass questions by luck."""
    kept = [one for _, some in passed.summaries() for one in some]
    heard, missed = len(rejects) + len(kept), sum(one.reason in (DISAGREES, OBJECTS) for one in rejects)
    if any(one.ending is None for one in kept):  # these rest on the judge alone, so its other misses matter too
        missed += sum(one.missed for one in kept)
    if heard >= _ENOUGH_TO_TELL and missed > settings.max_missed * heard:
        way = "writing.judged=false" if settings.keep_missed else "filter.keep_missed=true"
        raise VqaforgeError(
            f"The judge, {model}, misses or faults {missed:,} of {heard:,} questions, as a guess would.",
            f"Choose a stronger --judge, or rely on the proofs: --set {way}\n"
            "If the questions are at fault, not the judge, go on with --set filter.max_missed=1",
        )
