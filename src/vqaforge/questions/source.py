"""A table as a source of questions: whether it is fit to be one, and which of its columns can be asked about."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import islice

from vqaforge.core.document import Article
from vqaforge.core.errors import OnReject, Rejected
from vqaforge.core.table import Cell, Column, Table, Value
from vqaforge.proof.data import Data
from vqaforge.proof.uncertainty import Uncertainty
from vqaforge.questions import lexicon
from vqaforge.questions.abbreviations import counts_a_score, meaning_of
from vqaforge.questions.entities import entity_name, folded
from vqaforge.questions.field import Field
from vqaforge.questions.naming import TableName, name_tables
from vqaforge.recipe.sections import PairSettings

_NARROW = 10  # columns


class Source:
    def __init__(self, table: Table, name: TableName) -> None:
        self.table, self.name = table, name
        rows = table.data_rows
        self.size = len(rows)
        ids = column_ids(table.columns, rows)
        columns = [(table.columns[at], tuple(row[at] for row in rows)) for at in ids.values()]
        headers = Counter(column.name.casefold() for column, _ in columns)
        self.headers = frozenset(lexicon.plain(column.headers[-1]) if column.headers else "" for column, _ in columns)
        self.fields = [
            Field(id_, column, cells, headers[column.name.casefold()] == 1, self.headers)
            for id_, (column, cells) in zip(ids, columns, strict=True)
        ]
        self.places = dict(zip(self.fields, ids.values(), strict=True))  # of each field among the table's columns
        for field in self.fields:
            field.meaning = meaning_of(field, self.fields)

    @cached_property
    def measures(self) -> list[Field]:
        """The columns of quantities that can be asked about."""
        return [field for field in self.fields if field.measure and not self._says_little(field)]

    @cached_property
    def games_played(self) -> float | None:
        """The most games that any row has played, where the table shows it."""
        printed = [field.numbers for field in self.fields if field.header in lexicon.GAMES_PLAYED][:1]
        results = [field for field in self.fields if field.header in lexicon.RESULTS and not counts_a_score(field)]
        columns = printed or [field.numbers for field in results]
        return max((sum(column.get(row, 0) for column in columns) for row in range(self.size)), default=0) or None

    @cached_property
    def is_games(self) -> bool:
        """Whether each row is a game."""
        texts = [field.header for field in self.fields if field.column.type == "text"]
        sides = any(lexicon.noun_of(header) == "opponent" or lexicon.SIDES.fullmatch(header) for header in texts)
        sides = sides or {"game", "date", "team"} <= self.headers
        played = bool(self.headers & {"date", "week", "round", "attendance", "score", "result", "agg", "team 2"})
        other = {"player", "name", "year", "season", "w", "won", "pts"}
        return sides and played and ("attendance" in self.headers or not self.headers & other)

    @property
    def is_draft(self) -> bool:
        """Whether each row is a team's pick in a draft of players."""
        return any("pick" in header for header in self.headers)

    @cached_property
    def subject(self) -> Field | None:
        """The column that says what each row is."""
        if self.is_games:
            return None
        first = next((field for field in self.fields if field.is_entities or field.is_period), None)
        key = self._key()
        # A list of albums is not a table of years, even if no two came out in one year.
        of_works = any(word in lexicon.WORKS for header in self.headers for word in header.split()[:1])
        measured = any(field.measure for field in self.fields)
        awards = key is None or (key.header != "name" and lexicon.noun_of(key.header) in (None, "winner"))
        if first and first.is_period and first.unique and not of_works and (awards or measured):
            return first
        return key

    @cached_property
    def row_noun(self) -> str:
        """The singular noun for one row, such as `club` or `game`. It is `entry` if none is known."""
        if self.is_games:
            return "bout" if "method" in self.headers else "match" if "surface" in self.headers else "game"
        return self.noun(self.subject) if self.subject else "entry"

    def noun(self, field: Field) -> str:
        """Return the singular noun for the things that a column lists, or `entry` if none is known."""
        if field.is_period:
            return field.header
        if sum(bool(re.search(r" vs?\.? ", str(name))) for name in field.counts) * 2 > len(field.counts):
            return "match"  # `Tarn v Velmo`, whatever the header
        noun = lexicon.noun_of(field.header)
        if noun == "country" and "national" in field.header and not lexicon.are_countries(field.counts):
            return "nationality"  # `Slovak` is no country
        if (field.header == "title" or (noun is None and field.header.endswith("name"))) and field is self.subject:
            noun = self._noun_from_headings(works=field.header == "title") or noun
        if noun or field is not self.subject:
            return noun or "entry"
        if any(pair <= self.headers for pair in lexicon.TEAM_STATISTICS) and not {"era", "gaa"} & self.headers:
            return "entry" if field.header == "name" else "team"
        if field.header in ("name", "") and self.headers & lexicon.PLAYER_STATISTICS:
            return "player"
        if field.header in ("name", "") and self.headers & lexicon.COMPETITOR_SIGNS:
            return "competitor"
        return "entry"

    def data(self, spellings: Mapping[Field, Sequence[Value]] | None = None) -> Data:
        """Return the data that a query runs on.

        `spellings` replaces the values of the columns that it matches by name.
        """
        spellings = spellings or {}
        columns = [spellings.get(field, field.values) for field in self.fields]
        numeric = [f for f in self.fields if f.column.type == "date" or (f.numbers and f not in spellings)]
        measures = tuple(field.id for field in numeric if field.column.role in ("measure", "date"))
        return Data(tuple(field.id for field in self.fields), tuple(zip(*columns, strict=True)), measures)

    def uncertainty(self, data: Data) -> Uncertainty:
        """Say what the table leaves uncertain about this data, which may have fewer columns or other spellings."""
        fields = [field for name in data.columns for field in self.fields if field.id == name]
        table, summary = self.table, set(self.table.summary_rows)
        entity_rows = [at for at in range(len(table.rows)) if at not in summary]

        def value(field: Field, at: int) -> Value:
            cell = table.rows[at][self.places[field]]
            content = entity_name(cell) if field.is_entities else field.value_in(cell)
            return content if isinstance(content, str) != data.is_numeric(field.id) else None

        return Uncertainty(
            unread=tuple((row, field.id) for field in fields for row in (*field.unread, *field.merged_rows)),
            outliers=tuple((row, field.id) for field in fields for row in field.outliers),
            dittos=tuple((row, field.id) for field in fields if field is self.fields[0] for row in field.blanks),
            kept_rows=tuple(entity_rows.index(at) for at in table.unsure_rows if at not in summary),
            omitted_rows=tuple(
                tuple(value(field, at) for field in fields) for at in table.unsure_rows if at in summary
            ),
        )

    @cached_property
    def plain_data(self) -> Data:
        """The data with every entity under its undecorated name, for comparing sources."""
        return self.data({field: field.names for field in self.fields if field.is_entities})

    def _noun_from_headings(self, *, works: bool) -> str | None:
        """Infer the rows' noun from headings: `canal` under `Canals in Scotland`, or `episode` beside an air date."""
        if works and any(re.search(r"\bair(?:ed|date)?\b", header) for header in self.headers):
            return "episode"
        words = re.split(" (?:in|of|by) |[:(]", self.name.label.lower())[0].split()
        noun = lexicon.noun_of(words[-1]) if words and words[-1].endswith("s") else None
        return noun if (noun in lexicon.WORKS) == works else None

    def _key(self) -> Field | None:
        """The first column of distinct names, unless it only describes a person or work named before it."""
        coded = False
        for field in self.fields:
            # A round of a draft lists each team once, but is about the players.
            if field.column.type != "text" or (self.is_draft and lexicon.noun_of(field.header) in ("team", "club")):
                continue
            noun, differs = lexicon.noun_of(field.header), len(field.counts) >= 0.85 * self.size
            if field.is_entities and not field.column.merged and differs:
                describes = coded and not noun and field.header != "name"  # a road's terminus, after its number
                # With a `Player` under each of two awards, a row is about neither.
                alone = field.has_unique_header and (
                    not noun or sum(one.header == field.header for one in self.fields) == 1
                )
                return None if describes or not alone or lexicon.SIDES.fullmatch(field.header) else field
            coded = coded or (differs and field.column.role != "date")
            if field.header == "name" or noun in lexicon.PEOPLE or noun in lexicon.WORKS:
                return None
        return None

    def _says_little(self, field: Field) -> bool:
        """Tell whether a measure follows from something else in its row."""
        if self.is_games:  # points in a game log are the season's so far
            return field.measure is None or field.measure.scope is not lexicon.Scope.ANYWHERE
        if field.header == "age":  # one person's age, year by year
            return any(other.is_period for other in self.fields)
        # Points in a race's classification repeat the place, and stop after the first few.
        return field.header in ("points", "pts") and bool(self.headers & {"laps", "grid", "time/retired"})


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


