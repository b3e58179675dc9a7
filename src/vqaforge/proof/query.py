"""Catching what SQLite lets pass: ties, nulls that win, misspelt names and integer division."""

from __future__ import annotations

from functools import cached_property

from sqlglot import exp

from vqaforge.core.errors import Rejected
from vqaforge.proof.data import Answer
from vqaforge.proof.data_checks import case_probes, row_probes, tie_probes
from vqaforge.proof.parse import parse, parser_faults
from vqaforge.proof.probes import Probe, pick_probes
from vqaforge.proof.sandbox import Sandbox
from vqaforge.proof.sql_checks import check_sql, joined_columns
from vqaforge.proof.terms import NameResolver, SourceColumn, is_aggregate

_COMPARISONS = (exp.GT, exp.GTE, exp.LT, exp.LTE)


class Query:
    def __init__(self, sql: str, *, strict: bool = False) -> None:
        self.sql, self.strict = sql, strict
        self.tree = parse(sql)
        self.joins: list[
            tuple[SourceColumn, SourceColumn]
        ] = []  # columns matched across sources; known only when strict
        self._probes: list[Probe] | None = None

    @property
    def ordered_columns(self) -> set[str]:
        """Columns of which only the order matters: bare sort keys, and those compared with a constant."""
        keys = [ordered.this for ordered in self.tree.find_all(exp.Ordered)]
        keys += [node.this for node in self.tree.find_all(*_COMPARISONS) if not node.expression.find(exp.Column)]
        return {key.name.lower() for key in keys if isinstance(key, exp.Column)}

    @cached_property
    def key_columns(self) -> set[str]:
        """Columns that are matched rather than measured. A witness only swaps their cells, even if they are numbers."""
        return self.matched_columns(extremes=not self.strict) | {key.column for pair in self.joins for key in pair}

    def matched_columns(self, *, extremes: bool) -> set[str]:
        """Return the columns tested for equality. Finding the row of a MAX or MIN counts only with `extremes`."""
        keys: list[exp.Expr] = [name for join in self.tree.find_all(exp.Join) for name in join.args.get("using") or ()]
        for node in self.tree.find_all(exp.EQ, exp.In):
            sides = [side.unnest() for side in node.iter_expressions()]
            sides = [key for side in sides for key in (side.selects[:1] if isinstance(side, exp.Select) else [side])]
            if extremes or not any(is_aggregate(side.unalias()) for side in sides):
                keys += sides
        return {key.name.lower() for key in keys if isinstance(key, exp.Column | exp.Identifier)}

    @property
    def rounds_a_quotient(self) -> bool:
        """Whether its result has lost digits, so that a more exact one is right as well."""
        return any(node.find(exp.Div, exp.Avg) for node in self.tree.find_all(exp.Round))

    @cached_property
    def unrounded(self) -> str:
        """The query without the rounding of what it selects."""
        with parser_faults():
            tree = self.tree.copy()
            for node in reversed(list(tree.find_all(exp.Round, exp.Cast))):
                if isinstance(node.find_ancestor(exp.Predicate, exp.Order, exp.Group, exp.Select), exp.Select):
                    node.replace(exp.Paren(this=_real(node.this)))
            return tree.sql("sqlite", copy=False)

    def first_answer(self, sandbox: Sandbox) -> Answer:
        """Run every check and return the answer. For a strict query, later answers are checked for hidden ties too."""
        self._check_names(sandbox)
        if ignored := [name for name, columns in sandbox.reads.items() if not columns]:
            why = f"the query reads nothing of {' or '.join(ignored)}: make the answer turn on cells of every source"
            raise Rejected("one-source-settles", why)
        if self.strict:
            with parser_faults():
                names = NameResolver(self.tree, sandbox.sources)
                check_sql(names)
                self.joins = joined_columns(names)
                self._probes = [*pick_probes(names), *tie_probes(names)]
                strict_probes = [*case_probes(names), *row_probes(names)]
            self.check_picks(sandbox)
            for probe in strict_probes:
                probe(sandbox)
        return self.answer(sandbox)

    def check_picks(self, sandbox: Sandbox) -> None:
        if self._probes is None:
            with parser_faults():
                self._probes = list(pick_probes(NameResolver(self.tree, sandbox.sources)))
        for probe in self._probes:
            probe(sandbox)

    def answer(self, sandbox: Sandbox) -> Answer:
        """Return the query's value on the sandbox's present data, or raise `Rejected` if it is left to chance."""
        self.check_picks(sandbox)
        value = sandbox.value(self.sql)
        if self._exact and sandbox.value(self._exact) != value:
            raise Rejected("integer-division", "dividing whole numbers drops the remainder: multiply by 1.0 first")
        if isinstance(value, float) and value != round(value, 6):
            raise Rejected("unrounded-float", f"the result is {value}: wrap it in ROUND, with the decimals to show")
        return value

    def _check_names(self, sandbox: Sandbox) -> None:
        """Reject unknown column names, since SQLite reads an unknown `"name"` as a string."""
        for cte in self.tree.find_all(exp.CTE):
            if cte.alias.lower() in sandbox.sources:
                raise Rejected("forbidden-sql", f"WITH {cte.alias} hides the source of that name: call it otherwise")
        identifiers = {column for data in sandbox.sources.values() for column in data.columns}
        identifiers |= {alias.alias.lower() for alias in self.tree.find_all(exp.Alias)}
        identifiers |= {column.name.lower() for alias in self.tree.find_all(exp.TableAlias) for column in alias.columns}
        quoted = [name for name in self.tree.find_all(exp.Identifier) if name.quoted]
        for column in self.tree.find_all(exp.Column):
            if not column.is_star and column.name.lower() not in identifiers:
                raise sandbox.fault(f"no such column: {column.name}")
        # A name of another source is known, yet may be out of reach. In backticks it is an error there.
        strict = list(self.sql)
        for name in quoted:
            if (start := name.meta.get("start")) is not None and strict[start] == '"' and "`" not in name.name:
                strict[start] = strict[name.meta["end"]] = "`"
        sandbox.rows("".join(strict))

    @cached_property
    def _exact(self) -> str | None:
        """The query rewritten to use no integer division, or None if it does not divide."""
        if not self.tree.find(exp.Div):
            return None
        with parser_faults():
            tree = self.tree.copy()
            for division in list(tree.find_all(exp.Div)):
                division.set("this", _real(division.this))
            return tree.sql("sqlite", copy=False)


def _real(number: exp.Expr) -> exp.Expr:
    return exp.Mul(this=exp.Literal.number("1.0"), expression=exp.Paren(this=number))
