"""The reword stage: the writer's wording for the questions that rules wrote."""

from __future__ import annotations

from functools import partial

from vqaforge.questions.finish import FinishedQuestion
from vqaforge.questions.written.write import reword_question
from vqaforge.tasks.engine.shard import Work
from vqaforge.tasks.engine.stage import StageRun, stage
from vqaforge.tasks.wiki.render import Questions, candidates


@stage("questions")
def reword(run: StageRun, questions: Questions) -> Questions:
    return run.map(_reword, questions, prompts=["reword"], summary=candidates, shard_size=None)


def _reword(work: Work, finished: list[FinishedQuestion]) -> list[FinishedQuestion]:
    jobs = {
        at: partial(reword_question, one, work.asker, work.prompts)
        for at, one in enumerate(finished)
        if not one.question.written_by
    }
    reworded = work.ask_each(jobs, lambda at: finished[at].question.part)
    return [reworded.get(at, one) for at, one in enumerate(finished)]
