"""Which value a sentence gives as its answer."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import pairwise

from vqaforge.llm.reading.marker.compare import ShortAnswer, like_values, parse_answer
from vqaforge.llm.reading.marker.cues import (
    ALTERNATIVE,
    ASIDE,
    COPULA,
    DENIED_AFTER,
    DENIED_BEFORE,
    HEDGING,
    OFFERS,
    OR,
    SIDE_CLAUSE,
    VERB,
)
from vqaforge.llm.reading.marker.key import UNPARSED, Verdict
from vqaforge.llm.reading.marker.number_words import in_digits
from vqaforge.llm.reading.marker.sentences import Sentence, Target
from vqaforge.llm.reading.marker.text import blanked, words_of
from vqaforge.llm.reading.marker.values import Value, values_in

_LABEL = re.compile(r"(?i)\b(?:table|chart|source|figure|row|column|step|week|round|game|lap|top|line|option) \Z")
_RESULT_BEFORE = re.compile(
    r"(?i)(?:[=≈→]|\bby|\b(?:difference|differential|total|sum|gap|margin|range|increase|decrease|change|share|ratio"
    r"|result)(?: of|:|(?: [^,;=]{0,80})? (?:is|was))|\b(?:gives|giving|makes|making|leaves|leaving|equals|get"
    r"|rounds to|rounded to|totall?ing|comes to|i\.e\.,?|(?:giving|for) an? \w+(?: \w+)? of))"
    r"(?: (?:about|approximately|roughly|around|us|a|an|therefore|thus|then))*⟫? ?⟪?\Z"
)
_RESULT_AFTER = re.compile(
    r"(?i)⟫?(?: \w+)? (?:more|fewer|less|higher|lower|\w+er than|apart|ahead|in (?:total|all)|altogether|combined)\b"
)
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
    chosen = _likeliest(target, text, values, chosen)
    given = chosen[-1]
    if _is_operand(text, given) or any(not _restates(given, one) for one in chosen) or _hedges(text, values, given):
        return UNPARSED if key.kind or ALTERNATIVE.search(text) else Verdict("wrong", claim.text)
    after = words_of(text[given.end :])

    def fits(answer: ShortAnswer) -> bool:
        if len(answer.values) != 1 or _ERAS & set(after[:1]) != _ERAS & set(answer.words):
            return False
        counts_another_thing = answer.words and after and len(values) == 1 and not VERB.search(text)
        if not key.kind and (answer.leading or counts_another_thing):
            return False
        return bool(like_values(answer.values[0], given, key))

    agrees = any(fits(parse_answer(one, key.language)) for one in key.answers)
    return Verdict("right" if agrees else "wrong", text[given.start : given.end] if key.kind else claim.text)


def _likeliest(target: Target, text: str, values: list[Value], chosen: list[Value]) -> list[Value]:
    """Narrow down a sentence's candidates by each sign of an answer in turn, the surest first."""
    assert target.value
    key, right = target.key, target.value
    outside = blanked(text, ASIDE)
    main = blanked(outside, SIDE_CLAUSE)
    asked = [(one.amount, one.date) for one in values_in(target.wording, key.language)]
    asked += [(Fraction(year), ()) for _, date in asked for year in date[::3]]
    counted = re.search(r"(?i)\bhow many(?: more| fewer)?( \w+)", target.wording)
    verbs = "|".join(word for word in words_of(target.wording) if len(word) > 3 and word.isalpha()) or "(?!)"
    preferences: tuple[Callable[[Value], object], ...] = (
        lambda one: within(text, one, "⟦⟧"),
        lambda one: not _is_operand(text, one),
        lambda one: within(text, one, "⟪⟫"),
        lambda one: right.unit and (one.unit, one.size) == (right.unit, right.size) and _has_other_unit(values, one),
        lambda one: outside[one.start : one.end].strip(),
        lambda one: one.form != "year" or right.form == "year",
        lambda one: (one.amount, one.date) not in asked,
        lambda one: main[one.start : one.end].strip(),
        lambda one: (one.form == "place") == (right.form == "place"),
        lambda one: not one.bound,
        lambda one: one.unit == right.unit if right.unit else one.unit != "%",
        lambda one: re.search(
            r"(?i)(?:≈|rounds? to|rounded to|or (?:about|roughly|approximately)) ?\Z", text[: one.start]
        ),
        lambda one: is_result(text, one),
        lambda one: key.answers[0].startswith(("+", "-", "−")) and text[one.start] in "+-",
        lambda one: counted and text.startswith(counted[1], one.end),
        lambda one: not one.start and re.match(r"[^0-9=]{0,20}?(?:[,;:]| - | \()", text[one.end :]),
        lambda one: re.search(rf"(?i)(?:{COPULA}){HEDGING} ?\Z", text[: one.start]),
        lambda one: not re.search(r"(?i)\b(?:from|of(?: the)?|with|in|at|to) \Z", text[: one.start]),
        lambda one: re.search(rf"(?i)\b(?:{verbs})e?d \Z", text[: one.start]),
    )
    for prefers in preferences:
        chosen = [one for one in chosen if prefers(one)] or chosen
    return chosen


