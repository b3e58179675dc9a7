"""The render stage: each question's sources as pictures, and its tables and data as files."""

from __future__ import annotations

from vqaforge.core.document import Article, TopicLabel
from vqaforge.core.errors import Rejected
from vqaforge.imaging.fonts import fonts_version
from vqaforge.questions.draft import KeyedQuestion
from vqaforge.questions.finish import FinishedQuestion, finish
from vqaforge.questions.select import Candidate
from vqaforge.release.manifest import content_hash
from vqaforge.release.question import duplicate_key, ending_key
from vqaforge.release.splits import drawn_split
from vqaforge.tasks.engine.output import Output
from vqaforge.tasks.engine.shard import Work
from vqaforge.tasks.engine.stage import StageRun, stage
from vqaforge.tasks.wiki.prove import reject_draft

Questions = Output[list[FinishedQuestion], list[Candidate]]


@stage("questions")
def render(
    run: StageRun, articles: Output[Article], subjects: Output[TopicLabel], questions: Output[list[KeyedQuestion]]
) -> Questions:
    settings = run.recipe.splits, fonts_version()
    return run.map(_render, articles, subjects, questions, settings=settings, summary=candidates)


def _render(
    work: Work, article: Article, subject: TopicLabel, questions: list[KeyedQuestion]
) -> list[FinishedQuestion]:
    split = drawn_split(article.document.key, work.recipe.splits)  # selection may change it
    finished = []
    for keyed in questions:
        try:
            finished.append(finish(keyed, article, subject, split))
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
