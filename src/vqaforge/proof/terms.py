"""What the names in a query stand for, through aliases, WITH clauses and subqueries, and what its terms are made of."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from sqlglot import exp

from vqaforge.core.table import Value
from vqaforge.proof.data import Sources

ARITHMETIC = (exp.Add, exp.Sub, exp.Mul, exp.Div, exp.Mod)
_NUMERIC = (*ARITHMETIC, exp.Neg, exp.Abs, exp.Round, exp.Sum, exp.Avg, exp.Count, exp.Length, exp.StrPosition)
_TEXTUAL = (exp.DPipe, exp.Lower, exp.Upper, exp.Substring, exp.Trim)
_TESTS = (exp.Predicate, exp.Connector, exp.Not)


class SourceColumn(NamedTuple):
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


def is_case(node: Term) -> bool:
    return isinstance(node, exp.Case) or (isinstance(node, exp.If) and node.arg_key != "ifs")


def when_branches(choice: exp.Expr) -> list[exp.Expr]:
    """List each WHEN of a CASE. An IIF is its own only branch."""
    return list(choice.args.get("ifs") or [choice])


def else_branch(choice: exp.Expr) -> exp.Expr | None:
    return choice.args.get("default") or choice.args.get("false")


def operands(node: Term) -> list[exp.Expr]:
    """List the terms that a computation takes its value from. Conditions and counts have none."""
    if isinstance(node, (SourceColumn, exp.Count, *_TESTS)):
        return []
    if is_case(node):
        branches = (*(arm.args["true"] for arm in when_branches(node)), else_branch(node))
        return [branch for branch in branches if branch and not isinstance(branch, exp.Null)]
    if isinstance(node, exp.Binary):
        return [node.this, node.expression]
    return [part for part in (node.this, *node.expressions) if isinstance(part, exp.Expr)]


def ingredients(names: NameResolver, term: Term) -> Iterator[Term]:
    """A term and all that its value is made of, down to columns and constants."""
    for end in names.behind(term):
        yield end
        for operand in operands(end):
            yield from ingredients(names, operand)


def origins(names: NameResolver, term: Term) -> list[SourceColumn]:
    """The columns that a term's value is made of."""
    return list(dict.fromkeys(one for one in ingredients(names, term) if isinstance(one, SourceColumn)))


def number_of(term: Term | None) -> int | float | None:
    if isinstance(term, exp.Paren | exp.Neg):
        inner = number_of(term.this)
        return -inner if inner and isinstance(term, exp.Neg) else inner
    if isinstance(term, exp.Boolean):
        return int(term.this)
    if isinstance(term, exp.Literal) and not term.is_string:
        return int(term.name) if term.name.isdigit() else float(term.name)
    return None


def is_flag(term: Term) -> bool:
    """Tell whether a term is 1 where a condition holds and 0 elsewhere, as for counting."""
    if isinstance(term, SourceColumn):
        return False
    return isinstance(term, _TESTS) or (is_case(term) and all(number_of(one) in (0, 1) for one in operands(term)))


def types_of(names: NameResolver, term: Term) -> set[str]:
    """Return the types that a term's value may have, out of `text` and `number`."""
    types: set[str] = set()
    for end in names.behind(term):
        if isinstance(end, SourceColumn):
            types |= {"text" if isinstance(cell, str) else "number" for cell in names.cells(end)[:1]}
        elif isinstance(end, exp.Cast):
            types.add("text" if end.to.is_type(*exp.DataType.TEXT_TYPES) else "number")
        elif isinstance(end, _TEXTUAL) or end.is_string:
            types.add("text")
        elif isinstance(end, (*_NUMERIC, *_TESTS, exp.Literal, exp.Boolean)):
            types.add("number")
        else:
            types = types.union(*(types_of(names, operand) for operand in operands(end)))
    return types


def extremes(names: NameResolver, term: Term) -> list[exp.Expr]:
    """List the MAX and MIN aggregates that a term resolves to."""
    return [end for end in names.behind(term) if isinstance(end, exp.Max | exp.Min) and is_aggregate(end)]


def is_label(names: NameResolver, origin: SourceColumn) -> bool:
    """Whether a column names things, as text, years and days do, rather than measuring them."""
    cells = names.cells(origin)
    years = [cell // 10_000 if cell > 10**7 else cell for cell in cells if isinstance(cell, int)]
    dated = len(years) == len(cells) and all(1800 <= year <= 2100 for year in years)
    return dated or any(isinstance(cell, str) for cell in cells)


def sql_excerpt(node: Term) -> str:
    """Return a term's SQL, shortened for quoting in a message."""
    text = str(node) if isinstance(node, SourceColumn) else node.sql("sqlite", comments=False)
    return text if len(text) <= 80 else f"{text[:77]}..."
