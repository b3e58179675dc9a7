"""The generate stage: drafts for each shortlisted pair."""

from __future__ import annotations

from vqaforge.core.document import Article
from vqaforge.questions.draft import Draft
from vqaforge.questions.generate import write_drafts
from vqaforge.questions.pairs import Pair
from vqaforge.tasks.engine.stage import Stage, Work
from vqaforge.tasks.wiki.describe import DESCRIBE
from vqaforge.tasks.wiki.extract import EXTRACT
from vqaforge.tasks.wiki.shortlist import SHORTLIST


def _generate(work: Work, article: Article, descriptions: dict[int, str], pairs: list[Pair]) -> list[Draft] | None:
    pairs = [pair for pair in pairs if not pair.pictured]
    drafts = write_drafts(article, descriptions, pairs, work.recipe, work.reject)
    work.kept = len(pairs) - len(work.rejects)
    return drafts or None


GENERATE = Stage(
    "generate",
    "pairs",
    list[Draft],
    _generate,
    (EXTRACT, DESCRIBE, SHORTLIST),
    settings=lambda recipe: (recipe.seed, recipe.questions.model_dump(exclude={"per_article"})),
    code=("questions", "images"),
)
