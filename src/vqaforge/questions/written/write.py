"""Having a model write the questions on an article's chosen pairs."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from random import Random

from vqaforge.core.digest import seed_from
from vqaforge.core.errors import OnReject, Rejected
from vqaforge.questions.draft import Keyed
from vqaforge.questions.generate import context_of, sources_of
from vqaforge.questions.pairs import LinkedSources, Pair, pair_item
from vqaforge.questions.pictured import PictureSource
from vqaforge.questions.source import Source
from vqaforge.questions.written.brief import Desk, WriterRequest
from vqaforge.questions.written.exhibits import prompt_source_of
from vqaforge.questions.written.judged import RejectedQuestion, write_as_paper, write_judged
from vqaforge.questions.written.proved import write_proved
from vqaforge.release.question import ending_key, question_part, wording_key


def write_questions(
    writer: Desk, pairs: Sequence[Pair], pictures: Mapping[int, PictureSource], on_reject: OnReject
) -> list[Keyed]:
    """Have the writer ask about each pair: with proofs where both sources have data, and else for the judge."""
    sources = sources_of(writer.article)
    accepted: list[Keyed] = []
    outcomes = writer.asker.each(partial(_write, writer, pair, sources, pictures) for pair in pairs)
    for pair, outcome in zip(pairs, outcomes, strict=True):
        outcome = outcome or Rejected("no-question", "the writer sees no sound question in it")
        if isinstance(outcome, Rejected):
            on_reject(pair_item(pair), outcome)
            continue
        for one in outcome:
            wording, why = one if isinstance(one, RejectedQuestion) else (one.question, None)
            if isinstance(one, Keyed) and not any(_duplicate_keys(one) & _duplicate_keys(other) for other in accepted):
                accepted.append(one)
                continue
            why = why or Rejected("duplicate", "another question has the same wording, or the same sources and answer")
            part = question_part([pair.a + 1, pair.b + 1], wording_key(wording))
            on_reject(part, Rejected(why.reason, f"{why.detail}. {wording[:1000]}"))
    return accepted


def _duplicate_keys(keyed: Keyed) -> set[str]:
    """Return the keys that make two questions duplicates if they share one.

    This compares the writer's questions with each other. A question by rules gives way to a duplicate of the writer's
    later, in selection, once that has passed the filter.
    """
    ending = ending_key([source.table for source in keyed.evidence], keyed.proof, keyed.answer)
    return {wording_key(keyed.question), *filter(None, [ending])}


def _write(
    writer: Desk, pair: Pair, sources: Mapping[int, Source], pictures: Mapping[int, PictureSource]
) -> list[Keyed | RejectedQuestion]:
    recipe = writer.recipe
    a, b = (pictures[index].source() if index in pictures else sources[index] for index in (pair.a, pair.b))
    linked = LinkedSources(a, b) if a and b else None
    join = linked.joins[0] if linked and linked.joins else None
    # Not the recipe's seed: what the writer is shown decides what is paid for.
    rng = Random(seed_from(writer.article.document.key, pair.a, pair.b))
    prompt_sources = (
        prompt_source_of(a, pictures.get(pair.a), join, rng),
        prompt_source_of(b, pictures.get(pair.b), join and join.flipped, rng),
    )
    request = WriterRequest(writer, prompt_sources, None)
    if recipe.writing.style == "paper":
        return write_as_paper(request)
    if linked:
        return write_proved(replace(request, context=context_of(writer.article, linked, sources, (), rng, 0)))
    if not recipe.allows_judged:
        raise Rejected("no-data", "the numbers of a picture are not known, and the recipe allows no judged questions")
    return write_judged(request)
