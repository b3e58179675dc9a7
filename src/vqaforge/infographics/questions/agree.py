"""Whether two people or models gave the same answer in other words. In doubt, the answers count as different."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import permutations

from babel.dates import get_month_names

from vqaforge.infographics.questions.amounts import (
    Amount,
    amount_of,
    holds,
    is_currency,
    names_scale,
    other_scales,
    terms_of,
    units_asked,
)
from vqaforge.infographics.questions.locate import OcrIndex

# An answer with one of these says something else than without it.
_TURNING = {"no", "not", "non", "never", "without", "or", "and", "-", "+", "<", ">", "≤", "≥", "am", "pm", "bc", "bce"}
_TURNING |= {"under", "less", "fewer", "below", "over", "more", "above", "before", "after", "least", "most"}
_TURNING |= {"minus", "plus", "up", "down", "s"}  # the last as in 1990s
_TURNING |= {"nicht", "kein", "keine", "ohne", "pas", "sans", "sin", "sem", "nao", "senza", "niet", "nie", "не", "без"}
_TURNING |= {"不", "非", "未", "无", "無", "超", "以"}
_TURNING |= {
    name.casefold() for width in ("wide", "abbreviated") for name in get_month_names(width, locale="en").values()
}
_ROUGHLY = {"about", "around", "approximately", "approx", "roughly"}
_LIST = re.compile(r"(?:[,;] +(?:and +)?| +and +)")
_BEFORE_UNIT = re.compile(r"(?<=[0-9]) (?=[a-z])")
_BETWEEN_NUMBERS = re.compile(r"(?<=[0-9]) ?([/:×]) ?(?=[0-9])")


def matching(key: Sequence[str], reply: Sequence[str], page: OcrIndex, wording: str = "") -> tuple[str, ...] | None:
    """Return the reply's parts if they are the key's, in any order. `wording` is the question, with any unit."""
    asked = units_asked(wording)
    for parts in (tuple(reply), tuple(_LIST.split(", ".join(reply))), (", ".join(reply),)):
        if len(parts) == len(key) and any(
            all(_same(a, b, page, asked) for a, b in zip(key, order, strict=True)) for order in permutations(parts)
        ):
            return parts
    return None


def _same(key: str, reply: str, page: OcrIndex, asked: set[str]) -> bool:
    if not (terms := terms_of(key)) or _BETWEEN_NUMBERS.findall(key) != _BETWEEN_NUMBERS.findall(reply):
        return False
    if _BEFORE_UNIT.sub("", key.casefold()) == _BEFORE_UNIT.sub("", reply.casefold()):
        return True
    short, long = sorted((key, reply), key=lambda text: len(amount_of(text).words))
    less, more = amount_of(short), amount_of(long)
    if not less.digits and "".join(terms) == "".join(terms_of(reply)):
        return True
    extra = set(more.words) - set(less.words)
    if not _same_numbers(less, more, asked) or not set(less.words) <= set(more.words) or extra & _TURNING:
        return False
    if not less.digits:
        fits = len(more.words) <= 2 * len(less.words) + 1 and holds(long, short)
        return fits and _printed_only_within(short, long, page)
    if len(less.digits) > 1 and _spoken(less.words) != _spoken(more.words):
        return False
    unasked = extra - asked
    if short is reply:  # a bare number may stand for `45%` or `$45`, but a sign that the key lacks changes it
        unasked = {word for word in unasked if word != "%" and not is_currency(word)}
    if not unasked:
        return True
    qualifies = any(word.isalpha() for word in unasked & more.leading - _ROUGHLY)  # as in `más de 65`
    if qualifies or len(_spoken(list(unasked))) > 1 or unasked & other_scales():
        return False
    return _printed_only_within(short, long, page)


def _same_numbers(one: Amount, other: Amount, asked: set[str]) -> bool:
    """Whether two answers have the same numbers. `2.5` is `2.5 million` only if the question asks for millions."""
    if one.values == other.values:
        return True
    one_sided = one.digits == other.digits and not (one.scales and other.scales)
    return one_sided and all(names_scale(asked, scale) for scale in one.scales | other.scales)


def _printed_only_within(short: str, long: str, page: OcrIndex) -> bool:
    """Whether the image prints `short` only inside `long`, so that `Dhoni` can only mean `MS Dhoni`."""
    within = page.places(long)
    return bool(within) and all(any(set(place) <= set(whole) for whole in within) for place in page.places(short))


def _spoken(words: list[str]) -> list[str]:
    return [word for word in words if word.isalpha()]
