"""Wikidata from its JSON dump, which is read once into an index."""

from __future__ import annotations

import bz2
import gzip
import io
import os
import sqlite3
import zlib
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import IO, Any, cast

from pydantic_core import from_json

from vqaforge.core.digest import digest, digest_bytes
from vqaforge.core.document import Document
from vqaforge.core.errors import VqaforgeError
from vqaforge.core.text import marked_encoding
from vqaforge.store.fetched import unwritable
from vqaforge.wiki.wikidata.entities import ITEM, Entity, read_entity, sitelink

MAX_LINE = 32 * 2**20  # characters; Wikidata's largest entities have about 5 million
_REPORT_EVERY = 2**22
_WANTED = "Give a JSON dump with an entity on each line, such as latest-all.json.gz; plain, gzip and bzip2 are read."
FORMAT = 1
_SAMPLE = 2**20
_SCHEMA = """
PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -65536;
CREATE TABLE dump (fingerprint TEXT);
CREATE TABLE items (number INTEGER PRIMARY KEY, label TEXT, instance_of TEXT, subclass_of TEXT);
CREATE TABLE links (site TEXT, title TEXT, number INTEGER);
"""


def read_records(path: Path, on_progress: Callable[[int, int], None]) -> Iterator[dict[str, Any]]:
    """Each item's JSON. The array need not be closed, so that the first lines of a dump are a dump too."""
    items = reported = number = 0
    try:
        size = path.stat().st_size
        with path.open("rb") as file, _text(file) as lines:
            while line := lines.readline(MAX_LINE):
                number += 1
                for record in _parse(line, path, number, items):
                    items += 1
                    yield record
                if file.tell() - reported >= _REPORT_EVERY:
                    on_progress(reported := file.tell(), size)
    except (EOFError, zlib.error, OSError) as error:
        if isinstance(error, OSError) and error.errno:
            raise unreadable(path, error) from None
        raise VqaforgeError(f"{path} is cut off or damaged ({error}).", "Download or copy it again.") from None
    if not items:
        raise VqaforgeError(f"{path} is not a Wikidata dump: it has no items.", _WANTED)
    on_progress(size, size)


def unreadable(path: Path, error: OSError) -> VqaforgeError:
    """The error for a dump that cannot be opened."""
    return VqaforgeError(f"{path} cannot be read: {error.strerror or error}.", "Check the file and its permissions.")


def _text(file: IO[bytes]) -> IO[str]:
    head = file.read(4)
    file.seek(0)
    opened = (
        gzip.GzipFile(fileobj=file) if head[:2] == b"\x1f\x8b" else bz2.BZ2File(file) if head[:3] == b"BZh" else file
    )
    stream = cast("IO[bytes]", opened)
    encoding = marked_encoding(stream.read(4)) or "utf-8"
    stream.seek(0)
    return io.TextIOWrapper(stream, encoding, "replace")


def _parse(line: str, path: Path, number: int, items_before: int) -> list[dict[str, Any]]:
    if len(line) == MAX_LINE:
        raise VqaforgeError(f"Line {number:,} of {path} is longer than {MAX_LINE:,} characters.", _WANTED)
    try:
        records = from_json(f"[{line.strip().removeprefix('[').removesuffix(']').strip(', ')}]")
    except ValueError:
        if items_before:
            cause = f"{path} is cut off or damaged at line {number:,}."
            raise VqaforgeError(cause, "Download or copy it again.") from None
        raise VqaforgeError(f"{path} is not a Wikidata dump: line {number:,} is not an entity.", _WANTED) from None
    if not items_before and not all(isinstance(record, dict) and "id" in record for record in records):
        raise VqaforgeError(f"{path} is not a Wikidata dump: line {number:,} is not an entity.", _WANTED)
    return [one for one in records if isinstance(one, dict) and ITEM.fullmatch(str(one.get("id")))]


