"""The generate stage: patterns write drafts of questions for each shortlisted pair."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from vqaforge.core.document import Article
from vqaforge.questions.draft import Draft
from vqaforge.questions.generate import Drafter
from vqaforge.questions.pairs import Pair
from vqaforge.questions.patterns import PATTERNS
from vqaforge.questions.sources import Descriptions, sources_of
from vqaforge.recipe.vocabulary import Vocabulary, load_vocabulary
from vqaforge.tasks.engine.output import Output
from vqaforge.tasks.engine.shard import Work
from vqaforge.tasks.engine.stage import StageRun, stage
from vqaforge.tasks.wiki.user_patterns import UserPattern


@stage("pairs")
def generate(
    run: StageRun,
    articles: Output[Article],
    descriptions: Output[Descriptions],
    pairs: Output[list[Pair]],
    own: Sequence[UserPattern],
) -> Output[list[Draft]]:
    recipe = run.recipe
    questions = recipe.questions.model_dump(include={"skills", "per_article", "chart_share"})
    versions = [one.version for one in own]
    if own:
        run.build.models["patterns"] = [one.name for one in own]
    return run.map(
        partial(_generate, own, vocabulary=load_vocabulary(recipe.questions.vocabulary)),
        articles,
        descriptions,
        pairs,
        settings=(recipe.seed, questions, recipe.pairs.max_rows, recipe.select.pair_type_quota, versions),
    )


def _generate(
    own: Sequence[UserPattern],
    work: Work,
    article: Article,
    descriptions: Descriptions,
    pairs: list[Pair],
    *,
    vocabulary: Vocabulary,
) -> list[Draft]:
    pairs = [pair for pair in pairs if not pair.pictured]
    patterns = (*PATTERNS, *(one.for_article(work.title) for one in own))
    drafter = Drafter(article, sources_of(article, descriptions, vocabulary), work.recipe, patterns)
    drafts = drafter.write(pairs, work.reject)
    work.kept = len(pairs) - len(work.rejects)
    return drafts
