"""A file that lists articles: titles, addresses or categories, one a line or in a column."""

from __future__ import annotations

import csv
import re
import unicodedata
from contextlib import suppress
from pathlib import Path

from vqaforge.core.errors import UsageError
from vqaforge.core.text import MAX_LIST_BYTES, marked_encoding

_HEADER = re.compile(
    r"(?:(?:page|article|wikipedia)[ _]?)?(?:(?:title|url|link|name)s?)?|pages|articles", re.IGNORECASE
)
_NOT_LISTS = {".html", ".htm", ".xhtml", ".mht", ".mhtml", ".json", ".jsonl", ".ndjson", ".xml", ".toml", ".md", ".bz2"}
_MOST_TITLE_ROWS = 5  # above a sheet's header
_CODE_PAGES = {
    "cp1250": "bs cs hr hu pl ro sk sl sq", "cp1251": "be bg mk ru sr uk", "cp1253": "el", "cp1254": "az tr",
    "cp1255": "he", "cp1256": "ar fa ur", "cp1257": "et lt lv", "cp874": "th", "cp932": "ja", "cp949": "ko",
}  # fmt: skip
_QUOTED = re.compile(r'"(?:[^"]|"")*"[\t;,]*')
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


def read_titles(path: Path, language: str = "en") -> list[tuple[int, str]]:
    """Each entry, after its line's number. Blank lines, and those that begin with `#`, say nothing."""
    if path.stat().st_size > MAX_LIST_BYTES:
        raise UsageError(f"{path} is larger than {MAX_LIST_BYTES // 2**20} MiB.", "For so many articles, use a dump.")
    text = unicodedata.normalize("NFC", _decode(path, language)).replace("\ufeff", "").replace("\0", "").rstrip("\x1a")
    lines = [(number, line) for number, line in enumerate(text.splitlines(), 1) if line.strip()[:1] not in ("", "#")]
    columns = path.suffix.lower() in _SHEETS or any("\t" in line.strip() for _, line in lines)
    entries = _column(path, "\n".join(text.splitlines())) if columns else lines
    entries = [(number, " ".join(entry.split())) for number, entry in entries if entry.strip()]
    if not entries:
        raise UsageError(f"{path} lists no articles.", "Give a title, a URL or Category:Name on each line.")
    return entries


def _decode(path: Path, language: str) -> str:
    """A few words are too few to tell a code page by, so one that is not Unicode is that of the wiki's language."""
    data = path.read_bytes()
    if encoding := marked_encoding(data):
        return data.decode(encoding, "replace")
    with suppress(UnicodeError):
        return data.decode()
    page = next((page for page, languages in _CODE_PAGES.items() if language in languages.split()), "cp1252")
    with suppress(UnicodeError):
        if b"\0" not in data and (page != "cp1252" or not re.search(rb"[\x80-\xff]{3}", data)):
            return data.decode(page)
    raise UsageError(f"{path} is neither Unicode nor {page}.", "Save it as UTF-8, or give its --language.")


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
            if named and at == 0:
                return _only_column(lines, rows[1:])
    if any(any(cells[1:]) for rows in readings.values() for _, cells in rows):
        raise UsageError(
            f"{path} may have several columns, and none is headed `title` or `url`.",
            "Add that header, or save the titles one a line in a .txt file.",
        )
    return _only_column(lines, max(readings.values(), key=lambda rows: sum(len(cells) for _, cells in rows)))


def _only_column(lines: list[str], rows: list[tuple[int, list[str]]]) -> list[tuple[int, str]]:
    """Commas and quotes are then part of a title, unless a spreadsheet has quoted the whole of it."""
    plain = ((number, lines[number - 1].strip(), cells) for number, cells in rows)
    return [(number, cells[0] if _QUOTED.fullmatch(line) else line.rstrip(";,")) for number, line, cells in plain]


def _rows(path: Path, lines: list[str], mark: str) -> list[tuple[int, list[str]]]:
    reader = csv.reader((f"{line}\n" for line in lines), delimiter=mark, skipinitialspace=True)
    try:
        rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
    except csv.Error as error:
        raise UsageError(f"{path} is not a list of titles: {error}.", "Give one title on each line.") from None
    return [(number, row) for number, row in rows if any(row) and (not row[0].startswith("#") or row[0] == "#")]