class DumpWikidata:
    """Indexes the dump in `folder` unless that has been done. `on_progress` takes the bytes read and the total."""

    def __init__(self, path: Path, folder: Path, on_progress: Callable[[int, int], None] = lambda *_: None) -> None:
        from filelock import FileLock

        self.fingerprint = _fingerprint(path)  # changes when the dump does
        self._index = folder.resolve() / "wikidata-dumps" / f"{digest(str(path.resolve()))[:32]}.sqlite"
        if self._is_current():
            return
        try:
            self._index.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(self._index.with_suffix(".lock")):
                if not self._is_current():
                    self._build(path, on_progress)
        except (OSError, sqlite3.OperationalError) as error:
            raise unwritable(self._index.parent, error) from None

    def items(self, documents: Sequence[Document]) -> list[str | None]:
        """The id of each document's item: its own if it has one, else the one that links to its title."""
        with self._open() as index:

            def linked(document: Document) -> str | None:
                link = sitelink(document)
                row = link and index.execute("SELECT number FROM links WHERE site = ? AND title = ?", link).fetchone()
                return f"Q{row[0]}" if row else None

            return [document.item or linked(document) for document in documents]

    def entities(self, ids: Collection[str]) -> dict[str, Entity]:
        """Those that the dump has. A dump has no redirects."""
        query = "SELECT label, instance_of, subclass_of FROM items WHERE number = ?"
        with self._open() as index:
            rows = {id_: index.execute(query, [int(id_[1:])]).fetchone() for id_ in sorted(filter(ITEM.fullmatch, ids))}
        return {id_: Entity(row[0], tuple(row[1].split()), tuple(row[2].split())) for id_, row in rows.items() if row}

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(f"{self._index.as_uri()}?mode=ro", uri=True)) as index:
                yield index
        except sqlite3.DatabaseError as error:
            remedy = "Delete it, and it is made again."
            raise VqaforgeError(f"The index {self._index} is damaged ({error}).", remedy) from None

    def _is_current(self) -> bool:
        try:
            with self._open() as index:
                return index.execute("SELECT fingerprint FROM dump").fetchall() == [(self.fingerprint,)]
        except VqaforgeError:
            return False

    def _build(self, path: Path, on_progress: Callable[[int, int], None]) -> None:
        partial = self._index.with_suffix(".part")  # one name, so that a killed run leaves no pile of them
        partial.unlink(missing_ok=True)
        try:
            with closing(sqlite3.connect(partial)) as index:
                index.executescript(_SCHEMA)
                for record in read_records(path, on_progress):
                    number, entity = int(record["id"][1:]), read_entity(record)
                    row = (number, entity.label, " ".join(entity.instance_of), " ".join(entity.subclass_of))
                    index.execute("INSERT OR REPLACE INTO items VALUES (?, ?, ?, ?)", row)
                    links = ((site, title, number) for site, title in _links(record.get("sitelinks")))
                    index.executemany("INSERT INTO links VALUES (?, ?, ?)", links)
                index.execute("CREATE INDEX by_title ON links (site, title)")
                index.execute("INSERT INTO dump VALUES (?)", [self.fingerprint])
                index.commit()
            partial.replace(self._index)
        finally:
            partial.unlink(missing_ok=True)


def _links(sitelinks: object) -> Iterator[tuple[str, str]]:
    for site, link in sitelinks.items() if isinstance(sitelinks, dict) else ():
        if isinstance(title := link.get("title") if isinstance(link, dict) else link, str):
            yield site, title


def _fingerprint(path: Path) -> str:
    """Of the size, the time of the last change and both ends: a dump is too large to hash in every run."""
    try:
        if path.exists() and not path.is_file():
            raise OSError("it is not a file")
        with path.open("rb") as file:
            status, head = os.fstat(file.fileno()), file.read(_SAMPLE)
            file.seek(max(0, status.st_size - _SAMPLE))
            return digest(FORMAT, status.st_size, status.st_mtime_ns, digest_bytes(head + file.read(_SAMPLE)))
    except OSError as error:
        raise unreadable(path, error) from None
