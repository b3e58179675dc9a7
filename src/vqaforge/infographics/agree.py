"""Whether two people, or models, have given the same answer in other words. In doubt they have not."""

from __future__ import annotations

import re
from collections.abc import Sequence
from fractions import Fraction
from itertools import permutations

from babel.dates import get_month_names

from vqaforge.infographics.atoms import atoms, holds, is_number, ungrouped, values_of
from vqaforge.infographics.locate import Page

_SMALL = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_SPELLED = {word: str(n) for n, word in enumerate(_SMALL)}
_SAME = {"percent": "%", "dollar": "$", "usd": "$", "euro": "€", "eur": "€", "gbp": "£", "grey": "gray"}
_SCALES = {"k": 3, "thousand": 3, "lakh": 5, "m": 6, "mn": 6, "million": 6, "crore": 7}
_SCALES |= {"b": 9, "bn": 9, "billion": 9, "trillion": 12}
_ARTICLES = {"the", "a", "an"}
# An answer with one of these says something else than without it.
_TURNING = {"no", "not", "non", "never", "without", "or", "and", "-", "+", "<", ">", "≤", "≥", "am", "pm", "bc", "bce"}
_TURNING |= {"under", "less", "fewer", "below", "over", "more", "above", "before", "after"}
_TURNING |= {
    name.casefold() for width in ("wide", "abbreviated") for name in get_month_names(width, locale="en").values()
}
_LIST = re.compile(r"(?:[,;] +(?:and +)?| +and +)")


def matching(key: Sequence[str], reply: Sequence[str], page: Page) -> tuple[str, ...] | None:
    """The reply's parts if they are the key's, in any order."""
    for parts in (tuple(reply), tuple(_LIST.split(", ".join(reply))), (", ".join(reply),)):
        if len(parts) == len(key) and any(
            all(_same(a, b, page) for a, b in zip(key, order, strict=True)) for order in permutations(parts)
        ):
            return parts
    return None


def _same(a: str, b: str, page: Page) -> bool:
    ours, theirs = _terms(a), _terms(b)
    if not ours or not theirs:
        return False
    numbers = [[term for term in terms if is_number(term)] for terms in (ours, theirs)]
    if len(numbers[0]) != len(numbers[1]):
        return False
    if numbers[0]:
        return _same_amount(ours, theirs)
    if "".join(ours) == "".join(theirs):
        return True
    # `Dhoni` is `MS Dhoni` if the image prints it nowhere else. `Virginia` beside `West Virginia` is another state.
    short, long = sorted((a, b), key=lambda text: len(atoms(text)))
    if not holds(long, short) or len(_terms(long)) > 2 * len(_terms(short)) + 1:
        return False
    if (set(ours) ^ set(theirs)) & _TURNING:
        return False
    within, alone = page.places(long), page.places(short)
    return bool(within) and all(any(set(place) <= set(whole) for whole in within) for place in alone)


def _same_amount(ours: list[str], theirs: list[str]) -> bool:
    """The same numbers, and no unit or other word but those of the fuller answer."""
    (a, a_scaled, a_words), (b, b_scaled, b_words) = _amount(ours), _amount(theirs)
    if not (a_words <= b_words or b_words <= a_words) or (a_words ^ b_words) & _TURNING:
        return False
    unscaled = a == a_scaled or b == b_scaled  # `2.5`, where the question asks for millions
    return all(map(set.intersection, a_scaled, b_scaled)) or (unscaled and all(map(set.intersection, a, b)))


def _amount(terms: list[str]) -> tuple[list[set[Fraction]], list[set[Fraction]], set[str]]:
    """Each number's values, as written and with its `million`; and the other words."""
    bare, scaled, words = [], [], set()
    for before, term, after in zip(["", *terms], terms, [*terms[1:], ""], strict=False):
        if is_number(term):
            bare.append(values := _likeliest(term))
            scaled.append({value * 10 ** _SCALES.get(after, 0) for value in values})
        elif not (before and is_number(before) and term in _SCALES):
            words.add(term)
    return bare, scaled, words


def _likeliest(number: str) -> set[Fraction]:
    """`1,200` is not `1.2`. A date or a version is only itself."""
    values = values_of(number)
    if len(values) > 1:
        return {max(values) if "," in number else min(values)}
    return values or {-Fraction(int.from_bytes(number.encode()))}


def _terms(text: str) -> list[str]:
    terms = atoms(ungrouped(text).casefold().replace("per cent", "%"))
    terms = terms[1:] if len(terms) > 1 and terms[0] in _ARTICLES else terms
    singular = (term.removesuffix("s") if len(term) > 3 and term not in _TURNING else term for term in terms)
    return [_SPELLED.get(term) or _SAME.get(term, term) for term in singular]
