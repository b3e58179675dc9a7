"""An answer as the numbers and words by which it is compared, and the units that a question asks for."""

from __future__ import annotations

import re
import unicodedata
from fractions import Fraction
from functools import cache
from typing import NamedTuple

from babel import Locale

from vqaforge.core.numbers import NUMBER_WORDS, normalise, read_quantity
from vqaforge.core.units import SCALE_WORDS

_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"  # scripts without spaces: each character stands alone
_ATOM = re.compile(
    rf"[0-9]+(?:[.,'][0-9]+)*|(?<![\w.])\.[0-9]+|[{_UNSPACED}]|[%‰$£€¥₹₩₽₦<>≤≥]|(?<![\w%.])-(?=[$£€¥₹]?\.?[0-9])"
    r"|(?<=[0-9])[kmb](?=\+)|(?<=[0-9%kmb])\+"  # 65+ and 5k+
    r"|\b(?:[a-z]|ab)-(?!\w)"  # a blood group or a grade
    rf"|(?:(?![{_UNSPACED}])[^\W\d_]|[\u0900-\u0dff])+(?:[+#]+(?!\w))?"
)
_FRACTION = re.compile(r"([0-9]{0,9}) ?([¼-¾⅐-⅞])")
_RAISED = re.compile("[⁰¹²³⁴-⁹]+")
_IN_UNITS = re.compile(r"(?i)(?<=[a-z])[²³₂]|\b(?:[ck]?m|ft)[23]\b|\bco2e?\b")
SCALES = {form: one.power for one in SCALE_WORDS for form in (one.letter, one.abbreviation, one.word) if form}
_PLAIN_SIGNS = str.maketrans({"−": "-", "–": "-", "&": " and ", "’": "'"})
_GROUPED = re.compile(r"(?<![0-9.,])[0-9]{1,3}(?: [0-9]{3})+(?![0-9])")
_SPELLED = {word: str(n) for n, word in enumerate(NUMBER_WORDS)}
_SAME = {"percent": "%", "percentage": "%", "dollar": "$", "usd": "$", "euro": "€", "eur": "€", "gbp": "£"}
_SAME |= {"rupee": "₹", "inr": "₹", "rs": "₹", "yen": "¥", "grey": "gray"}
_SAME |= {"meter": "metre", "liter": "litre", "kilometer": "km", "kilometre": "km", "kilogram": "kg"}
_ARTICLES = {"the", "a", "an"}
_NO_PLURALS = {"less", "minus", "plus", "sans", "moins", "menos"}
_LANGUAGES = ("ar", "bn", "de", "es", "fr", "hi", "id", "it", "ja", "ko", "nl", "pl", "pt", "ru", "sv", "tr", "zh")


def atoms(text: str) -> list[str]:
    """Split a text into the words, numbers and signs by which it is compared.

    Case, accents, spacing and punctuation are dropped. `45%` is two atoms, and `4.5` never equals `45`.
    """
    text = _FRACTION.sub(lambda match: f" {int(match[1] or 0) + round(unicodedata.numeric(match[2]), 3)} ", text)
    text = _RAISED.sub(r" \g<0> ", text)
    plain = unicodedata.normalize("NFKD", normalise(text + " ").translate(_PLAIN_SIGNS).casefold())
    return _ATOM.findall("".join(c for c in plain if not "\u0300" <= c <= "\u036f"))


def is_number(atom: str) -> bool:
    return "0" <= atom[-1] <= "9"


def values_of(atom: str) -> list[Fraction]:
    """List what a number can mean, the English reading first: `1.200` is 1.2 in English and 1200 elsewhere."""
    quantity = read_quantity(atom.lstrip("0").zfill(1) if atom.isdigit() else atom)
    both = (quantity.with_point, quantity.with_comma) if quantity else ()
    return list(dict.fromkeys(Fraction(str(value)) for value in both if value is not None))


def numbers_in(text: str) -> list[str]:
    """List a text's numbers without their signs. `12 500` is one number, and `m²` has none."""
    return [atom for atom in atoms(ungrouped(_IN_UNITS.sub(" ", text))) if is_number(atom)]


def ungrouped(text: str) -> str:
    """Remove the spaces between thousands."""
    return _GROUPED.sub(lambda match: match[0].replace(" ", ""), " ".join(text.split()))


def holds(whole: str, part: str) -> bool:
    """Tell whether the part's atoms stand in the whole, one after another."""
    return bool(atoms(part)) and f" {' '.join(atoms(part))} " in f" {' '.join(atoms(whole))} "


class Amount(NamedTuple):
    """The parts of an answer, apart from its numbers."""

    scales: set[str]  # the scale words, such as `million`
    words: list[str]  # all the rest, signs included


def amount_of(text: str) -> Amount:
    terms, amount = terms_of(text), Amount(set(), [])
    for before, term in zip(["", *terms], terms, strict=False):
        if before and is_number(before) and term in SCALES:
            amount.scales.add(term)
        elif not is_number(term):
            amount.words.append(term)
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
    return len(term) == 1 and unicodedata.category(term) == "Sc"


@cache
def other_scales() -> frozenset[str]:
    """Return the words that multiply a number, beyond those of `SCALES`: `dozen`, `Millionen`, `万` and the like."""
    words = {"hundred", "dozen", "‰", "trn", "mm"}
    words.update(term for scale in SCALE_WORDS for form in scale.variants for term in terms_of(form))
    for language in _LANGUAGES:
        for form in Locale.parse(language).compact_decimal_formats.values():
            patterns = (pattern.pattern for by_size in form.values() for pattern in by_size.values())
            words.update(term for pattern in patterns for term in terms_of(pattern.replace("0", "")))
    return frozenset(word for word in words if len(word) > 1 or not word.isascii())
