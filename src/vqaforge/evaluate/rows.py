"""The rows of a dataset or of predictions, however the file was saved."""

from __future__ import annotations

import ast
import csv
import gzip
import io
import json
import re
import unicodedata
import zlib
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from vqaforge.core.errors import UsageError
from vqaforge.core.text import decode

MOST_BYTES = 2**30
_MOST_TITLE_ROWS = 10
_WRAPPERS = ("data", "questions", "predictions", "results", "rows", "items", "examples", "annotations")
_FORMS = "Save it as JSON, JSON Lines, CSV or Parquet."


class Row(NamedTuple):
    """One record."""

    where: str  # such as `line 3`
    cells: dict[str, Any]  # by bare names. Numbers are text, as they were written


def bare(name: object) -> str:
    """A column's name without case, spaces or marks."""
    return re.sub(r"[\W_]", "", str(name)).casefold()


def read_rows(path: Path, is_header: Callable[[Collection[str]], bool]) -> tuple[list[Row], dict[str, Any]]:
    """The records, and what a JSON file says beside them. `is_header` tells a sheet's header from titles above it."""
    content = _content(path)
    if content.startswith(b"PAR1"):
        return _parquet(path), {}
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise UsageError(f"{path} is a workbook or an archive.", _FORMS)
    text = decode(content).replace("\ufeff", "").rstrip("\x1a\0 \t\r\n")
    # A Markdown fence around it, and comments above it. Their lines stay, empty, so that numbers hold.
    if above := re.match(r"(?:[ \t]*(?:(?:```|//|# ).*)?\r?\n)+", text):
        rest = text[above.end() :]
        text = "\n" * above[0].count("\n") + (rest.removesuffix("```") if "```" in above[0] else rest)
    if not text.strip():
        raise UsageError(f"{path} is empty.", "Check that it was written to its end.")
    if re.match(r'\s*(?:\{\s*["}]|\[\s*[{\[\]"])', text):
        return _json(text, path)
    return _sheet(text, path, is_header), {}


def text_of(cell: Any) -> str:
    """A cell that should hold one value, with its accents composed."""
    text = "" if cell is None else json.dumps(cell) if isinstance(cell, bool | dict | list) else str(cell)
    return unicodedata.normalize("NFC", text)


def list_of(cell: Any) -> list[str]:
    """A cell that may hold several: a list, or in a sheet one that is written as JSON or Python writes it."""
    if isinstance(cell, str) and re.fullmatch(r"\s*\[.*\]\s*", cell, re.DOTALL) and len(cell) < 100_000:
        for read in (_loads, _python_list):
            try:
                cell = read(cell.strip())
                break
            except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                continue
    if isinstance(cell := _unwrapped(cell), dict):  # by letter or number
        cell = [cell[name] for name in sorted(cell, key=lambda name: (len(name), name))]
    if isinstance(cell, list):
        return [text_of(_unwrapped(one)) for one in cell]
    return [text] if (text := text_of(cell)) else []


def _unwrapped(cell: Any) -> Any:
    """SQuAD, ARC and VQA keep labels and places beside the words."""
    return next((cell[name] for name in ("text", "answer") if name in cell), cell) if isinstance(cell, dict) else cell


def _python_list(text: str) -> Any:
    """NumPy prints no commas between the items."""
    return ast.literal_eval(re.sub(r"""('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")(\s+(?=['"]))?""", _with_comma, text))


def _with_comma(item: re.Match[str]) -> str:
    return item[1] + ", " * bool(item[2])


def id_of(cell: Any) -> str:
    """The same for an id as a number, as text, and as a spreadsheet leaves it."""
    text = text_of(cell).strip().removeprefix("'").casefold()
    return whole[1] if (whole := re.fullmatch(r"([0-9]+)\.0+", text)) else text


