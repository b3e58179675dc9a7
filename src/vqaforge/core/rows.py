"""The rows of a user's file: plain lines, CSV with any usual separator, JSON, JSON Lines, Parquet or Excel."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from vqaforge.core.compression import READ_ERRORS, decompressed
from vqaforge.core.errors import UsageError
from vqaforge.core.json_records import BrokenRecord, parse_records
from vqaforge.core.numbers import read_quantity
from vqaforge.core.sheets import BLANK, Sheet, SheetCell, Workbook, check_cell_count
from vqaforge.core.text import decode_text

MAX_TITLE_ROWS = 10  # the header is among so many rows from the top
SAMPLE_ROWS = 200  # from which a file's layout is told
_SEPARATORS = "\t;,|"
_FORMATS = "Save it as CSV, JSON, JSON Lines or Parquet."
_JSON_START = re.compile(r'(?:\s|(?:#|//|```).*+)*+(?:\{\s*["}]|\[\s*[{\[\]"])')
_PREAMBLE = re.compile(r"(?:[ \t]*(?:(?:```|// |# ).*)?\n)*+")


class Row(NamedTuple):
    """A record with named cells, or else one line of a list that has no columns."""

    where: str  # such as `line 3`
    cells: dict[str, Any]  # by `column_key`. A list's unnamed columns are `#0`, `#1` and so on
    text: str = ""  # the line, if there are no columns


class Layout(NamedTuple):
    """How a file reads with one separator. The separator with the highest score, and then width, is taken."""

    score: int  # 0 if no column's name is recognised
    width: int
    skip: int  # rows above the body, with the header
    header: list[str]


FindLayout = Callable[[list[list[str]], str], Layout | None]  # takes the first rows, and the separator that split them


@dataclass(frozen=True)
class RowFormat:
    """What differs between the kinds of file that have rows.

    A list is typed by hand: it may have `#` comments, uneven rows, no header or no columns at all. Any other file needs
    a header that every row fits, and its numbers stay text as they were written.
    """

    find_layout: FindLayout
    is_list: bool
    value_column: str  # the column of a JSON item that is not an object
    wrappers: tuple[str, ...] = ("data",)  # keys under which a JSON object may hold the rows
    max_bytes: int = 256 * 2**20  # after decompression; Parquet has no limit


def column_key(name: object) -> str:
    """Return a column's name without case, spaces or punctuation."""
    return re.sub(r"[\W_]", "", str(name)).casefold()


def find_header(is_header: Callable[[list[str]], bool], rows: list[list[str]], separator: str = "") -> Layout | None:
    """Return the layout under the first row whose column keys pass `is_header`."""
    for number, cells in enumerate(rows[:MAX_TITLE_ROWS], 1):
        if is_header(list(map(column_key, cells))):
            return Layout(1, len(cells), number, cells)
    return None


def unquoted(line: str) -> str:
    """Return a line without the quotes and trailing separators that a spreadsheet puts around a lone cell."""
    line = line.strip().rstrip(";,|").strip()
    return quoted[1].replace('""', '"') if (quoted := re.fullmatch(r'"((?:[^"]|"")*)"', line)) else line


def read_rows(source: Path | bytes, name: str, form: RowFormat) -> tuple[Iterator[Row], dict[str, Any]]:
    """Return the rows, and the top-level fields of a JSON file. Faults are `UsageError`s, also while iterating."""
    if isinstance(source, Path):
        try:
            with source.open("rb") as file:
                if (head := file.peek(8)).startswith(b"PAR1"):
                    return _parquet_rows(source, name, form), {}
                source = decompressed(file, head).read(form.max_bytes + 1)
        except READ_ERRORS as error:
            cause = f"{name} cannot be read: {getattr(error, 'strerror', None) or error}."
            raise UsageError(cause, "Check the file and its permissions.") from None
    if len(source) > form.max_bytes:
        raise UsageError(f"{name} is larger than {form.max_bytes // 2**20:,} MiB.", "Split it into smaller files.")
    if source.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise UsageError(f"{name} is a workbook or an archive.", _FORMATS)
    text = _text_of(source, name)
    if form.is_list:
        text = re.sub(r"(?m)^```.*", "", text.replace("\0", ""))
    elif not text:
        raise UsageError(f"{name} is empty.", "Check that it was written to its end.")
    return _json_rows(text, name, form) if _JSON_START.match(text) else (_text_rows(text, name, form), {})


