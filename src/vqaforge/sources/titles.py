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
_SHEETS = {".csv", ".tsv"}


def is_title_list(path: Path) -> bool:
    """Whether a file is plain text. No title has the brackets with which pages and dumps begin."""
    with path.open("rb") as file:
        head = file.read(4096)
    encoding = marked_encoding(head)
    text = head.decode(encoding or "latin-1", "ignore")
    listed = "\n".join(line for line in text.splitlines() if not line.lstrip().startswith("#"))
    plain = not re.search(r"[\x00-\x08\x0e-\x19]|<[A-Za-z!?]|^\s*[{\[]|\{\"", listed)
    named = path.suffix.lower() in {".txt", *_SHEETS}
    return plain and path.suffix.lower() not in _NOT_LISTS and (named or bool(listed.strip()))


def read_titles(path: Path) -> list[tuple[int, str]]:
    """Each entry, after its line's number. Blank lines, and those that begin with `#`, say nothing."""
    if path.stat().st_size > MAX_LIST_BYTES:
        raise UsageError(f"{path} is larger than {MAX_LIST_BYTES // 2**20} MiB.", "For so many articles, use a dump.")
    text = unicodedata.normalize("NFC", decode(path.read_bytes())).replace("\ufeff", "").rstrip("\x1a")
    lines = [(number, line) for number, line in enumerate(text.splitlines(), 1) if line.strip()[:1] not in ("", "#")]
    columns = path.suffix.lower() in _SHEETS or any("\t" in line.strip() for _, line in lines)
    entries = _column(path, lines) if columns else lines
    entries = [(number, " ".join(entry.split())) for number, entry in entries if entry.strip()]
    if not entries:
        raise UsageError(f"{path} lists no articles.", "Give a title, a URL or Category:Name on each line.")
    return entries


def _column(path: Path, lines: list[tuple[int, str]]) -> list[tuple[int, str]]:
    """The column headed `title` or `url`, or the only one."""
    marks = "\t;,"
    if lines and re.fullmatch("sep=.", lines[0][1].strip()):  # Excel's hint
        marks, lines = lines[0][1].strip()[-1], lines[1:]
    for mark in sorted(marks, key=lambda mark: not lines or mark not in lines[0][1]):
        try:
            rows = [(n, next(csv.reader([line], delimiter=mark, skipinitialspace=True))) for n, line in lines]
        except csv.Error as error:
            raise UsageError(f"{path} is not a list of titles: {error}.", "Give one title on each line.") from None
        rows = [(number, row) for number, row in rows if any(map(str.strip, row))]
        for at, (_, row) in enumerate(rows[:5]):
            named = [column for column, name in enumerate(row) if name.strip() and _HEADER.fullmatch(name.strip())]
            if named and (at == 0 or len(row) > 1):
                column = min(named, key=lambda column: row[column].strip().lower() == "name")
                body, whole = rows[at + 1 :], dict(lines)
                if len(row) == 1:  # a comma in `Paris, Texas` is then part of the title
                    return [(n, cells[0] if len(cells) == 1 else whole[n]) for n, cells in body]
                return [(number, cells[column]) for number, cells in body if column < len(cells)]
        if all(not any(map(str.strip, row[1:])) for _, row in rows) and not any(
            other in line and '"' not in line for other in marks.replace(mark, "") for _, line in lines
        ):
            return [(number, row[0]) for number, row in rows]
    raise UsageError(
        f"{path} may have several columns, and none is headed `title` or `url`.",
        "Add that header, or save the titles one a line in a .txt file.",
    )
