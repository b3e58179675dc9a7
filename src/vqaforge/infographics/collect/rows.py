"""The rows of a list, whether it is text, CSV, JSON or Parquet, under the names that we have for its columns."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

from vqaforge.core.errors import UsageError
from vqaforge.core.json_fields import field, parse_json
from vqaforge.core.text import decode
from vqaforge.infographics.collect.addresses import has_scheme, lacks_scheme, points_at_image

Row = tuple[str, dict[str, str]]  # where it is, such as `line 3`, and its cells that are not empty
GIVE_LIST = "Give an address on each line, or a table with a column headed `url`."
# Each in the order of preference, in lower case and without spaces or dashes.
_COLUMNS = {
    "url": "(image|img|photo|picture|media|content|download|file|original)(url|uri|link|src|address)s?"
    " urls? uri src links? href address",
    "file": "file_?name (image|img|file|local)?path files? images? img imagelocalname",
    "page": "(page|source|landing|foreignlanding|originallanding|origin|context)(page)?(url|link) (web|source)?page"
    " referr?er source urls? links?",
    "license": "licen[cs]e(name|shortname|id|type)? rights",
    "license_url": "licen[cs]e(url|link)",
    "license_version": "licen[cs]eversion",
    "author": "authors? creator artist credit attribution",
    "title": "title caption alt(text)? text name description",
}
_PLACES = {"url", "file", "page"}
_MOST_TITLE_ROWS = 10  # above a sheet's header
_SAMPLE = 200  # rows from which the columns are told


def read_rows(data: bytes, name: str) -> Iterator[Row]:
    """Raises `UsageError` for what is no list."""
    text = decode(data).replace("\ufeff", "").rstrip("\x1a\0")
    if len(re.findall(r"[\x00-\x08\x0e-\x19]", start := text[:4096])) > len(start) / 50:
        raise UsageError(f"{name} is not an image, a page, an archive or a list.", GIVE_LIST)
    lines = re.split(r"\r\n|[\r\n]", text.replace("\0", ""))
    if re.match(r'(?:\s|(?:#|//\s|```).*+)*+(?:\{\s*"|\[\s*[{"\]])', "\n".join(lines[:100])):
        return _json(["" if re.match(r"\s*(?:#|//|```)", line) else line for line in lines], name)
    return _sheet(["" if line.startswith("```") else line for line in lines], name)


def read_parquet(path: Path) -> Iterator[Row]:
    """A batch at a time, and only the columns of text."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with path.open("rb") as stream, pq.ParquetFile(stream) as file:
            names = [one.name for one in file.schema_arrow if re.match(r"(large_|dictionary<.*)?string", str(one.type))]
            rows = (row for batch in file.iter_batches(1024, columns=names) for row in batch.to_pylist())
            yield from _named(((f"row {n}", row) for n, row in enumerate(rows, 1)), str(path))
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise UsageError(f"{path} is a damaged Parquet file ({error}).", "Copy or download it again.") from None


def _json(lines: list[str], name: str) -> Iterator[Row]:
    if (whole := parse_json("\n".join(lines))) is None:
        records = [(f"line {n}", parse_json(line)) for n, line in enumerate(lines, 1) if line.strip()]
        if bad := next((at for at, record in records if record is None), None):
            raise UsageError(f"{name} is neither JSON nor, by its {bad}, JSON Lines.", "Correct it, or save it as CSV.")
    else:
        inner = (field(whole, list, key) for key in ("data", "images", "results", "items", "urls"))
        listed = whole if isinstance(whole, list) else next(filter(None, inner), [whole])
        records = [(f"entry {n}", record) for n, record in enumerate(listed, 1)]
    return _named(((at, one if isinstance(one, dict) else {"url": one}) for at, one in records), name)


def _sheet(lines: list[str], name: str) -> Iterator[Row]:
    marks = "\t;,|"
    if re.fullmatch('"?sep=."?', lines[0].strip()):  # Excel's hint
        marks, lines[0] = lines[0].strip().strip('"')[-1], ""
    readings = (_layout(list(islice(_cells(lines, mark, name), _SAMPLE)), mark) for mark in marks)
    _, width, above, header, mark = max(readings, key=lambda layout: layout[:2])
    body = islice(_cells(lines, mark, name), above, None)
    if width == 1:
        return ((f"line {n}", {"url": one}) for n, _ in body for one in _addresses(lines[n - 1]))
    names = [one if one and one not in header[:n] else f"#{n}" for n, one in enumerate(header)]
    names += [f"#{n}" for n in range(len(names), width)]
    return _named(((f"line {n}", dict(zip(names, cells, strict=False))) for n, cells in body), name)


