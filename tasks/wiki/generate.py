"""The generate stage: rules write drafts of questions for each shortlisted pair."""

from __future__ import annotations

from vqaforge.core.document import Article
from vqaforge.questions.draft import Draft
from vqaforge.questions.generate import write_drafts
from vqaforge.questions.pairs import Pair
from vqaforge.tasks.engine.output import Output
from vqaforge.tasks.engine.shard import Work
from vqaforge.tasks.engine.stage import StageRun, stage


@stage("pairs")
def generate(
    run: StageRun, articles: Output[Article], descriptions: Output[dict[int, str]], pairs: Output[list[Pair]]
) -> Output[list[Draft]]:
    settings = run.recipe.seed, run.recipe.questions.model_dump(exclude={"per_article"})
    return run.map(_generate, articles, descriptions, pairs, settings=settings)


def _generate(work: Work, article: Article, descriptions: dict[int, str], pairs: list[Pair]) -> list[Draft]:
    pairs = [pair for pair in pairs if not pair.pictured]
    drafts = write_drafts(article, descriptions, pairs, work.recipe, work.reject)
    work.kept = len(pairs) - len(work.rejects)
    return drafts
