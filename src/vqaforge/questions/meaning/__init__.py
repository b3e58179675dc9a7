"""What a table's columns mean. The vocabulary or a model supplies it, and everything else reads only `TableMeaning`."""

from __future__ import annotations

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Meaning:
    """What a column of numbers holds."""

    name: str  # in English, as it stands after "the highest": `population`, `net profit`
    measure: str = ""  # its entry in the vocabulary, if it has one
    counted: str = ""  # the plural noun after "how many", if it is counted
    additive: bool = False  # a sum over the rows means something
    period: str = ""  # the year, season or round that its header names
    owner: str = ""  # whose it is, where the header says so: a candidate, a country, a competition
    understood: bool = True  # False if `name` is merely the header, which may be no noun for a quantity


@dataclass(frozen=True)
class TableMeaning:
    """What each row of a table is, and what its columns hold. Columns go by their names in SQL."""

    key: str | None = None  # the column that says what each row is
    nouns: dict[str, str] = field(default_factory=dict)  # for columns of names, the singular noun for one of them
    quantities: dict[str, Meaning] = field(default_factory=dict)
    # A model supplies the rest, where the words of a page are beyond the code that reads English.
    scales: dict[str, int] = field(default_factory=dict)  # 6 for a column that counts millions
    other_rows: tuple[int, ...] = ()  # totals, remainders and subgroups, counted as `Table.summary_rows` are
    period: str = ""  # the year, season or round that its caption or heading names
    part: str = ""  # the part of the article's subject that they name, in English: `Group A`
    avoided: bool = False  # it is about something on which no arithmetic is asked
