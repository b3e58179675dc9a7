"""Searching one source for small, believable edits that change a query's result."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from decimal import Decimal
from itertools import chain
from random import Random
from typing import NamedTuple

from vqaforge.errors import Rejected
from vqaforge.pages.table import Value
from vqaforge.questions.proof.data import Answer, Data, Edit
from vqaforge.questions.proof.query import Query
from vqaforge.questions.proof.sandbox import Sandbox

Edits = tuple[Edit, ...]
Place = tuple[int, str]  # row, column
MAX_EDITS = 6
_MAX_SCOUTED = 300
_MAX_GROWN = 7
_MAX_PIVOTS = 5
_ENOUGH = 24  # other results, for a fair choice of three


class _Range(NamedTuple):
    """The numbers that a cell of a measure could believably hold."""

    low: float
    high: float
    decimals: int | None  # None for whole numbers
    step: int  # a column of round thousands holds no 1,524

    @classmethod
    def of(cls, values: Sequence[Value]) -> _Range:
        numbers = [value for value in values if isinstance(value, int | float)]
        low, high = min(numbers), max(numbers)
        slack = (high - low) / 4
        whole = all(isinstance(number, int) for number in numbers)
        decimals = None if whole else max(-int(Decimal(repr(float(number))).as_tuple().exponent) for number in numbers)
        step = next(s for s in (*(10**power for power in range(9, 0, -1)), 5, 1) if s == 1 or not any(n % s for n in numbers))
        # Shares and percentages stay within their scale, and nothing positive turns negative.
        ceiling = next((top for top in (1, 100) if high <= top), high + slack)
        return cls(max(low - slack, low / 2) if low >= 0 else low - slack, min(high + slack, ceiling), decimals, step)

    @property
    def ends(self) -> list[int | float]:
        unit = self.step if self.decimals is None else 10**-self.decimals
        fitted = (self.fit(self.high - unit / 2), self.fit(self.low + unit / 2))
        return [end for end in fitted if end is not None]

    def fit(self, number: float) -> int | float | None:
        rounded = round(number / self.step) * self.step if self.decimals is None else round(float(number), self.decimals)
        return rounded if self.low <= rounded <= self.high else None


class Search:
    """A seeded, bounded search of one source. `found` maps each other result to the edits that give it."""

    def __init__(
        self, sandbox: Sandbox, query: Query, source: str, answer: Answer, eligible: Callable[[Answer], bool], rng: Random
    ) -> None:
        self.found: dict[Answer, Edits] = {}
        self.matters = False  # some edit changed the result
        self._sandbox, self._query, self._source = sandbox, query, source
        self._answer, self._eligible, self._rng = answer, eligible, rng
        data = sandbox.sources[source]
        self._columns = {name: data.column(name) for name in sandbox.reads[source]}
        self._ranges = {name: _Range.of(values) for name, values in self._columns.items() if data.is_measure(name)}
        self._ends = {name: allowed.ends for name, allowed in self._ranges.items()}
        self._places = [(row, name) for name, cells in self._columns.items() for row, v in enumerate(cells) if v is not None]
        rng.shuffle(self._places)
        self._pivots: list[Place] = []  # cells on which the result turns, the most telling first
        self._useful: list[Edits] = []
        self._missed: set[Answer] = set()

    def explore(self) -> None:
        """Find the cells on which the result turns, then vary them."""
        hits: Counter[Place] = Counter()
        for place in self._places[:_MAX_SCOUTED]:
            for edits in self._scouting_moves(place):
                result = self._try(edits)
                if result != self._answer:
                    hits.update((row, name) for row, name, _ in edits)
                    if result is not None:
                        self._useful.append(edits)
                    break
        # One cell that many moves share is the crux; so is one of few that matter in its column.
        crowd = Counter(name for _, name in hits)
        self._pivots = sorted(hits, key=lambda place: (-hits[place], crowd[place[1]]))
        self.matters = bool(hits)
        for place in self._pivots[:_MAX_PIVOTS]:
            for edits in self._moves(place):
                if len(self.found) < _ENOUGH:
                    self._try(edits)

    def deepen(self, wanted: Collection[Answer]) -> None:
        """Add to edits that worked: a count moves by one an edit, and third place takes two removals to win."""
        grown: set[Answer] = set()
        for _ in range(_MAX_GROWN):
            frontier = [value for value, edits in self.found.items() if value not in grown and len(edits) < MAX_EDITS]
            if not frontier or (len(wanted) > 4 and all(value in self.found for value in wanted)):
                return
            start = min(frontier, key=lambda value: (value not in wanted, -len(self.found[value])))
            grown.add(start)
            base, known = self.found[start], len(self.found)
            touched = {edit[:2] for edit in base}
            places = self._rng.sample(self._places, min(len(self._places), 24))
            fresh = (move for place in places for move in self._scouting_moves(place))
            for move in chain(self._rng.sample(self._useful, min(len(self._useful), 8)), fresh):
                if len(base) + len(move) <= MAX_EDITS and touched.isdisjoint(edit[:2] for edit in move):
                    self._try(base + move)
                    if any(value in wanted for value in list(self.found)[known:]):
                        break

    def aim(self, target: Answer) -> bool:
        """Look for a witness of one number, by solving for a single cell with the secant method."""
        if target in self.found or isinstance(target, str) or isinstance(self._answer, str):
            return target in self.found
        if target in self._missed:
            return False
        self._missed.add(target)
        for row, name in [place for place in self._pivots if place[1] in self._ranges][:_MAX_PIVOTS]:
            allowed, start = self._ranges[name], self._columns[name][row]
            assert isinstance(start, int | float)
            x0, y0 = start, self._answer
            far = allowed.low if start - allowed.low > allowed.high - start else allowed.high
            x1 = allowed.fit(start + (far - start) / 2)
            for _ in range(7):
                y1 = None if x1 is None else self._try(((row, name, x1),))
                if target in self.found:
                    return True
                if x1 is None or not isinstance(y1, int | float) or y1 == y0:
                    break
                guess = x1 + (target - y1) * (x1 - x0) / (y1 - y0)
                x0, y0, x1 = x1, y1, allowed.fit(guess)
                x1 = allowed.fit((x0 + (allowed.low if guess < x0 else allowed.high)) / 2) if x1 is None else x1
        return False

    def _scouting_moves(self, place: Place) -> Iterator[Edits]:
        row, name = place
        values = self._columns[name]
        if name in self._ranges:  # the ends of the range win a superlative or cross a threshold
            yield from (((row, name, end),) for end in self._ends[name] if end != values[row])
        else:
            yield from filter(None, (self._swap(place, self._rng.randrange(len(values))) for _ in range(2)))

    def _moves(self, place: Place) -> Iterator[Edits]:
        partners = list(range(len(self._columns[place[1]])))
        self._rng.shuffle(partners)
        yield from filter(None, (self._swap(place, partner) for partner in partners[:40]))
        if place[1] in self._ranges:
            yield from filter(None, (self._rewrite(place) for _ in range(20)))

    def _swap(self, place: Place, partner: int) -> Edits | None:
        row, name = place
        ours, theirs = self._columns[name][row], self._columns[name][partner]
        return None if ours is None or theirs is None or ours == theirs else ((row, name, theirs), (partner, name, ours))

    def _rewrite(self, place: Place) -> Edits | None:
        row, name = place
        allowed = self._ranges[name]
        number = allowed.fit(self._rng.uniform(allowed.low, allowed.high))
        return None if number is None or number == self._columns[name][row] else ((row, name, number),)

    def _try(self, edits: Edits) -> Answer | None:
        """The result under the edits, or None if there is no sound one. Keeps what it finds."""
        if self._sandbox.exhausted:
            return self._answer
        with self._sandbox.edited(self._source, edits):
            try:
                result = self._sandbox.value(self._query.sql)
                known = self.found.get(result)
                if result != self._answer and (known is None or len(edits) < len(known)) and self._eligible(result):
                    self.found[self._query.answer(self._sandbox)] = edits
            except Rejected:
                return None
        return result


def check_believable(data: Data, edits: Sequence[Edit]) -> None:
    """Reject edits that no real table could show: a blank filled, text invented, a type changed."""
    if not 0 < len(edits) <= MAX_EDITS or len({edit[:2] for edit in edits}) < len(edits):
        raise Rejected("bad-witness", f"a witness edits 1 to {MAX_EDITS} cells, each once")
    removed: Counter[tuple[str, Value]] = Counter()
    added: Counter[tuple[str, Value]] = Counter()
    for row, name, value in edits:
        if name not in data.columns or not 0 <= row < len(data.rows):
            raise Rejected("bad-witness", f"there is no cell {name!r} in row {row}")
        old = data.rows[row][data.columns.index(name)]
        if old is None or isinstance(old, str) != isinstance(value, str):
            raise Rejected("bad-witness", f"an edit changes the type of a cell of {name}")
        if isinstance(value, str):
            removed[name, old] += 1
            added[name, value] += 1
        elif not (allowed := _Range.of(data.column(name))).low <= value <= allowed.high:
            raise Rejected("bad-witness", f"{value} is out of keeping with column {name}")
    if removed != added:
        raise Rejected("bad-witness", "text may only be swapped")
