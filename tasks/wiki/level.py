"""The level stage: how each question's sources are shown, which makes it easy, medium or hard."""

from __future__ import annotations

from functools import partial

from vqaforge.core.document import Article
from vqaforge.core.errors import Rejected
from vqaforge.imaging.fonts import fonts_version
from vqaforge.questions.draft import KeyedQuestion, ProvedDraft
from vqaforge.questions.levels import Leveller
from vqaforge.questions.sources import Descriptions, sources_of
from vqaforge.recipe.vocabulary import Vocabulary, load_vocabulary
from vqaforge.tasks.engine.output import Maybe, Output, in_any
from vqaforge.tasks.engine.shard import Work
from vqaforge.tasks.engine.stage import StageRun, stage
from vqaforge.tasks.wiki.prove import reject_draft


@stage("questions")
def level(
    run: StageRun,
    articles: Output[Article],
    descriptions: Output[Descriptions],
    by_rule: Output[list[ProvedDraft]] | None,
    by_model: Output[list[KeyedQuestion]] | None,
) -> Output[list[KeyedQuestion]]:
    recipe, questions = run.recipe, run.recipe.questions
    return run.map(
        partial(_level, vocabulary=load_vocabulary(questions.vocabulary)),
        articles,
        Maybe(descriptions),
        Maybe(by_rule),
        Maybe(by_model),
        among=in_any(by_rule, by_model),
        settings=(recipe.seed, questions.level, questions.chart_share, recipe.select.pair_type_quota, fonts_version()),
    )


def _level(
    work: Work,
    article: Article,
    descriptions: Descriptions | None,
    by_rule: list[ProvedDraft] | None,
    by_model: list[KeyedQuestion] | None,
    *,
    vocabulary: Vocabulary,
) -> list[KeyedQuestion]:
    leveller = Leveller(article.document.title, sources_of(article, descriptions or {}, vocabulary), work.recipe)
    shown = []
    for keyed in (*(proved.keyed() for proved in by_rule or ()), *(by_model or ())):
        try:
            shown.append(leveller.at_its_level(keyed))
        except Rejected as rejected:
            reject_draft(work, keyed, rejected)
    return shown
