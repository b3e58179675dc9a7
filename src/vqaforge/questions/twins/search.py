"""Searching for figures under which a query gives another of its options, and in which nothing stands out.

A witness shows which cells move the answer. Its edit is made as small as will do, and is spread along a line or over
the other shares of a whole. Columns that go with the edited one follow it, and then all the numbers move a little.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import pairwise, product
from operator import itemgetter
from random import Random
from statistics import StatisticsError, linear_regression, median

from vqaforge.core.errors import Rejected
from vqaforge.core.table import Value
from vqaforge.proof.data import LETTERS, Answer, Proof
from vqaforge.proof.long_search import LongSearch
from vqaforge.proof.query import Query
from vqaforge.proof.sandbox import Sandbox
from vqaforge.proof.witnesses import Edits, ValueRange
from vqaforge.questions.draft import Draft
from vqaforge.questions.field import Field
from vqaforge.questions.twins.changes import Changes, may_change
from vqaforge.questions.twins.looks import Looks, is_shares
from vqaforge.questions.views import View

Moves = dict[tuple[Field, int], Value]  # new values, by column and row of the table
_ODDEST = 0.5
_HALVINGS = 7
_LEADS = (0.2, 0.6)  # of the least edit that would do
_WIDTHS = (0, 1, 2, 4)  # periods over which an edit is spread
_MOST_SWAPS = 150
_NOISE = (0.03, 0.15)  # the least and the most, as a share of a value or of its column's range


class FigureSearch:
    """`views` show what the twins will. The sandbox holds the data of the original's `draft`."""

    def __init__(self, proof: Proof, sandbox: Sandbox, views: Mapping[str, View], draft: Draft, rng: Random) -> None:
        self._proof, self._sandbox, self._views, self._rng = proof, sandbox, views, rng
        shown = dict(zip(draft.sources, draft.evidence, strict=True))
        self._rows = {name: one.extract.rows for name, one in shown.items() if one.extract}
        self._deciding = {
            (field, self._rows[name][row])
            for name, view in views.items()
            for field, (row, column) in product(view.columns, shown[name].cells)
            if field.id == column
        }
        self._query, self._looks = Query(proof.sql), Looks(list(views.values()))
        self._key = self._query.answer(sandbox)
        self._values = {
            field: view.side.values(field)
            for view in views.values()
            for field in view.columns
            if may_change(field, view.side.source, view.article)
        }
        self._read = {one for name, view in views.items() for one in view.columns if one.id in sandbox.reads[name]}
        exact = draft.exact or draft
        self._pool = {exact.expected, *(exact.pool or ())}
        self._offered = {one for one in self._read if exact.pool and self._pool <= {*one.numbers.values()}}
        self._ranges = {
            field: ValueRange.of(values)
            for field, values in self._values.items()
            if field.numbers and field.column.role == "measure"
        }

    @property
    def may_change(self) -> bool:
        return bool(self._read & self._values.keys())

    def figures_for(self, target: Answer) -> Iterator[Changes]:
        """Yield figures under which the query gives a value, the least conspicuous first."""
        seen: list[Moves] = []
        for witnesses in (self._known(target), self._further(target)):
            found = [one for witness in witnesses for one in self._softened(self._moves(*witness), target)]
            scored = sorted(((self._cost(moves), moves) for moves in found), key=itemgetter(0))
            waiting = [moves for cost, moves in scored if cost < math.inf]
            while waiting:
                if (moves := waiting.pop(0)) not in seen:
                    seen.append(moves)
                    yield self._changes(self._with_noise(moves, target))
                    # What fails for one edit of a cell tends to fail for the next, so other cells go first.
                    waiting.sort(key=moves.keys().isdisjoint, reverse=True)

    def other_keys(self) -> list[Answer]:
        """List the results that some edit gives."""
        return list(dict.fromkeys(value for search in self._searches.values() for value in search.witnesses))

    @cached_property
    def _searches(self) -> dict[str, LongSearch]:
        searches = {
            name: LongSearch(self._sandbox, self._query, name, self._key, lambda _: True, self._rng)
            for name in self._views
        }
        return {name: search for name, search in searches.items() if search.explore()}

    def _known(self, target: Answer) -> Iterator[tuple[str, Edits]]:
        proof = self._proof
        yield from (
            (one.source, one.edits) for one in proof.witnesses if proof.values[LETTERS.index(one.option)] == target
        )
        yield from self._swaps(target)

    def _cost(self, moves: Moves) -> float:
        changes = self._changes(moves)
        if not self._looks.is_sound(changes) or (oddness := self._looks.oddness(changes)) > _ODDEST:
            return math.inf
        moves_names = any(isinstance(value, str) for value in moves.values())
        return oddness + 0.2 * self._looks.size(changes) + 0.3 * moves_names

    def _swaps(self, target: Answer) -> Iterator[tuple[str, Edits]]:
        """Exchange two rows' values, which shows no number that the page lacks. The ends of a column matter most."""
        for name, data in self._sandbox.sources.items():
            for column in (
                (one.id for one in self._views[name].columns if one in self._read and one.numbers)
                if name in self._views
                else ()
            ):
                values = data.column(column)
                ranked = sorted(
                    (row for row, value in enumerate(values) if value is not None), key=lambda row: values[row] or 0
                )
                pivots = [row for row in ranked if values[row] in (self._key, target)] + ranked[:1] + ranked[-1:]
                for i, j in list(product(dict.fromkeys(pivots), ranked))[:_MOST_SWAPS]:
                    edits = ((i, column, values[j] or 0), (j, column, values[i] or 0))
                    if values[i] != values[j] and self._gives(self._moves(name, edits), target):
                        yield name, edits

    def _further(self, target: Answer) -> Iterator[tuple[str, Edits]]:
        """Look for other witnesses than the proof's."""
        for name, search in self._searches.items():
            if not search.aim(target):
                search.deepen([target])
                search.solve([target])
            if target in search.witnesses:
                yield name, search.witnesses[target]

    def _moves(self, name: str, edits: Edits) -> Moves:
        """Put a witness in terms of the table. Where it exchanges two keys, their rows exchange all else instead."""
        if (view := self._views.get(name)) is None:
            return {}
        rows, fields = self._rows[name], {field.id: field for field in view.columns}
        moves: Moves = {(fields[column], rows[row]): value for row, column, value in edits if column in fields}
        keys = view.side.values(view.side.key)
        for row, key in ((rows[row], value) for row, column, value in edits if column not in fields):
            for field in fields.values():
                moves[field, keys.index(key)] = moves.get((field, row), view.side.values(field)[row])
        is_allowed = all(
            field in self._values and value is not None and self._values[field][row] is not None
            for (field, row), value in moves.items()
        )
        return moves if is_allowed else {}

    def _softened(self, moves: Moves, target: Answer) -> Iterator[Moves]:
        """Yield forms of a witness that still give the target: with its edits made smaller, or spread out."""
        is_timed = any(view.is_timed and field in view.columns for view in self._views.values() for field, _ in moves)
        if moves and self._gives(moves, target):
            for smaller, width in product(self._smaller(moves, target), _WIDTHS[: len(_WIDTHS) if is_timed else 1]):
                if self._gives(spread := self._spread(smaller, width), target):
                    yield self._with_followers(spread)

    def _smaller(self, moves: Moves, target: Answer) -> list[Moves]:
        """Take back as much of each edit as can be spared, but for some lead, since the least would win by a hair."""
        least = dict(moves)
        steps = {
            (one, row): float(new or 0) - one.numbers[row] for (one, row), new in moves.items() if one in self._ranges
        }
        parts = dict.fromkeys(steps, 1.0)
        for (field, row), step in steps.items():
            for halving in range(1, _HALVINGS + 1):
                number = self._fitted(field, row, field.numbers[row] + (parts[field, row] - 0.5**halving) * step)
                if self._gives(tried := least | {(field, row): number}, target):
                    least, parts[field, row] = tried, parts[field, row] - 0.5**halving
        forms = [moves]
        for lead in _LEADS:
            more = {place: min(1, part + min(lead * part + lead / 20, (1 - part) / 2)) for place, part in parts.items()}
            form = moves | {
                (one, row): self._fitted(one, row, one.numbers[row] + part * steps[one, row])
                for (one, row), part in more.items()
                if part < 1
            }
            forms += [form] * (form not in forms)
        return forms

    def _spread(self, moves: Moves, width: int) -> Moves:
        """Let the periods near an edit move with it, or the other shares of a whole make up for it."""
        spread: Moves = {}
        for field in {field: None for field, _ in moves if field in self._ranges}:
            steps = {row: float(new or 0) - field.numbers[row] for (one, row), new in moves.items() if one is field}
            rows = [row for view in self._views.values() if field in view.columns for row in view.rows]
            others = [row for row in rows if row not in steps and self._is_free(field, row)]
            shifts = dict.fromkeys(others, 0.0)
            for row, edited in product(others, steps) if width else ():
                shifts[row] += steps[edited] * math.exp(-(((rows.index(row) - rows.index(edited)) / width) ** 2) / 2)
            idle = [row for row in others if (field, row) not in self._deciding]
            if is_shares(field) and (rest := sum(field.numbers[row] for row in idle)):
                shifts = {row: -sum(steps.values()) * field.numbers[row] / rest for row in idle}
            spread |= {
                (field, row): self._fitted(field, row, field.numbers[row] + step)
                for row, step in shifts.items()
                if step
            }
        return spread | moves

    def _with_followers(self, moves: Moves) -> Moves:
        """Move the columns that are not needed as far as they usually go with the edited ones."""
        followed = dict(moves)
        for view, ((field, row), new) in product(self._views.values(), moves.items()):
            for other in view.columns if field in view.columns and row in view.rows and row in field.numbers else ():
                if other in self._ranges and other not in self._read:
                    step = _slope(field, other) * (float(new or 0) - field.numbers[row])
                    followed[other, row] = self._fitted(other, row, other.numbers[row] + step)
        return followed

    def _with_noise(self, moves: Moves, target: Answer) -> Moves:
        """Move the other numbers about as much as the edited ones, as far as the answer and the table's rules allow."""
        edits = (
            abs(float(new or 0) - one.numbers[row]) / self._size(one, row)
            for (one, row), new in moves.items()
            if one in self._ranges
        )
        share = min(max(0.6 * max(edits, default=0), _NOISE[0]), _NOISE[1])
        noise: Moves = {}
        for view in self._views.values():
            for field in (one for one in view.columns if one in self._ranges):
                rows = [row for row in view.rows if row in field.numbers and (field, row) not in moves]
                drift = self._drift(view, field, share)
                steps = {row: drift[row] for row in rows if self._is_free(field, row)}
                weight = sum(field.numbers[row] for row in steps)
                surplus = sum(steps.values()) / weight if weight and is_shares(field) else 0
                noise |= {
                    (field, row): self._fitted(field, row, field.numbers[row] * (1 - surplus) + step)
                    for row, step in steps.items()
                }
        waiting = [list(noise.items())]
        while waiting:
            some = waiting.pop()
            if self._gives(tried := moves | dict(some), target) and self._looks.is_sound(self._changes(tried)):
                moves = tried
            elif len(some) > 1:
                waiting += [some[: len(some) // 2], some[len(some) // 2 :]]
        return moves

    def _drift(self, view: View, field: Field, share: float) -> dict[int, float]:
        """Draw a step for each row. Along a line, most of it is a slow wave, so that a smooth line stays smooth."""
        allowed, rng, rows = self._ranges[field], self._rng, [row for row in view.rows if row in field.numbers]
        unit = allowed.step if allowed.decimals is None else 10**-allowed.decimals
        steps, (period, phase) = {}, (rng.uniform(0.4, 1) * len(rows), rng.uniform(0, math.tau))
        for at, row in enumerate(rows):
            size, wave = share * self._size(field, row), 0.0
            if view.is_timed and len(rows) > 2:
                wave = size * math.sin(phase + math.tau * at / period)
                size = min(size, 0.2 * median(abs(later - earlier) for earlier, later in pairwise(view.numbers(field))))
            is_tiny = abs(field.numbers[row]) <= 2 * unit
            steps[row] = 0 if is_tiny else wave + rng.gauss(0, max(size, 0.6 * unit))
        return steps

    def _size(self, field: Field, row: int) -> float:
        """What a change to a number is measured against: the number or, in a column of close ones, their range."""
        allowed = self._ranges[field]
        return min(abs(field.numbers[row]), (allowed.high - allowed.low) / 1.5) or 1

    def _is_free(self, field: Field, row: int) -> bool:
        """Whether a number may drift. One that may be offered as an option must stay in its column."""
        return row in field.numbers and not (field in self._offered and field.numbers[row] in self._pool)

    def _fitted(self, field: Field, row: int, number: float) -> Value:
        fitted = self._ranges[field].fit(number)
        return field.numbers[row] if fitted is None else fitted

    def _changes(self, moves: Moves) -> Changes:
        changes = {field: list(self._values[field]) for field, _ in moves}
        for (field, row), value in moves.items():
            changes[field][row] = value
        return changes

    def _gives(self, moves: Moves, target: Answer) -> bool:
        edits = {
            name: [
                (self._rows[name].index(row), field.id, value or 0)
                for (field, row), value in moves.items()
                if field in self._read and field in view.columns and row in self._rows[name]
            ]
            for name, view in self._views.items()
        }
        for name, own in edits.items():
            self._sandbox.write(name, own)
        try:
            return self._sandbox.value(self._query.sql) == target == self._query.answer(self._sandbox)
        except Rejected:
            return False
        finally:
            for name, own in edits.items():
                self._sandbox.undo(name, own)


def _slope(field: Field, other: Field) -> float:
    rows = list(field.numbers.keys() & other.numbers.keys())
    try:
        return linear_regression([field.numbers[row] for row in rows], [other.numbers[row] for row in rows]).slope
    except StatisticsError:
        return 0