def _content(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            if (start := file.read(4)) == b"PAR1":
                return start
        with (gzip.open if start.startswith(b"\x1f\x8b") else open)(path, "rb") as file:
            content = b"" if path.stat().st_size > MOST_BYTES else file.read(MOST_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise UsageError(f"{path} cannot be read: {getattr(error, 'strerror', None) or error}.", "Check it.") from None
    if max(len(content), path.stat().st_size) > MOST_BYTES:
        raise UsageError(f"{path} is larger than 1 GiB.", "Leave out embedded images, or save it as Parquet.")
    return content


def _loads(text: str) -> Any:
    return json.loads(text, parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False)


def _json(text: str, path: Path) -> tuple[list[Row], dict[str, Any]]:
    values: list[tuple[int, Any]] = []
    decoder = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False)
    line, counted, end, gap = 1, 0, 0, re.compile(r"\s*")
    while (start := gap.match(text, end).end()) < len(text):  # type: ignore[union-attr]
        line, counted = line + text.count("\n", counted, start), start
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise UsageError(f"{path}, line {error.lineno}: not JSON ({error.msg}).", "Correct it there.") from None
        except RecursionError:
            raise UsageError(f"{path}, line {line}: it is nested too deeply.", _FORMS) from None
        values.append((line, value))
    if len(values) > 1:
        return [_row(f"line {line}", value, path) for line, value in values], {}
    whole, beside = values[0][1], {}
    if isinstance(whole, dict):
        beside = {bare(name): value for name, value in whole.items()}
        lists = (beside[name] for name in _WRAPPERS if isinstance(beside.get(name), list))
        whole = next(lists, None)
        whole = list(_by_id(values[0][1])) if whole is None else whole
    return [_row(f"entry {number}", one, path) for number, one in enumerate(whole, 1)], beside


def _by_id(whole: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """An object is one record, unless its keys are ids, or its values columns as pandas writes them."""
    columns = [dict(enumerate(one)) if isinstance(one, list) else one for one in whole.values()]
    alike = len(whole) > 1 and all(isinstance(one, dict) and one.keys() == columns[0].keys() for one in columns)
    if alike and all(str(at).isdecimal() for at in columns[0]) and not all(re.search("[0-9]", key) for key in whole):
        yield from (dict(zip(whole, (one[at] for one in columns), strict=True)) for at in columns[0])
        return
    if not all(re.search("[0-9]", key) for key in whole):
        yield whole
        return
    for key, value in whole.items():
        yield {"id": key} | (value if isinstance(value, dict) else {"answer": value})


def _row(where: str, record: Any, path: Path) -> Row:
    if isinstance(record, str | None):
        record = {"answer": record}
    if not isinstance(record, dict):
        raise UsageError(f"{path}, {where}: it is not an object with named fields.", _FORMS)
    return Row(where, {bare(name): value for name, value in record.items()})


def _sheet(text: str, path: Path, is_header: Callable[[Collection[str]], bool]) -> list[Row]:
    csv.field_size_limit(MOST_BYTES)
    found = []
    for mark in ",;\t|":
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=mark, skipinitialspace=True)
        filled = (cells for cells in reader if any(cell.strip() for cell in cells))
        try:
            heads = ([bare(cell) for cell in cells] for _, cells in zip(range(_MOST_TITLE_ROWS), filled, strict=False))
            if header := next(filter(is_header, heads), None):
                found.append((len(header), header, reader))
        except csv.Error:
            continue
    if not found:
        return [Row("line 1", dict.fromkeys(map(bare, re.split("[,;\t|]", text.strip().splitlines()[0][:300]))))]
    _, header, reader = max(found, key=lambda one: one[0])
    rows, start = [], reader.line_num + 1
    for cells in reader:
        if any(cell.strip() for cell in cells[len(header) :]):
            cause = f"{path}, line {start}: it has {len(cells)} cells, and the header {len(header)}."
            raise UsageError(cause, "Put quotes around a cell that holds the separator.")
        if cells and "\n" in cells[-1] and text.endswith(cells[-1]):
            raise UsageError(f"{path}, line {start}: a quote is never closed.", "Close it, or double it.")
        if (any(cell.strip() for cell in cells) or (len(header) == 1 and cells)) and list(map(bare, cells)) != header:
            # The apostrophe that keeps a spreadsheet from running a cell is no part of its text.
            cells = [re.sub(r"^'(?=\s*[-+=@])", "", cell).strip().replace("\r\n", "\n") for cell in cells]
            rows.append(Row(f"line {start}", dict(zip(header, cells + [""] * len(header), strict=False))))
        start = reader.line_num + 1
    return rows


def _parquet(path: Path) -> list[Row]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with pq.ParquetFile(path) as file:
            # Of an image, as the Hub stores it, only the path.
            names = (f"{one.name}.path" if "binary" in str(one.type) else one.name for one in file.schema_arrow)
            table = file.read(list(names))
    except (pa.ArrowException, OSError) as error:
        raise UsageError(f"{path} is a damaged Parquet file ({error}).", "Copy or download it again.") from None
    return [_row(f"row {number}", one, path) for number, one in enumerate(table.to_pylist(), 1)]