def read_sheets(data: bytes, name: str) -> Workbook:
    """Return every cell of a workbook or a CSV file in its place, for a caller that finds the tables among them.

    Faults are `UsageError`s, or `Rejected` for a workbook and for a file beyond the limits.
    """
    if data.startswith(b"PK") and b"[Content_Types].xml" in data:
        from vqaforge.core.workbook import read_workbook

        return read_workbook(data)
    if name.lower().endswith((".xlsx", ".xlsm")):
        raise UsageError(f"{name} is damaged, or no Excel workbook.", "Save it again as .xlsx.")
    text, separators = _without_preamble(_text_of(data, name).replace("\0", ""))
    check_cell_count(text.count("\n") + max(map(text.count, separators)))
    form = RowFormat(_find_grid, is_list=False, value_column="")
    separator, _, _ = _choose_layout(text, name, separators, form)
    rows: list[list[SheetCell]] = []
    end = 0
    for first, last, cells, unclosed in _split(text, separator or ",", form):
        if unclosed:
            raise UsageError(f"{name}, line {first}: a quote is never closed.", "Close it, or double it.")
        rows += [[]] * (first > end + 1)  # for the empty lines above it
        rows.append([SheetCell(cell, f"line {first}") if cell else BLANK for cell in cells])
        end = last
    width = max(map(len, rows), default=0)
    check_cell_count(width * len(rows))
    return Workbook([Sheet("", [[*row, *[BLANK] * (width - len(row))] for row in rows])])


def _find_grid(rows: list[list[str]], separator: str) -> Layout | None:
    """Score a separator by the rows that it parts and the numbers that it sets free, since `1,5;2,5` has both marks."""
    parted = [cells for cells in rows if len(cells) > 1 and (separator != "," or not re.search("[;\t]", cells[0]))]
    numbers = sum(bool(read_quantity(cell)) for cells in parted for cell in cells)
    return Layout(len(parted) + numbers, max(map(len, parted)), 0, []) if parted else None


def _text_of(data: bytes, name: str) -> str:
    return re.sub(r"\r\n?", "\n", decode_text(data, name)).replace("\ufeff", "").rstrip("\x1a\0 \t\n")


def _json_rows(text: str, name: str, form: RowFormat) -> tuple[Iterator[Row], dict[str, Any]]:
    text = re.sub(r"(?m)^[ \t]*(?:#|//).*", "", text) if form.is_list else text
    values = []
    for line, value in parse_records(text, numbers_as_text=not form.is_list):
        if isinstance(value, BrokenRecord):
            raise UsageError(f"{name}, line {line}: {value.cause}.", "Correct it there.")
        values.append((line, value))
    if len(values) != 1:
        return (_row(f"line {line}", value, name, form) for line, value in values), {}
    whole, fields = values[0][1], {}
    if isinstance(whole, dict):
        fields = {column_key(key): value for key, value in whole.items()}
        wrapped = [fields[key] for key in form.wrappers if isinstance(fields.get(key), list)]
        whole = next(filter(None, wrapped), []) if wrapped else _object_records(whole, form)
    return (_row(f"entry {number}", one, name, form) for number, one in enumerate(whole, 1)), fields


def _object_records(whole: dict[str, Any], form: RowFormat) -> list[dict[str, Any]]:
    """An object is one record, unless its keys are ids, or its values are columns as pandas writes them."""
    if all(re.search("[0-9]", key) for key in whole):
        return [
            {"id": key} | (one if isinstance(one, dict) else {form.value_column: one}) for key, one in whole.items()
        ]
    columns = [dict(enumerate(one)) if isinstance(one, list) else one for one in whole.values()]
    alike = len(whole) > 1 and all(isinstance(one, dict) and one.keys() == columns[0].keys() for one in columns)
    if alike and all(str(index).isdecimal() for index in columns[0]):
        return [dict(zip(whole, (one[index] for one in columns), strict=True)) for index in columns[0]]
    return [whole]


def _row(where: str, record: Any, name: str, form: RowFormat) -> Row:
    if isinstance(record, dict):
        cells: dict[str, Any] = {}
        for key, value in record.items():  # of `title` and `_title`, the first that has a value counts
            if cells.get(column_key(key)) is None:
                cells[column_key(key)] = value
        return Row(where, cells)
    if form.is_list or isinstance(record, str | None):
        return Row(where, {form.value_column: record})
    raise UsageError(f"{name}, {where}: it is not an object with named fields.", _FORMATS)


