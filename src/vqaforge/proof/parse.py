"""Parsing untrusted SQL, and refusing what would keep a parser or SQLite's planner busy."""

from __future__ import annotations

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise

from sqlglot import Dialect, exp

from vqaforge.core.errors import Rejected

logging.getLogger("sqlglot").setLevel(logging.ERROR)  # it warns of each statement that we go on to refuse
MAX_SQL_LENGTH = 4_000
_MAX_PARSED = 10_000  # nodes, with those that the parser builds and drops: it backtracks
_MAX_SIZE = 5_000  # nodes, with every WITH name and alias written out as the planner does
_MAX_TABLES = 100  # tables and SELECTs, counted in the same way
_MAX_DEPTH = 100
_MAX_TYPES = 8
_TOO_LARGE = "the query is too large or too deeply nested: write it with fewer joins, subqueries and WITH names"


def parse(sql: str) -> exp.Select:
    """Parse one SELECT of modest size, or raise `Rejected`."""
    if len(sql) > MAX_SQL_LENGTH:
        raise Rejected("bad-sql", f"the query is longer than {MAX_SQL_LENGTH:,} characters: shorten it")
    with parser_faults():
        sql.encode()  # half a surrogate pair is no text
        dialect = Dialect.get_or_raise("sqlite")
        tokens, parser = dialect.tokenize(sql), dialect.parser(max_nodes=_MAX_PARSED)
        # The parser tries each `STRUCT(` both as a type and as a call, and no limit of its own stops that.
        typed = [
            one for one, after in pairwise(tokens) if one.token_type in parser.TYPE_TOKENS and after.text in ("(", "<")
        ]
        if len(typed) > _MAX_TYPES:
            raise Rejected("bad-sql", _TOO_LARGE)
        parsed = parser.parse(tokens, sql)
    statements = [one for one in parsed if one and not isinstance(one, exp.Semicolon)]
    if len(statements) != 1 or not isinstance(tree := statements[0], exp.Select):
        raise Rejected("forbidden-sql", "write exactly one SELECT; a UNION or INTERSECT goes in a subquery")
    _Expansion(tree).size(tree, 0)
    return tree


@contextmanager
def parser_faults() -> Iterator[None]:
    """Turn sqlglot's failures into `Rejected`. On odd text it raises exceptions of any kind."""
    try:
        yield
    except Rejected:
        raise
    except Exception as error:
        said = str(error).partition("\n")[0][:200].encode(errors="replace").decode()
        if re.search("recursion depth|number of AST nodes", said):
            raise Rejected("bad-sql", _TOO_LARGE) from error
        raise Rejected("bad-sql", f"the query cannot be read, so write it in plain SQLite: {said}") from error


class _Expansion:
    """An upper bound on the size of a query once flattened. It can double with each WITH name or alias."""

    def __init__(self, tree: exp.Select) -> None:
        ctes = list(tree.find_all(exp.CTE))
        self._ctes = {cte.alias.lower(): cte for cte in ctes}
        if len(self._ctes) < len(ctes):
            raise Rejected("bad-sql", "two WITH clauses have one name: give each its own")
        self._open: set[str] = set()
        self._sizes: dict[str, int] = {}  # for each alias, the largest expression so far that it could stand for
        self._tables = 0

    def size(self, node: exp.Expr, depth: int) -> int:
        self._tables += isinstance(node, exp.Table | exp.Select)
        if depth > _MAX_DEPTH or self._tables > _MAX_TABLES:
            raise Rejected("bad-sql", _TOO_LARGE)
        if isinstance(node, exp.Window):
            raise Rejected("forbidden-sql", "use no window: rank with ORDER BY and LIMIT, in which ties can be checked")
        if isinstance(node, exp.SetOperation) and node.args.get("limit"):
            raise Rejected("bad-sql", "put a UNION in a subquery before sorting and limiting it")
        if isinstance(node, exp.In) and node.args.get("field"):
            raise Rejected("bad-sql", "after IN, write a list or a SELECT in brackets")
        if isinstance(node, exp.Trim) and (cut := node.expression) and not (cut.is_string and len(cut.name) <= 32):
            raise Rejected("forbidden-sql", "give TRIM a few characters in quotes to remove")
        parts = [part for part in node.iter_expressions() if not isinstance(part, exp.With)]
        if isinstance(node, exp.Select):  # names are given before they are used; an ON may use an alias, as WHERE may
            tables = [part.this for part in parts if isinstance(part, exp.From | exp.Join)]
            rest = [p for p in parts if p.arg_key != "expressions" and not isinstance(p, exp.From | exp.Join)]
            conditions = [part.args["on"] for part in parts if isinstance(part, exp.Join) and part.args.get("on")]
            total = sum(self.size(table, depth + 1) for table in tables)
            sizes = [(column.alias.lower(), self.size(column, depth + 1)) for column in node.expressions]
            self._name(sizes)
            total += sum(size for _, size in sizes) + sum(self.size(part, depth + 1) for part in (*conditions, *rest))
        else:
            total = 1 + sum(self.size(part, depth + 1) for part in parts)
        if isinstance(node, exp.Column):
            total = self._sizes.get(node.name.lower(), 1)
        elif isinstance(node, exp.Table) and (name := node.name.lower()) in self._ctes:
            total += self._written_out(name, depth)
        if total > _MAX_SIZE:
            raise Rejected("bad-sql", _TOO_LARGE)
        return total

    def _written_out(self, name: str, depth: int) -> int:
        if name in self._open:
            raise Rejected("forbidden-sql", f"WITH {name} refers to itself: do not recurse or reuse a source's name")
        self._open.add(name)
        cte = self._ctes[name]
        total = self.size(cte.this, depth + 1)
        self._name([(column.lower(), self._sizes.get("*", 1)) for column in cte.alias_column_names])
        self._open.remove(name)
        return total

    def _name(self, sizes: list[tuple[str, int]]) -> None:
        for name, size in sizes:
            for key in filter(None, (name, "*")):  # `*` stands for the largest of all
                self._sizes[key] = max(self._sizes.get(key, 1), size)
