"""Searching for the least conspicuous figures under which a query gives another value."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from itertools import chain, islice, product
from random import Random

from vqaforge.proof.data import LETTERS, Answer, Proof
from vqaforge.proof.long_search import LongSearch
from vqaforge.questions.twins.blending import decoys, noise, spread, with_followers
from vqaforge.questions.twins.changes import Changes
from vqaforge.questions.twins.figures import Figures, Moves, Place
from vqaforge.questions.twins.looks import Looks

_ODDEST = 0.5
_LEADS = (0.2, 0.6)  # of the least edit that would do
_WIDTHS = (0, 1, 2, 4)  # periods over which an edit is spread
_MOST_SWAPS = 150
_NUDGE = 0.1  # of a number's size


class FigureSearch:
    def __init__(self, figures: Figures, proof: Proof, rng: Random) -> None:
        self._figures, self._proof, self._rng = figures, proof, rng
        self._looks = Looks(list(figures.views.values()))

    def figures_for(self, target: Answer) -> Iterator[Changes]:
        """Yield figures under which the query gives a value, the least conspicuous first."""
        seen: list[Moves] = []
        at_hand = chain(self._witnessed(target), self._swaps(target), self._shared_out(target))
        for edits in (at_hand, self._searched(target)):
            costs = [(self._cost(form), form) for moves in edits for form in self._forms(moves, target)]
            waiting = [moves for cost, moves in sorted(costs, key=lambda one: one[0]) if cost < math.inf]
            while waiting:
                if (moves := waiting.pop(0)) not in seen:
                    seen.append(moves)
                    yield self._figures.changes(self._disguised(moves, target))
                    # What fails for one edit of a cell tends to fail for the next, so other cells go first.
                    waiting.sort(key=moves.keys().isdisjoint, reverse=True)

    def other_keys(self) -> list[Answer]:
        """List the results that some edit gives."""
        return list(dict.fromkeys(value for search in self._searches.values() for value in search.witnesses))

    def _witnessed(self, target: Answer) -> Iterator[Moves]:
        for witness in self._proof.witnesses:
            if self._proof.values[LETTERS.index(witness.option)] == target:
                yield self._figures.of_witness(witness.source, witness.edits)

    def _swaps(self, target: Answer) -> Iterator[Moves]:
        """Exchange a deciding number with another of its column, which shows no number that the page lacks."""
        figures = self._figures
        places = [(field, row) for field, row in figures.deciding if figures.may_move(field) and row in field.numbers]
        swaps: Iterator[Moves] = (
            {(f, i): f.numbers[j], (f, j): f.numbers[i]} for f, i in places for j in figures.rows(f)
        )
        return (swap for swap in islice(swaps, _MOST_SWAPS) if figures.gives(swap, target))

    def _shared_out(self, target: Answer) -> Iterator[Moves]:
        """Reach a number that is worked out by moving all its terms a little, rather than one of them far."""
        figures, key = self._figures, self._figures.key
        if isinstance(target, str) or isinstance(key, str):
            return

        def progress(moves: Moves) -> float:
            result = figures.result(moves, figures.query.unrounded)
            return (result - key) / (target - key) if isinstance(result, int | float) else math.inf

        def effect(place: Place) -> float:
            return progress({place: place[0].numbers[place[1]] + _NUDGE * figures.size(place)}) - progress({})

        terms = (place for place in figures.deciding if place[0] in figures.ranges and figures.is_free(place))
        ways = {
            place: math.copysign(figures.size(place), way)
            for place in terms
            if 0 < abs(way := effect(place)) < math.inf
        }

        def exactly(part: float) -> Moves:
            return {(field, row): field.numbers[row] + part * step for (field, row), step in ways.items()}

        part = _least(lambda part: progress(exactly(part)) >= 1, halvings=24)
        near = figures.moved({place: part * step for place, step in ways.items()})
        for (field, row), by in product(ways if len(ways) > 1 else (), (0, 1, -1, 2, -2)):  # to make up for rounding
            step = part * ways[field, row] + by * figures.ranges[field].unit
            if figures.gives(moves := near | figures.moved({(field, row): step}), target):
                yield moves
                return

    def _searched(self, target: Answer) -> Iterator[Moves]:
        """Look for other witnesses than the proof's."""
        for name, search in self._searches.items():
            if not search.aim(target):
                search.deepen([target])
                search.solve([target])
            if target in search.witnesses:
                yield self._figures.of_witness(name, search.witnesses[target])

    @cached_property
    def _searches(self) -> dict[str, LongSearch]:
        figures = self._figures
        searches = {
            name: LongSearch(figures.sandbox, figures.query, name, figures.key, lambda _: True, self._rng)
            for name in figures.views
        }
        return {name: search for name, search in searches.items() if search.explore()}

    def _forms(self, moves: Moves, target: Answer) -> Iterator[Moves]:
        """Yield forms of an edit that still give the target: as it is, made smaller, and spread out."""
        figures = self._figures
        widths = _WIDTHS if any(figures.is_timed(field) for field, _ in moves) else (0,)
        if moves and figures.gives(moves, target):
            for smaller, width in product(self._smaller(moves, target), widths):
                if figures.gives(form := spread(figures, smaller, width), target):
                    yield with_followers(figures, form)

    def _smaller(self, moves: Moves, target: Answer) -> list[Moves]:
        """Take back as much of each edit as can be spared, but for some lead, since the least would win by a hair."""
        figures, least, parts = self._figures, dict(moves), dict[Place, float]()
        steps = figures.steps_of(moves)

        def will_do(place: Place, part: float) -> bool:
            return figures.gives(least | figures.moved({place: part * steps[place]}), target)

        for place in steps:
            if (part := _least(partial(will_do, place), halvings=7)) < 1:
                parts[place] = part
                least |= figures.moved({place: part * steps[place]})
        forms = [moves]
        for lead in _LEADS:
            more = {place: part + min(lead * (part + 0.05), (1 - part) / 2) for place, part in parts.items()}
            form = moves | figures.moved({place: part * steps[place] for place, part in more.items()})
            forms += [form] * (form not in forms)
        return forms

    def _cost(self, moves: Moves) -> float:
        figures, changes = self._figures, self._figures.changes(moves)
        if not self._looks.is_sound(changes) or (oddness := self._looks.oddness(changes)) > _ODDEST:
            return math.inf
        # An exchange of places counts as a large change.
        sizes = [
            abs(step) / figures.size(place)
            for place, step in figures.steps_of(moves).items()
            if place[0] in figures.read
        ]
        return oddness + min(1, max(sizes, default=0.5))

    def _disguised(self, moves: Moves, target: Answer) -> Moves:
        """Add decoys and noise, as far as the answer and the table's rules allow."""
        figures, looks = self._figures, self._looks

        def will_do(tried: Moves) -> bool:
            return figures.gives(tried, target) and looks.is_sound(figures.changes(tried))

        waiting = [list(noise(figures, moves, self._rng).items())]
        for decoy in list(decoys(figures, moves, self._rng)):
            if will_do(decoy | moves) and looks.oddness(figures.changes(decoy | moves)) <= _ODDEST:
                moves = decoy | moves
        while waiting:
            some = waiting.pop()
            if will_do(dict(some) | moves):
                moves = dict(some) | moves
            elif len(some) > 1:
                waiting += [some[: len(some) // 2], some[len(some) // 2 :]]
        return moves


def _least(is_enough: Callable[[float], bool], halvings: int) -> float:
    """Find the least part of a whole that is enough, by halving. It is 1 if no smaller one is."""
    part = 1.0
    for halving in range(1, halvings + 1):
        part -= 0.5**halving * is_enough(part - 0.5**halving)
    return part
