"""Marking a whole reply."""

from __future__ import annotations

import re

from vqaforge.llm.reading.marker.claims import declines, implied_claims, since_correction, stated_claims, unsettles
from vqaforge.llm.reading.marker.cues import RETRACTED, UNABLE
from vqaforge.llm.reading.marker.key import UNPARSED, Key, Verdict
from vqaforge.llm.reading.marker.matching import is_right
from vqaforge.llm.reading.marker.reasoning import without_reasoning
from vqaforge.llm.reading.marker.sentences import LONGEST_SENTENCE, Sentence, Target, sentences_of, target_of
from vqaforge.llm.reading.marker.stated_name import offers_names, read_name
from vqaforge.llm.reading.marker.stated_value import read_value
from vqaforge.llm.reading.marker.text import bare_text

_LONGEST_READ = 20_000  # characters, from a reply's end
_BOXED = re.compile("⟦([^⟧]*)⟧")


def mark(reply: str, key: Key) -> Verdict:
    """Mark a model's whole reply. One that offers several answers, or none that can be found, is `unparsed`."""
    said = without_reasoning(reply)[-_LONGEST_READ:]
    if not said or not key.answers:
        return UNPARSED
    if len(said) <= LONGEST_SENTENCE and not RETRACTED.search(said) and is_right(said, key):
        return Verdict("right", said)
    target = target_of(key)
    return _verdict_on(target, sentences_of(target, said))


def _verdict_on(target: Target, sentences: list[Sentence]) -> Verdict:
    sentences = since_correction(sentences)
    claims = stated_claims(target, sentences) or implied_claims(target, sentences)
    if not claims:
        return Verdict("unable") if any(UNABLE.search(one.outline) for one in sentences) else UNPARSED
    verdicts = [_read_claim(target, claim) for _, claim in claims]
    places = [at for at, _ in claims]
    later = [one for at, one in enumerate(sentences) if at > places[0] and at not in places]
    if len({one.outcome for one in verdicts}) > 1 or any(unsettles(target, one) for one in later):
        return UNPARSED
    return verdicts[-1]


def _read_claim(target: Target, claim: Sentence) -> Verdict:
    shown = _BOXED.findall(claim.text)
    if RETRACTED.search(claim.outline):
        return UNPARSED
    if not shown and is_right(bare_text(claim.text), target.key):
        return Verdict("right", bare_text(claim.text))
    if declines(claim):
        return Verdict("unable")
    if target.value:
        outcome, answer = read_value(target, claim)
    elif offers_names(target, claim):
        return UNPARSED
    elif shown:
        outcomes = {_read_claim(target, claim.cut(*box.span(1))).outcome for box in _BOXED.finditer(claim.outline)}
        outcome, answer = outcomes.pop() if len(outcomes) == 1 else "unparsed", None
    else:
        outcome, answer = read_name(target, claim)
    return UNPARSED if outcome == "unparsed" else Verdict(outcome, bare_text(shown[-1] if shown else answer or ""))
