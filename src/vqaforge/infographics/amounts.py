"""An answer as its numbers and its other words, and the units that a question asks for."""

from __future__ import annotations

import re
import unicodedata
from fractions import Fraction
from functools import cache
from typing import NamedTuple

from babel import Locale

from vqaforge.infographics.atoms import SCALES, atoms, is_number, ungrouped, values_of

_SMALL = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_SPELLED = {word: str(n) for n, word in enumerate(_SMALL)}
_SAME = {"percent": "%", "percentage": "%", "dollar": "$", "usd": "$", "euro": "€", "eur": "€", "gbp": "£"}
_SAME |= {"rupee": "₹", "inr": "₹", "rs": "₹", "yen": "¥", "grey": "gray"}
_SAME |= {"meter": "metre", "liter": "litre", "kilometer": "km", "kilometre": "km", "kilogram": "kg"}
_ARTICLES = {"the", "a", "an"}
_NO_PLURALS = {"less", "minus", "plus", "sans", "moins", "menos"}
_LANGUAGES = ("ar", "bn", "de", "es", "fr", "hi", "id", "it", "ja", "ko", "nl", "pl", "pt", "ru", "sv", "tr", "zh")


class Amount(NamedTuple):
    """The parts of an answer. A date or a version, such as `12.03.2020`, stands as its text among the numbers."""

    digits: list[Fraction | str]  # each number as it is written
    values: list[Fraction | str]  # each number times its scale word
    scales: set[str]  # the scale words, such as `million`
    words: list[str]  # all the rest, signs included
    leading: set[str]  # those of the words that stand before the first number


def amount_of(text: str) -> Amount:
    """Split an answer into its numbers and its other words."""
    terms, amount = terms_of(text), Amount([], [], set(), [], set())
    for before, term, after in zip(["", *terms], terms, [*terms[1:], ""], strict=False):
        if is_number(term):
            values = values_of(term)
            amount.digits.append(values[0] if values else term)
            amount.values.append(values[0] * 10 ** SCALES.get(after, 0) if values else term)
        elif before and is_number(before) and term in SCALES:
            amount.scales.add(term)
        else:
            amount.words.append(term)
            amount.leading.update([] if amount.digits else [term])
    return amount


def terms_of(text: str) -> list[str]:
    """Return the text's atoms without a first article, with one spelling for plurals, small numbers and units."""
    text = ungrouped(text)
    if not any(map(is_currency, text)):  # `5 m` is a length, where `5m` and `$5 m` are millions
        text = re.sub(r"(?<=[0-9]) m\b", " metre", text)
    text = re.sub(r"(?i)per cent\b", "%", re.sub(r"\bUS ?(?=\$)", "", text))
    terms: list[str] = []
    for piece in re.split(r"([¢฿₠-₿])", text):  # not every currency sign is an atom
        terms += [piece] if is_currency(piece) else atoms(piece)
    terms = terms[1:] if len(terms) > 1 and terms[0] in _ARTICLES and not is_currency(terms[1]) else terms
    singular = (term.removesuffix("s") if len(term) > 3 and term not in _NO_PLURALS else term for term in terms)
    return [_SPELLED.get(term) or _SAME.get(term, term) for term in singular]


def units_asked(wording: str) -> set[str]:
    """Return the question's words that may name its answer's unit, which those in `2 million` or `per day` do not."""
    terms = [*terms_of(re.sub(r"(?i)\bin m\b", "in metres", wording)), ""]
    return {
        term
        for before, term, after in zip(["", *terms], terms, terms[1:], strict=False)
        if before not in ("per", "each", "every")
        and not (before and is_number(before))
        and not (is_currency(term) and after and is_number(after))
    }


def names_scale(asked: set[str], scale: str) -> bool:
    """Tell whether the question asks for its answer in that scale. `58m` may also answer a question in metres."""
    return any(SCALES.get(term) == SCALES[scale] for term in asked) or (scale == "m" and "metre" in asked)


def is_currency(term: str) -> bool:
    """Tell whether the term is a currency's sign."""
    return len(term) == 1 and unicodedata.category(term) == "Sc"


@cache
def other_scales() -> frozenset[str]:
    """Return the words that multiply a number, beyond those of `SCALES`: `dozen`, `Millionen`, `万` and the like."""
    words = {"hundred", "dozen", "‰", "mil", "mln", "bln", "tn", "trn", "mm", "cr", "lac"}
    for language in _LANGUAGES:
        for form in Locale.parse(language).compact_decimal_formats.values():
            patterns = (pattern.pattern for by_size in form.values() for pattern in by_size.values())
            words.update(term for pattern in patterns for term in terms_of(pattern.replace("0", "")))
    return frozenset(word for word in words if len(word) > 1 or not word.isascii())
