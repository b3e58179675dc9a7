"""The prove stage: options, key and witnesses for each draft."""

from __future__ import annotations

from vqaforge.core.errors import Rejected
from vqaforge.questions.draft import Draft, Keyed, ProvedDraft
from vqaforge.questions.proving import prove_drafts
from vqaforge.release.question import question_part, wording_key
from vqaforge.tasks.engine.build import Build
from vqaforge.tasks.engine.stage import Stage, Work
from vqaforge.tasks.wiki.generate import GENERATE


def reject_draft(work: Work, draft: Draft | Keyed, rejected: Rejected) -> None:
    """Record a draft that goes no further, with its wording."""
    part = question_part([evidence.table + 1 for evidence in draft.evidence], wording_key(draft.question))
    work.reject(part, Rejected(rejected.reason, f"{rejected.detail}. {draft.question}"))


def _prove(work: Work, drafts: list[Draft]) -> list[ProvedDraft] | None:
    recipe = work.recipe
    proved = prove_drafts(drafts, recipe.questions, recipe.seed, lambda draft, why: reject_draft(work, draft, why))
    work.kept = len(proved)
    return proved or None


PROVE = Stage(
    "prove",
    "questions",
    list[ProvedDraft],
    _prove,
    (GENERATE,),
    settings=lambda recipe: (recipe.seed, recipe.questions.model_dump(exclude={"skills", "chart_share"})),
    code=("questions", "pages"),
)


def write_by_rule(build: Build) -> None:
    """Draft and prove, unless the recipe leaves all the writing to its model."""
    if build.recipe.writing.rules or not build.recipe.writes:
        build.run(GENERATE)
        build.run(PROVE)