def _layout(start: list[tuple[int, list[str]]], mark: str) -> tuple[int, int, int, list[str], str]:
    """Read with this mark: the columns that we know, all columns, the rows above the body, the header, the mark."""
    rows = [cells for _, cells in start]
    first = next((at for at, cells in enumerate(rows) if any(map(_is_entry, cells))), len(rows))
    above = enumerate(rows[: min(first, _MOST_TITLE_ROWS)], 1)
    headers = [(len(known), at, cells) for at, cells in above if (known := _columns(cells, [])).keys() & _PLACES]
    if headers:
        count, at, header = max(headers)
        return count, len(header) if sum(map(bool, header)) > 1 or not header[0] else 1, at, header, mark
    split = [cells for cells in rows[first:] if any(cells[1:]) and (mark == "\t" or not _is_cut(cells, mark))]
    scattered = len(rows) == 1 and has_scheme(rows[0][0]) and "".join(rows[0]).count("://") > 1
    if 2 * len(split) <= len(rows) - first or scattered:
        return 0, 1, 0, [], mark
    headed = 0 < first <= _MOST_TITLE_ROWS and len(rows[first - 1]) > 1
    return 0, max(map(len, split)), first * headed, rows[first - 1] if headed else [], mark


def _is_cut(cells: list[str], mark: str) -> bool:
    """Whether the cells are the pieces of one address, which may hold commas and semicolons."""
    ends = points_at_image(cells[0]) and "?" not in cells[0]
    return "://" in cells[0] and not ends and " " not in mark.join(cells) and mark.join(cells).count("://") == 1


def _addresses(line: str) -> list[str]:
    """Those of a line that has no columns. A comma at which another begins is in no address, a space even less."""
    line = line.strip().rstrip(";,|").strip()
    if quoted := re.fullmatch(r'"((?:[^"]|"")*)"', line):
        return [quoted[1].replace('""', '"')]
    return re.split(r"[,;\s]++(?=https?://)", line.partition(" #")[0]) if has_scheme(line) else [line]


def _cells(lines: list[str], mark: str, name: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO("\n".join(lines)), delimiter=mark, skipinitialspace=True)
    start = 1
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            if any(cells) and (not cells[0].startswith("#") or (cells[0] == "#" and len(cells) > 1)):
                yield start, cells
            start = reader.line_num + 1
    except csv.Error as error:
        raise UsageError(f"{name}, line {start}: {error}.", "Close the quote, or shorten the cell.") from None


def _is_entry(cell: str) -> bool:
    return "://" in cell or lacks_scheme(cell) or points_at_image(cell)


def _named(rows: Iterable[tuple[str, dict[str, Any]]], name: str) -> Iterator[Row]:
    sample = list(islice(rows := iter(rows), _SAMPLE))
    records = [row for _, row in sample]
    columns = _columns(list(dict.fromkeys(chain(*records))), records)
    if sample and not columns.keys() & _PLACES:
        raise UsageError(f"{name} has no column of addresses.", GIVE_LIST)
    for at, row in chain(sample, rows):
        cells = {ours: row.get(theirs) for ours, theirs in columns.items()}
        yield at, {ours: str(cell).strip() for ours, cell in cells.items() if isinstance(cell, str | float) and cell}


def _columns(names: Sequence[str], sample: list[dict[str, Any]]) -> dict[str, str]:
    """Their name for each of ours. Addresses under a name that we do not know are told by their look."""
    found: dict[str, str] = {}
    bare = {name: re.sub(r"[\W_]", "", name).lower() for name in names}
    for ours, patterns in _COLUMNS.items():
        fitting = (name for pattern in patterns.split() for name in names if re.fullmatch(pattern, bare[name]))
        if theirs := next((name for name in fitting if name not in found.values()), None):
            found[ours] = theirs
    if not found.keys() & {"url", "file"}:
        rest = [name for name in names if name not in found.values()]
        cells = {name: [cell for row in sample if isinstance(cell := row.get(name), str)] for name in rest}
        scores = {name: sum(has_scheme(cell) + points_at_image(cell) for cell in cells[name]) for name in rest}
        if any(scores.values()):
            found["url"] = max(scores, key=scores.__getitem__)
    return found
