"""Deciding whether a sheet's `1,234` is a thousand or about one, and writing its numbers in one way."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Literal

from vqaforge.core.errors import Rejected
from vqaforge.core.numbers import Quantity, read_quantity
from vqaforge.core.sheets import SheetCell

Mark = Literal[".", ","]
MARKS: dict[str, Mark] = {"point": ".", "comma": ","}
_DIGITS = re.compile(r"[\d.,]*\d")
_EXPONENT = re.compile(r"[-+]?\d(?:[.,]\d+)?[eE][-+]?\d\d?")
_SWAPPED = str.maketrans(".,", ",.")


def quantity_in(text: str) -> Quantity | None:
    """Read a cell as a number, also if it stands in brackets as a loss does, or has an exponent."""
    if _EXPONENT.fullmatch(text):
        text = _without_exponent(text)
    return read_quantity(re.sub(r"^(\D{0,3})\((.*)\)$", r"\1\2", text), amount=True)


def marks_shown(column: Sequence[SheetCell]) -> set[Mark]:
    """Find the decimal marks that a column's text cells show beyond doubt, as `12,5`, `1,234.5` and `$1,234` do."""
    marks: set[Mark] = set()
    texts = [cell.text for cell in column if cell.kind == "text"]
    has_whole_numbers = any(re.fullmatch(r"\D*[1-9]\d{0,2}\D*", text) for text in texts)
    for text in texts:
        if not (number := quantity_in(text)):
            continue
        if None in (number.with_point, number.with_comma):
            marks.add("," if number.with_point is None else ".")
        elif _is_ambiguous(number) and re.match(r"\W?[$£]\d+,", text):
            marks.add(".")
        elif _is_ambiguous(number) and has_whole_numbers and (group := re.search(r"([.,])\d\d0", text)):
            # A format that prints the last zero of three decimals would not print 987 without any.
            marks.add("," if group[1] == "." else ".")
    return marks


def settled(column: Sequence[SheetCell], elsewhere: Iterable[Mark], wanted: Mark) -> dict[SheetCell, str]:
    """Write a column's numbers with the `wanted` decimal mark. Its own cells say which they have, or else `elsewhere`.

    Raises `Rejected` if a number can be read in two ways, and nothing tells which.
    """
    marks = marks_shown(column) or set(elsewhere)
    texts = {}
    for cell in column:
        if cell.kind == "number":
            texts[cell] = _rewritten(cell.text, ".", wanted)
        elif number := quantity_in(cell.text):
            if _is_ambiguous(number) and len(marks) != 1:
                raise _ambiguous(cell, number)
            own: Mark = next(iter(marks)) if _is_ambiguous(number) else "," if number.with_point is None else "."
            text = _without_exponent(cell.text) if _EXPONENT.fullmatch(cell.text) else cell.text
            texts[cell] = _rewritten(text, own, wanted)
    return texts


def _is_ambiguous(number: Quantity) -> bool:
    return None not in (number.with_point, number.with_comma) and number.with_point != number.with_comma


def _without_exponent(text: str) -> str:
    """Write `1.2345E+03` as `1234.5`. A zero is added to three decimals, which could pass for thousands."""
    plain = re.sub(r"^-?[1-9]\d{0,2}\.\d{3}$", r"\g<0>0", format(Decimal(text.replace(",", ".")).normalize(), "f"))
    return plain.replace(".", ",") if "," in text else plain


def _rewritten(text: str, mark: Mark, wanted: Mark) -> str:
    return text if mark == wanted else _DIGITS.sub(lambda digits: digits[0].translate(_SWAPPED), text)


def _ambiguous(cell: SheetCell, number: Quantity) -> Rejected:
    return Rejected(
        "ambiguous-number",
        f"{cell.where} has {cell.text}, which is {number.with_point} with a decimal point and {number.with_comma} with "
        "a decimal comma, and the other numbers do not tell which. Pass --decimal-mark point or --decimal-mark comma",
    )
