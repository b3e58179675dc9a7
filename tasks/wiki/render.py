"""The render stage: each question's charts, tables and data as files."""

from __future__ import annotations

from pydantic import TypeAdapter

from vqaforge.core.document import Article, Subject
from vqaforge.core.errors import Rejected
from vqaforge.questions.draft import Keyed, ProvedDraft
from vqaforge.questions.finish import Finished, finish
from vqaforge.questions.select import Candidate
from vqaforge.release.manifest import content_hash
from vqaforge.release.question import ending_key, wording_key
from vqaforge.tasks.engine.stage import Stage, Work
from vqaforge.tasks.wiki.classify import CLASSIFY
from vqaforge.tasks.wiki.extract import EXTRACT
from vqaforge.tasks.wiki.prove import PROVE, reject_draft
from vqaforge.tasks.wiki.write import WRITE

CANDIDATES = TypeAdapter(list[Candidate])  # the note on an article of this stage, and of the filter


def offer(work: Work, finished: list[Finished]) -> list[Finished] | None:
    """A stage's result, with a note of all that selection needs to know of it."""
    candidates = [
        Candidate(
            id=(question := one.question).id,
            article=work.article,
            part=question.part,
            wording=wording_key(question.question),
            content=content_hash(question),
            skill=question.skill,
            topic=question.topic,
            pair_type=question.pair_type,
            shortcuts=one.shortcuts,
            ending=ending_key([source.table for source in question.evidence], question.proof, question.answer),
            by_model=question.written_by is not None,
            missed=question.judge_missed,
        )
        for one in finished
    ]
    work.kept, work.note = len(finished), CANDIDATES.dump_json(candidates).decode()
    return finished or None


def _render(
    work: Work, article: Article, subject: Subject, by_rule: list[ProvedDraft] | None, by_model: list[Keyed] | None
) -> list[Finished] | None:
    finished = []
    for keyed in (*(proved.keyed() for proved in by_rule or ()), *(by_model or ())):
        try:
            finished.append(finish(keyed, article, subject, work.recipe.splits, work.blobs))
        except Rejected as rejected:
            reject_draft(work, keyed, rejected)
    return offer(work, finished)


RENDER = Stage(
    "render",
    "questions",
    list[Finished],
    _render,
    (EXTRACT, CLASSIFY),
    wants=(PROVE, WRITE),
    needs_one=True,
    settings=lambda recipe: recipe.splits.model_dump(),
    code=("questions", "images", "pages", "splits/draw.py", "store/manifest.py"),
    packages=("matplotlib", "pillow", "nh3", "lxml"),
)
