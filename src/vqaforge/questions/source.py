"""A table as a source of questions: which of its columns can be asked about, and how."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from vqaforge.pages.roles import names_a_rank
from vqaforge.pages.table import NUMERIC_TYPES, Cell, Column, Table, Value
from vqaforge.questions import lexicon
from vqaforge.questions.display import Style
from vqaforge.questions.entities import entity_name, folded
from vqaforge.questions.naming import Name, quoted
from vqaforge.questions.proof.data import Data

LONGEST_NAME = 50
_LONGEST_HEADER = 45
_SEASON = re.compile(r"[12][0-9]{3}[-–/][0-9]{2,4}")


@dataclass(eq=False)
class Field:
    """A column, over the rows that are entities."""

    id: str  # its name in SQL
    column: Column
    cells: tuple[Cell, ...]
    distinct: bool  # no other column has its headers, so a question can name it

    @property
    def sql(self) -> str:
        """Its identifier, quoted."""
        return f'"{self.id}"'

    @cached_property
    def header(self) -> str:
        """The innermost header, plain."""
        return lexicon.plain(self.column.headers[-1]) if self.column.headers else ""

    @cached_property
    def phrase(self) -> str:
        """As a question quotes it."""
        words, expansion = quoted(self.column.name), self.column.expansion
        return f"{words} ({expansion.lower()})" if expansion and 3 < len(expansion) <= 30 else words

    @cached_property
    def figure(self) -> str:
        """As a singular noun: `"Attendance"`, but `"Pts" figure`."""
        if self.is_time:
            return self.phrase if re.search("time|length|duration", self.header) else f"{self.phrase} time"
        if self.column.role == "date" and self.numbers and not re.search("year|season|date", self.header):
            return f"{self.phrase} year"
        reads_well = self.column.role != "measure" or lexicon.READS_AS_NOUN.fullmatch(self.header)
        return self.phrase if reads_well else f"{self.phrase} figure"

    @cached_property
    def is_time(self) -> bool:
        """Whether it holds elapsed times, with or without minutes."""
        return self.column.type == "duration" or bool(lexicon.TIMES.fullmatch(self.header))

    @cached_property
    def nameable(self) -> bool:
        """Whether quoting the header tells a reader which column is meant."""
        return self.distinct and 0 < len(self.column.name) <= _LONGEST_HEADER

    @cached_property
    def typed(self) -> bool:
        """Whether the data holds numbers or ISO dates for it, rather than the printed text."""
        return self.column.uniform and self.column.type != "text"

    @cached_property
    def values(self) -> list[Value]:
        """The column in a proof's data: one type, or null."""
        if not self.typed:
            return [None if cell.value is None else cell.text or str(cell.value) for cell in self.cells]
        if self.column.type == "date":
            return [None if cell.value == cell.text and not cell.text[:1].isdigit() else cell.value for cell in self.cells]
        numbers = [cell.value if isinstance(cell.value, int | float) else None for cell in self.cells]
        whole = all(number is None or isinstance(number, int) for number in numbers)
        return [number if whole or number is None else float(number) for number in numbers]

    @cached_property
    def numbers(self) -> dict[int, float]:
        """The number in each row that has one."""
        return {row: value for row, value in enumerate(self.values) if isinstance(value, int | float)}

    @cached_property
    def complete(self) -> bool:
        """No blank or dash that a reader might take for zero. `DNF` is no such blank."""
        return all(cell.value is not None or cell.wide for cell in self.cells)

    @cached_property
    def names(self) -> list[Value]:
        """The entity that each row names."""
        return self.values if self.typed else [entity_name(cell) for cell in self.cells]

    @cached_property
    def counts(self) -> Counter[Value]:
        """How many rows name each entity."""
        return Counter(name for name in self.names if name is not None)

    @property
    def unique(self) -> bool:
        """Whether no entity is named twice."""
        return len(self.counts) == self.counts.total()

    @cached_property
    def style(self) -> Style:
        """How its numbers are printed."""
        return Style.of(self.column, [self.cells[row].text for row in self.numbers], list(self.numbers.values()))

    @cached_property
    def _askable_numbers(self) -> bool:
        column, numbers = self.column, self.numbers
        sound = self.nameable and column.type in NUMERIC_TYPES and not column.merged
        return sound and len(numbers) >= 0.6 * len(self.cells) and len(set(numbers.values())) >= 3

    @cached_property
    def measure(self) -> lexicon.Measure | None:
        """The kind of quantity, if this is a measure to ask about."""
        if self.column.role != "measure" or not self._askable_numbers:
            return None
        kind = lexicon.measure_of(self.column.headers, self.column.type == "money")
        if kind and self.is_time and kind.scope is lexicon.Scope.CONTEST:
            times = sorted(self.numbers.values())
            if times[0] < 0.7 * times[len(times) // 2]:  # the time of someone who stopped half-way
                return None
        if kind and self.column.type in ("percent", "duration"):
            return kind._replace(additive=False)
        # 12.500 spectators, on an English page, were written by someone who groups digits with points.
        crowd = re.search(r"attendance|crowd|capacity|population$|votes$", self.header) and not self.column.unit
        return None if crowd and self.style.decimals == 3 else kind

    @cached_property
    def is_rank(self) -> bool:
        """Whether it holds places to ask about."""
        said = names_a_rank(self.column.headers) or self.header in ("pl", "p")
        return self.column.role == "rank" and said and self._askable_numbers

    @cached_property
    def is_period(self) -> bool:
        """Whether it holds the year or season that each row is about."""
        if self.column.role != "date" or not self.nameable or self.header not in ("year", "season"):
            return False
        known = [name for name in self.names if name is not None]
        return all(isinstance(name, int) or _SEASON.fullmatch(str(name)) for name in known)

    @cached_property
    def is_entities(self) -> bool:
        """Whether it names things: clubs, people, places, works."""
        if self.column.role not in ("key", "category") or self.column.type != "text":
            return False
        if lexicon.NOT_ENTITIES.search(self.header) or len(self.counts) < 2:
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


class Source:
    """A named table, ready to be asked about."""

    def __init__(self, table: Table, name: Name) -> None:
        self.table, self.name = table, name
        rows = table.data_rows
        self.size = len(rows)
        columns = _visible_columns(table.columns, rows)
        headers = Counter(column.name.casefold() for column, _ in columns)
        ids = _identifiers([column.name for column, _ in columns])
        self.fields = [
            Field(id_, column, cells, headers[column.name.casefold()] == 1)
            for id_, (column, cells) in zip(ids, columns, strict=True)
        ]

    @cached_property
    def measures(self) -> list[Field]:
        """The measures to ask about."""
        return [field for field in self.fields if field.measure and not self._says_little(field)]

    @cached_property
    def headers(self) -> frozenset[str]:
        """All its plain headers."""
        return frozenset(field.header for field in self.fields)

    @cached_property
    def is_games(self) -> bool:
        """Whether each row is a game."""
        texts = [field.header for field in self.fields if field.column.type == "text"]
        sides = any(lexicon.noun_of(header) == "opponent" or lexicon.SIDES.fullmatch(header) for header in texts)
        sides = sides or {"game", "date", "team"} <= self.headers
        played = bool(self.headers & {"date", "week", "round", "attendance", "score", "result", "agg", "team 2"})
        other = {"tournament", "championship", "player", "name", "year", "season", "w", "won", "pts"}
        return sides and played and ("attendance" in self.headers or not self.headers & other)

    @cached_property
    def subject(self) -> Field | None:
        """The column that says what each row is."""
        if self.is_games:
            return None
        first = next((field for field in self.fields if field.is_entities or field.is_period), None)
        key = self._key()
        if first and first.is_period and first.unique and (key is None or any(field.measure for field in self.fields)):
            return first
        return key

    @cached_property
    def row_noun(self) -> str:
        """What to call one row."""
        if self.is_games:
            return "bout" if "method" in self.headers else "game"
        return self.noun(self.subject) if self.subject else "entry"

    def noun(self, field: Field) -> str:
        """What to call one of the things that a column lists."""
        if field.is_period:
            return field.header
        noun = lexicon.noun_of(field.header)
        if field.header in ("title", "name") and field is self.subject:
            noun = self._noun_from_headings(works=field.header == "title") or noun
        if noun or field is not self.subject:
            return noun or "entry"
        if any(pair <= self.headers for pair in lexicon.TEAM_STATISTICS) and not {"era", "gaa"} & self.headers:
            return "entry" if field.header == "name" else "team"
        if field.header in ("name", "") and self.headers & lexicon.PLAYER_STATISTICS:
            return "player"
        if field.header == "name" and self.headers & {"time", "result", "mark", "lane", "bib", "points", "total points"}:
            return "competitor"
        return "entry"

    def data(self, spellings: Mapping[Field, Sequence[Value]] | None = None) -> Data:
        """Its data for a proof. `spellings` gives the columns that a query matches by name."""
        spellings = spellings or {}
        columns = [spellings.get(field, field.values) for field in self.fields]
        numeric = [field for field in self.fields if field.numbers and field not in spellings]
        measures = tuple(field.id for field in numeric if field.column.role in ("measure", "date"))
        return Data(tuple(field.id for field in self.fields), tuple(zip(*columns, strict=True)), measures)

    @cached_property
    def plain_data(self) -> Data:
        """Its data with every entity under its undecorated name, for comparing sources."""
        return self.data({field: field.names for field in self.fields if field.is_entities})

    def _noun_from_headings(self, *, works: bool) -> str | None:
        """Under `Canals in Scotland` a `Name` is a canal's; in a table with an air date a `Title` is an episode's."""
        if works and any("air" in header for header in self.headers):
            return "episode"
        words = re.split(" (?:in|of|by) |[:(]", self.name.label.lower())[0].split()
        noun = lexicon.noun_of(words[-1]) if words and words[-1].endswith("s") else None
        return noun if (noun in lexicon.WORKS) == works else None

    def _key(self) -> Field | None:
        """The first column of distinct names, unless it only describes a person or work named before it."""
        for field in self.fields:
            if field.column.type != "text":
                continue
            if field.is_entities and not field.column.merged and len(field.counts) >= 0.85 * self.size:
                return field if field.distinct and not lexicon.SIDES.fullmatch(field.header) else None
            noun = lexicon.noun_of(field.header)
            if field.header == "name" or noun in lexicon.PEOPLE or noun in lexicon.WORKS:
                return None
        return None

    def _says_little(self, field: Field) -> bool:
        """Measures that follow from something else in the row."""
        if self.is_games:  # points in a game log are the season's so far
            return field.measure is None or field.measure.scope is not lexicon.Scope.ANYWHERE
        if field.header == "age":  # one person's age, year by year
            return any(other.is_period for other in self.fields)
        # Points in a race's classification repeat the place, and stop after the first few.
        return field.header in ("points", "pts") and bool(self.headers & {"laps", "grid", "time/retired"})


def _visible_columns(columns: Sequence[Column], rows: Sequence[tuple[Cell, ...]]) -> list[tuple[Column, tuple[Cell, ...]]]:
    """Without empty columns, and without the second half of a column that is two wide."""
    visible: list[tuple[Column, tuple[Cell, ...]]] = []
    for column, cells in zip(columns, zip(*rows, strict=True), strict=False):
        twin = bool(visible) and visible[-1][0].headers == column.headers and visible[-1][1] == cells
        if not twin and any(cell.value is not None and not cell.wide for cell in cells):
            visible.append((column, cells))
    return visible


def _identifiers(names: Sequence[str]) -> list[str]:
    ids: list[str] = []
    for name in names:
        words = re.findall("[a-z0-9]+", folded(name.replace("%", " pct ").replace("#", " no ")))
        base = "_".join(words)[:40] or "column"
        base = f"c_{base}" if base[0].isdigit() or base in ("rowid", "oid") else base
        ids.append(next(id_ for n in range(len(names) + 1) if (id_ := f"{base}_{n + 1}" if n else base) not in ids))
    return ids
