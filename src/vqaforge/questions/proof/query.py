"""Catching what SQLite lets pass: ties, nulls that win, misspelt names and integer division."""

from __future__ import annotations

import logging
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import sqlglot
from sqlglot import exp

from vqaforge.errors import Rejected
from vqaforge.questions.proof.data import Answer
from vqaforge.questions.proof.sandbox import MAX_SQL_LENGTH, Sandbox

logging.getLogger("sqlglot").setLevel(logging.ERROR)  # it warns of each statement that we go on to refuse
_COMPARISONS = (exp.GT, exp.GTE, exp.LT, exp.LTE)


@dataclass(frozen=True)
class _Ranking:
    """An ORDER BY with a LIMIT, rewritten to return its first sort key up to one row past the cut."""

    sql: str
    offset: int
    limit: int


class Query:
    """One SELECT, with the probes that show whether its result is the only right one."""

    def __init__(self, sql: str) -> None:
        self.sql = sql
        self._tree = _parse(sql)
        self._rankings: list[_Ranking] = []
        self._scalars: list[str] = []
        for select in self._tree.find_all(exp.Select):
            if select.args.get("limit"):
                self._rankings.append(self._ranking(select))
            elif _is_scalar(select) and (select.args.get("group") or not _aggregates(select)):
                self._scalars.append(self._standalone(select.copy(), select))
        self._exact = self._with_real_division() if self._tree.find(exp.Div) else None

    @property
    def ordered_columns(self) -> set[str]:
        """Columns of which only the order matters: bare sort keys, and those compared with a constant."""
        keys = [ordered.this for ordered in self._tree.find_all(exp.Ordered)]
        keys += [node.this for node in self._tree.find_all(*_COMPARISONS) if not node.expression.find(exp.Column)]
        return {key.name.lower() for key in keys if isinstance(key, exp.Column)}

    @cached_property
    def key_columns(self) -> set[str]:
        """Columns that are matched rather than measured. A witness only swaps their cells, even if they are numbers."""
        sides = [side for node in self._tree.find_all(exp.EQ, exp.In) for side in node.iter_expressions()]
        keys = [inner.selects[0] if isinstance(inner := side.unnest(), exp.Select) else side for side in sides]
        using = [name for join in self._tree.find_all(exp.Join) for name in join.args.get("using") or ()]
        return {key.name.lower() for key in (*keys, *using) if isinstance(key, exp.Column | exp.Identifier)}

    def check_names(self, sandbox: Sandbox) -> None:
        """SQLite reads an unknown `"name"` as a string."""
        known = {column for data in sandbox.sources.values() for column in data.columns}
        known |= {alias.alias.lower() for alias in self._tree.find_all(exp.Alias)}
        known |= {column.name.lower() for alias in self._tree.find_all(exp.TableAlias) for column in alias.columns}
        quoted = [name for name in self._tree.find_all(exp.Identifier) if name.quoted]
        for column in self._tree.find_all(exp.Column):
            if not column.is_star and column.name.lower() not in known:
                raise Rejected("unknown-identifier", f"no such column: {column.name}")
        # A name of another source is known, yet may be out of reach. In backticks it is an error there.
        strict = list(self.sql)
        for name in quoted:
            if (start := name.meta.get("start")) is not None and strict[start] == '"':
                strict[start] = strict[name.meta["end"]] = "`"
        sandbox.rows("".join(strict))

    @cached_property
    def unrounded(self) -> str:
        """The query without the rounding of what it selects."""
        tree = self._tree.copy()
        for node in reversed(list(tree.find_all(exp.Round, exp.Cast))):
            if isinstance(node.find_ancestor(exp.Predicate, exp.Order, exp.Group, exp.Select), exp.Select):
                node.replace(exp.Paren(this=exp.Mul(this=exp.Literal.number("1.0"), expression=exp.paren(node.this))))
        return tree.sql("sqlite", copy=False)

    def check_picks(self, sandbox: Sandbox) -> None:
        """Reject a choice of rows that is left to chance."""
        for ranking in self._rankings:
            rows = _probe(sandbox, ranking.sql, ranking.offset + ranking.limit + 1)
            keys = [float(f"{row[-1]:.12g}") if isinstance(row[-1], float) else row[-1] for row in rows]
            end = ranking.offset + ranking.limit
            if None in keys[:end]:
                raise Rejected("null-wins", "a missing value sorts first")
            if any(0 < cut < len(keys) and keys[cut - 1] == keys[cut] for cut in (ranking.offset, end)):
                raise Rejected("tie", "two rows share the first sort key")
        if any(len(_probe(sandbox, scalar, 2)) > 1 for scalar in self._scalars):
            raise Rejected("tie", "a subquery that must name one row matches several")

    def answer(self, sandbox: Sandbox) -> Answer:
        """The query's value on the sandbox as it stands, unless something in it is left to chance."""
        self.check_picks(sandbox)
        value = sandbox.value(self.sql)
        if self._exact and sandbox.value(self._exact) != value:
            raise Rejected("integer-division", "multiply by 1.0 before dividing")
        if isinstance(value, float) and value != round(value, 6):
            raise Rejected("unrounded-float", "round the result")
        return value

    def _ranking(self, select: exp.Select) -> _Ranking:
        limit, offset = (_whole_number(select.args.get(clause)) for clause in ("limit", "offset"))
        if not select.args.get("order"):
            return _Ranking(
                self._standalone(select.select("0").limit(limit + offset + 1).offset(0), select), offset, limit
            )
        key = select.args["order"].expressions[0].this
        aliases = {column.alias.lower(): column.this for column in select.selects if isinstance(column, exp.Alias)}
        if key.is_int and 0 < int(key.name) <= len(select.selects):
            key = select.selects[int(key.name) - 1].unalias()
        elif isinstance(key, exp.Column) and not key.table:
            key = aliases.get(key.name.lower(), key)
        probe = select.copy()
        probe.append("expressions", key.copy())
        probe.set("offset", None)
        probe.args["limit"].set("expression", exp.Literal.number(offset + limit + 1))
        return _Ranking(self._standalone(probe, select), offset, limit)

    def _standalone(self, probe: exp.Select, original: exp.Select) -> str:
        """The SQL of a subquery, with the WITH clause that it may draw on."""
        ctes = [] if original is self._tree else self._tree.ctes
        text = probe.sql("sqlite", copy=False)
        return f"WITH {', '.join(cte.sql('sqlite') for cte in ctes)} SELECT * FROM ({text})" if ctes else text

    def _with_real_division(self) -> str:
        tree = self._tree.copy()
        for division in list(tree.find_all(exp.Div)):
            division.set("this", exp.Mul(this=exp.Literal.number("1.0"), expression=exp.Paren(this=division.this)))
        return tree.sql("sqlite", copy=False)


