"""The reword stage: the writer puts the patterns' questions into their article's language, or into other words."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from vqaforge.core.document import Article
from vqaforge.questions.finish import FinishedQuestion
from vqaforge.questions.sources import Descriptions, sources_of
from vqaforge.questions.written.reword import reword_question
from vqaforge.questions.written.translate import Translator
from vqaforge.recipe.vocabulary import Vocabulary, load_vocabulary
from vqaforge.tasks.engine.output import Maybe, Output
from vqaforge.tasks.engine.shard import Work
from vqaforge.tasks.engine.stage import StageRun, stage
from vqaforge.tasks.wiki.render import Questions, candidates


@stage("questions")
def reword(
    run: StageRun, articles: Output[Article], descriptions: Output[Descriptions], questions: Questions
) -> Questions:
    recipe = run.recipe
    rewords, compares = recipe.rewords, not recipe.answers_blind
    return run.map(
        partial(_reword, vocabulary=load_vocabulary(recipe.questions.vocabulary), rewords=rewords, compares=compares),
        articles,
        Maybe(descriptions),
        questions,
        prompts=["translate"] + ["compare_translation"] * compares + ["reword"] * rewords,
        summary=candidates,
        shard_size=None,
    )


def _reword(
    work: Work,
    article: Article,
    descriptions: Descriptions | None,
    finished: list[FinishedQuestion],
    *,
    vocabulary: Vocabulary,
    rewords: bool,
    compares: bool,
) -> list[FinishedQuestion]:
    change: Callable[[FinishedQuestion], FinishedQuestion]
    if not article.document.english:
        sources = sources_of(article, descriptions or {}, vocabulary)
        change = Translator(sources, work.asker, work.prompts, compares).translate
    elif rewords:
        change = partial(reword_question, asker=work.asker, prompts=work.prompts)
    else:
        return finished
    jobs = {at: partial(change, one) for at, one in enumerate(finished) if not one.question.written_by}
    changed = work.ask_each(jobs, lambda at: finished[at].question.part)
    return [changed.get(at, one) for at, one in enumerate(finished) if at in changed or at not in jobs]
