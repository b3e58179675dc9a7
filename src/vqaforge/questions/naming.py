"""Naming each table so that a reader of the whole article finds it, and no other."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from vqaforge.pages.table import Table

_LONGEST_CAPTION = 70
_LONGEST_HEADING = 90
_SAYS_NOTHING = re.compile(r"key|legend|notes?|references|see also|external links|list of .*|table|sources?\b.*", re.IGNORECASE)


@dataclass(frozen=True)
class Name:
    """A caption or heading, with whatever else it takes to single the table out."""

    label: str
    under: str | None = None  # a heading above it
    column: str | None = None  # a header that its namesakes lack

    @property
    def title(self) -> str:
        """As a chart's title, and as the label of the evidence."""
        return f"{self.under}: {self.label}" if self.under else self.label

    def phrase(self, kind: str, *, brief: bool = False) -> str:
        """As a question puts it: `the "Final" table under "100 metres"`."""
        if kind == "chart":
            return f"the {quoted(self.title)} chart"
        words = f"the {quoted(self.label)}" + ("" if self.label.lower().endswith("table") else " table")
        if self.under:
            words += f" under {quoted(self.under)}"
        return f"{words} that has the column {quoted(self.column)}" if self.column and not brief else words


def quoted(text: str) -> str:
    """In double quotes, with any inside it made single."""
    return '"' + re.sub('["“”]', "'", text) + '"'


def name_tables(tables: Sequence[Table]) -> dict[int, Name]:
    """A name for each table that can be given one, by the table's index."""
    rivals: dict[str, list[Table]] = {}
    for table in tables:
        if any(column.headers for column in table.columns):  # a colour key is not mistaken for the data
            for label in {_fold(table.caption or ""), *map(_fold, table.section[-1:])}:
                rivals.setdefault(label, []).append(table)
    return {table.index: name for table in tables if (name := _name(table, rivals))}


def _name(table: Table, rivals: dict[str, list[Table]]) -> Name | None:
    def namesakes(name: Name) -> list[Table]:
        others = [other for other in rivals.get(_fold(name.label), ()) if other is not table]
        return [other for other in others if name.under is None or name.under in other.section]

    names = list(_candidates(table))
    for name in names:
        if not namesakes(name):
            return name
    for name in names:
        taken = {_fold(header) for other in namesakes(name) for column in other.columns for header in column.headers}
        for column in table.columns:
            if column.headers and len(header := column.headers[-1]) > 2 and _fold(header) not in taken:
                return Name(name.label, name.under, header)
    return None


def _candidates(table: Table) -> Iterator[Name]:
    headings = [heading for heading in table.section if len(heading) <= _LONGEST_HEADING]
    labels: list[tuple[str, list[str]]] = []
    if table.caption and len(table.caption) <= _LONGEST_CAPTION:
        labels.append((table.caption, [h for h in headings if _fold(h) != _fold(table.caption)]))
    if headings and headings[-1] == table.section[-1]:
        labels.append((headings[-1], headings[:-1]))
    labels = [(label, above) for label, above in labels if not _SAYS_NOTHING.fullmatch(label)]
    for label, above in labels:
        if len(label) > 2 or not above:
            yield Name(label)
    for label, above in labels:
        yield from (Name(label, heading) for heading in reversed(above))


def _fold(text: str) -> str:
    return text.casefold().strip(" :.")
