"""Mistakes in a model's query that show only on the data: ties, blanks, repeated rows, and values made up by a CASE."""

from __future__ import annotations

from collections.abc import Iterator

from sqlglot import exp

from vqaforge.core.errors import Rejected
from vqaforge.proof.probes import (
    Probe,
    constant_per_group,
    guarded,
    is_scalar,
    loose_columns,
    one_row,
    rewritten,
    standalone,
    unlimited,
    written_out,
)
from vqaforge.proof.sandbox import Sandbox
from vqaforge.proof.terms import (
    ARITHMETIC,
    NameResolver,
    Term,
    else_branch,
    extremes,
    is_aggregate,
    is_case,
    is_constant,
    is_flag,
    is_label,
    number_of,
    origins,
    sql_excerpt,
    tables_of,
    types_of,
    when_branches,
)

_AT_A_TIE = {exp.GT: ">=", exp.GTE: ">", exp.LT: "<=", exp.LTE: "<"}  # the other way for a tie to go
_MAX_PROBES = 40


def tie_probes(names: NameResolver) -> Iterator[Probe]:
    """Yield probes for ties that a sum, a DISTINCT or a second pick would hide."""
    for node, left, right in names.comparisons():
        if isinstance(node, exp.EQ | exp.In | exp.Join):
            for term in (left, right):
                yield from _sole_extreme(names, term)
    yield from (one_row(names.tree, union) for union in names.tree.find_all(exp.SetOperation) if is_scalar(union))
    for select in names.tree.find_all(exp.Select):
        if select.args.get("group") and (order := select.args.get("order")):
            key = written_out(names, select, order.expressions[0].this)
            keys = [written_out(names, select, one) for one in select.args["group"].expressions]
            if key not in keys and (loose := loose_columns(select, key)):
                yield constant_per_group(select, loose)


def row_probes(names: NameResolver) -> Iterator[Probe]:
    """Yield probes for rows that a join loses, repeats or leaves blank."""
    for select in names.tree.find_all(exp.Select):
        if select.args.get("limit") and (order := select.args.get("order")):
            key = order.expressions[0].this
            yield from _no_blank(select, written_out(names, select, key))
            yield from _best_is_joined(names, select, key)
    for node in filter(is_aggregate, names.tree.find_all(exp.AggFunc)):
        if isinstance(node.this, exp.Distinct) or not (holder := node.parent_select):
            continue
        if isinstance(node, exp.Sum | exp.Avg):
            yield from _no_repeats(names, holder, node.this, node)
        elif isinstance(node, exp.Max | exp.Min) and not any(map(is_case, names.behind(node.this))):
            yield from _no_blank(holder, node, inner=node.this)


def _sole_extreme(names: NameResolver, term: Term) -> Iterator[Probe]:
    """Yield probes that `x = (SELECT MAX(x) ...)` matches only one row, unless x is a label such as a year."""
    for extreme in extremes(names, term):
        select, columns = extreme.parent_select, origins(names, extreme)
        if select and not select.args.get("group") and not (columns and all(is_label(names, c) for c in columns)):
            value = extreme.this.sql("sqlite")
            rows = unlimited(select).select(exp.Var(this=f"{value} AS _value"), append=False).sql("sqlite")
            first = f"SELECT COUNT(*) AS _rows FROM ({rows}) WHERE _value IS NOT NULL GROUP BY _value ORDER BY _value"
            sql = f"SELECT 1 FROM ({first} {'DESC' if isinstance(extreme, exp.Max) else ''} LIMIT 1) WHERE _rows > 1"
            why = f"several rows share the {sql_excerpt(extreme)}: ask about a value that one row holds alone"
            yield _no_rows(standalone(sql, select), "tie", why)


def _no_blank(select: exp.Select, key: exp.Expr, inner: exp.Expr | None = None) -> Iterator[Probe]:
    """Yield a probe that no row to pick from is blank, since a row without a number could be the highest."""
    where = select.args.get("where")
    if select.args.get("joins") or (where and where.find(exp.Select)):
        value = (inner or key).sql("sqlite")
        blank = f"COUNT({value}) < COUNT(*)" if inner else f"({value}) IS NULL"
        rows = unlimited(select).select(exp.Var(this=f"{blank} AS _blank")).sql("sqlite")
        term = sql_excerpt(inner or key)
        remedy = f"add {term} IS NOT NULL and ask only about rows that give it, or pick by another column"
        why = f"some of the rows to pick from have no value: {remedy}"
        yield _no_rows(standalone(f"SELECT 1 FROM ({rows}) WHERE _blank", select), "missing-value", why)