def describe_tables(
    article: Article, settings: PairSettings, on_reject: OnReject, *, pictures: bool = False
) -> dict[int, str]:
    """Describe each table that is fit to be a source, by its index, and reject the others.

    With `pictures`, that includes long and narrow tables, since a map or a chart often goes with a list of countries.
    """
    names = name_tables(article.sources)
    descriptions = {}
    for table in article.sources:
        try:
            _check_fit(table, names.get(table.index), settings, pictures)
            descriptions[table.index] = _describe(Source(table, names[table.index]))
        except Rejected as rejected:
            on_reject(table_item(table.index), rejected)
    return descriptions


def table_item(index: int) -> str:
    """Name a table in rejects, counting from 1 as `vqaforge tables` does."""
    return f"table {index + 1}"


def _check_fit(table: Table, name: TableName | None, settings: PairSettings, pictures: bool) -> None:
    rows = len(table.rows) - len(table.summary_rows)
    if not table.regular or not any(column.headers for column in table.columns):
        raise Rejected("irregular-table", "no one set of headers describes its rows")
    characters = sum(len(cell.text) + 1 for row in table.rows for cell in row) if settings.min_characters else 0
    if rows < settings.min_rows or characters < settings.min_characters:
        raise Rejected("table-too-small", f"{rows} rows")
    narrow = pictures and rows <= settings.max_rows_beside_picture and len(table.columns) <= _NARROW
    if (rows > settings.max_rows and not narrow) or len(table.columns) > settings.max_columns:
        raise Rejected("table-too-long", f"{rows} rows and {len(table.columns)} columns")
    if name is None:
        raise Rejected("table-unnamed", "no caption, heading or column tells it from the others")


def _describe(source: Source) -> str:
    """Describe a source in one line, by its caption, section, headers and some keys."""
    table = source.table
    headers = list(dict.fromkeys(field.column.headers[-1] for field in source.fields if field.column.headers))
    key = source.subject or next((field for field in source.fields if field.is_entities), None)
    parts = [table.caption, " > ".join(table.section[-2:]), ", ".join(headers[:6])]
    parts.append(", ".join(map(str, islice(key.counts, 2))) if key else None)
    return ". ".join(part[:80] for part in parts if part)
