"""Which of a sentence's values is most likely to be its answer."""

from __future__ import annotations

import re
from collections.abc import Callable
from fractions import Fraction

from vqaforge.llm.reading.marker.compare import ASKS_DIFFERENCE
from vqaforge.llm.reading.marker.cues import (
    ASIDE,
    COPULA,
    HEDGING,
    SIDE_CLAUSE,
)
from vqaforge.llm.reading.marker.sentences import Target
from vqaforge.llm.reading.marker.text import blanked, stem, words_of
from vqaforge.llm.reading.marker.values import Value, values_in
from vqaforge.llm.reading.marker.working import has_other_unit, is_derived, is_operand, is_result, within

_Sign = Callable[[Value], object]

RISE = r"\b(?:r[io]s[ei]|gr[eo]w|gain|increas|up\b|climb)"
FALL = r"\b(?:f[ae]ll|drop|decreas|declin|down\b|los[esti]|shr[aiu]nk)"
_NOTIONS = {"fall": rf"{FALL}|beaten|defeats", "rise": RISE, "win": r"w[io]n(?:s|ning)?\Z|victor", "away": r"road\Z"}
_PAST = {"draw": "drew", "hold": "held", "take": "took", "get": "got", "sell": "sold"}
_CLAUSE_END = re.compile(r"[,;] | and | but | while ")


def _gist(text: str) -> set[str]:
    """Return the words that carry a text's meaning, with one word for all those of rising, falling or winning."""
    notions = (next((name for name, form in _NOTIONS.items() if re.match(form, word)), word) for word in words_of(text))
    return {stem(word) for word in notions if word in _NOTIONS or (word[3:] and word.isalpha())}


def _clause(text: str, value: Value) -> str:
    return f"{_CLAUSE_END.split(text[: value.start])[-1]} {_CLAUSE_END.split(text[value.end :])[0]}"


def likeliest(target: Target, text: str, values: list[Value], chosen: list[Value]) -> list[Value]:
    """Narrow down a sentence's candidates by each sign of an answer in turn, the surest first."""
    counting = re.search(r"(?i)\bhow many(?: more| fewer| of the)? (\w+(?: \w+)?)", target.wording)
    counted = set(map(stem, words_of(counting[1]))) if counting else set()
    is_count = counting and not ASKS_DIFFERENCE.search(target.wording)
    signs = [
        *_signs_of_fit(target, text, values),
        *(_signs_of_count(target, text, counted) if is_count else ()),
        *_signs_of_phrasing(target, text, values, counted),
    ]
    for sign in signs:
        chosen = [one for one in chosen if sign(one)] or chosen
    return chosen


def _signs_of_fit(target: Target, text: str, values: list[Value]) -> list[_Sign]:
    """An answer is set off, stands in the main clause, is not from the question, and is of the key's sort."""
    assert target.value
    right, outside = target.value, blanked(text, ASIDE)
    main = blanked(outside, SIDE_CLAUSE)
    asked = [(one.amount, one.date) for one in values_in(target.wording, target.key.language)]
    asked += [(Fraction(year), ()) for _, date in asked for year in date[::3]]
    return [
        lambda one: within(text, one, "⟦⟧"),
        lambda one: not is_operand(text, one),
        lambda one: within(text, one, "⟪⟫"),
        lambda one: right.unit and (one.unit, one.size) == (right.unit, right.size) and has_other_unit(values, one),
        lambda one: outside[one.start : one.end].strip(),
        lambda one: one.form != "year" or right.form == "year",
        lambda one: (one.amount, one.date) not in asked,
        lambda one: main[one.start : one.end].strip(),
        lambda one: (one.form == "place") == (right.form == "place"),
        lambda one: not one.bound and not _follows(text, one, r"\b(?:until|till|through) "),
        lambda one: not _is_in_score(text, one),
        lambda one: one.unit == right.unit if right.unit else one.unit != "%",
        lambda one: _follows(text, one, "(?:≈|rounds? to|rounded to|or (?:about|roughly|approximately)) ?"),
    ]


def _signs_of_count(target: Target, text: str, counted: set[str]) -> list[_Sign]:
    """A count is a total or a named part of one, in a clause that says what the question says."""
    gist = _gist(target.wording)

    def echoes(one: Value) -> set[str]:
        return gist & _gist(_clause(text, one))

    return [
        lambda one: _follows(text, one, "(?:=|total(?: of|:)?) ?"),
        lambda one: re.match(r" of (?:them|which|those|these)\b", text[one.end :]) and echoes(one),
        lambda one: not _follows(text, one, r"[0-9] of (?:the |its |their )?|\bby "),
        lambda one: echoes(one) & set(map(stem, ("win", "fall", "rise"))),
        lambda one: _follows_verb(target, text, one),
        lambda one: _counts(text, one, counted),
    ]


def _signs_of_phrasing(target: Target, text: str, values: list[Value], counted: set[str]) -> list[_Sign]:
    """An answer is a result, opens its sentence, or follows the question's verb or subject."""
    names = set(re.findall(r"(?<= )[A-Z][a-z]+", target.wording))
    return [
        lambda one: is_result(text, one),
        lambda one: target.key.answers[0].startswith(("+", "-", "−")) and text[one.start] in "+-",
        lambda one: _counts(text, one, counted),
        lambda one: not one.start and re.match(r"[^0-9=]{0,20}?(?:[,;:]| - | \()", text[one.end :]),
        lambda one: is_derived([other for other in values if other.start < one.start], one),
        lambda one: _follows(text, one, f"(?:{COPULA}){HEDGING} ?"),
        lambda one: not _follows(text, one, r"\b(?:from|of(?: the)?|with|in|at|to) "),
        lambda one: _follows_verb(target, text, one),
        lambda one: names.intersection(re.findall(r"\w+", _clause(text, one))),
    ]


def _follows(text: str, value: Value, pattern: str) -> bool:
    return re.search(rf"(?i)(?:{pattern})\Z", text[max(0, value.start - 60) : value.start]) is not None


def _follows_verb(target: Target, text: str, value: Value) -> bool:
    verbs = [_PAST.get(word, f"{word}e?d") for word in words_of(target.wording) if word[2:] and word.isalpha()]
    return bool(verbs) and _follows(text, value, rf"\b(?:{'|'.join(verbs)}) (?:just |only )?")


def _counts(text: str, value: Value, things: set[str]) -> bool:
    return any(stem(word) in things for word in words_of(text[value.end : value.end + 30])[:1])


def _is_in_score(text: str, value: Value) -> bool:
    return _follows(text, value, "[0-9]-") or re.match("-[0-9]", text[value.end :]) is not None
