"""Where a model's query may make a value up: an ELSE that catches ties and blanks, and text turned into a number."""

from __future__ import annotations

from collections.abc import Iterator

from sqlglot import exp

from vqaforge.core.errors import Rejected
from vqaforge.proof.names import NameResolver, is_constant
from vqaforge.proof.probes import Probe, guarded, rewritten
from vqaforge.proof.sandbox import Sandbox
from vqaforge.proof.terms import (
    ARITHMETIC,
    else_branch,
    is_case,
    is_flag,
    number_of,
    sql_excerpt,
    types_of,
    when_branches,
)

_AT_A_TIE = {exp.GT: ">=", exp.GTE: ">", exp.LT: "<=", exp.LTE: "<"}  # the other way for a tie to go
_MAX_PROBES = 40


def case_probes(names: NameResolver) -> Iterator[Probe]:
    """Yield probes that run the query with a tie, a blank or a cast settled the other way."""
    probes = (probe for node in names.tree.walk() for probe in (*_fallbacks(names, node), *_conversions(names, node)))
    for count, probe in enumerate(probes):
        if count == _MAX_PROBES:
            raise Rejected("bad-sql", "the query has too many CASEs and casts to check: write a simpler one")
        yield probe


def _fallbacks(names: NameResolver, choice: exp.Expr) -> Iterator[Probe]:
    if not is_case(choice) or not (last := else_branch(choice)) or isinstance(last, exp.Null):
        return
    tests = [arm.this for arm in when_branches(choice)]
    if number_of(last) != 0:
        subject = choice.this if isinstance(choice, exp.Case) else None
        unknown = " OR ".join(f"({test.sql('sqlite')}) IS NULL" for test in ([subject] if subject else tests))
        sql = rewritten(names.tree, last, f"CASE WHEN NOT ({unknown}) THEN {last.sql('sqlite')} END")
        why = f"a missing value falls through to ELSE {sql_excerpt(last)}: test for that case in a WHEN, with no ELSE"
        yield _same_result(names, sql, "missing-value", why)
    if is_flag(choice) or is_constant(last):  # a tie is rightly not counted as a win
        return
    for test in (node for one in tests for node in one.find_all(*_AT_A_TIE)):
        if test.parent_select is choice.parent_select and not any(map(is_constant, (test.this, test.expression))):
            other_way = f"{test.this.sql('sqlite')} {_AT_A_TIE[type(test)]} {test.expression.sql('sqlite')}"
            why = f"the two sides of {sql_excerpt(test)} are level, and the CASE picks one: compare values that differ"
            yield _same_result(names, rewritten(names.tree, test, other_way), "tie", why)


def _conversions(names: NameResolver, node: exp.Expr) -> Iterator[Probe]:
    if isinstance(node, (*ARITHMETIC, exp.Neg, exp.Abs, exp.Round, exp.Sum, exp.Avg, exp.Cast)):
        for part in filter(None, (node.this, node.args.get("expression"))):
            if "text" in types_of(names, part) and types_of(names, node) == {"number"}:
                yield _plain_number(names, part.expressions[0] if isinstance(part, exp.Distinct) else part)


def _plain_number(names: NameResolver, term: exp.Expr) -> Probe:
    text = term.sql("sqlite")
    sql = rewritten(names.tree, term, guarded(text, f"(CAST({text} AS REAL) <> ({text})) IS 1"))
    why = f"{sql_excerpt(term)} is text that is not a plain number, of which SQLite reads only the first digits"

    def probe(sandbox: Sandbox) -> None:
        if sandbox.overflows(sql):
            raise Rejected("text-as-number", f"{why}: compute with a column of numbers")

    return probe


def _same_result(names: NameResolver, variant: str, reason: str, detail: str) -> Probe:
    sql = names.tree.sql("sqlite")

    def probe(sandbox: Sandbox) -> None:
        if sandbox.rows(variant) != sandbox.rows(sql):
            raise Rejected(reason, detail)

    return probe
