"""A question's figures, on which changes can be tried."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import product

from vqaforge.core.errors import Rejected
from vqaforge.core.table import Value
from vqaforge.proof.data import Answer, Edit
from vqaforge.proof.query import Query
from vqaforge.proof.sandbox import Sandbox
from vqaforge.proof.witnesses import Edits, ValueRange
from vqaforge.questions.draft import Draft
from vqaforge.questions.field import Field
from vqaforge.questions.twins.changes import Changes, may_change
from vqaforge.questions.views import View

Place = tuple[Field, int]  # a column, and a row of its table
Moves = dict[Place, Value]  # new values
Steps = Mapping[Place, float]  # what to add to numbers


class Figures:
    """The cells that a twin's `views` show. The sandbox holds the data of the original's `draft`."""

    def __init__(self, draft: Draft, sandbox: Sandbox, views: Mapping[str, View]) -> None:
        self.sandbox, self.views, self.query = sandbox, views, Query(draft.sql)
        self.key = self.query.answer(sandbox)
        shown = dict(zip(draft.sources, draft.evidence, strict=True))
        self._rows = {name: one.extract.rows for name, one in shown.items() if one.extract}
        columns = [(name, view, field) for name, view in views.items() for field in view.columns]
        self._values = {
            field: view.side.values(field)
            for _, view, field in columns
            if field.numbers and may_change(field, view.side.source, view.article)
        }
        # The columns whose numbers may become any others. Places are only exchanged, and names never change.
        self.ranges = {
            field: ValueRange.of(values) for field, values in self._values.items() if field.column.role == "measure"
        }
        self.read = {field for name, _, field in columns if field.id in sandbox.reads[name]}
        self.deciding = [
            (field, self._rows[name][row])
            for name, _, field in columns
            for row, column in shown[name].cells
            if column == field.id
        ]
        exact = draft.exact or draft
        pool = {exact.expected, *exact.pool} if exact.pool else set()
        self._offered = {
            (field, row)
            for field in self.read
            if pool <= {*field.numbers.values()}
            for row, number in field.numbers.items()
            if number in pool
        }

    def may_move(self, field: Field) -> bool:
        return field in self._values

    def rows(self, field: Field) -> list[int]:
        """The rows in which a column shows a number, in order. A list that is cut in two is one column still."""
        views = (view for view in self.views.values() if field in view.columns)
        return [row for view in views for row in view.rows if row in field.numbers]

    def is_timed(self, field: Field) -> bool:
        return any(view.is_timed and field in view.columns for view in self.views.values())

    def is_free(self, place: Place) -> bool:
        """Whether a number may drift. One that may be offered as an option must stay in its column."""
        return place not in self._offered

    def size(self, place: Place) -> float:
        """What a change to a number is measured against: the number or, in a column of close ones, their range."""
        field, row = place
        return min(abs(field.numbers[row]), max(field.numbers.values()) - min(field.numbers.values())) or 1

    def steps_of(self, moves: Moves) -> Steps:
        numbers = ((field, row, new) for (field, row), new in moves.items() if field in self.ranges)
        return {(field, row): float(new or 0) - field.numbers[row] for field, row, new in numbers}

    def moved(self, steps: Steps) -> Moves:
        """Add steps to numbers, at their columns' precision. One that would leave its column's range stays."""
        fitted = {
            (field, row): self.ranges[field].fit(field.numbers[row] + step) for (field, row), step in steps.items()
        }
        return {(field, row): field.numbers[row] if new is None else new for (field, row), new in fitted.items()}

    def of_witness(self, name: str, edits: Edits) -> Moves:
        """Put a witness in terms of the table, or return no moves if it changes what must stay."""
        if (view := self.views.get(name)) is None:
            return {}
        rows, fields = self._rows[name], {field.id: field for field in view.columns}
        moves: Moves = {(fields[column], rows[row]): value for row, column, value in edits if column in fields}
        # Where it exchanges two keys, their rows exchange all else instead.
        keys = [(rows[row], value) for row, column, value in edits if column not in fields]
        for (row, key), field in product(keys, view.columns):
            moves[field, view.side.values(view.side.key).index(key)] = view.side.values(field)[row]
        is_allowed = all(
            field in self._values and None not in (value, self._values[field][row])
            for (field, row), value in moves.items()
        )
        return moves if is_allowed else {}

    def changes(self, moves: Moves) -> Changes:
        changes = {field: list(self._values[field]) for field, _ in moves}
        for (field, row), value in moves.items():
            changes[field][row] = value
        return changes

    def gives(self, moves: Moves, target: Answer) -> bool:
        """Whether the query gives a value, and by no tie."""
        return self.result(moves, self.query.sql, tie_free_if=target) == target

    def result(self, moves: Moves, sql: str, tie_free_if: Answer | None = None) -> Answer | None:
        """Run a query on the moved figures. The dear check for ties is made only of the result `tie_free_if`."""
        edits = {name: self._edits(name, moves) for name in self.views}
        for name, own in edits.items():
            self.sandbox.write(name, own)
        try:
            value = self.sandbox.value(sql)
            return self.query.answer(self.sandbox) if value == tie_free_if else value
        except Rejected:
            return None
        finally:
            for name, own in edits.items():
                self.sandbox.undo(name, own)

    def _edits(self, name: str, moves: Moves) -> list[Edit]:
        rows, read = self._rows[name], self.read & {*self.views[name].columns}
        own = ((field, row, value) for (field, row), value in moves.items() if field in read and row in rows)
        return [(rows.index(row), field.id, value) for field, row, value in own if value is not None]