def _parquet_rows(path: Path, name: str, form: RowFormat) -> Iterator[Row]:
    """Yield a Parquet file's rows. A list gives only its text columns, and an image column only its paths."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with path.open("rb") as stream, pq.ParquetFile(stream) as file:
            columns = [
                f"{column.name}.path" if "binary" in str(column.type) else column.name
                for column in file.schema_arrow
                if not form.is_list or re.match(r"(large_|dictionary<.*)?string", str(column.type))
            ]
            records = (record for batch in file.iter_batches(1024, columns=columns) for record in batch.to_pylist())
            yield from (_row(f"row {number}", record, name, form) for number, record in enumerate(records, 1))
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise UsageError(f"{name} is a damaged Parquet file ({error}).", "Copy or download it again.") from None


def _without_preamble(text: str) -> tuple[str, str]:
    """Remove the comments, the code fence or the line `sep=;` at the top. Return the rest and its separators."""
    # What is removed from the top leaves its lines behind, so that line numbers hold.
    if preamble := next(_PREAMBLE.finditer(text))[0]:
        rest = text[len(preamble) :]
        text = "\n" * preamble.count("\n") + (rest.removesuffix("```").rstrip() if "```" in preamble else rest)
    separators = _SEPARATORS
    if hint := re.match(r'"?sep=(.)"?[ \t;,]*$', text, re.MULTILINE):  # Excel's
        separators, text = hint[1].strip('"') or separators, text[hint.end() :]
    return text, separators


def _text_rows(text: str, name: str, form: RowFormat) -> Iterator[Row]:
    text, separators = _without_preamble(text)
    separator, layout, top = _choose_layout(text, name, separators, form)
    if form.is_list and (not layout or layout.width == 1):
        lines = islice(enumerate(text.split("\n"), 1), top, None)
        return (Row(f"line {number}", {}, line.strip()) for number, line in lines if line.strip()[:1] not in ("", "#"))
    if not layout:  # a row of its first line's names lets the caller say which column it misses
        names = re.split(f"[{_SEPARATORS}]", text.strip().partition("\n")[0][:300])
        return iter([Row("line 1", dict.fromkeys(map(column_key, names)))])
    body = (row for row in _split(text, separator, form) if row.first_line > top)
    return _body_rows(body, list(map(column_key, layout.header)), name, form)


def _choose_layout(text: str, name: str, separators: str, form: RowFormat) -> tuple[str, Layout | None, int]:
    """Return the separator, the layout that it gives, and the number of lines above the body."""
    readings = []
    for separator in separators:
        sample = list(islice((row for row in _split(text, separator, form) if any(row.cells)), SAMPLE_ROWS))
        if layout := form.find_layout([row.cells for row in sample], separator):
            readings.append((separator, layout, sample[layout.skip - 1].last_line if layout.skip else 0))
    if not readings:
        return "", None, 0
    best = max(layout[:2] for _, layout, _ in readings)
    tied = [reading for reading in readings if reading[1][:2] == best]
    if best[1] == 1:  # in a file of one column, only a comma needs quotes
        return next((reading for reading in tied if reading[0] == ","), tied[0])
    if best[0] and len(tied) > 1:
        cause = f"The columns of {name} could be separated by {tied[0][0]!r} or by {tied[1][0]!r}."
        raise UsageError(cause, "Name the separator in a first line, such as sep=;")
    return tied[0]


class _SplitRow(NamedTuple):
    first_line: int
    last_line: int
    cells: list[str]
    unclosed: bool  # its last cell opens a quote that runs to the end of the file


def _split(text: str, separator: str, form: RowFormat) -> Iterator[_SplitRow]:
    csv.field_size_limit(2**30)
    reader, start = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True), 1
    for raw in reader:
        cells = [cell.strip() for cell in raw]
        is_comment = form.is_list and cells and cells[0].startswith("#") and (cells[0] != "#" or len(cells) == 1)
        if cells and not is_comment:
            yield _SplitRow(start, reader.line_num, cells, "\n" in raw[-1] and text.endswith(raw[-1]))
        start = reader.line_num + 1


def _body_rows(body: Iterator[_SplitRow], header: list[str], name: str, form: RowFormat) -> Iterator[Row]:
    keys = [key if key and key not in header[:index] else f"#{index}" for index, key in enumerate(header)]
    repeated = [key for key in header if header.count(key) > 1 and form.find_layout([[key]], ",")]
    for line, _, cells, unclosed in body:
        where = f"line {line}"
        if unclosed:
            raise UsageError(f"{name}, {where}: a quote is never closed.", "Close it, or double it.")
        # In a file of one column, an empty cell keeps the place of its row.
        if (not any(cells) and len(header) != 1) or (any(header) and list(map(column_key, cells)) == header):
            continue
        cells += [""] * (len(header) - len(cells))
        if form.is_list:
            keys += [f"#{index}" for index in range(len(keys), len(cells))]
            yield Row(where, dict(zip(keys, cells, strict=False)))
            continue
        if any(cells[len(header) :]):
            cause = f"{name}, {where}: it has {len(cells)} cells, and the header {len(header)}."
            raise UsageError(cause, "Put quotes around a cell that holds the separator.")
        # The apostrophe that keeps a spreadsheet from running a cell is no part of its text.
        cells = [re.sub(r"^'\s*(?=[-+=@])", "", cell) for cell in cells]
        named = dict(zip(header, cells, strict=False))
        if twice := next((key for key in repeated if cells[header.index(key)] != named[key]), None):
            raise UsageError(f"{name}, {where}: two columns are named {twice}, and they differ.", "Rename one of them.")
        yield Row(where, named)
