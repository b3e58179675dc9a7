"""The select stage: the release's questions, chosen among those of every article, and their splits."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from vqaforge.core.document import Article
from vqaforge.core.errors import Rejected, VqaforgeError
from vqaforge.questions.finish import FinishedQuestion
from vqaforge.questions.select import Candidate, select_questions
from vqaforge.questions.splits import Splitter
from vqaforge.release.manifest import content_hash
from vqaforge.release.versions import released_so_far
from vqaforge.store.cache import Reject
from vqaforge.store.scratch import DiskDict
from vqaforge.tasks.engine.build import Build
from vqaforge.tasks.engine.output import Output
from vqaforge.tasks.engine.stage import OnReject, StageRun, stage


class Choice(NamedTuple):
    content: str  # its hash, which tells it from another with the same id
    split: str


Choices = dict[str, Choice]  # of one article, by the questions' ids


@stage("questions")
def select(
    run: StageRun, questions: Output[list[FinishedQuestion], list[Candidate]], articles: Output[Article]
) -> Output[Choices]:
    def choose_contents(on_reject: OnReject) -> list[str]:
        candidates = [one for _, some in questions.summaries() for one in some]
        chosen = select_questions(candidates, run.recipe.select, lambda one, why: on_reject(_reject(one, why)))
        return [one.content for one in chosen]

    def choices(candidates: list[Candidate]) -> Iterator[tuple[str, Choice]]:
        for candidate in candidates:
            if isinstance(split := splits[candidate.id], Rejected):
                run.reject(_reject(candidate, split))
            else:
                yield candidate.id, Choice(candidate.content, split)

    chosen = DiskDict(_by_article(questions, set(run.reduce(choose_contents, questions, settings=run.recipe.select))))
    splits = _assign_splits(run.build, chosen, questions, articles)
    kept = ((key, questions.title(key), some) for key, part in chosen.items() if (some := dict(choices(part))))
    return run.record(Choices, kept, count=len)


def _by_article(questions: Output[Any, list[Candidate]], chosen: set[str]) -> Iterator[tuple[str, list[Candidate]]]:
    for key, _ in questions.refs.by_key():
        if part := {one.content: one for one in questions.summary(key) if one.content in chosen}:
            chosen.difference_update(part)
            yield key, list(part.values())


def _assign_splits(
    build: Build,
    chosen: DiskDict[list[Candidate]],
    questions: Output[list[FinishedQuestion]],
    articles: Output[Article],
) -> dict[str, str | Rejected]:
    """Give each question's id its split. This is never cached, since it depends on the dataset's earlier releases."""
    splitter = Splitter(build.recipe.splits, whole_pages=build.recipe.snapshots.enabled)
    for part, offered, article in zip(chosen.values(), questions.load(chosen), articles.load(chosen), strict=True):
        contents = {one.content for one in part}
        finished = [one for one in offered if content_hash(one.question) in contents]
        evidence = {path: content for one in finished for path, content in one.files.items()}
        splitter.add([one.question for one in finished], evidence.__getitem__, article.sources)

    def on_error(error: VqaforgeError) -> None:
        build.go_without("the splits of an earlier release", f"{error.cause} Restore the release, or delete it.")

    return splitter.assign(released_so_far(build.store, build.name, on_error), on_error)


def _reject(candidate: Candidate, why: Rejected) -> Reject:
    return Reject(f"{candidate.article}#{candidate.part}", why.reason, why.detail, candidate.article)


def chosen_among(finished: list[FinishedQuestion], choices: Choices) -> Iterator[FinishedQuestion]:
    """Yield an article's chosen questions, each once. A snapshot changes the hash, so those match by id alone.

    Twins are only ever made of chosen questions.
    """
    waiting = dict(choices)
    for one in finished:
        question = one.question
        if question.altered:
            yield one
        elif question.id in waiting and (question.snapshot or content_hash(question) == waiting[question.id].content):
            del waiting[question.id]
            yield one
