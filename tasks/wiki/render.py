"""The render stage: each question's charts, tables and data as files."""

from __future__ import annotations

from vqaforge.core.document import Article, TopicLabel
from vqaforge.core.errors import Rejected
from vqaforge.questions.draft import KeyedQuestion, ProvedDraft
from vqaforge.questions.finish import FinishedQuestion, finish
from vqaforge.questions.select import Candidate
from vqaforge.release.manifest import content_hash
from vqaforge.release.question import duplicate_key, ending_key
from vqaforge.tasks.engine.output import Maybe, Output, in_any
from vqaforge.tasks.engine.shard import Work
from vqaforge.tasks.engine.stage import StageRun, stage
from vqaforge.tasks.wiki.prove import reject_draft

Questions = Output[list[FinishedQuestion], list[Candidate]]


@stage("questions")
def render(
    run: StageRun,
    articles: Output[Article],
    subjects: Output[TopicLabel],
    by_rule: Output[list[ProvedDraft]] | None,
    by_model: Output[list[KeyedQuestion]] | None,
) -> Questions:
    inputs = articles, subjects, Maybe(by_rule), Maybe(by_model)
    return run.map(_render, *inputs, among=in_any(by_rule, by_model), settings=run.recipe.splits, summary=candidates)


def _render(
    work: Work,
    article: Article,
    subject: TopicLabel,
    by_rule: list[ProvedDraft] | None,
    by_model: list[KeyedQuestion] | None,
) -> list[FinishedQuestion]:
    finished = []
    for keyed in (*(proved.keyed() for proved in by_rule or ()), *(by_model or ())):
        try:
            finished.append(finish(keyed, article, subject, work.recipe.splits, work.blobs))
        except Rejected as rejected:
            reject_draft(work, keyed, rejected)
    return finished


def candidates(finished: list[FinishedQuestion]) -> list[Candidate]:
    """Summarise an article's questions by all that the select stage needs to know of them."""
    return [
        Candidate(
            id=(question := one.question).id,
            article=question.document.title,
            part=question.part,
            wording=duplicate_key(question.document, question.question),
            content=content_hash(question),
            skill=question.skill,
            topic=question.topic,
            pair_type=question.pair_type,
            shortcuts=one.shortcuts,
            ending=ending_key([source.table for source in question.evidence], question.proof, question.answer),
            pattern=question.pattern,
            by_model=question.written_by is not None,
            missed=question.judge_missed,
        )
        for one in finished
    ]
