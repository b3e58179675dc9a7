"""A file that lists articles: titles, addresses or categories, one a line or in a column."""

from __future__ import annotations

import csv
import re
import unicodedata
from pathlib import Path

from vqaforge.errors import UsageError
from vqaforge.sources.decode import decode, marked_encoding

MAX_LIST_BYTES = 256 * 2**20
_HEADER = re.compile(
    r"(?:(?:page|article|wikipedia)[ _]?)?(?:(?:title|url|link|name)s?)?|pages|articles", re.IGNORECASE
)
_NOT_LISTS = {".html", ".htm", ".xhtml", ".mht", ".mhtml", ".json", ".jsonl", ".ndjson", ".xml", ".toml", ".md"}
_MOST_TITLE_ROWS = 5  # above a sheet's header
_SHEETS = {".csv", ".tsv"}


def is_title_list(path: Path) -> bool:
    """Whether a file is plain text. No title has the brackets with which pages and dumps begin."""
    with path.open("rb") as file:
        head = file.read(4096)
    encoding = marked_encoding(head)
    text = head.decode(encoding or "latin-1", "ignore")
    listed = "\n".join(line for line in text.splitlines() if not line.lstrip().startswith("#"))
    if path.suffix.lower() in {".txt", *_SHEETS}:
        return not re.match(r"\s*[<{\[]", listed)
    plain = not re.search(r"[\x00-\x08\x0e-\x19]|<[A-Za-z!?]|^\s*[{\[]|\{\"", listed)
    return plain and path.suffix.lower() not in _NOT_LISTS and bool(listed.strip())


def read_titles(path: Path) -> list[tuple[int, str]]:
    """Each entry, after its line's number. Blank lines, and those that begin with `#`, say nothing."""
    if path.stat().st_size > MAX_LIST_BYTES:
        raise UsageError(f"{path} is larger than {MAX_LIST_BYTES // 2**20} MiB.", "For so many articles, use a dump.")
    text = (
        unicodedata.normalize("NFC", decode(path.read_bytes())).replace("\ufeff", "").replace("\0", "").rstrip("\x1a")
    )
    lines = [(number, line) for number, line in enumerate(text.splitlines(), 1) if line.strip()[:1] not in ("", "#")]
    columns = path.suffix.lower() in _SHEETS or any("\t" in line.strip() for _, line in lines)
    entries = _column(path, "\n".join(text.splitlines())) if columns else lines
    entries = [(number, " ".join(entry.split())) for number, entry in entries if entry.strip()]
    if not entries:
        raise UsageError(f"{path} lists no articles.", "Give a title, a URL or Category:Name on each line.")
    return entries


def _column(path: Path, text: str) -> list[tuple[int, str]]:
    """The column headed `title` or `url`, or the only one."""
    marks, lines = "\t;,", text.split("\n")
    if re.fullmatch("sep=.", lines[0].strip()):  # Excel's hint
        marks, lines[0] = lines[0].strip()[-1], ""
    readings = {mark: _rows(path, lines, mark) for mark in marks}
    for at in range(_MOST_TITLE_ROWS):
        for rows in readings.values():
            row = rows[at][1] if at < len(rows) else []
            named = [column for column, name in enumerate(row) if name and _HEADER.fullmatch(name)]
            if named and len(row) > 1:
                column = min(named, key=lambda column: row[column].lower() == "name")
                return [(number, cells[column]) for number, cells in rows[at + 1 :] if column < len(cells)]
            if named and at == 0:  # the only column, so the comma in `Paris, Texas` is part of the title
                return [(number, lines[number - 1] if any(cells[1:]) else cells[0]) for number, cells in rows[1:]]
    if any(any(cells[1:]) for rows in readings.values() for _, cells in rows):
        raise UsageError(
            f"{path} may have several columns, and none is headed `title` or `url`.",
            "Add that header, or save the titles one a line in a .txt file.",
        )
    # Empty cells at the ends of the lines show which mark parts them.
    return [
        (number, cells[0]) for number, cells in max(readings.values(), key=lambda rows: sum(len(r[1]) for r in rows))
    ]


def _rows(path: Path, lines: list[str], mark: str) -> list[tuple[int, list[str]]]:
    reader = csv.reader((f"{line}\n" for line in lines), delimiter=mark, skipinitialspace=True)
    try:
        rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
    except csv.Error as error:
        raise UsageError(f"{path} is not a list of titles: {error}.", "Give one title on each line.") from None
    return [(number, row) for number, row in rows if any(row) and (not row[0].startswith("#") or row[0] == "#")]
