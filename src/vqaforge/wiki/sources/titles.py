"""A file that lists articles: titles, addresses or categories, one a line or in a column."""

from __future__ import annotations

import re
import unicodedata
from functools import partial
from pathlib import Path

from vqaforge.core.errors import UsageError
from vqaforge.core.rows import Layout, RowFormat, find_header, read_rows, unquoted
from vqaforge.core.text import decode_html

_TITLE_COLUMN = re.compile(r"(?=.)(?:page|article|wikipedia)?(?:(?:title|url|link|name)s?)?|pages|articles")
_NOT_LISTS = {".html", ".htm", ".xhtml", ".mht", ".mhtml", ".json", ".jsonl", ".ndjson", ".xml", ".toml", ".md", ".bz2"}
_SHEETS = {".csv", ".tsv"}


def is_title_list(path: Path) -> bool:
    """Tell plain text from a page or a dump, which begin with brackets that no title has."""
    with path.open("rb") as file:
        text = decode_html(file.read(4096))  # it may be a page, and so in another encoding than a list
    listed = "\n".join(line for line in text.splitlines() if not line.lstrip().startswith("#"))
    if path.suffix.lower() in {".txt", *_SHEETS}:
        return not re.match(r"\s*[<{\[]", listed)
    plain = not re.search(r"[\x00-\x08\x0e-\x19]|<[A-Za-z!?]|^\s*[{\[]|\{\"", listed)
    return plain and path.suffix.lower() not in _NOT_LISTS and bool(listed.strip())


def read_titles(path: Path) -> list[tuple[str, str]]:
    """Return each entry after its place, such as `line 3`. Blank lines and `#` comments are passed over."""
    is_sheet = path.suffix.lower() in _SHEETS
    rows, _ = read_rows(path, str(path), RowFormat(partial(_find_layout, is_sheet), is_list=True, value_column="title"))
    entries, column = [], ""
    for row in rows:
        if row.cells and not column:
            if not (names := list(filter(_TITLE_COLUMN.fullmatch, row.cells))):
                cause = f"{path} may have several columns, and none is headed `title` or `url`."
                raise UsageError(cause, "Add that header, or save the titles one a line in a .txt file.")
            column = min(names, key=lambda name: name == "name")
        entry = row.cells.get(column) or (unquoted(row.text) if is_sheet else row.text)
        if entry := " ".join(unicodedata.normalize("NFC", str(entry)).split()):
            entries.append((row.where, entry))
    if not entries:
        raise UsageError(f"{path} lists no articles.", "Give a title, a URL or Category:Name on each line.")
    return entries


def _find_layout(is_sheet: bool, rows: list[list[str]], separator: str) -> Layout | None:
    """Commas and semicolons occur in titles, so in a file that is not named as a sheet only tabs make columns."""
    has_columns = any(sum(map(bool, cells)) > 1 for cells in rows)
    if not is_sheet and not (separator == "\t" and has_columns):
        return None
    layout = find_header(lambda keys: any(map(_TITLE_COLUMN.fullmatch, keys)), rows)
    if layout and (layout.width > 1 or layout.skip == 1):  # further down, a lone `Title` is an article
        return layout
    return Layout(0, 2, 0, []) if has_columns else None