def _best_is_joined(names: NameResolver, select: exp.Select, key: exp.Expr) -> Iterator[Probe]:
    """Yield a probe that the join keeps the leading row. If the other source lacks it, the runner-up would win."""
    table, spelled = _sole_table(names, select, key), written_out(names, select, key)
    if table is None or not select.args.get("joins") or select.args.get("group") or spelled.find(exp.AggFunc):
        return
    if any(join.args.get("on") and join.args["on"].find(exp.Literal) for join in select.args["joins"]):
        return  # a condition on the other source narrows the field, as one in WHERE does
    joined = select.select(spelled, append=False)
    joined.set("distinct", None)
    joined.set("order", exp.Order(expressions=[first := select.args["order"].expressions[0].copy()]))
    first.set("this", exp.Literal.number(1))
    alone = joined.from_(table.copy())
    alone.set("joins", None)
    own, other = (f"SELECT * FROM ({one.sql('sqlite')})" for one in (alone, joined))
    remedy = "ask about another row, or say 'among those in both' and restrict with IN (SELECT ...)"
    why = f"the join drops a row that leads by {sql_excerpt(spelled)}, since the other source lacks it: {remedy}"
    sql = f"SELECT 1 FROM ({own} EXCEPT {other}) WHERE EXISTS ({other})"
    yield _no_rows(standalone(sql, select), "unmatched-row", why)


def _no_repeats(names: NameResolver, select: exp.Select, value: exp.Expr, total: exp.Expr) -> Iterator[Probe]:
    """Yield probes that a sum of one table's cells counts each of its rows only once."""
    if (table := _sole_table(names, select, value)) is None:
        return
    if select.args.get("joins") and not tables_of(table):
        keys = select.args["group"].expressions if select.args.get("group") else []
        probe = unlimited(select)
        twin = next(twin for one, twin in zip(tables_of(select), tables_of(probe), strict=True) if one is table)
        numbered = f"(SELECT *, ROW_NUMBER() OVER () AS _row FROM {table.sql('sqlite')})"
        twin.replace(exp.Var(this=f"{numbered} AS `{table.alias_or_name}`"))
        probe.set("group", exp.Group(expressions=[*(key.copy() for key in keys), exp.column("_row")]))
        probe.set("having", exp.Having(this=exp.Var(this=f"COUNT({value.sql('sqlite')}) > 1")))
        remedy = "select them with IN (SELECT ...) instead"
        why = f"the join repeats rows, so {sql_excerpt(total)} counts some twice: {remedy}"
        yield _no_rows(standalone(probe, select), "repeated-rows", why)
    for column in value.find_all(exp.Column):
        for term in names.definitions(column):
            if isinstance(term, exp.Expr) and (inner := term.parent_select) and not term.find(exp.AggFunc):
                merged = any(inner.args.get(clause) for clause in ("distinct", "group", "limit"))
                yield from () if merged or inner is select else _no_repeats(names, inner, term.unalias(), total)


def _sole_table(names: NameResolver, select: exp.Select, value: exp.Expr) -> exp.Expr | None:
    """Return the entry of a SELECT's FROM clause that a value comes from, or None unless there is exactly one."""
    tables = []
    for column in value.find_all(exp.Column):
        aliased = [t for t in names.definitions(column) if isinstance(t, exp.Expr) and t.parent_select is select]
        tables += [names.table_of(one) for term in aliased or [column] for one in term.find_all(exp.Column)]
    return next((table for table in tables_of(select) if tables and all(one is table for one in tables)), None)


def _no_rows(sql: str, reason: str, detail: str) -> Probe:
    def probe(sandbox: Sandbox) -> None:
        try:
            with sandbox.trusting():
                found = sandbox.rows(sql, 1)
        except Rejected as rejected:
            if rejected.reason == "step-limit":
                raise
            return  # the part cannot stand alone, so the doubt does not apply
        if found:
            raise Rejected(reason, detail)

    return probe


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
