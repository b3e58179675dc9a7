"""A column as a question sees it: its name in SQL, its values, and the doubts about them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from vqaforge.core.numbers import RAISED
from vqaforge.core.table import NUMERIC_TYPES, Cell, Column, Table, Value
from vqaforge.proof.uncertainty import outlying_rows
from vqaforge.questions.display import NumberStyle
from vqaforge.questions.entities import entity_name, folded
from vqaforge.questions.meaning import Meaning
from vqaforge.tables.periods import PERIOD

LONGEST_NAME = 50
_NOT_A_NAME = re.compile(
    r"independents?|ind|others?\b.*|.*\bothers?|none|bye(?: week)?|tb[adc]|n/?a|unknown|vacant|various|unattached"
    r"|free agent|retired|released|non-?partisan|write-ins?|(?:did )?not .*|free transfer|cancell?ed|own goals?"
    r"|no (?!religion)[a-z]+(?: .*)?|non-album.*|(?:him|her)self|host|guest|cameo|voice|[-–—•·].*|of which.*",
    re.IGNORECASE,
)


@dataclass(eq=False)
class Field:
    """A column of a source, without its summary rows. Rows are counted from 0."""

    id: str  # its name in SQL
    place: int  # among the table's columns
    column: Column
    cells: tuple[Cell, ...]
    meaning: Meaning | None = None  # of a column of numbers that can be asked about
    noun: str = ""  # for what a column of names lists

    @cached_property
    def header(self) -> str:
        """The innermost header, in lower case and without units or punctuation."""
        return plain(self.column.headers[-1]) if self.column.headers else ""

    @cached_property
    def is_typed(self) -> bool:
        """Whether the data holds numbers or ISO dates for it, rather than the printed text."""
        return self.column.uniform and self.column.type != "text"

    @cached_property
    def values(self) -> list[Value]:
        """The column as a query sees it, with values of one type or None. Names lose their seedings and marks."""
        values = list(map(self.value_in, self.cells))
        if any(isinstance(value, float) for value in values):
            return [None if value is None else float(value) for value in values]
        return values

    def value_in(self, cell: Cell) -> Value:
        if not self.is_typed:
            if self.column.role in ("key", "category"):
                return entity_name(cell)
            return None if cell.value is None else cell.text or str(cell.value)
        if cell.unread:
            return None
        if self.column.type == "date":
            return None if cell.value == cell.text and not cell.text[:1].isdigit() else cell.value
        return cell.value if isinstance(cell.value, int | float) else None

    @cached_property
    def numbers(self) -> dict[int, float]:
        return {row: value for row, value in enumerate(self.values) if isinstance(value, int | float)}

    @cached_property
    def counts(self) -> Counter[Value]:
        return Counter(value for value in self.values if value is not None)

    @property
    def unique(self) -> bool:
        return len(self.counts) == self.counts.total()

    @cached_property
    def style(self) -> NumberStyle:
        return NumberStyle.of(self.column, [self.cells[row].text for row in self.numbers], list(self.numbers.values()))

    @cached_property
    def unread(self) -> list[int]:
        """The rows that are null in a proof's data, although their cells may hold a value."""
        return [row for row, cell in enumerate(self.cells) if cell.unread and self.is_typed]

    @cached_property
    def blanks(self) -> list[int]:
        """The rows whose cell is empty, or holds only a ditto mark."""
        return [row for row, cell in enumerate(self.cells) if cell.text in ('"', "〃", "″") or cell == Cell("", None)]

    @cached_property
    def merged_rows(self) -> list[int]:
        """The rows whose number may be in a cell that spans several rows, and so be each one's or their sum."""
        if not self.column.merged or self.column.role != "measure":
            return []
        return [row for row, n in self.numbers.items() if n in (self.numbers.get(row - 1), self.numbers.get(row + 1))]

    @cached_property
    def outliers(self) -> list[int]:
        """The rows whose numbers are so far from all the others that they may be misprinted or misread."""
        return outlying_rows(self.numbers) if self.column.role == "measure" else []

    @cached_property
    def has_numbers(self) -> bool:
        """Whether it holds quantities or places in enough rows, and enough different ones, to be asked about."""
        column, numbers = self.column, self.numbers
        sound = column.role in ("measure", "rank") and column.type in NUMERIC_TYPES
        return sound and len(numbers) >= 0.5 * len(self.cells) and len(set(numbers.values())) >= min(3, len(self.cells))

    @cached_property
    def has_periods(self) -> bool:
        """Whether its cells are years or seasons."""
        periods = sum(bool(PERIOD.fullmatch(str(value))) for value in self.counts)
        return self.column.role == "date" and periods >= max(2, 0.8 * len(self.counts))

    @cached_property
    def has_names(self) -> bool:
        """Whether it names things: clubs, people, places, works."""
        if self.column.role not in ("key", "category") or self.column.type != "text" or len(self.counts) < 2:
            return False
        short = sum(len(name := str(n)) <= LONGEST_NAME and "\n" not in name for n in self.counts)
        return short >= 0.75 * len(self.counts) and self.counts.total() >= 0.7 * len(self.cells)


def fields_of(table: Table) -> list[Field]:
    rows = table.data_rows
    places = column_ids(table.columns, rows)
    return [Field(id_, at, table.columns[at], tuple(row[at] for row in rows)) for id_, at in places.items()]


def column_ids(columns: Sequence[Column], rows: Sequence[tuple[Cell, ...]]) -> dict[str, int]:
    """Map each column's name in SQL to its index. Empty columns are left out, as is the second half of a wide one."""
    visible: list[int] = []
    last = None
    for at, (column, cells) in enumerate(zip(columns, zip(*rows, strict=True), strict=False)):
        if (column.headers, cells) != last and any(cell.value is not None and not cell.wide for cell in cells):
            visible.append(at)
            last = column.headers, cells
    return dict(zip(_identifiers([columns[at].name for at in visible]), visible, strict=True))


def _identifiers(names: Sequence[str]) -> list[str]:
    ids: list[str] = []
    for name in names:
        words = re.findall("[a-z0-9]+", folded(name.replace("%", " pct ").replace("#", " no ")))
        base = "_".join(words)[:40] or "column"
        base = f"c_{base}" if base[0].isdigit() or base in ("rowid", "oid") else base
        ids.append(next(id_ for n in range(len(names) + 1) if (id_ := f"{base}_{n + 1}" if n else base) not in ids))
    return ids


def is_name(value: Value) -> bool:
    """Whether a question can call a row by this value, which `Independent`, `Others` and a long note are not."""
    if not isinstance(value, str):
        return value is not None
    return len(value) <= LONGEST_NAME and not re.search('["“”\n]', value) and not _NOT_A_NAME.fullmatch(value)


@lru_cache(maxsize=1 << 14)
def plain(header: str) -> str:
    """Put a header in lower case, and drop its punctuation and whatever stands in brackets."""
    words = re.sub(
        rf"\([^()]*\)|\[[^\[\]]*\]|[.,:*†‡{RAISED}]", " ", header.replace("Nᵒ", "No").replace("'", "").lower()
    )
    return " ".join(words.split())
