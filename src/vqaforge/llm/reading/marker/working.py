"""What part a value plays in a reply's working: an operand, a result, or another value said again."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import combinations

from vqaforge.llm.reading.marker.cues import (
    ESTIMATE,
)
from vqaforge.llm.reading.marker.values import Value

_RESULT_BEFORE = re.compile(
    r"(?i)(?:[=≈→]|\bby|\b(?:difference|differential|total|sum|gap|margin|range|increase|decrease|change|share|ratio"
    r"|result|count|output|growth|gain|rise|drop|decline)\"?(?: of|⟫?:|(?: [^,;=]{0,80})? (?:is|was))"
    r"|\bthe (?:[a-z]{3,}est|maximum|minimum) (?:of (?:them|these) )?(?:is|was)"
    r"|\b(?:gives|giving|makes|making|leaves|leaving|equals|get|rounds to|rounded to|totall?ing|gaining"
    r"|(?:comes|(?:works|comes) out|adds? up|sums?|amounts) (?:to|at)|i\.e\.,?|(?:giving|for) an? \w+(?: \w+)? of))"
    r"(?: (?:about|approximately|roughly|around|just|only|exactly|us|a|an|therefore|thus|then))*⟫? ?⟪?~?\Z"
)
_RESULT_AFTER = re.compile(
    r"(?i)⟫?(?: \w+)? (?:more|fewer|less|higher|lower|\w+er than|apart|ahead|in (?:total|all)|altogether|combined"
    r"|separated?)\b"
)
_MOST_OPERANDS = 8


def within(text: str, value: Value, brackets: str) -> bool:
    return text.rfind(brackets[0], 0, value.start + 1) > text.rfind(brackets[1], 0, value.start + 1)


def is_operand(text: str, value: Value) -> bool:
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


def is_derived(earlier: Sequence[Value], value: Value) -> bool:
    """Tell whether a value is the sum of those before it, or the gap between two that are both larger."""
    amounts = [one.amount for one in earlier if one.kind == value.kind and one.form not in ("year", "place")]
    amounts = amounts[-_MOST_OPERANDS:]
    if any(sum(amounts[at:]) == value.amount for at in range(len(amounts) - 1)):
        return True
    return any(abs(one - other) == abs(value.amount) < min(one, other) for one, other in combinations(amounts, 2))


def has_other_unit(values: Sequence[Value], value: Value) -> bool:
    return any(one.unit and (one.unit, one.size) != (value.unit, value.size) and restates(one, value) for one in values)


def restates(one: Value, other: Value) -> bool:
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


def is_rounding(text: str, exact: Value, rough: Value) -> bool:
    gap = re.sub("[⟦⟧⟪⟫]", "", text[exact.end : rough.start])
    return bool(re.fullmatch(rf"(?i)[^0-9]{{0,25}}(?:{ESTIMATE}|round\w+ to) ?", gap)) and _rounds_to(exact, rough)
