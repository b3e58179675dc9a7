"""Whether two people, or models, have given the same answer in other words. In doubt they have not."""

from __future__ import annotations

import re
from collections.abc import Sequence
from fractions import Fraction
from itertools import permutations

from babel.dates import get_month_names

from vqaforge.infographics.atoms import SCALES, atoms, holds, is_number, ungrouped, values_of
from vqaforge.infographics.locate import Page

_SMALL = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_SPELLED = {word: str(n) for n, word in enumerate(_SMALL)}
_SAME = {"percent": "%", "dollar": "$", "usd": "$", "euro": "€", "eur": "€", "gbp": "£", "grey": "gray"}
_ARTICLES = {"the", "a", "an"}
# An answer with one of these says something else than without it.
_TURNING = {"no", "not", "non", "never", "without", "or", "and", "-", "+", "<", ">", "≤", "≥", "am", "pm", "bc", "bce"}
_TURNING |= {"under", "less", "fewer", "below", "over", "more", "above", "before", "after", "least", "most"}
_TURNING |= {"minus", "plus", "up", "down", "s"}  # the last as in 1990s
_TURNING |= {
    name.casefold() for width in ("wide", "abbreviated") for name in get_month_names(width, locale="en").values()
}
_LIST = re.compile(r"(?:[,;] +(?:and +)?| +and +)")


def matching(key: Sequence[str], reply: Sequence[str], page: Page, wording: str = "") -> tuple[str, ...] | None:
    """The reply's parts if they are the key's, in any order. `wording` is the question, which may name the unit."""
    asked = set(_terms(wording))
    for parts in (tuple(reply), tuple(_LIST.split(", ".join(reply))), (", ".join(reply),)):
        if len(parts) == len(key) and any(
            all(_same(a, b, page, asked) for a, b in zip(key, order, strict=True)) for order in permutations(parts)
        ):
            return parts
    return None


def _same(a: str, b: str, page: Page, asked: set[str]) -> bool:
    short, long = sorted((a, b), key=lambda text: len(_amount(_terms(text))[2]))
    ours, theirs = _terms(short), _terms(long)
    (bare, scaled, words), (their_bare, their_scaled, their_words) = _amount(ours), _amount(theirs)
    if not ours or not theirs or len(bare) != len(their_bare):
        return False
    if not bare and "".join(ours) == "".join(theirs):
        return True
    unscaled = bare == scaled or their_bare == their_scaled  # `2.5`, where the question asks for millions
    more = set(their_words) - set(words)
    if not (scaled == their_scaled or (unscaled and bare == their_bare)) or more & _TURNING:
        return False
    if not set(words) <= set(their_words) or (len(bare) > 1 and _spoken(words) != _spoken(their_words)):
        return False
    if bare and all(word in asked or not word.isalpha() for word in more):  # a unit
        return True
    # `Dhoni` is `MS Dhoni` if the image prints it nowhere else. `Virginia` beside `West Virginia` is another state.
    if len(theirs) > 2 * len(ours) + 1 or not (bare or holds(long, short)):
        return False
    within, alone = page.places(long), page.places(short)
    return bool(within) and all(any(set(place) <= set(whole) for whole in within) for place in alone)


def _spoken(words: list[str]) -> list[str]:
    return [word for word in words if word.isalpha()]


def _amount(terms: list[str]) -> tuple[list[Fraction | str], list[Fraction | str], list[str]]:
    """Each number as it is written, and with its `million`; and the other words. A date or a version is only itself."""
    bare: list[Fraction | str] = []
    scaled: list[Fraction | str] = []
    words = []
    for before, term, after in zip(["", *terms], terms, [*terms[1:], ""], strict=False):
        if is_number(term):
            values = values_of(term)
            bare.append(values[0] if values else term)
            scaled.append(values[0] * 10 ** SCALES.get(after, 0) if values else term)
        elif not (before and is_number(before) and term in SCALES):
            words.append(term)
    return bare, scaled, words


def _terms(text: str) -> list[str]:
    terms = atoms(ungrouped(text).casefold().replace("per cent", "%"))
    terms = terms[1:] if len(terms) > 1 and terms[0] in _ARTICLES else terms
    singular = (term.removesuffix("s") if len(term) > 3 and term not in _TURNING else term for term in terms)
    return [_SPELLED.get(term) or _SAME.get(term, term) for term in singular]
