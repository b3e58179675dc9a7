"""The algebra's two types, the SQL that a series stands for, and the trace that working out a query leaves."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections import Counter
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from vqaforge.proof.data import Answer
from vqaforge.questions.display import NumberStyle


class CellAt(NamedTuple):
    side: str
    row: int
    column: str


class Figure(NamedTuple):
    """A value, and how it came about."""

    value: Answer
    working: str  # as an explanation shows it, such as `1,200 ÷ 300 = 4.0`
    cells: frozenset[CellAt] = frozenset()  # from which it is made
    rivals: tuple[Answer, ...] | None = None  # what a slip would give in its place, the likeliest first
    small_base: bool = False  # it is a rate of so few that it means little
    ceiling: float = math.inf  # what it cannot exceed, as a difference cannot exceed the larger amount
    hunches: tuple[dict[Answer, float], ...] = ()  # how likely it and each rival looks from one source alone

    @property
    def number(self) -> float:
        assert not isinstance(self.value, str), "a query does arithmetic on a name"
        return self.value


Figures = dict[Answer, Figure]  # by key, in the order of the rows


@dataclass
class Trace:
    """What working out a query has shown."""

    sentences: dict[str, None] = field(default_factory=dict)  # of the explanation, each once
    reads: Counter[tuple[str, str]] = field(default_factory=Counter)  # how often each side's column was read
    cells: set[CellAt] = field(default_factory=set)  # all that a reader must look at
    series: list[Figures] = field(default_factory=list)  # each one on the way to the answer
    margin: float | None = None  # the narrowest lead of a deciding value, as a share of the larger
    steps: int = 0
    has_options: bool = False  # they are settled, as a twin's are, so no rivals are looked for
    found: list[Answer] = field(default_factory=list)  # the keys that lead by something
    labels: dict[Answer, str] = field(default_factory=dict)  # for keys that are no names, such as `week 3`

    def called(self, key: Answer) -> str:
        return self.labels.get(key, str(key))

    def tell(self, sentence: str) -> None:
        self.steps += sentence not in self.sentences
        self.sentences[sentence] = None

    def look_at(self, figures: Figures) -> Figures:
        self.cells.update(*(figure.cells for figure in figures.values()))
        return figures

    @property
    def explanation(self) -> str:
        return " ".join(sentence[0].upper() + sentence[1:] for sentence in self.sentences)


@dataclass(frozen=True)
class Select:
    """The parts of a SELECT that gives one key and one value in each row."""

    key: str
    value: str
    tables: dict[str, str]  # each with the condition on which it is joined, which is empty for the first
    conditions: tuple[str, ...] = ()

    def joined(self, other: Select, on: str | None = None) -> Select:
        """Add another's tables and conditions. Its key must equal `on`, or else this one's key."""
        first = next(iter(other.tables))
        theirs = other.tables | {first: f"{other.key} = {on or self.key}"}
        conditions = tuple(dict.fromkeys(self.conditions + other.conditions))
        return replace(self, tables=self.tables | theirs | self.tables, conditions=conditions)

    def where(self, condition: str) -> Select:
        return replace(self, conditions=(*self.conditions, condition))

    def text(self, result: str, tail: str = "") -> str:
        tables = " JOIN ".join(f"{table} ON {on}" if on else table for table, on in self.tables.items())
        conditions = f" WHERE {' AND '.join(self.conditions)}" if self.conditions else ""
        return f"SELECT {result} FROM {tables}{conditions} {tail}".rstrip()


class Term(ABC):
    """What series and scalars have in common."""

    name: str  # what an explanation calls it
    style: NumberStyle  # in which its values are written
    unit: object = None  # two terms may be added or compared only if their units are equal


class Series(Term):
    @abstractmethod
    def select(self) -> Select: ...

    @abstractmethod
    def evaluate(self, trace: Trace) -> Figures: ...

    def hunches(self, *, lowest: bool) -> list[dict[Answer, float]]:
        """Say, for each operand alone, how likely it makes each key to have the highest or the lowest value."""
        return []

    def left_out(self) -> list[float]:
        """Return the values that the page has for rows that are not shown."""
        return []

    def if_absent_were_zero(self) -> dict[Answer, float]:
        """Return the values of the keys that were lost for standing in only one source, had the other a zero."""
        return {}


class Scalar(Term):
    @abstractmethod
    def sql(self) -> str:
        """Return an expression, in brackets if it is a subquery."""

    @abstractmethod
    def evaluate(self, trace: Trace) -> Figure: ...

    def query(self) -> str:
        return f"SELECT {self.sql()}"


class Subquery(Scalar):
    """A scalar that is one SELECT."""

    @abstractmethod
    def query(self) -> str: ...

    def sql(self) -> str:
        return f"({self.query()})"


def literal(value: Answer) -> str:
    return "'" + value.replace("'", "''") + "'" if isinstance(value, str) else repr(value)
