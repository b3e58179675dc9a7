"""What a term of a query is made of."""

from __future__ import annotations

from collections.abc import Iterator

from sqlglot import exp

from vqaforge.proof.names import NameResolver, SourceColumn, Term, is_aggregate

ARITHMETIC = (exp.Add, exp.Sub, exp.Mul, exp.Div, exp.Mod)
_NUMERIC = (*ARITHMETIC, exp.Neg, exp.Abs, exp.Round, exp.Sum, exp.Avg, exp.Count, exp.Length, exp.StrPosition)
_TEXTUAL = (exp.DPipe, exp.Lower, exp.Upper, exp.Substring, exp.Trim)
_TESTS = (exp.Predicate, exp.Connector, exp.Not)


def is_case(node: Term) -> bool:
    """Tell whether a node is a CASE or an IIF."""
    return isinstance(node, exp.Case) or (isinstance(node, exp.If) and node.arg_key != "ifs")


def when_branches(choice: exp.Expr) -> list[exp.Expr]:
    """List each WHEN of a CASE. An IIF is its own only branch."""
    return list(choice.args.get("ifs") or [choice])


def else_branch(choice: exp.Expr) -> exp.Expr | None:
    """The ELSE of a CASE or an IIF."""
    return choice.args.get("default") or choice.args.get("false")


def operands(node: Term) -> list[exp.Expr]:
    """What a computation takes its value from. Conditions, and what is counted, give none."""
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
    """The value of a plain number."""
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
    """Which of `text` and `number` a term may be."""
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
    """A term as a message quotes it."""
    text = str(node) if isinstance(node, SourceColumn) else node.sql("sqlite", comments=False)
    return text if len(text) <= 80 else f"{text[:77]}..."
