"""Searching one source for small, believable edits that change a query's result."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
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
_MAX_TRIALS = 700
_MAX_PIVOTS = 5
_ENOUGH = 24  # other results, for a fair choice of three
_FEW = 8


class _Range(NamedTuple):
    """The numbers that a cell of a measure could believably hold."""

    low: float
    high: float
    decimals: int | None  # None for whole numbers

    @classmethod
    def of(cls, values: Sequence[Value]) -> _Range:
        numbers = [value for value in values if isinstance(value, int | float)]
        low, high = min(numbers), max(numbers)
        slack = (high - low) / 4
        whole = all(isinstance(number, int) for number in numbers)
        decimals = None if whole else max(-int(Decimal(repr(float(number))).as_tuple().exponent) for number in numbers)
        # Shares and percentages stay within their scale, and nothing positive turns negative.
        ceiling = next((top for top in (1, 100) if high <= top), high + slack)
        return cls(max(low - slack, low / 2) if low >= 0 else low - slack, min(high + slack, ceiling), decimals)

    def fit(self, number: float) -> int | float | None:
        rounded = round(number) if self.decimals is None else round(float(number), self.decimals)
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
        self._pivots: dict[Place, None] = {}
        self._trials = 0

    def explore(self) -> None:
        """Find the cells on which the result turns, then vary them, then combine what worked."""
        places = [(row, name) for name, values in self._columns.items() for row, v in enumerate(values) if v is not None]
        self._rng.shuffle(places)
        hits: Counter[Place] = Counter()
        moves: list[Edits] = []
        for place in places[: _MAX_TRIALS // 3]:
            for edits in self._scouting_moves(place):
                result = self._try(edits)
                if result != self._answer:
                    hits.update((row, name) for row, name, _ in edits)
                    hits[place] += len(edits) == 1
                    if result is not None:
                        moves.append(edits)
                    break
        self._pivots = dict.fromkeys(place for place, _ in hits.most_common())
        self.matters = bool(hits)
        for place in list(self._pivots)[:_MAX_PIVOTS]:
            for edits in self._moves(place):
                if len(self.found) < _ENOUGH:
                    self._try(edits)
        if len(self.found) < _FEW:
            self._combine(moves)

    def aim(self, target: Answer) -> bool:
        """Look for a witness of one number, by solving for a single cell with the secant method."""
        if target in self.found or isinstance(target, str) or isinstance(self._answer, str):
            return target in self.found
        for row, name in [place for place in self._pivots if place[1] in self._ranges][:_MAX_PIVOTS]:
            allowed, start = self._ranges[name], self._columns[name][row]
            assert isinstance(start, int | float)
            x0, y0 = start, self._answer
            far = allowed.low if start - allowed.low > allowed.high - start else allowed.high
            x1 = allowed.fit(start + (far - start) / 2)
            for _ in range(7):
                y1 = None if x1 is None else self._try(((row, name, x1),), bounded=False)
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
        if name in self._ranges:  # the far end of the column moves a superlative or crosses a threshold
            ends = sorted((v, at) for at, v in enumerate(values) if isinstance(v, int | float))
            partners = [ends[-1][1], ends[0][1]]
        else:
            partners = [self._rng.randrange(len(values)) for _ in range(2)]
        for partner in partners:
            if swap := self._swap(place, partner):
                yield swap
        if name in self._ranges and (edit := self._rewrite(place)):
            yield edit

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

    def _combine(self, moves: list[Edits]) -> None:
        """A count moves by one for each edit, so further results take several."""
        moves += [move for place in self._pivots if place[1] in self._ranges for move in self._to_ends(place)]
        tried: set[Answer] = set()
        while frontier := [value for value in self.found if value not in tried]:
            tried.add(frontier[0])
            base = self.found[frontier[0]]
            touched = {edit[:2] for edit in base}
            fitting = [m for m in moves if len(base) + len(m) <= MAX_EDITS and touched.isdisjoint(e[:2] for e in m)]
            for move in self._rng.sample(fitting, min(len(fitting), 16)):
                self._try(base + move)
            if len(self.found) >= _FEW + 2:
                return

    def _to_ends(self, place: Place) -> Iterator[Edits]:
        row, name = place
        numbers = [value for value in self._columns[name] if isinstance(value, int | float)]
        for end in (min(numbers), max(numbers)):
            if end != self._columns[name][row] and self._try(edits := ((row, name, end),)) not in (None, self._answer):
                yield edits

    def _try(self, edits: Edits, *, bounded: bool = True) -> Answer | None:
        """The result under the edits, or None if there is no sound one. Keeps what it finds."""
        self._trials += 1
        if (bounded and self._trials > _MAX_TRIALS) or self._sandbox.exhausted:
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