def within(text: str, value: Value, brackets: str) -> bool:
    return text.rfind(brackets[0], 0, value.start + 1) > text.rfind(brackets[1], 0, value.start + 1)


def _is_operand(text: str, value: Value) -> bool:
    before, after = text[max(0, value.start - 20) : value.start], text[value.end : value.end + 120]
    operator = r"(?:[+×*÷]| [-/x] |\b(?:minus|plus|times|divided by)\b)"
    if re.search(rf"[0-9][^0-9,=]{{0,8}}{operator} ?\(?\Z", before):
        return True
    if text.startswith(("minus", "plus"), value.start) and re.search(r"[0-9]%? \Z", before):
        return True
    return bool(re.match(rf"\)? ?{operator} ?\(?-?\W?[0-9]|[-+/×*0-9.,() ]*[=≈] ?\W{{0,2}}[0-9]", after))


def is_result(text: str, value: Value) -> bool:
    return bool(
        _RESULT_BEFORE.search(text[max(0, value.start - 120) : value.start]) or _RESULT_AFTER.match(text, value.end)
    )


def _has_other_unit(values: Sequence[Value], value: Value) -> bool:
    return any(
        one.unit and (one.unit, one.size) != (value.unit, value.size) and _restates(one, value) for one in values
    )


def _restates(one: Value, other: Value) -> bool:
    """Tell whether two values are one: the same, one rounded to the other, or one in another unit."""
    if one.date or other.date or one.form == "year":
        return (one.date, one.amount) == (other.date, other.amount)
    if {one.unit, other.unit} == {"°C", "°F"}:
        celsius, fahrenheit = (one.amount, other.amount) if one.unit == "°C" else (other.amount, one.amount)
        return any(abs(celsius * 9 / 5 + zero - fahrenheit) < 1 for zero in (0, 32))
    if one.unit and one.unit == other.unit and one.size != other.size:
        return abs(one.amount * one.size - other.amount * other.size) <= abs(one.amount * one.size) / 25
    if {one.unit, other.unit} == {"%", ""}:
        share, percentage = (other, one) if one.unit else (one, other)
        return _rounds_to(share._replace(scale=2), percentage) or one.amount == other.amount
    return one.amount == other.amount


def _rounds_to(exact: Value, rough: Value) -> bool:
    return any(round(exact.amount, places) == rough.amount for places in range(-9, 7)) and bool(rough.amount)


def _hedges(text: str, values: Sequence[Value], given: Value) -> bool:
    """Tell whether another value is offered beside the given one, as an alternative or as the other end of a range."""
    for one, other in pairwise(values):
        gap = re.sub("[⟦⟧⟪⟫]", "", text[one.end : other.start])
        rounded = re.search(r"(?i)(?:about|roughly|approximately|around|~) ?\Z", gap) and _rounds_to(one, other)
        is_count = gap[:1] == " " or text.endswith(" of ", 0, one.start)
        as_share = is_count and other.unit == "%" != one.unit and ", or " in gap  # `3 of 25, or 12%`
        if _restates(one, other) or rounded or as_share:
            continue
        listed = re.fullmatch(r"(?i) ?(?:[-/,;~]|,? ?(?:to|and|bis|o|y|e|und|et)) ?| ", gap)
        beside = gap == " (" and text.startswith(")", other.end) and (one.unit, one.form) == (other.unit, other.form)
        partner = other if given == one else one
        is_context = (one.form == "year") != (other.form == "year") or _is_operand(text, partner)
        if given in (one, other) and (listed or beside) and not is_context:
            return True
        if re.search(rf"(?i)(?:{OR}){HEDGING}\W*\Z", gap) and (given in (one, other) or one.start > given.start):
            return True
        if other.start > given.start and (OFFERS.search(gap) or OFFERS.search(text[other.end : other.end + 30])):
            return True
    return False
