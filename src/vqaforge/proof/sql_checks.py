"""Slips that show in the text of a model's query: answers written into it, and text taken for numbers."""

from __future__ import annotations

import math
import re
from difflib import get_close_matches

from sqlglot import exp

from vqaforge.core.errors import Rejected
from vqaforge.proof.terms import (
    ARITHMETIC,
    NameResolver,
    SourceColumn,
    Term,
    else_branch,
    extremes,
    ingredients,
    is_case,
    is_constant,
    is_flag,
    number_of,
    operands,
    origins,
    sql_excerpt,
    types_of,
)

_ORDERINGS = (exp.GT, exp.GTE, exp.LT, exp.LTE, exp.Between)
_OFFSETS = (0, 1, 100)
_FACTORS = (0.5, *range(1, 13), 24, 60, 365, 3600)  # and powers of ten
_SORTS_AS_READ = re.compile(r"[12][0-9]{3}(?:$|[-–/])|[^\W\d]")  # years, ISO dates, seasons and words


def check_sql(names: NameResolver) -> None:
    """Reject a query that is unlikely to mean what its question says."""
    if names.tree.find(exp.Values, exp.Collate):
        raise Rejected("forbidden-sql", "use no VALUES or COLLATE: take all rows from the sources, as they are spelled")
    for node in names.tree.walk():
        if is_case(node):
            _check_choice(names, node)
        elif isinstance(node, exp.Mul) and any(number_of(side) == 0 for side in operands(node)):
            raise Rejected(
                "one-source-settles", f"{sql_excerpt(node)} is always 0: make the answer turn on every source"
            )
        elif isinstance(node, exp.Order):
            _check_order(names, node.expressions[0])
        elif isinstance(node, exp.Max | exp.Min) and not any(map(is_case, names.behind(node.this))):
            _check_order(names, node.this)
    _check_result(names)
    for node, left, right in names.comparisons():
        if not isinstance(node, exp.Like) and {"text", "number"} <= types_of(names, left) | types_of(names, right):
            sides = " and ".join(
                f"{sql_excerpt(side)} is {' or '.join(sorted(types_of(names, side)))}" for side in (left, right)
            )
            raise Rejected("text-as-number", f"{sides}, so they never match: quote text, and do not quote numbers")
        for one, other in ((left, right), (right, left)):
            if isinstance(node, _ORDERINGS):
                _check_order(names, one)
            elif isinstance(node, exp.EQ | exp.In) and not isinstance(node.parent, exp.Not):
                _check_named(names, one, other)


def joined_columns(names: NameResolver) -> list[tuple[SourceColumn, SourceColumn]]:
    """The pairs of columns that the query joins on. Looking for the row of a MAX is no join."""
    return [
        (one, other)
        for node, left, right in names.comparisons()
        if isinstance(node, exp.EQ | exp.In | exp.Join) and not extremes(names, left) + extremes(names, right)
        for one in names.behind(left)
        for other in names.behind(right)
        if isinstance(one, SourceColumn) and isinstance(other, SourceColumn) and one.source != other.source
    ]


def _check_choice(names: NameResolver, choice: exp.Expr) -> None:
    if is_flag(choice):
        return
    for branch in operands(choice):
        adds_nothing = number_of(branch) == 0 and isinstance(choice.find_ancestor(exp.AggFunc, exp.Select), exp.Sum)
        if not adds_nothing and any(map(is_constant, names.behind(branch))):
            remedy = "leave out the ELSE" if branch is else_branch(choice) else "return a column, or 1 and 0 to count"
            raise Rejected("constant", f"a CASE or IIF returns the constant {sql_excerpt(branch)}, not data: {remedy}")


def _check_result(names: NameResolver) -> None:
    """The result may be scaled to another unit, but takes no value from the query's own text."""
    remedy = "read every value from the sources"
    if any(map(is_constant, names.behind(names.tree))):
        raise Rejected("constant", f"the result is a constant of the query: {remedy}")
    for node in ingredients(names, names.tree):
        for operand in () if is_case(node) or is_constant(node) else operands(node):
            for end in names.behind(operand):
                if is_constant(end) and not _is_unit(node, number_of(end)):
                    raise Rejected("constant", f"the result is made with the constant {sql_excerpt(end)}: {remedy}")


def _is_unit(node: Term, number: float | None) -> bool:
    if number is None or not isinstance(node, ARITHMETIC):
        return False
    if isinstance(node, exp.Add | exp.Sub):
        return number in _OFFSETS
    return abs(number) in _FACTORS or (number > 0 and math.log10(number).is_integer())


def _check_order(names: NameResolver, term: Term) -> None:
    for origin in names.behind(term):
        texts = (
            [cell for cell in names.cells(origin) if isinstance(cell, str)] if isinstance(origin, SourceColumn) else []
        )
        if odd := [text for text in texts if re.search("[0-9]", text) and not _SORTS_AS_READ.match(text)]:
            why = f"{origin} is text, such as {odd[0][:40]!r}, and sorts by its letters"
            raise Rejected("text-as-number", f"{why}: sort or compare a column of numbers")


def _check_named(names: NameResolver, term: Term, constant: Term) -> None:
    """Reject a constant that matches no cell, since a misspelt name would go unnoticed in a list or a count."""
    columns = origins(names, term)
    if not (isinstance(constant, exp.Literal) and columns and columns == names.behind(term)):
        return
    cells = [cell for origin in columns for cell in names.cells(origin)]
    if (constant.name if constant.is_string else number_of(constant)) not in cells:
        near = get_close_matches(constant.name[:100], sorted({str(cell)[:100] for cell in cells}), 3, 0)
        why = f"no cell of {columns[0]} is {sql_excerpt(constant)}"
        raise Rejected("no-such-cell", f"{why}: copy it as the data has it (nearest: {', '.join(near)})")
