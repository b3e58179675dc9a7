"""Searching one source for small, believable edits that change a query's result."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import chain
from random import Random

from vqaforge.errors import Rejected
from vqaforge.questions.proof.data import Answer, Edit
from vqaforge.questions.proof.edits import MAX_EDITS, Range
from vqaforge.questions.proof.query import Query
from vqaforge.questions.proof.sandbox import Sandbox

Edits = tuple[Edit, ...]
Place = tuple[int, str]  # row, column
_MAX_SCOUTED = 300
_MAX_GROWN = 5
_MAX_NARROWINGS = 12
_MAX_PIVOTS = 5
_ENOUGH = 24  # other results, for a fair choice of three


class Search:
    """A seeded, bounded search of one source. `found` maps each other result to the edits that give it."""

    def __init__(
        self,
        sandbox: Sandbox,
        query: Query,
        source: str,
        answer: Answer,
        eligible: Callable[[Answer], bool],
        rng: Random,
    ) -> None:
        self.found: dict[Answer, Edits] = {}
        self._sandbox, self._query, self._source = sandbox, query, source
        self._answer, self._eligible, self._rng = answer, eligible, rng
        data = sandbox.sources[source]
        self._columns = {name: data.column(name) for name in sandbox.reads[source]}
        measures = [name for name in self._columns if data.is_measure(name) and name not in query.key_columns]
        self._ranges = {name: Range.of(self._columns[name]) for name in measures}
        self._ends = {name: allowed.ends for name, allowed in self._ranges.items()}
        self._places = [
            (row, name) for name, cells in self._columns.items() for row, v in enumerate(cells) if v is not None
        ]
        rng.shuffle(self._places)
        self._pivots: list[Place] = []  # cells on which the result turns, the most telling first
        self._useful: list[tuple[Edits, Answer]] = []  # single moves that changed the result, and to what
        self._grown: set[Answer] = set()
        self._missed: set[Answer] = set()

    def explore(self) -> bool:
        """Find the cells on which the result turns, then vary them. False if there are none."""
        hits: Counter[Place] = Counter()
        for place in self._scouted():
            for edits in self._scouting_moves(place):
                if (result := self._try(edits)) != self._answer:
                    hits.update((row, name) for row, name, _ in edits)
                    if result is not None:
                        self._useful.append((edits, result))
        # One cell that many moves share is the crux; so is one of few that matter in its column.
        crowd = Counter(name for _, name in hits)
        self._pivots = sorted(hits, key=lambda place: (-hits[place], crowd[place[1]]))
        for place in self._pivots[:_MAX_PIVOTS]:
            for edits in self._moves(place):
                if len(self.found) < _ENOUGH:
                    self._try(edits)
        return bool(hits)

    def deepen(self, elsewhere: Collection[Answer]) -> None:
        """Add to edits that worked: a count moves by one an edit, and third place takes two removals to win.

        `elsewhere` holds results that other sources can give, which are the ones worth reaching.
        """
        for _ in range(_MAX_GROWN):
            frontier = [v for v, edits in self.found.items() if v not in self._grown and len(edits) < MAX_EDITS]
            if not frontier:
                return
            start = min(frontier, key=lambda value: (value not in elsewhere, -len(self.found[value])))
            self._grown.add(start)
            base, known = self.found[start], len(self.found)
            touched = {edit[:2] for edit in base}
            places = self._rng.sample(self._places, min(len(self._places), 24))
            fresh = (move for place in places for move in self._scouting_moves(place))
            proven = (move for move, _ in self._rng.sample(self._useful, min(len(self._useful), 8)))
            for move in chain(proven, fresh):
                if len(base) + len(move) <= MAX_EDITS and touched.isdisjoint(edit[:2] for edit in move):
                    self._try(base + move)
                    if len(self.found) > known and next(reversed(self.found)) in elsewhere:
                        break

    def aim(self, target: Answer) -> bool:
        """Look for a witness of one number, between a cell's own value and one that overshoots."""
        answer = self._answer
        if target in self.found or target in self._missed or isinstance(target, str) or isinstance(answer, str):
            return target in self.found
        self._missed.add(target)
        overshoots = [
            (edits[0], result)
            for edits, result in self._useful
            if len(edits) == 1 and not isinstance(result, str) and min(answer, result) < target < max(answer, result)
        ]
        overshoots.sort(key=lambda entry: self._pivots.index(entry[0][:2]))
        for (row, name, end), result in overshoots[:2]:
            start = self._columns[name][row]
            assert isinstance(start, int | float) and isinstance(end, int | float)
            near, far = (start, answer), (end, result)
            for step in range(_MAX_NARROWINGS):
                # Interpolating solves a sum at once; halving gets past the flat stretch of a maximum or a count.
                part = 0.5 if step % 3 == 2 else (target - near[1]) / (far[1] - near[1])
                number = self._ranges[name].fit(near[0] + part * (far[0] - near[0]))
                if number is None or number in (near[0], far[0]):
                    break
                reached = self._try(((row, name, number),))
                if reached == target or not isinstance(reached, int | float):
                    break
                near, far = (
                    ((number, reached), far) if (reached < target) == (answer < target) else (near, (number, reached))
                )
            if target in self.found:
                return True
        return False

    def _scouted(self) -> Iterable[Place]:
        return self._places[:_MAX_SCOUTED]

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
        return (
            None if ours is None or theirs is None or ours == theirs else ((row, name, theirs), (partner, name, ours))
        )

    def _rewrite(self, place: Place) -> Edits | None:
        row, name = place
        allowed = self._ranges[name]
        number = allowed.fit(self._rng.uniform(allowed.low, allowed.high))
        return None if number is None or number == self._columns[name][row] else ((row, name, number),)

    def _try(self, edits: Edits) -> Answer | None:
        """The result under the edits, or None if there is no sound one. Keeps what it finds."""
        if self._sandbox.exhausted:
            return self._answer
        self._sandbox.write(self._source, edits)
        try:
            result = self._sandbox.value(self._query.sql)
            known = self.found.get(result)
            if result != self._answer and (known is None or len(edits) < len(known)) and self._eligible(result):
                self.found[self._query.answer(self._sandbox)] = edits
        except Rejected:
            return None
        finally:
            self._sandbox.undo(self._source, edits)
        return result
