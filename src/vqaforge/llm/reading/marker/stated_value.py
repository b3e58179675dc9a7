"""Which value a sentence gives as its answer."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise

from vqaforge.llm.reading.marker.compare import ASKS_DIFFERENCE, ShortAnswer, like_values, parse_answer
from vqaforge.llm.reading.marker.cues import (
    ALTERNATIVE,
    DENIED_AFTER,
    DENIED_BEFORE,
    ESTIMATE,
    HEDGING,
    OFFERS,
    OR,
    VERB,
)
from vqaforge.llm.reading.marker.key import UNPARSED, Verdict
from vqaforge.llm.reading.marker.number_words import in_digits
from vqaforge.llm.reading.marker.ranking import FALL, RISE, likeliest
from vqaforge.llm.reading.marker.sentences import Sentence, Target
from vqaforge.llm.reading.marker.text import words_of
from vqaforge.llm.reading.marker.values import Value, values_in
from vqaforge.llm.reading.marker.working import is_operand, is_rounding, restates

_LABEL = re.compile(r"(?i)\b(?:table|chart|source|figure|row|column|step|week|round|game|lap|top|line|option) \Z")
_ERAS = {"am", "pm", "bc", "bce", "s"}  # the last as in 1990s


def candidate_values(target: Target, text: str) -> tuple[list[Value], list[Value]]:
    """Return all the values of a text, and those that could be an answer."""
    assert target.value
    values = values_in(text, target.key.language)
    values = [one for one in values if not _LABEL.search(text[max(0, one.start - 10) : one.start])] or values
    is_place = target.value.form == "place"
    dated = target.key.kind == "date" or target.value.kind == "date"

    def could_be(one: Value) -> bool:
        before, after = text[max(0, one.start - 40) : one.start], text[one.end : one.end + 40]
        if DENIED_BEFORE.search(before) or DENIED_AFTER.match(after):
            return False
        if (label := _LABEL.search(before)) and label[0].lower() not in target.wording.lower():
            return False
        if re.search(r"[A-Za-z]-?\Z", before) and before != "P":  # it is part of a name, but `P3` is a place
            return False
        if re.match(r"(?i)[ -](?:table|chart|source|decimal)\b|s\b", after):
            return False
        if re.match(r"(?i)[ -](?:\w+est|most)\b", after) and not (is_place and len(values) == 1):
            return False
        if not one.start and re.match(r"[.)] \w", after) and one.form != "year" and len(values) > 1:
            return False  # it numbers a step
        return (one.kind == "date" or one.form == "year" or len(values) == 1) if dated else one.kind != "date"

    return values, [one for one in values if could_be(one)]


def read_value(target: Target, claim: Sentence) -> Verdict:
    """Mark a sentence by the one value that it gives as its answer."""
    key, text = target.key, in_digits(claim.text, target.key.language)
    values, chosen = candidate_values(target, text)
    if not chosen:
        return UNPARSED if key.kind else Verdict("wrong", claim.text)
    chosen = likeliest(target, text, values, chosen)
    given = chosen[-1]
    if is_operand(text, given) or any(not restates(given, one) for one in chosen) or _hedges(text, values, given):
        return UNPARSED if key.kind or ALTERNATIVE.search(text) else Verdict("wrong", claim.text)
    after = words_of(text[given.end :])

    def fits(answer: ShortAnswer) -> bool:
        if len(answer.values) != 1 or _ERAS & set(after[:1]) != _ERAS & set(answer.words):
            return False
        counts_another_thing = answer.words and after and len(values) == 1 and not VERB.search(text)
        if not key.kind and (answer.leading or counts_another_thing):
            return False
        return any(like_values(answer.values[0], one, key) for one in _forms(target, text, values, given))

    agrees = any(fits(parse_answer(one, key.language)) for one in key.answers)
    return Verdict("right" if agrees else "wrong", text[given.start : given.end] if key.kind else claim.text)


def _forms(target: Target, text: str, values: Sequence[Value], given: Value) -> list[Value]:
    """Return an answer with its rounded or exact form, and signed for the direction that the question asks about."""
    forms = [given]
    for exact, rough in pairwise(values):
        if given in (exact, rough) and is_rounding(text, exact, rough):
            forms += [exact, rough]
    asks_rise, asks_fall = (bool(re.search(way, target.wording, re.IGNORECASE)) for way in (RISE, FALL))
    if asks_rise == asks_fall or not ASKS_DIFFERENCE.search(target.wording):
        return forms
    if re.search(rf"(?i){FALL if asks_rise else RISE}\w*(?: by| of)?(?: {ESTIMATE})? ?⟪?\Z", text[: given.start]):
        return [one._replace(number=-abs(one.number), form="") for one in forms]
    return [*forms, *(one._replace(number=abs(one.number)) for one in forms if asks_fall)]


def _is_time(value: Value) -> bool:
    return value.kind == "date" or value.form == "year"


def _hedges(text: str, values: Sequence[Value], given: Value) -> bool:
    """Tell whether another value is offered beside the given one, as an alternative or as the other end of a range."""
    for one, other in pairwise(values):
        gap = re.sub("[⟦⟧⟪⟫]", "", text[one.end : other.start])
        rounded = is_rounding(text, one, other)
        is_count = gap[:1] == " " or text.endswith(" of ", 0, one.start)
        as_share = is_count and other.unit == "%" != one.unit and ", or " in gap  # `3 of 25, or 12%`
        if restates(one, other) or rounded or as_share:
            continue
        listed = re.fullmatch(r"(?i) ?(?:[-/,;~]|,? ?(?:to|and|bis|o|y|e|und|et)) ?| ", gap)
        beside = gap == " (" and text.startswith(")", other.end) and (one.unit, one.form) == (other.unit, other.form)
        partner = other if given == one else one
        is_context = _is_time(one) != _is_time(other) or is_operand(text, partner)
        if given in (one, other) and (listed or beside) and not is_context:
            return True
        if re.search(rf"(?i)(?:{OR}){HEDGING}\W*\Z", gap) and (given in (one, other) or one.start > given.start):
            return True
        if given == other and not is_context and one.unit == other.unit and OFFERS.search(gap):
            return True
        if other.start > given.start and (OFFERS.search(gap) or OFFERS.search(text[other.end : other.end + 30])):
            return True
    return False
