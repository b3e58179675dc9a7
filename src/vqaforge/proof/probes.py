"""Queries made from a query, which show whether its result is the only right one."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache

from sqlglot import exp

from vqaforge.core.errors import Rejected
from vqaforge.proof.parse import parser_faults
from vqaforge.proof.sandbox import Sandbox
from vqaforge.proof.terms import NameResolver, is_aggregate

Probe = Callable[[Sandbox], None]  # raises Rejected
_ALL = 10**6
_CORRELATED = "a subquery that sorts or groups must not refer to the outer query: use a join"
_SEVERAL = "a subquery that must name one row matches several: add a condition, or ask about a value that stands alone"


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
    """Wrap a value's SQL so that the query fails, by integer overflow, wherever the condition `fault` holds."""
    return f"CASE WHEN ABS(-9223372036854775807 - ({fault})) THEN {value} END"  # ABS overflows on the lowest integer


def unlimited(select: exp.Select) -> exp.Select:
    """Copy a SELECT so that it returns all its rows, in any order."""
    probe = select.copy()
    for clause in ("order", "limit", "offset", "distinct"):
        probe.set(clause, None)
    return probe


def written_out(names: NameResolver, select: exp.Select, key: exp.Expr) -> exp.Expr:
    """Spell out a key of ORDER BY or GROUP BY without positions and aliases, so that it can be selected."""
    if key.is_int and 0 < int(key.name) <= len(select.selects) and not select.is_star:
        return select.selects[int(key.name) - 1].unalias().copy()
    copy = exp.Paren(this=key.copy())
    for column, twin in list(zip(key.find_all(exp.Column), copy.find_all(exp.Column), strict=True)):
        for term in names.definitions(column):
            if isinstance(term, exp.Expr) and term.parent and term.parent.parent is select is column.parent_select:
                twin.replace(term.copy() if column is key else exp.Paren(this=term.copy()))
    inner: exp.Expr = copy.this
    return inner


def pick_probes(names: NameResolver) -> Iterator[Probe]:
    """Yield a probe for each place where the query takes one row of several, which must not be left to chance."""
    selects = list(names.tree.find_all(exp.Select))
    for select in selects:
        if bare := _bare_columns(select):
            yield constant_per_group(select, bare)
    yield from (_ranking(names, select) for select in selects if select.args.get("limit"))
    for select in selects:
        if not select.args.get("limit") and is_scalar(select) and (select.args.get("group") or not aggregates(select)):
            yield one_row(names.tree, select)


@dataclass(frozen=True)
class _Ranking:
    """An ORDER BY with a LIMIT, rewritten to return its first sort key up to one row past the cut."""

    sql: str
    offset: int
    end: int
    at: int  # the key's place in a row
    key: str

    def __call__(self, sandbox: Sandbox) -> None:
        raw_keys = [row[self.at] for row in _rows(sandbox, self.sql, self.end + 1)]
        keys = [float(f"{key:.12g}") if isinstance(key, float) else key for key in raw_keys]
        if None in keys[: self.end]:
            raise Rejected("null-wins", f"a missing value sorts first: add WHERE {self.key} IS NOT NULL")
        for cut in (self.offset, self.end):
            if 0 < cut < len(keys) and keys[cut - 1] == keys[cut]:
                if not self.key:
                    raise Rejected("tie", "LIMIT without ORDER BY takes any of several rows: add a condition or a sort")
                why = f"two rows share the first sort key, {self.key} = {keys[cut]!r:.60}"
                raise Rejected("tie", f"{why}: ask about a place held alone, or use DISTINCT if a join repeats rows")


def aggregates(select: exp.Select) -> bool:
    """Whether a SELECT's own result columns aggregate rows."""
    return any(is_aggregate(node) and node.parent_select is select for c in select.selects for node in c.walk())


def is_scalar(query: exp.Expr) -> bool:
    """Whether a subquery stands where one value is needed."""
    holder = query.parent
    while isinstance(holder, exp.Subquery) and isinstance(holder.parent, exp.Subquery):
        holder = holder.parent
    in_list = isinstance(holder, exp.Subquery) and isinstance(holder.parent, exp.In) and holder.arg_key == "query"
    return isinstance(holder, exp.Subquery) and not in_list and not isinstance(holder.parent, exp.From | exp.Join)


