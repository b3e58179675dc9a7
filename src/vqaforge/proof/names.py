"""What the names in a query stand for, through aliases, WITH clauses and subqueries."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from sqlglot import exp

from vqaforge.core.table import Value
from vqaforge.proof.data import Sources


class SourceColumn(NamedTuple):
    """A column of a source."""

    source: str
    column: str

    def __str__(self) -> str:
        return f"{self.source}.{self.column}"


Term = SourceColumn | exp.Expr
Outputs = list[tuple[str, list[Term]]]  # each column's name and what gives it: several things, in a UNION
COMPARISONS = (exp.EQ, exp.NEQ, exp.GT, exp.GTE, exp.LT, exp.LTE, exp.Is, exp.NullSafeEQ, exp.NullSafeNEQ)
_WRAPPERS = (exp.Paren, exp.Alias, exp.Subquery, exp.Filter, exp.Ordered)


class NameResolver:
    """Resolves the names of one query to columns and expressions. A name that it cannot resolve gives nothing."""

    def __init__(self, tree: exp.Select, sources: Sources) -> None:
        self.tree, self.sources = tree, sources
        self._ctes = {cte.alias.lower(): cte for cte in tree.find_all(exp.CTE)}
        self._outputs: dict[int, Outputs] = {}

    def cells(self, origin: SourceColumn) -> list[Value]:
        """Return a column's values, without the missing ones."""
        return [cell for cell in self.sources[origin.source].column(origin.column) if cell is not None]

    def outputs(self, node: exp.Expr) -> Outputs:
        """The columns of a table or a query."""
        if id(node) not in self._outputs:
            self._outputs[id(node)] = []  # lest a name be sought within itself
            self._outputs[id(node)] = self._find_outputs(node)
        return self._outputs[id(node)]

    def table_of(self, column: exp.Column) -> exp.Expr | None:
        """The entry of a FROM clause that a column comes from."""
        name, qualifier = column.name.lower(), column.table.lower()
        candidates = (table for select in _scopes(column) for table in tables_of(select))
        named = (table for table in candidates if qualifier in ("", table.alias_or_name.lower()))
        return next((table for table in named if name in dict(self.outputs(table))), None)

    def behind(self, term: Term) -> list[Term]:
        """Resolve a term through all its aliases, to source columns, constants or computations."""
        if isinstance(term, exp.Column):
            inner = self.definitions(term)
        elif isinstance(term, _WRAPPERS):
            inner = [term.this]
        elif isinstance(term, exp.Distinct):
            inner = term.expressions[:1]
        elif isinstance(term, exp.Select | exp.SetOperation):
            inner = [one for _, terms in self.outputs(term)[:1] for one in terms]
        else:
            return [term]
        return [end for one in inner for end in self.behind(one)]

    def definitions(self, column: exp.Column) -> list[Term]:
        """Resolve a name by one step."""
        name, select, table = column.name.lower(), column.parent_select, self.table_of(column)
        clause = column.find_ancestor(exp.Where, exp.Group, exp.Having, exp.Order, exp.Join, exp.Select)
        if (
            select
            and not column.table
            and clause is not select
            and (not table or isinstance(column.parent, exp.Ordered))
        ):
            aliased = [one.this for one in select.selects if one.alias.lower() == name]
            if aliased and clause and clause.parent is select:
                return aliased[:1]
        return next(terms for one, terms in self.outputs(table) if one == name) if table else []

    def comparisons(self) -> Iterator[tuple[exp.Expr, Term, Term]]:
        """Yield each node that compares or joins two things, with those two things."""
        for node in self.tree.walk(bfs=False):
            pairs: list[tuple[Term, Term]] = []
            if isinstance(node, (*COMPARISONS, exp.Like)):
                pairs = [(node.this, node.expression)]
            elif isinstance(node, exp.Between):
                pairs = [(node.this, node.args[end]) for end in ("low", "high")]
            elif isinstance(node, exp.In):
                pairs = [(node.this, one) for one in filter(None, (*node.expressions, node.args.get("query")))]
            elif isinstance(node, exp.Case) and node.this:
                pairs = [(node.this, branch.this) for branch in node.args["ifs"]]
            elif isinstance(node, exp.Join) and node.parent_select:
                ours, using = self.outputs(node.this), {name.name.lower() for name in node.args.get("using") or ()}
                others = [table for table in tables_of(node.parent_select) if table is not node.this]
                theirs = dict(output for table in reversed(others) for output in self.outputs(table))
                shared = [(terms, theirs.get(name, [])) for name, terms in ours if name in using or node.method]
                pairs = [(one, other) for left, right in shared for one in left for other in right]
            for left, right in pairs:
                if isinstance(left, exp.Tuple) and isinstance(right, exp.Subquery | exp.Tuple):
                    parts = [[one] for one in right.expressions] or [terms for _, terms in self.outputs(right)]
                    yield from ((node, x, y) for x, ys in zip(left.expressions, parts, strict=False) for y in ys)
                else:
                    yield node, left, right

    def _find_outputs(self, node: exp.Expr) -> Outputs:
        if isinstance(node, exp.Subquery):
            return self.outputs(node.this)
        if isinstance(node, exp.SetOperation):
            sides = zip(self.outputs(node.this), self.outputs(node.expression), strict=False)
            return [(name, left + right * isinstance(node, exp.Union)) for (name, left), (_, right) in sides]
        if isinstance(node, exp.Table) and (cte := self._ctes.get(node.name.lower())):
            given, own = [name.lower() for name in cte.alias_column_names], self.outputs(cte.this)
            return list(zip(given, (terms for _, terms in own), strict=False)) if given else own
        if isinstance(node, exp.Table) and (data := self.sources.get(node.name.lower())):
            return [(column, [SourceColumn(node.name.lower(), column)]) for column in data.columns]
        outputs: Outputs = []
        for column in node.selects if isinstance(node, exp.Select) else ():
            if isinstance(column, exp.Star | exp.Column) and column.is_star:
                tables = [t for t in tables_of(node) if column.text("table").lower() in ("", t.alias_or_name.lower())]
                outputs += [output for table in tables for output in self.outputs(table)]
            else:
                outputs.append((column.output_name.lower(), [column]))
        return outputs


def tables_of(select: exp.Expr) -> list[exp.Expr]:
    """The tables and subqueries in a SELECT's FROM clause."""
    tables: list[exp.Expr] = []
    for clause in select.iter_expressions():
        if isinstance(clause, exp.From | exp.Join):
            table = clause.this
            while isinstance(table, exp.Subquery) and not table.alias and not isinstance(table.this, exp.Select):
                if isinstance(table.this, exp.SetOperation):
                    break
                table = table.this  # a join in brackets
            tables += [table, *tables_of(table)]
    return tables


def is_aggregate(node: Term) -> bool:
    """Tell whether a node aggregates rows. `MAX(x, y)` does not."""
    return isinstance(node, exp.AggFunc) and not node.expressions


def is_constant(term: Term) -> bool:
    """Tell whether a term is the same whatever the data."""
    return isinstance(term, exp.Expr) and not term.find(exp.Column, exp.AggFunc, exp.Table)


def _scopes(column: exp.Column) -> Iterator[exp.Select]:
    """The SELECTs whose tables a column may name, innermost first."""
    node: exp.Expr = column
    hidden = False  # a table of a SELECT cannot name that SELECT's tables
    while parent := node.parent:
        hidden = (
            hidden or isinstance(node, exp.CTE) or (isinstance(parent, exp.From | exp.Join) and node is parent.this)
        )
        if isinstance(parent, exp.Select):
            if not hidden:
                yield parent
            hidden = False
        node = parent
