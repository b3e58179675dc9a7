"""A table with some of its columns changed, as a source like any other."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from copy import copy, deepcopy
from dataclasses import replace
from typing import TypeVar

from vqaforge.core.table import Cell, Value
from vqaforge.questions.algebra import Side
from vqaforge.questions.field import Field
from vqaforge.questions.language import marks_of
from vqaforge.questions.source import Source
from vqaforge.recipe.expressions import whole_words

T = TypeVar("T")
Changes = Mapping[Field, Sequence[Value]]  # each column's new values, by the rows of its table


def may_change(field: Field, source: Source, title: str) -> bool:
    """Whether a column is about nothing of which we never invent figures, such as deaths, crimes or health."""
    table, name = source.table, field.meaning.name if field.meaning else ""
    words = " | ".join([title, table.caption or "", *table.section[-1:], field.column.name, name])
    return not source.is_avoided and not whole_words(source.vocabulary.unaltered).search(words)


class ChangedSources:
    """Makes copies of views and relations that stand on the changed tables."""

    def __init__(self, sides: Iterable[Side], changes: Changes) -> None:
        self._changes = changes
        self._stand_ins: dict[int, object] = {}  # by the id of what they replace, as `deepcopy` takes them
        for source in {side.source: None for side in sides}:
            self._change(source)

    def copy_of(self, holder: T, sides: Iterable[Side]) -> T:
        """Copy something that holds these sides. The copy has the changed sources, columns and values."""
        spelled = (one for side in sides for one in side.spellings.items() if one[0] in self._changes)
        return deepcopy(holder, self._stand_ins | {id(names): self._changes[field] for field, names in spelled})

    def _change(self, source: Source) -> None:
        fields = {one: self._field(one, source) if one in self._changes else one for one in source.fields}
        changed = copy(source)
        changed.fields, changed.quantities = list(fields.values()), [fields[one] for one in source.quantities]
        self._stand_ins |= {id(source): changed, **{id(old): new for old, new in fields.items()}}

    def _field(self, field: Field, source: Source) -> Field:
        """Print every number afresh, so that no mark or spelling tells a changed one from the others."""
        style = field.style.with_marks(marks_of(source))

        def cell(old: Cell, value: Value) -> Cell:
            return old if value is None else Cell(style.show(value), value)

        return replace(field, cells=tuple(map(cell, field.cells, self._changes[field])))
