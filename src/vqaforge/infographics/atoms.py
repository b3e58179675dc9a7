"""Text as the pieces by which answers are compared: numbers, runs of letters, and the signs that change a number."""

from __future__ import annotations

import re
import unicodedata
from fractions import Fraction

from vqaforge.pages.numbers import normalise, read_quantity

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
SCALES = {"k": 3, "thousand": 3, "lakh": 5, "m": 6, "mn": 6, "million": 6, "crore": 7}  # powers of ten
SCALES |= {"b": 9, "bn": 9, "billion": 9, "trillion": 12}
_SAME = str.maketrans({"−": "-", "–": "-", "&": " and ", "’": "'"})
_GROUPED = re.compile(r"(?<![0-9.,])[0-9]{1,3}(?: [0-9]{3})+(?![0-9])")


def atoms(text: str) -> list[str]:
    """Without case, accents, spacing and punctuation. `45%` is two atoms, and `4.5` never one with `45`."""
    text = _FRACTION.sub(lambda match: f" {int(match[1] or 0) + round(unicodedata.numeric(match[2]), 3)} ", text)
    text = _RAISED.sub(r" \g<0> ", text)
    plain = unicodedata.normalize("NFKD", normalise(text + " ").translate(_SAME).casefold())
    return _ATOM.findall("".join(c for c in plain if not "\u0300" <= c <= "\u036f"))


def is_number(atom: str) -> bool:
    """Whether the atom is made of digits."""
    return "0" <= atom[-1] <= "9"


def values_of(atom: str) -> list[Fraction]:
    """What a number can mean: `1.200` is 1.2, as in English, and 1200 in other languages. English comes first."""
    quantity = read_quantity(atom.lstrip("0").zfill(1) if atom.isdigit() else atom)
    both = (quantity.with_point, quantity.with_comma) if quantity else ()
    return list(dict.fromkeys(Fraction(str(value)) for value in both if value is not None))


def numbers_in(text: str) -> list[str]:
    """Its numbers, without their signs. `12 500` is one, and `m²` none."""
    return [atom for atom in atoms(ungrouped(_IN_UNITS.sub(" ", text))) if is_number(atom)]


def ungrouped(text: str) -> str:
    """Without the spaces between thousands."""
    return _GROUPED.sub(lambda match: match[0].replace(" ", ""), " ".join(text.split()))


def holds(whole: str, part: str) -> bool:
    """Whether the part's atoms stand in the whole, in a row."""
    return bool(atoms(part)) and f" {' '.join(atoms(part))} " in f" {' '.join(atoms(whole))} "
