"""The render stage: each proved question's charts, tables and data as files."""

from __future__ import annotations

from pydantic import TypeAdapter

from vqaforge.errors import Rejected
from vqaforge.pages.extract import Article
from vqaforge.pages.topics import Subject
from vqaforge.questions.draft import ProvedDraft
from vqaforge.questions.finish import Finished, finish
from vqaforge.questions.question import question_part, wording_key
from vqaforge.questions.select import Candidate
from vqaforge.store.manifest import content_hash
from vqaforge.tasks.classify import CLASSIFY
from vqaforge.tasks.extract import EXTRACT
from vqaforge.tasks.prove import PROVE, reject_draft
from vqaforge.tasks.stage import Stage, Work

CANDIDATES = TypeAdapter(list[Candidate])  # the stage's note on an article


def _render(work: Work, article: Article, subject: Subject, drafts: list[ProvedDraft]) -> list[Finished] | None:
    finished, candidates = [], []
    for proved in drafts:
        try:
            finished.append(finish(proved, article, subject, work.recipe.splits))
        except Rejected as rejected:
            reject_draft(work, proved.draft, rejected)
            continue
        question = finished[-1].question
        candidates.append(
            Candidate(
                id=question.id,
                article=work.article,
                part=question_part([evidence.table for evidence in question.evidence], question.id),
                wording=wording_key(question.question),
                content=content_hash(question),
                skill=question.skill,
                topic=question.topic,
                pair_type=question.pair_type,
                shortcuts=proved.shortcuts,
            )
        )
    work.kept, work.note = len(finished), CANDIDATES.dump_json(candidates).decode()
    return finished or None


RENDER = Stage(
    "render",
    "questions",
    list[Finished],
    _render,
    (EXTRACT, CLASSIFY, PROVE),
    settings=lambda recipe: recipe.splits.model_dump(),
    code=("questions", "images", "pages/evidence.py", "store/manifest.py"),
    packages=("matplotlib", "pillow", "nh3"),
)
