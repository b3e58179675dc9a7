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
from vqaforge.questions.pairs import Linked, Pair, pair_item
from vqaforge.questions.pictured import Pictured
from vqaforge.questions.source import Source
from vqaforge.questions.written.brief import Brief, Desk
from vqaforge.questions.written.exhibits import exhibit_of
from vqaforge.questions.written.judged import Turned, write_as_paper, write_judged
from vqaforge.questions.written.proved import write_proved
from vqaforge.release.question import ending_key, question_part, wording_key


def write_questions(
    desk: Desk, pairs: Sequence[Pair], pictures: Mapping[int, Pictured], on_reject: OnReject
) -> list[Keyed]:
    """Proved questions where both sources have data, and otherwise ones for the judge."""
    sources = sources_of(desk.article)
    kept: list[Keyed] = []
    outcomes = desk.asker.each(partial(_write, desk, pair, sources, pictures) for pair in pairs)
    for pair, outcome in zip(pairs, outcomes, strict=True):
        outcome = outcome or Rejected("no-question", "the writer sees no sound question in it")
        if isinstance(outcome, Rejected):
            on_reject(pair_item(pair), outcome)
            continue
        for one in outcome:
            wording, why = one if isinstance(one, Turned) else (one.question, None)
            if isinstance(one, Keyed) and not any(_marks(one) & _marks(other) for other in kept):
                kept.append(one)
                continue
            why = why or Rejected("duplicate", "another question has the same wording, or the same sources and answer")
            part = question_part([pair.a + 1, pair.b + 1], wording_key(wording))
            on_reject(part, Rejected(why.reason, f"{why.detail}. {wording[:1000]}"))
    return kept


def _marks(keyed: Keyed) -> set[str]:
    """Two questions that share one are the same question."""
    ending = ending_key([source.table for source in keyed.evidence], keyed.proof, keyed.answer)
    return {wording_key(keyed.question), *filter(None, [ending])}


def _write(
    desk: Desk, pair: Pair, sources: Mapping[int, Source], pictures: Mapping[int, Pictured]
) -> list[Keyed | Turned]:
    recipe = desk.recipe
    a, b = (pictures[index].source() if index in pictures else sources[index] for index in (pair.a, pair.b))
    linked = Linked(a, b) if a and b else None
    join = linked.joins[0] if linked and linked.joins else None
    # Not the recipe's seed: what the writer is shown decides what is paid for.
    rng = Random(seed_from(desk.article.document.key, pair.a, pair.b))
    exhibits = (
        exhibit_of(a, pictures.get(pair.a), join, rng),
        exhibit_of(b, pictures.get(pair.b), join and join.flipped, rng),
    )
    brief = Brief(desk, exhibits, None)
    if recipe.writing.style == "paper":
        return write_as_paper(brief)
    if linked:
        return write_proved(replace(brief, context=context_of(desk.article, linked, sources, (), rng, 0)))
    if not recipe.allows_judged:
        raise Rejected("no-data", "the numbers of a picture are not known, and the recipe allows no judged questions")
    return write_judged(brief)
