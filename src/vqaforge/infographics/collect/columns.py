"""The columns of a list of images, told by their names or else by the look of their cells."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

from vqaforge.core.errors import UsageError
from vqaforge.core.rows import MAX_TITLE_ROWS, SAMPLE_ROWS, Layout, Row, RowFormat, column_key, read_rows, unquoted
from vqaforge.infographics.collect.addresses import has_scheme, lacks_scheme, points_at_image

GIVE_LIST = "Give an address on each line, or a table with a column headed `url`."
# Each in the order of preference, as `column_key` writes them.
_COLUMNS = {
    "url": "(image|img|photo|picture|media|content|download|file|original)(url|uri|link|src|address)s?"
    " urls? uri src links? href address",
    "file": "filename (image|img|file|local)?path files? images? img imagelocalname",
    "page": "(page|source|landing|foreignlanding|originallanding|origin|context)(page)?(url|link) (web|source)?page"
    " referr?er source urls? links?",
    "license": "licen[cs]e(name|shortname|id|type)? rights",
    "license_url": "licen[cs]e(url|link)",
    "license_version": "licen[cs]eversion",
    "author": "authors? creator artist credit attribution",
    "title": "title caption alt(text)? text name description",
}
_LOCATORS = {"url", "file", "page"}


def read_list(source: Path | bytes, name: str) -> Iterator[tuple[str, dict[str, str]]]:
    """Yield each row's place, such as `line 3`, and its cells that are not empty, by the names in `_COLUMNS`."""
    wrappers = ("data", "images", "results", "items", "urls")
    rows, _ = read_rows(source, name, RowFormat(_find_layout, is_list=True, value_column="url", wrappers=wrappers))
    rows = chain.from_iterable(map(_split_addresses, rows))
    sample = list(islice(rows, SAMPLE_ROWS))
    records = [row.cells for row in sample]
    columns = _columns(list(dict.fromkeys(chain(*records))), records)
    if sample and not columns.keys() & _LOCATORS:
        raise UsageError(f"{name} has no column of addresses.", GIVE_LIST)
    for row in chain(sample, rows):
        cells = ((ours, row.cells.get(theirs)) for ours, theirs in columns.items())
        yield row.where, {ours: str(cell).strip() for ours, cell in cells if isinstance(cell, str | float) and cell}


def _find_layout(rows: list[list[str]], separator: str) -> Layout:
    """Find a list's header, if it has one: the row above the first address that names the most columns."""
    first = next((at for at, cells in enumerate(rows) if any(map(_is_entry, cells))), len(rows))
    above = enumerate(rows[: min(first, MAX_TITLE_ROWS)], 1)
    headers = [(len(known), at, cells) for at, cells in above if (known := _columns(cells, [])).keys() & _LOCATORS]
    if headers:
        count, at, header = max(headers)
        return Layout(count, len(header) if sum(map(bool, header)) > 1 or not header[0] else 1, at, header)
    split = [
        cells
        for cells in rows[first:]
        if any(cells[1:]) and (separator == "\t" or not _is_one_address(cells, separator))
    ]
    scattered = len(rows) == 1 and has_scheme(rows[0][0]) and "".join(rows[0]).count("://") > 1
    if 2 * len(split) <= len(rows) - first or scattered:
        return Layout(0, 1, 0, [])
    headed = 0 < first <= MAX_TITLE_ROWS and len(rows[first - 1]) > 1
    return Layout(0, max(map(len, split)), first * headed, rows[first - 1] if headed else [])


def _is_one_address(cells: list[str], separator: str) -> bool:
    """Whether the cells are the pieces of one address, which may hold commas and semicolons."""
    ends = points_at_image(cells[0]) and "?" not in cells[0]
    return (
        "://" in cells[0] and not ends and " " not in separator.join(cells) and separator.join(cells).count("://") == 1
    )


def _split_addresses(row: Row) -> list[Row]:
    """Split a line without columns into its addresses, which commas, semicolons or spaces may separate."""
    if not row.text:
        return [row]
    line = unquoted(row.text)
    addresses = re.split(r"[,;\s]++(?=https?://)", line.partition(" #")[0]) if has_scheme(row.text) else [line]
    return [Row(row.where, {"url": address}) for address in addresses if address]


def _is_entry(cell: str) -> bool:
    return "://" in cell or lacks_scheme(cell) or points_at_image(cell)


def _columns(names: Sequence[str], sample: list[dict[str, Any]]) -> dict[str, str]:
    """Map our column names to the file's. Addresses under an unknown name are told by their look."""
    found: dict[str, str] = {}
    keys = {name: column_key(name) for name in names}
    for ours, patterns in _COLUMNS.items():
        fitting = (name for pattern in patterns.split() for name in names if re.fullmatch(pattern, keys[name]))
        if theirs := next((name for name in fitting if name not in found.values()), None):
            found[ours] = theirs
    if not found.keys() & {"url", "file"}:
        rest = [name for name in names if name not in found.values()]
        cells = {name: [cell for row in sample if isinstance(cell := row.get(name), str)] for name in rest}
        scores = {name: sum(has_scheme(cell) + points_at_image(cell) for cell in cells[name]) for name in rest}
        if any(scores.values()):
            found["url"] = max(scores, key=scores.__getitem__)
    return found
