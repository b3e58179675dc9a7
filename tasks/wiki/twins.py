"""The twins stage: each chosen question again on changed figures, which no model can answer from memory."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice

from vqaforge.core.document import Article
from vqaforge.core.errors import Rejected
from vqaforge.imaging.fonts import fonts_version
from vqaforge.questions.finish import FinishedQuestion, finish_twin
from vqaforge.questions.pairs import Pair, sources_with_pictures
from vqaforge.questions.patterns import PATTERNS
from vqaforge.questions.sources import Descriptions
from vqaforge.questions.twins.make import TwinMaker
from vqaforge.questions.written.judge import NO_SOURCE
from vqaforge.recipe.vocabulary import Vocabulary, load_vocabulary
from vqaforge.tasks.engine.output import Maybe, Output
from vqaforge.tasks.engine.shard import Work
from vqaforge.tasks.engine.stage import StageRun, stage
from vqaforge.tasks.wiki.filter import reject_whole
from vqaforge.tasks.wiki.select import Choices, chosen_among
from vqaforge.tasks.wiki.user_patterns import UserPattern


@stage("questions")
def twins(
    run: StageRun,
    articles: Output[Article],
    descriptions: Output[Descriptions],
    pairs: Output[list[Pair]],
    questions: Output[list[FinishedQuestion]],
    choices: Output[Choices],
    own: Sequence[UserPattern],
) -> Output[list[FinishedQuestion]]:
    recipe = run.recipe
    return run.map(
        partial(_twins, own, vocabulary=load_vocabulary(recipe.questions.vocabulary)),
        articles,
        Maybe(descriptions),
        pairs,
        questions,
        choices,
        settings=(recipe.seed, recipe.twins, recipe.pairs.max_rows, [one.version for one in own], fonts_version()),
    )


def _twins(
    own: Sequence[UserPattern],
    work: Work,
    article: Article,
    descriptions: Descriptions | None,
    pairs: list[Pair],
    finished: list[FinishedQuestion],
    choices: Choices,
    *,
    vocabulary: Vocabulary,
) -> list[FinishedQuestion]:
    patterns = (*PATTERNS, *(one.for_article(work.title) for one in own))
    sources = sources_with_pictures(article, descriptions or {}, pairs, vocabulary)
    maker = TwinMaker(article, sources, pairs, patterns, work.recipe)
    settings, kept = work.recipe.twins, []
    for one in chosen_among(finished, choices):
        stays = settings.keep_original and not one.known
        made = list(islice(_finished_twins(work, maker, one), max(settings.per_question, not stays)))
        kept += [one] * stays + made
        instead = "A twin has taken its place." if made else "No twin could be made of it."
        if one.known:
            reject_whole(work, one, Rejected(NO_SOURCE, f"{one.known} {instead}"))
        elif not stays:
            work.reject(one.question.part, Rejected("twins-only", f"twins.keep_original is false. {instead}"))
    return kept


def _finished_twins(work: Work, maker: TwinMaker, original: FinishedQuestion) -> Iterator[FinishedQuestion]:
    assert original.keyed
    for twin in maker.twins(original.keyed):
        try:
            if isinstance(twin, Rejected):
                raise twin
            yield finish_twin(twin, original, maker.article)
        except Rejected as rejected:
            work.reject(f"{original.question.part} twin", rejected)