def _parse(sql: str) -> exp.Select:
    if len(sql) > MAX_SQL_LENGTH:
        raise Rejected("bad-sql", f"the query is longer than {MAX_SQL_LENGTH:,} characters")
    try:
        statements = list(filter(None, sqlglot.parse(sql, read="sqlite")))
    except (sqlglot.errors.SqlglotError, RecursionError) as error:
        raise Rejected("bad-sql", str(error).partition("\n")[0]) from error
    if len(statements) != 1 or not isinstance(tree := statements[0], exp.Select):
        raise Rejected("forbidden-sql", "a proof is one SELECT")
    if any(node.args.get("limit") for node in tree.find_all(exp.SetOperation)):
        raise Rejected("bad-sql", "put a UNION in a subquery before sorting and limiting it")
    if tree.find(exp.Window):
        raise Rejected("forbidden-sql", "rank with ORDER BY and LIMIT, in which ties can be checked")
    for select in tree.find_all(exp.Select):
        if (group := select.args.get("group")) or _aggregates(select):
            grouped = {column.name.lower() for column in group.find_all(exp.Column)} if group else set()
            if any(
                _is_bare(column, select) and column.name.lower() not in grouped
                for column in _selected(select, exp.Column, exp.Star)
            ):
                raise Rejected("tie", "a column that is neither grouped nor aggregated comes from any one row")
    return tree


def _selected(select: exp.Select, *kinds: type[Any]) -> list[Any]:
    """Nodes of these kinds in a SELECT's own result columns."""
    return [node for column in select.selects for node in column.find_all(*kinds) if node.parent_select is select]


def _aggregates(select: exp.Select) -> bool:
    return any(not node.expressions for node in _selected(select, exp.AggFunc))  # MAX(x, y) is no aggregate


def _is_bare(column: exp.Expression, select: exp.Select) -> bool:
    return column.find_ancestor(exp.AggFunc, exp.Select) is select


def _is_scalar(select: exp.Select) -> bool:
    holder = select.parent
    while isinstance(holder, exp.Subquery) and isinstance(holder.parent, exp.Subquery):
        holder = holder.parent
    in_list = isinstance(holder, exp.Subquery) and isinstance(holder.parent, exp.In) and holder.arg_key == "query"
    return isinstance(holder, exp.Subquery) and not in_list and not isinstance(holder.parent, exp.From | exp.Join)


def _whole_number(clause: exp.Expression | None) -> int:
    if clause is None:
        return 0
    if not clause.expression.is_int or not 0 <= int(clause.expression.to_py()) < 2**20:
        raise Rejected("bad-sql", "LIMIT and OFFSET take a plain number")
    return int(clause.expression.to_py())


def _probe(sandbox: Sandbox, sql: str, most: int) -> list[tuple[object, ...]]:
    try:
        return sandbox.rows(sql, most)
    except Rejected as rejected:
        if rejected.reason == "unknown-identifier":
            raise Rejected("bad-sql", "a subquery that picks one row must not refer to the outer query") from rejected
        raise
