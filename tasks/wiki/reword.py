"""The reword stage: the writer's wording for the questions that rules wrote."""

from __future__ import annotations

from functools import partial

from vqaforge.questions.finish import Finished
from vqaforge.questions.written.reword import reword as reword_question
from vqaforge.tasks.engine.build import Build
from vqaforge.tasks.engine.stage import Stage, Work
from vqaforge.tasks.wiki.render import RENDER


def _reword(work: Work, finished: list[Finished]) -> list[Finished]:
    jobs = {
        at: partial(reword_question, one, work.asker, work.prompts)
        for at, one in enumerate(finished)
        if not one.question.written_by
    }
    reworded = work.each(jobs, lambda at: finished[at].question.part)
    work.kept = len(finished)
    return [reworded.get(at, one) for at, one in enumerate(finished)]


REWORD = Stage(
    "reword", "questions", list[Finished], _reword, (RENDER,), prompts=("reword",), code=("questions",), light=True
)


def reword(build: Build) -> None:
    """If the recipe wants it."""
    if build.recipe.writing.reword and build.recipe.has("writer"):
        build.run(REWORD)
