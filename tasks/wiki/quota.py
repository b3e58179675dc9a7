"""The quota stage: the articles that the quotas of topics can use."""

from __future__ import annotations

from vqaforge.core.document import TopicLabel
from vqaforge.questions.quotas import unwanted_articles
from vqaforge.store.cache import Reject
from vqaforge.tasks.engine.output import Output
from vqaforge.tasks.engine.stage import DOCUMENTS, StageRun, stage


@stage(DOCUMENTS)
def quota(run: StageRun, subjects: Output[TopicLabel, TopicLabel]) -> Output[TopicLabel, TopicLabel]:
    """Leave out the articles of unwanted topics, and thin out large ones. This is too cheap to be cached."""
    unwanted = unwanted_articles(((key, subject.topic) for key, subject in subjects.summaries()), run.recipe)
    for key, why in unwanted.items():
        run.reject(Reject(title := subjects.title(key), why.reason, why.detail, title))
    wanted = subjects.only(key for key in subjects if key not in unwanted)
    run.report.kept = wanted.documents
    return wanted
