"""Having a model write the questions on an article's chosen pairs, or reword those that rules wrote."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from random import Random
from typing import Any

from vqaforge.core.digest import seed_from
from vqaforge.core.errors import OnReject, Rejected
from vqaforge.llm.asker import Asker
from vqaforge.llm.call import BadReply
from vqaforge.llm.prompts import Prompts, quote
from vqaforge.llm.reading.structured import checked_line
from vqaforge.questions.draft import KeyedQuestion
from vqaforge.questions.finish import FinishedQuestion
from vqaforge.questions.joins import find_joins
from vqaforge.questions.pairs import Pair, pair_item
from vqaforge.questions.pictured import PictureSource
from vqaforge.questions.source import Source
from vqaforge.questions.written.judged import RejectedQuestion, write_as_paper, write_judged
from vqaforge.questions.written.proved import write_proved
from vqaforge.questions.written.request import WriterContext, WriterRequest, mentions, prompt_source_of
from vqaforge.release.question import Author, ending_key, question_part, wording_key

_QUOTED = re.compile(r'"([^"]+)"')
_NUMBER = re.compile(r"[0-9](?:[0-9,.]*[0-9])?")


def write_questions(
    writer: WriterContext,
    pairs: Sequence[Pair],
    sources: Mapping[int, Source],
    pictures: Mapping[int, PictureSource],
    on_reject: OnReject,
) -> list[KeyedQuestion]:
    """Have the writer ask about each pair: with proofs where both sources have data, and else for the judge."""
    pairs = [pair for pair in pairs if pair.pairing == "separate"]
    accepted: list[KeyedQuestion] = []
    outcomes = writer.asker.each(partial(_write, writer, pair, sources, pictures) for pair in pairs)
    for pair, outcome in zip(pairs, outcomes, strict=True):
        outcome = outcome or Rejected("no-question", "the writer sees no sound question in it")
        if isinstance(outcome, Rejected):
            on_reject(pair_item(pair), outcome)
            continue
        for one in outcome:
            wording, why = one if isinstance(one, RejectedQuestion) else (one.question, None)
            if isinstance(one, KeyedQuestion) and not any(
                _duplicate_keys(one) & _duplicate_keys(other) for other in accepted
            ):
                accepted.append(one)
                continue
            why = why or Rejected("duplicate", "another question has the same wording, or the same sources and answer")
            part = question_part([pair.a + 1, pair.b + 1], wording_key(wording))
            on_reject(part, Rejected(why.reason, f"{why.detail}. {wording[:1000]}"))
    return accepted


def _duplicate_keys(keyed: KeyedQuestion) -> set[str]:
    """Return the keys that make two questions duplicates if they share one.

    This compares the writer's questions with each other. A question by rules gives way to a duplicate of the writer's
    later, in selection, once that has passed the filter.
    """
    ending = ending_key([source.table for source in keyed.evidence], keyed.proof, keyed.answer)
    return {wording_key(keyed.question), *filter(None, [ending])}


def _write(
    writer: WriterContext, pair: Pair, sources: Mapping[int, Source], pictures: Mapping[int, PictureSource]
) -> list[KeyedQuestion | RejectedQuestion]:
    recipe = writer.recipe
    a, b = (pictures[index].source() if index in pictures else sources[index] for index in (pair.a, pair.b))
    join, title = next(iter(find_joins(a, b) if a and b else ()), None), writer.article.document.title
    # Not the recipe's seed: what the writer is shown decides what is paid for.
    rng = Random(seed_from(writer.article.document.key, pair.a, pair.b))
    prompt_sources = (
        prompt_source_of(a, pictures.get(pair.a), join, title, rng),
        prompt_source_of(b, pictures.get(pair.b), join and join.flipped, title, rng),
    )
    request = WriterRequest(writer, prompt_sources)
    if recipe.writing.style == "paper":
        return write_as_paper(request)
    if a and b:
        others = [one for one in sources.values() if one not in (a, b)]
        return write_proved(replace(request, provable=True, join=join, others=others))
    if not recipe.allows_judged:
        raise Rejected("no-data", "the numbers of a picture are not known, and the recipe allows no judged questions")
    return write_judged(request)


def reword_question(finished: FinishedQuestion, asker: Asker, prompts: Prompts) -> FinishedQuestion:
    """Have the writer reword a question that rules wrote. It stays as it was if a name or a number would be lost."""
    question, prompt = finished.question, prompts["reword"]
    before = question.question

    def read(reply: dict[str, Any]) -> str:
        after = re.sub("[“”]", '"', checked_line(reply["question"], "the question", 2 * len(before) + 100))
        if lost := [name for name in _QUOTED.findall(before) if name not in after]:
            raise BadReply(f"keep the name {lost[0]!r} exactly as it is")
        if set(_NUMBER.findall(before)) != set(_NUMBER.findall(after)):
            raise BadReply("keep every number as it is, and add none")
        if any(mentions(after, option) and not mentions(before, option) for option in question.options):
            raise BadReply("add no name that the question does not have")
        return after

    try:
        after = asker.ask(prompt.call([quote("question", before)], read, before))
    except Rejected:
        return finished
    author = Author(asker.settings.name_of("writer"), prompt.id)
    return finished if after == before else finished.changed(question=after, original=before, reworded_by=author)
