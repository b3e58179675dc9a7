"""A column as a question sees it: its values, its name in a sentence, and whether it can be asked about."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from vqaforge.core.table import NUMERIC_TYPES, Cell, Column, Value
from vqaforge.proof.uncertainty import outlying_rows
from vqaforge.questions import lexicon
from vqaforge.questions.display import NumberStyle
from vqaforge.questions.entities import entity_name
from vqaforge.questions.naming import quoted
from vqaforge.tables.header import names_a_rank

LONGEST_NAME = 50
_LONGEST_HEADER = 45
_PLURAL = re.compile(
    r"(?!gross|earnings|sales|[a-z]+ports)(?:[a-z]+ )?[a-z]{2,}[^s\W]s(?: for| against| played| scored| conceded| won)?"
)
_YEAR_OR_DAY = (re.compile("[0-9]{4}"), re.compile("[0-9]{4}-[0-9]{2}-[0-9]{2}"))
_SEASON = re.compile(r"[12][0-9]{3}[-–/][0-9]{2,4}")


@dataclass(eq=False)
class Field:
    """A column of a source, without its summary rows. Rows are counted from 0."""

    id: str  # its name in SQL
    column: Column
    cells: tuple[Cell, ...]
    has_unique_header: bool  # no other column has its headers, so a question can name it
    table_headers: frozenset[str]  # the plain headers of all columns of its table
    meaning: str | None = None  # what an abbreviated header stands for

    @property
    def sql(self) -> str:
        return f'"{self.id}"'

    @cached_property
    def header(self) -> str:
        """The innermost header, in lower case and without units or punctuation. The lexicon is looked up by this."""
        return lexicon.plain(self.column.headers[-1]) if self.column.headers else ""

    @cached_property
    def phrase(self) -> str:
        """The header as a question quotes it: `"GD" (goal difference)`, `"Goals" (under "League")`."""
        *parents, header = self.column.headers or ("",)
        asides = [self.meaning, f"under {quoted(' / '.join(parents))}" if parents else None]
        return quoted(header) + (f" ({', '.join(filter(None, asides))})" if any(asides) else "")

    @cached_property
    def count_noun(self) -> str | None:
        """The plural noun for what the column counts, such as `"Goals"` or `wins ("W")`, or None if it is no count."""
        if not (self.measure and self.measure.additive) or self.style.decimals or self.column.unit:
            return None
        if "(" in self.column.name or not _PLURAL.fullmatch(self.meaning or self.header):
            return None
        return self._spelled_out

    @cached_property
    def value_noun(self) -> str:
        """A singular noun for one of its values: `"Attendance"`, `number of "Goals"`, `"FG%" figure`."""
        if self.count_noun:
            return f"number of {self.count_noun}"
        if self.is_time:
            return self.phrase if re.search("time|length|duration", self.header) else f"{self.phrase} time"
        if (
            self.column.role == "date"
            and self.column.type == "number"
            and not re.search("year|season|date", self.header)
        ):
            return f"{self.phrase} year"
        if self.column.role == "measure" and not lexicon.READS_AS_NOUN.fullmatch(self.meaning or self.header):
            return f"{self.phrase} figure"
        if self.column.role == "rank" and self.header in ("grid", "start", "finish"):
            return f"{self.phrase} position"
        return self._spelled_out

    @property
    def _spelled_out(self) -> str:
        explained = self.meaning and len(self.column.headers) == 1
        return f"{self.meaning} ({quoted(self.column.name)})" if explained else self.phrase

    @cached_property
    def is_time(self) -> bool:
        """Whether it holds elapsed times, with or without minutes."""
        in_seconds = self.column.unit in (None, "s") and "(" not in self.column.name.replace("(s)", "")
        return self.column.type == "duration" or (in_seconds and bool(lexicon.TIMES.fullmatch(self.header)))

    @cached_property
    def is_nameable(self) -> bool:
        """Whether quoting the header tells a reader which column is meant."""
        return self.has_unique_header and 0 < len(self.column.name) <= _LONGEST_HEADER

    @cached_property
    def is_typed(self) -> bool:
        """Whether the data holds numbers or ISO dates for it, rather than the printed text."""
        return self.column.uniform and self.column.type != "text"

    @cached_property
    def values(self) -> list[Value]:
        """The column as a query sees it, with values of one type or None."""
        values = list(map(self.value_in, self.cells))
        if any(isinstance(value, float) for value in values):
            return [None if value is None else float(value) for value in values]
        return values

    def value_in(self, cell: Cell) -> Value:
        """Return the value that a query sees for a cell of this column."""
        if not self.is_typed:
            return None if cell.value is None else cell.text or str(cell.value)
        if cell.unread:
            return None
        if self.column.type == "date":
            return None if cell.value == cell.text and not cell.text[:1].isdigit() else cell.value
        return cell.value if isinstance(cell.value, int | float) else None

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
    def numbers(self) -> dict[int, float]:
        return {row: value for row, value in enumerate(self.values) if isinstance(value, int | float)}

    @cached_property
    def ordinals(self) -> dict[int, float]:
        """The number by which each row is compared. A date is YYYYMMDD here, so that a witness can change it."""
        if self.column.role != "date":
            return self.numbers
        # Beside spans such as `1986–90`, a single year can still be the one to compare others with.
        days = ((row, str(cell.value)) for row, cell in enumerate(self.cells) if not cell.unread)
        return {
            row: int(day.replace("-", ""))
            for row, day in days
            if _YEAR_OR_DAY[self.column.type == "date"].fullmatch(day)
        }

    @cached_property
    def is_complete(self) -> bool:
        """Whether it has no blank or dash that a reader might take for zero. `DNF` is no such blank."""
        return all(cell.value is not None or cell.wide for cell in self.cells)

    @cached_property
    def names(self) -> list[Value]:
        return self.values if self.is_typed else [entity_name(cell) for cell in self.cells]

    @cached_property
    def counts(self) -> Counter[Value]:
        return Counter(name for name in self.names if name is not None)

    @property
    def unique(self) -> bool:
        return len(self.counts) == self.counts.total()

    @cached_property
    def style(self) -> NumberStyle:
        return NumberStyle.of(self.column, [self.cells[row].text for row in self.numbers], list(self.numbers.values()))

    @cached_property
    def _askable_numbers(self) -> bool:
        column, numbers = self.column, self.numbers
        sound = self.is_nameable and column.type in NUMERIC_TYPES and not column.merged
        return sound and len(numbers) >= 0.6 * len(self.cells) and len(set(numbers.values())) >= 3

    @cached_property
    def measure(self) -> lexicon.Measure | None:
        """The kind of quantity, if this is a measure to ask about."""
        if self.column.role != "measure" or not self._askable_numbers:
            return None
        kind = lexicon.measure_of(self.column.headers, self.column.type == "money")
        if kind is None and self.column.plotted:
            kind = lexicon.Measure(lexicon.Scope.ENTITY, False)
        if kind and self.is_time and kind.scope is lexicon.Scope.CONTEST:
            times = sorted(self.numbers.values())
            if times[0] < 0.7 * times[len(times) // 2]:  # the time of someone who stopped half-way
                return None
        # Goals and wins are counted, so with decimals they are an average or a ratio.
        fractional = kind and kind.scope is lexicon.Scope.ALIKE and self.style.decimals > 1
        if kind and (fractional or self.column.type in ("percent", "duration")):
            return kind._replace(additive=False)
        # 12.500 spectators, on an English page, were written by someone who groups digits with points.
        crowd = re.search(r"attendance|crowd|capacity|population$|votes$", self.header) and not self.column.unit
        return None if crowd and self.style.decimals == 3 else kind

    @cached_property
    def is_rank(self) -> bool:
        """Whether it holds ranks, such as finishing places, that can be asked about."""
        said = names_a_rank(self.column.headers) or self.header in ("pl", "p")
        return self.column.role == "rank" and said and self._askable_numbers

    @cached_property
    def is_period(self) -> bool:
        """Whether it holds the year or season that each row is about."""
        if self.column.role != "date" or not self.is_nameable or self.header not in ("year", "season"):
            return False
        known = [name for name in self.names if name is not None]
        return all(isinstance(name, int) or _SEASON.fullmatch(str(name)) for name in known)

    @cached_property
    def is_entities(self) -> bool:
        """Whether it names things: clubs, people, places, works."""
        if self.column.role not in ("key", "category") or self.column.type != "text":
            return False
        if lexicon.NOT_ENTITIES.fullmatch(self.header) or len(self.counts) < 2:
            return False
        short = sum(len(name := str(n)) <= LONGEST_NAME and "\n" not in name for n in self.counts)
        worded = sum(len(str(name)) > 2 for name in self.counts)
        return min(short, worded) >= 0.8 * len(self.counts) and self.counts.total() >= 0.7 * len(self.cells)

    def is_name(self, row: int) -> bool:
        """Whether a question can call the row by this cell."""
        name = self.names[row]
        if not isinstance(name, str):
            return name is not None
        return len(name) <= LONGEST_NAME and not re.search('["“”\n]', name) and not lexicon.NOT_A_NAME.fullmatch(name)
