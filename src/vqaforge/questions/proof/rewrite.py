"""Making other queries out of the parts of one."""

from __future__ import annotations

from sqlglot import exp

from vqaforge.questions.proof.names import Names


def standalone(probe: exp.Expr | str, original: exp.Expr) -> str:
    """The SQL of a subquery, with the WITH clauses that it may draw on."""
    ctes: list[exp.CTE] = []
    outer = original.parent
    while outer:
        ctes, outer = [*(outer.ctes if isinstance(outer, exp.Query) else ()), *ctes], outer.parent
    text = probe if isinstance(probe, str) else probe.sql("sqlite", copy=False)
    return f"WITH {', '.join(cte.sql('sqlite') for cte in ctes)} SELECT * FROM ({text})" if ctes else text


def rewritten(tree: exp.Select, node: exp.Expr, sql: str) -> str:
    """The whole query, with other SQL in the place of one node."""
    copy = tree.copy()
    next(twin for one, twin in zip(tree.walk(), copy.walk(), strict=True) if one is node).replace(exp.Var(this=sql))
    return copy.sql("sqlite", copy=False)


def guarded(value: str, fault: str) -> str:
    """SQL for a value, which makes the query fail where a condition holds."""
    return f"CASE WHEN ABS(-9223372036854775807 - ({fault})) THEN {value} END"  # ABS overflows on the lowest integer


def unlimited(select: exp.Select) -> exp.Select:
    """A copy that returns all its rows, in any order."""
    probe = select.copy()
    for clause in ("order", "limit", "offset", "distinct"):
        probe.set(clause, None)
    return probe


def written_out(names: Names, select: exp.Select, key: exp.Expr) -> exp.Expr:
    """A key of ORDER BY or GROUP BY without positions and aliases, as it could be selected."""
    if key.is_int and 0 < int(key.name) <= len(select.selects) and not select.is_star:
        return select.selects[int(key.name) - 1].unalias().copy()
    copy = exp.Paren(this=key.copy())
    for column, twin in list(zip(key.find_all(exp.Column), copy.find_all(exp.Column), strict=True)):
        for term in names.definitions(column):
            if isinstance(term, exp.Expr) and term.parent and term.parent.parent is select is column.parent_select:
                twin.replace(term.copy() if column is key else exp.Paren(this=term.copy()))
    inner: exp.Expr = copy.this
    return inner
