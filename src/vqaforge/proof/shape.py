"""What kind of thing a query's result is, for showing it and for checking a question's wording."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from typing import Literal

from sqlglot import exp

from vqaforge.proof.data import Answer, Reads, Sources
from vqaforge.proof.parse import parser_faults
from vqaforge.proof.query import Query
from vqaforge.proof.sandbox import Sandbox
from vqaforge.proof.terms import (
    ARITHMETIC,
    NameResolver,
    SourceColumn,
    Term,
    extremes,
    ingredients,
    is_aggregate,
    is_constant,
    is_flag,
    number_of,
    operands,
    origins,
)

ResultKind = Literal["cell", "count", "sum", "mean", "difference", "ratio", "other"]
_SEEN_THROUGH = (exp.Round, exp.Abs, exp.Cast, exp.Nullif, exp.Max, exp.Min)


@dataclass(frozen=True)
class ResultShape:
    """A query's result, and how it comes about."""

    value: Answer
    reads: Reads
    kind: ResultKind
    columns: tuple[tuple[str, str], ...]  # source and column whose values make it up: one for a cell, none for a count
    decimals: int | None  # of an outer ROUND
    absolute: bool  # under an outer ABS
    steps: int  # look-ups, picks and sums
    literals: tuple[Answer, ...]  # the constants that cells are compared with


def shape_of(sql: str, sources: Sources, *, strict: bool = True) -> ResultShape:
    """Run a query once, or raise `Rejected` as `prove` would. It looks for no witness."""
    query = Query(sql, strict=strict)
    with closing(Sandbox(sources)) as sandbox:
        value = query.first_answer(sandbox)
        reads = sandbox.reads
    with parser_faults():
        names = NameResolver(query.tree, sources)
        outer = list(_outer(names, query.tree))
        rounding = next((node for node in outer if isinstance(node, exp.Round)), None)
        columns = tuple((source, column) for source, column in origins(names, query.tree))
        kind = _kind(names, query.tree)
        return ResultShape(
            value=value,
            reads=reads,
            kind="other" if kind == "cell" and len(columns) != 1 else kind,
            columns=columns,
            decimals=None if rounding is None else int(number_of(rounding.args.get("decimals")) or 0),
            absolute=any(isinstance(node, exp.Abs) for node in outer),
            steps=max(1, _steps(names)),
            literals=tuple(dict.fromkeys(_literals(names))),
        )


def _outer(names: NameResolver, term: Term) -> Iterator[Term]:
    for end in names.behind(term)[:1]:
        yield end
        if isinstance(end, _SEEN_THROUGH):
            yield from _outer(names, end.this)


def _kind(names: NameResolver, *terms: Term) -> ResultKind:
    kinds = {_kind_of_end(names, end) for term in terms for end in names.behind(term)}
    return kinds.pop() if len(kinds) == 1 else "other"


def _kind_of_end(names: NameResolver, end: Term) -> ResultKind:
    if isinstance(end, SourceColumn):
        return "cell"
    if isinstance(end, exp.Count) or is_flag(end):
        return "count"
    if isinstance(end, exp.Sum | exp.Avg):
        counted = all(map(is_flag, names.behind(end.this))) or _kind(names, end.this) == "count"
        if isinstance(end, exp.Sum):
            return "count" if counted else "sum"
        return "ratio" if all(map(is_flag, names.behind(end.this))) else "mean"
    if isinstance(end, (*_SEEN_THROUGH, exp.Case, exp.If)):
        return _kind(names, *(one for one in operands(end) if not is_constant(one)))
    return _kind_of_arithmetic(names, end) if isinstance(end, ARITHMETIC) else "other"


def _kind_of_arithmetic(names: NameResolver, node: exp.Binary) -> ResultKind:
    sides = [side for side in operands(node) if not is_constant(side)]
    kinds = [_kind(names, side) for side in sides]
    if len(sides) == 2:
        if isinstance(node, exp.Add):
            return "count" if kinds == ["count", "count"] else "sum"
        if isinstance(node, exp.Div):
            return "mean" if kinds == ["sum", "count"] else "ratio"
        return "difference" if isinstance(node, exp.Sub) else "other"
    if not sides or (isinstance(node, exp.Div) and sides[0] is node.expression):
        return "other"
    number = number_of(node.expression if sides[0] is node.this else node.this)
    if kinds[0] == "ratio" or (number == 1 and isinstance(node, exp.Mul | exp.Div)):
        return kinds[0]
    if kinds[0] == "count" and number == 1:  # a place: one more than those ahead
        return "count"
    added = sum(isinstance(one, exp.Add) for one in ingredients(names, sides[0]))
    return "mean" if isinstance(node, exp.Div) and added and number == added + 1 else "other"


def _steps(names: NameResolver) -> int:
    made = {id(one): one for one in ingredients(names, names.tree) if isinstance(one, ARITHMETIC)}
    steps = sum(not any(map(is_constant, operands(node))) for node in made.values())
    # Finding the row of a MAX is one pick with it.
    picks = [node for node, *sides in names.comparisons() if any(extremes(names, side) for side in sides)]
    for select in names.tree.find_all(exp.Select):
        own = [node for node in select.find_all(exp.AggFunc) if is_aggregate(node) and node.parent_select is select]
        work = len(set(own)) + bool(select.args.get("limit"))
        where = select.args.get("where")
        filtered = bool(where) and not work and not any(pick is select.args["where"].this for pick in picks)
        joins = [join for join in select.args.get("joins") or () if join.args.get("using") or join.find(exp.EQ)]
        steps += work + filtered + len(joins)
    return steps


def _literals(names: NameResolver) -> Iterator[Answer]:
    for node, *sides in names.comparisons():
        ends = [end for side in sides for end in names.behind(side)]
        if all(map(is_constant, ends)) or any(isinstance(end, exp.StrPosition) for end in ends):
            continue
        for end in ends:
            if isinstance(end, SourceColumn) or not is_constant(end):
                continue
            parts = [end] if number_of(end) is not None else end.find_all(exp.Literal, bfs=False)
            for part in parts:
                if (number := number_of(part)) is not None:
                    yield number
                else:
                    yield from filter(str.strip, part.name.split("%") if isinstance(node, exp.Like) else [part.name])
    for search in names.tree.find_all(exp.StrPosition):
        if search.args["substr"].is_string and search.find_ancestor(exp.Predicate) is search.parent:
            yield search.args["substr"].name
