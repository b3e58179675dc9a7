"""Working out a computed answer again, exactly, from numbers that are printed in the image."""

from __future__ import annotations

import ast
import operator
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction

from vqaforge.core.errors import Rejected
from vqaforge.infographics.questions.amounts import (
    SCALES,
    amount_of,
    atoms,
    is_currency,
    names_scale,
    numbers_in,
    terms_of,
    units_asked,
    values_of,
)

_ALLOWED = re.compile(r"[0-9.+\-*/() ]{1,300}")
_NUMBER = re.compile(r"[0-9]*\.?[0-9]+")
_SIGNS = str.maketrans({"×": "*", "÷": "/", "−": "-", "–": "-"})
_OPERATORS: dict[type[ast.operator], Callable[[Fraction, Fraction], Fraction]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
_FACTORS = {Fraction(n) for n in (7, 12, 24, 52, 60, 365, *(10**power for power in range(1, 13)))}  # between units
_WHOLES = {Fraction(1), Fraction(100)}
_MOST_DEPTH = 40


def tidy(arithmetic: str) -> str:
    return " ".join(arithmetic.translate(_SIGNS).split())


def check_arithmetic(arithmetic: str, printed: Sequence[str], wording: str, answer: str) -> Fraction:
    """Return the answer's number, or raise `Rejected` unless it follows from every printed number and no invented one.

    Beside those the arithmetic may use the question's own numbers, a whole (1 or 100), and, as a factor or divisor
    only, a conversion of units or how many numbers there are.
    """
    tree = _parse(arithmetic)
    readings = [_values(numbers_in(text)) for text in printed]
    given = set().union(*readings) | _values(numbers_in(wording))
    literals = _literals(tree, given)
    for value, scales in literals:
        if value not in given | _WHOLES and not (scales and value in _FACTORS | {Fraction(len(printed))}):
            raise Rejected("number-not-found", f"{float(value):g} in {arithmetic} is not among the printed numbers")
    result = _evaluate(tree, {})
    if len(literals) < 2 or not printed:
        raise Rejected("bad-arithmetic", f"{arithmetic} computes nothing from the image")
    for text, values in zip(printed, readings, strict=True):
        if readings.count(values) > 1 and sum(value in values for value, _ in literals) > 1:
            continue  # two equal numbers may well cancel
        if all(_evaluate(tree, {value: value + Fraction(1, 977)}) == result for value in values):
            raise Rejected("bad-arithmetic", f"{text} has no bearing on {arithmetic}")
    used = {value for value, _ in literals}
    foreign = any(_is_foreign(number, used) for text in printed for number in numbers_in(text))
    if (shown := _shown(answer, result, foreign)) is None:
        raise Rejected("wrong-arithmetic", f"{arithmetic} is {float(result):.10g}, not {answer}")
    return shown


def check_unit(arithmetic: str, printed: Sequence[str], wording: str, answer: str) -> None:
    """Raise `Rejected` if the answer has a scale, a percent sign or a currency that nothing accounts for."""
    amount, tree, asked = amount_of(answer), _parse(arithmetic), units_asked(wording)
    sources = {term for text in printed for term in terms_of(text)}
    is_scaled = _shown(numbers_in(answer)[0], abs(_evaluate(tree, {})), foreign=True) is None
    invented = [scale for scale in amount.scales if not (is_scaled or names_scale(sources | asked, scale))]
    if "%" in amount.words and "%" not in sources:
        times_100 = any(value == 100 for value, _ in _literals(tree, set()))
        invented += [] if times_100 or ("%" in asked and "/" not in arithmetic) else ["%"]
    if currencies := set(filter(is_currency, sources)):
        invented += [sign for sign in amount.words if is_currency(sign) and sign not in currencies | asked]
    if invented:
        raise Rejected("wrong-arithmetic", f"nothing in {arithmetic} gives {answer} its {invented[0]}")


def _is_foreign(number: str, used: set[Fraction]) -> bool:
    """Whether a printed number is read with a decimal comma, or points between its thousands."""
    english = number.replace(",", "").replace("'", "")
    return any(english.count(".") > 1 or value != Fraction(english) for value in used & set(values_of(number)))


def _values(numbers: Iterable[str]) -> set[Fraction]:
    return {value for number in numbers for value in values_of(number)}


def _parse(arithmetic: str) -> ast.expr:
    try:
        if not _ALLOWED.fullmatch(arithmetic) or arithmetic.count("(") > _MOST_DEPTH:
            raise ValueError
        # As strings, so that 0.1 stays exact and 07 is a number.
        quoted = _NUMBER.sub(r"'\g<0>'", arithmetic)
        if re.search("' *'|'[.]", quoted):
            raise ValueError
        return ast.parse(quoted, mode="eval").body
    except (ValueError, SyntaxError):
        raise Rejected("bad-arithmetic", f"{arithmetic[:100]} is not plain numbers joined by + - * / ( )") from None


def _literals(node: ast.expr, given: set[Fraction]) -> list[tuple[Fraction, bool]]:
    """List each number, and whether it multiplies or divides something that has a known number in it."""
    match node:
        case ast.Constant(value=str(digits)) if _NUMBER.fullmatch(digits):
            return [(Fraction(digits), False)]
        case ast.UnaryOp(op=ast.USub() | ast.UAdd()):
            return _literals(node.operand, given)
        case ast.BinOp() if type(node.op) in _OPERATORS:
            left, right = _literals(node.left, given), _literals(node.right, given)
            scales = isinstance(node.op, ast.Mult | ast.Div) and any(value in given for value, _ in left + right)
            return [(value, old or (scales and len(side) == 1)) for side in (left, right) for value, old in side]
        case _:
            raise Rejected("bad-arithmetic", "only + - * / and brackets are worked out")


def _evaluate(node: ast.expr, changed: Mapping[Fraction, Fraction]) -> Fraction:
    if isinstance(node, ast.Constant):
        return changed.get(value := Fraction(str(node.value)), value)
    if isinstance(node, ast.UnaryOp):
        return _evaluate(node.operand, changed) * (-1 if isinstance(node.op, ast.USub) else 1)
    assert isinstance(node, ast.BinOp)
    try:
        return _OPERATORS[type(node.op)](_evaluate(node.left, changed), _evaluate(node.right, changed))
    except ZeroDivisionError:
        raise Rejected("bad-arithmetic", "it divides by zero") from None


def _shown(answer: str, result: Fraction, foreign: bool) -> Fraction | None:
    """Return the answer's one number if it is the result, rounded to its decimals and perhaps in millions.

    `2,500` can be two and a half only where the image writes its numbers that way.
    """
    if len(numbers := numbers_in(answer)) != 1:
        return None
    pieces, tail = atoms(answer), re.split("[.,]", numbers[0])[1:]
    sign, scales = -1 if "-" in pieces else 1, {1, *(10 ** SCALES[word] for word in pieces if word in SCALES)}
    for value in values_of(numbers[0])[: 1 + foreign]:
        grouped = not tail or value == int(re.sub("[^0-9]", "", numbers[0]))
        step = Fraction(1) if grouped else Fraction(1, 10 ** len(tail[-1]))
        if any(abs(sign * value - result / scale) <= step / 2 for scale in scales) and (value or not result):
            return sign * value
    return None
