"""The classify stage: an article's topic."""

from __future__ import annotations

from vqaforge.pages.extract import Article
from vqaforge.pages.topics import Subject, classify
from vqaforge.tasks.extract import EXTRACT
from vqaforge.tasks.stage import Stage, Work


def _classify(work: Work, article: Article) -> Subject:
    subject = classify(article.document)
    work.note = subject.topic
    return subject


CLASSIFY = Stage(
    "classify", "articles", Subject, _classify, (EXTRACT,), code=("pages/topics.py", "data/topics.toml"), light=True
)
