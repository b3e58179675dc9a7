"""Naming each table so that a reader of the whole article finds it, and no other."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from vqaforge.core.table import Table
from vqaforge.questions.documents.origin import Origin
from vqaforge.questions.parts import own_part, qualifiers_of

_LONGEST_CAPTION = 70
_LONGEST_CHART_TITLE = 120  # a chart is found by its title alone
_MOST_NAMESAKES = 200
_LONGEST_HEADING = 90
_SAYS_NOTHING = re.compile(
    r"key|legend|notes?|references|see also|external links|list of .*(?:,| with ).*|table|sources?\b.*|see .*",
    re.IGNORECASE,
)
_NEEDS_CONTEXT = re.compile(
    r".{1,2}|[\d\W]+s?|in|out|total|overall|men|women|others?|summary|season|current"
    r"|wins|titles|runners?-ups?"
    r"|january|february|march|april|may|june|july|august|september|october|november|december|group \w|pool \w",
    re.IGNORECASE,
)
_LEGEND = re.compile(r"colou?r|key|legend|symbol|bold", re.IGNORECASE)
_LINKS = re.compile(r"(?i)\b(?:(?:view|watch|talk|edit|discuss|[vted])\b(?: ?[·•] ?| |$)){2,}")
_TALLY = re.compile(r"(?:: ?| \()\d{1,3}(?:[-–]\d{1,3}\b.*|\)| \(.*| (?:titles?|finals?)\b.*)$")


@dataclass(frozen=True)
class TableName:
    """How a question refers to a table: by a caption or heading, and whatever else singles it out."""

    label: str
    under: str | None = None  # a heading above it
    column: str | None = None  # a header that its namesakes lack
    leading: bool = False  # that header is the table's first, and so reads as a title
    is_unique: bool = True  # False if a reader could take another table for it, in spite of all that
    part: str = ""  # the part of the article's subject that its heading names, such as `Group A`
    qualifier: str | None = ""  # what a wording must say to tell it from its lookalikes; None if nothing does
    origin: Origin | None = None  # of a table in a user's document

    @property
    def title(self) -> str:
        """The name as a chart's title, and as the label of the evidence."""
        return f"{self.under}: {self.label}" if self.under else self.label

    def phrase(self, kind: str) -> str:
        """Write the name as a question puts it: `the "Final" table under "100 metres"`."""
        if kind == "chart":
            return (
                f"the chart titled {quoted(self.title)}" if _is_table(self.title) else f"the {quoted(self.title)} chart"
            )
        words = f"the {quoted(self.label)}" + ("" if _is_table(self.label) else " table")
        if self.under:
            words += f" under {quoted(self.under)}"
        if self.column:
            words += (
                f" headed {quoted(self.column)}"
                if self.leading
                else f" (the one with the column {quoted(self.column)})"
            )
        return words


def quoted(text: str) -> str:
    """Put a text in double quotes, and make any quotes inside it single."""
    return '"' + re.sub('["“”]', "'", text) + '"'


def name_tables(tables: Sequence[Table], title: str) -> dict[int, TableName]:
    """Name each table, by its index. One that nothing singles out goes by its heading, or by the article's title."""
    with_data = list(filter(_holds_data, tables))
    rivals: dict[str, list[Table]] = {}
    for table in with_data:
        headings = () if _is_titled_chart(table) else table.section
        for label in {_fold(shortened(text)) for text in (table.caption or "", *headings)}:
            rivals.setdefault(label, []).append(table)
    names, qualifiers = {}, qualifiers_of(with_data)
    for table in tables:
        labels = [shortened(label) for label in (table.caption or "", *table.section[-1:]) if label]
        short = next((label for label in labels if len(label) <= _LONGEST_HEADING), title)
        name = (_holds_data(table) and _name(table, rivals)) or TableName(short, is_unique=False)
        names[table.index] = replace(name, part=own_part(table), qualifier=qualifiers.get(table.index))
    return names


def _holds_data(table: Table) -> bool:
    """Whether a table holds data. A colour key or a one-line summary neither gets a name nor competes for one."""
    headers = [column.name for column in table.columns if column.headers or table.form != "table"]
    if len(table.rows) < 2 or len(table.columns) < 2 or not headers:
        return False
    return not _LEGEND.fullmatch(headers[0]) or any(column.role == "measure" for column in table.columns)


def _name(table: Table, rivals: dict[str, list[Table]]) -> TableName | None:
    def namesakes(name: TableName) -> list[Table]:
        others = [o for o in rivals.get(_fold(name.label), ()) if o is not table and _is_rival(o, table, name.label)]
        return [other for other in others if name.under is None or name.under in map(shortened, other.section)]

    names = [name for name in _candidates(table) if len(rivals.get(_fold(name.label), ())) <= _MOST_NAMESAKES]
    for name in names:
        if not namesakes(name):
            return name
    for name in names:
        taken = {_fold(header) for other in namesakes(name) for column in other.columns for header in column.headers}
        for column in sorted(table.columns, key=lambda column: column.role != "key"):
            if column.headers and len(header := column.headers[-1]) > 2 and _fold(header) not in taken:
                return TableName(name.label, name.under, header, column is table.columns[0] and " " in header)
    return None


def _is_rival(other: Table, table: Table, label: str) -> bool:
    """Whether a reader could take `other` for the table called `label`. One in a subsection must also look like it."""
    if _fold(label) in {_fold(shortened(text)) for text in (other.caption or "", *other.section[-1:])}:
        return True
    headers = {column.name for column in table.columns}
    return sum(column.name in headers for column in other.columns) * 2 >= len(table.columns)


def _candidates(table: Table) -> Iterator[TableName]:
    section, caption = list(map(shortened, table.section)), shortened(table.caption or "")
    headings = [heading for heading in section if len(heading) <= _LONGEST_HEADING]
    labels: list[tuple[str, list[str]]] = []
    if 0 < len(caption) <= (_LONGEST_CAPTION if table.form == "table" else _LONGEST_CHART_TITLE):
        labels.append((caption, [heading for heading in headings if _fold(heading) != _fold(caption)]))
    if headings and headings[-1] == section[-1] and not _is_titled_chart(table):
        labels.append((headings[-1], headings[:-1]))
    labels = [(label, above) for label, above in labels if not _SAYS_NOTHING.fullmatch(label)]
    for label, above in labels:
        if not above or not _NEEDS_CONTEXT.fullmatch(label):
            yield TableName(label)
    for label, above in labels:
        yield from (TableName(label, heading) for heading in reversed(above))


def _is_titled_chart(table: Table) -> bool:
    """Whether this is a chart with a title. It goes by that, and leaves the heading to a table beside it."""
    return table.form != "table" and 0 < len(table.caption or "") <= _LONGEST_CHART_TITLE


def _is_table(label: str) -> bool:
    return label.lower().endswith("table")


def shortened(label: str) -> str:
    """Drop a template's links, and the tally that editors add: `October: 6–5 (Home: 4–2)` is `October`."""
    return _TALLY.sub("", _LINKS.sub("", label)).strip(": ") or label


def _fold(text: str) -> str:
    return text.casefold().strip(" :.")