def loose_columns(select: exp.Select, part: exp.Expr) -> list[exp.Expr]:
    """List the columns in a part of a SELECT that it neither groups by nor aggregates."""
    group = select.args.get("group")
    grouped = {column.name.lower() for column in group.find_all(exp.Column)} if group else set()
    if isinstance(part, exp.Alias) and part.alias.lower() in grouped:
        return []
    own = part.walk(prune=lambda node: is_aggregate(node) or isinstance(node, exp.Select | exp.Filter | exp.Column))
    return [node for node in own if isinstance(node, exp.Column | exp.Star) and node.name.lower() not in grouped]


def constant_per_group(select: exp.Select, columns: list[exp.Expr]) -> Probe:
    """Check that all rows of a group agree on these ungrouped columns, which SQLite takes from any one row."""
    texts = list(dict.fromkeys(column.sql("sqlite") for column in columns))
    varies = " OR ".join(f"MIN({c}) <> MAX({c}) OR COUNT({c}) NOT IN (0, COUNT(*))" for c in texts)
    sql = standalone(unlimited(select).select(exp.Var(this=varies), copy=False), select)
    why = f"{', '.join(texts)[:80]} is neither grouped nor aggregated, so it comes from any one row"

    def probe(sandbox: Sandbox) -> None:
        if any(column.is_star for column in columns) or any(row[-1] for row in _rows(sandbox, sql, _ALL)):
            raise Rejected("tie", f"{why}: aggregate it, or pick its row with ORDER BY and LIMIT 1")

    return probe


def _bare_columns(select: exp.Select) -> list[exp.Expr]:
    if not (group := select.args.get("group")) and not aggregates(select):
        return []
    places = {int(key.name) for key in group.expressions if key.is_int} if group else set()
    return [c for at, part in enumerate(select.selects, 1) if at not in places for c in loose_columns(select, part)]


def _ranking(names: NameResolver, select: exp.Select) -> _Ranking:
    limit, offset = (_whole_number(select.args.get(clause)) for clause in ("limit", "offset"))
    order = select.args.get("order")
    key = written_out(names, select, order.expressions[0].this) if order else exp.Literal.number(0)
    at = int(key.name) - 1 if order and select.is_star and key.is_int else -1
    text = key.sql("sqlite")[:80] if order else ""
    probe = select.copy()
    probe.append("expressions", key)
    probe.set("offset", None)
    probe.args["limit"].set("expression", exp.Literal.number(offset + limit + 1))
    return _Ranking(standalone(probe, select), offset, offset + limit, at, text)


def one_row(tree: exp.Select, query: exp.Query) -> Probe:
    """Make a probe that a subquery which stands for one value does not match several rows."""
    sql = standalone(query.copy(), query)

    @cache
    def in_place() -> str:
        with parser_faults():
            inner = query.copy()
            inner.selects[0].replace(exp.alias_(inner.selects[0].unalias().copy(), "_value"))
            check = f"SELECT {guarded('MAX(_value)', 'COUNT(*) > 1')} FROM ({inner.sql('sqlite')})"
            return rewritten(tree, query, check)

    def probe(sandbox: Sandbox) -> None:
        try:
            several = len(sandbox.rows(sql)) > 1
        except Rejected as rejected:
            if rejected.reason != "unknown-identifier":
                raise
            several = sandbox.overflows(in_place())  # it refers to the outer query, so check it each time that it runs
        if several:
            raise Rejected("tie", _SEVERAL)

    return probe


def _whole_number(clause: exp.Expr | None) -> int:
    if clause is None:
        return 0
    if not clause.expression.is_int or not 0 <= int(clause.expression.to_py()) < 2**20:
        raise Rejected("bad-sql", "LIMIT and OFFSET take a plain number")
    return int(clause.expression.to_py())


def _rows(sandbox: Sandbox, sql: str, most: int) -> list[tuple[object, ...]]:
    try:
        return sandbox.rows(sql, most)
    except Rejected as rejected:
        if rejected.reason == "unknown-identifier":
            raise Rejected("bad-sql", _CORRELATED) from rejected
        raise
