"""Sorting a build's sources into files to read, lists of titles, and articles to fetch."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from vqaforge.core.errors import UsageError
from vqaforge.core.file_types import UNSUPPORTED_SUFFIXES, unsupported_type
from vqaforge.core.paths import user_path
from vqaforge.core.rows import Layout, Row, RowFormat, find_header, read_rows, unquoted
from vqaforge.core.text import decode_html
from vqaforge.wiki.live.targets import Target, parse_target
from vqaforge.wiki.sources import zim
from vqaforge.wiki.sources.files import COMPRESSED, SUFFIXES, first_part, list_files

_TITLE_COLUMN = re.compile(r"(?=.)(?:page|article|wikipedia)?(?:(?:title|url|link|name)s?)?|pages|articles")
_NUMBER = re.compile(r"\d[\d,.'\s]{0,20}")
_NOT_LISTS = {".html", ".htm", ".xhtml", ".mht", ".mhtml", ".json", ".jsonl", ".ndjson", ".xml", ".toml", ".md", ".bz2"}
_SHEETS = {".csv", ".tsv"}
_FILE_ENDINGS = {*SUFFIXES, *COMPRESSED, *UNSUPPORTED_SUFFIXES, ".txt", ".csv", ".tsv", ".xml", ".zip", ".7z"}


def is_title_list(path: Path) -> bool:
    """Tell plain text from a page or a dump, which begin with brackets that no title has."""
    with path.open("rb") as file:
        head = file.read(4096)
    if unsupported_type(path.name, head):
        return False
    text = decode_html(head)  # it may be a page, and so in another encoding than a list
    listed = "\n".join(line for line in text.splitlines() if not line.lstrip().startswith("#"))
    if path.suffix.lower() in {".txt", *_SHEETS}:
        return not re.match(r"\s*[<{\[]", listed)
    plain = not re.search(r"[\x00-\x08\x0e-\x19]|<[A-Za-z!?]|^\s*[{\[]|\{\"", listed)
    return plain and path.suffix.lower() not in _NOT_LISTS and bool(listed.strip())


def read_titles(path: Path) -> list[tuple[str, str]]:
    """Return each entry after its place, such as `line 3`. Blank lines, `#` comments and a total are passed over."""
    is_sheet = path.suffix.lower() in _SHEETS
    found, _ = read_rows(
        path, str(path), RowFormat(partial(_find_layout, is_sheet), is_list=True, value_column="title")
    )
    rows, entries, column = list(found), [], ""
    for row in rows:
        if row.cells and not column:
            if not (names := list(filter(_TITLE_COLUMN.fullmatch, row.cells))):
                cause = f"{path} may have several columns, and none is headed `title` or `url`."
                raise UsageError(cause, "Add that header, or save the titles one a line in a .txt file.")
            column = min(names, key=lambda name: name == "name")
        entry = row.cells.get(column) or (unquoted(row.text) if is_sheet else row.text)
        if entry := " ".join(unicodedata.normalize("NFC", str(entry)).split()):
            entries.append((row.where, entry))
    if entries and entries[-1][1].casefold() == "total" and _adds_up([row for row in rows if any(row.cells.values())]):
        entries.pop()
    if not entries:
        raise UsageError(f"{path} lists no articles.", "Give a title, a URL or Category:Name on each line.")
    return entries


def _adds_up(rows: list[Row]) -> bool:
    """Tell whether the last row holds the sum of some column, which sets a total apart from the article `Total`."""
    for key in rows[-1].cells if len(rows) > 2 else ():
        cells = (str(row.cells.get(key)) for row in rows)
        *above, last = (int(re.sub(r"\D", "", cell)) if _NUMBER.fullmatch(cell) else 0 for cell in cells)
        if last == sum(above) and last > max(above) + 1:  # rows that are numbered 1, 2, 3 add up too
            return True
    return False


def _find_layout(is_sheet: bool, rows: list[list[str]], separator: str) -> Layout | None:
    """Find the header of a list. Titles hold commas and semicolons, so outside a sheet only tabs make columns."""
    has_columns = any(sum(map(bool, cells)) > 1 for cells in rows)
    if not is_sheet and not (separator == "\t" and has_columns):
        return None
    named = [["" if "#" in cell else cell for cell in cells] for cells in rows]  # `Page #` holds numbers, not titles
    layout = find_header(lambda keys: any(map(_TITLE_COLUMN.fullmatch, keys)), named)
    if layout and (layout.width > 1 or layout.skip == 1):  # further down, a lone `Title` is an article
        return layout
    return Layout(0, 2, 0, []) if has_columns else None


@dataclass(frozen=True)
class Inputs:
    files: list[Path]  # pages and dumps
    lists: list[Path]  # files of titles
    named: list[str]  # titles, addresses and categories that were given as such
    targets: list[Target]  # those, and what the lists hold


def sort_sources(sources: Sequence[str]) -> Inputs:
    """Whatever exists on disk, or is written as a path, is a file or a folder. The rest names articles."""
    inputs, paths = Inputs([], [], [], []), []
    for source in sources:
        if not is_path(source):
            inputs.named.append(source)
            inputs.targets.append(parse_target(source))
        elif (path := user_path(source)).is_file() and is_title_list(path):
            inputs.lists.append(path)
            inputs.targets.extend(_listed(path, where, entry) for where, entry in read_titles(path))
        else:
            paths.append(source)
    inputs.files.extend(list_files(paths))
    for file in inputs.files:
        zim.check_libzim(file)
    return inputs


def is_path(source: str) -> bool:
    """Whether a source means a file or a folder, so that a slip in its name is not looked up as a title."""
    if re.match("[A-Za-z][A-Za-z0-9+.-]+://", source) or not source.strip():
        return False
    path = user_path(source)
    try:
        there = first_part(path).exists() or (len(path.parts) > 1 and path.parent.is_dir())
    except (OSError, ValueError):  # too long for a file's name
        return False
    return there or bool(re.match(r"[/\\~]|\.\.?[/\\]|[A-Za-z]:\\", source)) or path.suffix.lower() in _FILE_ENDINGS


def _listed(path: Path, where: str, entry: str) -> Target:
    try:
        return parse_target(entry)
    except UsageError as error:
        raise UsageError(f"{path}, {where}: {error.cause}", error.remedy) from None
