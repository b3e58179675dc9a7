"""Having a model write the questions on an article's chosen pairs."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from random import Random

from vqaforge.core.digest import seed_from
from vqaforge.core.errors import OnReject, Rejected
from vqaforge.questions.draft import KeyedQuestion
from vqaforge.questions.joins import find_joins
from vqaforge.questions.pairs import Pair, pair_item, relations_of
from vqaforge.questions.source import Source
from vqaforge.questions.subject import subject_of
from vqaforge.questions.written.judged import RejectedQuestion, write_as_paper, write_judged
from vqaforge.questions.written.prompt_source import prompt_source_of
from vqaforge.questions.written.proved import write_proved
from vqaforge.questions.written.related import divide, links_between
from vqaforge.questions.written.request import WriterContext, WriterRequest
from vqaforge.release.question import ending_key, question_part, wording_key

_MOST_RELATIONS = 60  # of one pair


def write_questions(
    writer: WriterContext,
    pairs: Sequence[Pair],
    sources: Mapping[int, Source],
    on_reject: OnReject,
) -> list[KeyedQuestion]:
    """Have the writer ask about each pair: with proofs where both sources have data, and else for the judge."""
    pairings = ("separate",) if writer.recipe.writing.style == "paper" else ("separate", "divided")
    pairs = [pair for pair in pairs if pair.pairing in pairings and not _is_of_one_table(pair, sources)]
    accepted: list[KeyedQuestion] = []
    outcomes = writer.asker.each(partial(_write, writer, pair, sources) for pair in pairs)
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
                accepted.append(replace(one, relation=one.relation or pair.relation or None, pairing=pair.pairing))
                continue
            why = why or Rejected("duplicate", "another question has the same wording, or the same sources and answer")
            part = question_part([pair.a + 1, pair.b + 1], wording_key(wording))
            on_reject(part, Rejected(why.reason, f"{why.detail}. {wording[:1000]}"))
    return accepted


def _is_of_one_table(pair: Pair, sources: Mapping[int, Source]) -> bool:
    """Whether a picture is paired with the table that it plots. Only patterns know which parts of that may be shown."""
    return bool(pair.pictures) and pair.a in sources and sources[pair.a] is sources.get(pair.b)


def _duplicate_keys(keyed: KeyedQuestion) -> set[str]:
    """Return the keys that make two questions duplicates if they share one.

    This compares the writer's questions with each other. A question by rules gives way to a duplicate of the writer's
    later, in selection, once that has passed the filter.
    """
    ending = ending_key([source.table for source in keyed.evidence], keyed.proof, keyed.answer)
    return {wording_key(keyed.question), *filter(None, [ending])}


def _write(writer: WriterContext, pair: Pair, sources: Mapping[int, Source]) -> list[KeyedQuestion | RejectedQuestion]:
    request = _request(writer, pair, sources)
    if writer.recipe.writing.style == "paper":
        return write_as_paper(replace(request, provable=False, links=()))
    if request.provable:
        return write_proved(request)
    if not writer.recipe.allows_judged:
        raise Rejected("no-data", "the numbers of a picture are not known, and the recipe allows no judged questions")
    return write_judged(request)


def _request(writer: WriterContext, pair: Pair, sources: Mapping[int, Source]) -> WriterRequest:
    article, title = writer.article, writer.article.document.title
    a, b, pictures = sources.get(pair.a), sources.get(pair.b), {one.index: one for one in pair.pictures}
    others = [one for one in sources.values() if one not in (a, b)]
    found = relations_of(pair, sources, subject_of(article), writer.recipe.pairs.max_rows)
    relations = list(islice(found, _MOST_RELATIONS))
    if pair.pairing == "divided":
        parts, links = divide(relations, title)
        return WriterRequest(writer, parts, provable=True, others=others, links=links)
    join = next(iter(find_joins(a, b) if a and b else ()), None)
    # Not the recipe's seed: what the writer is shown decides what is paid for.
    rng = Random(seed_from(article.document.key, pair.a, pair.b))
    shown = (
        prompt_source_of(a, pictures.get(pair.a), join, title, rng),
        prompt_source_of(b, pictures.get(pair.b), join and join.flipped, title, rng),
    )
    links = links_between(relations, shown)
    return WriterRequest(writer, shown, provable=bool(a and b), join=join, others=others, links=links)
