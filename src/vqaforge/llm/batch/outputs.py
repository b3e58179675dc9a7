"""Reading the output files that users put in a batch folder."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from vqaforge.core.compression import READ_ERRORS, decompressed
from vqaforge.core.json_records import BrokenRecord, field, read_records
from vqaforge.core.paths import printable_name
from vqaforge.core.text import SAVE_AS_UTF8

MAX_LINE_BYTES = 2**28  # no line of a batch is longer than its file may be
_MAX_FOREIGN_RECORDS = 100  # after so many without a `custom_id` it is some other file, and perhaps a huge one


def files_in(folder: Path) -> list[Path]:
    """List the visible files in a folder, and one folder down, where an archive unpacks."""
    paths = (*folder.glob("[!.]*"), *folder.glob("[!._]*/[!.]*"))
    return sorted(path for path in paths if path.is_file())


def is_request_file(path: Path) -> bool:
    """Tell whether a file holds only requests, so that no output has been saved over it or added to it."""
    return all(field(record, dict, "body") and "response" not in record for _, record in records_in(path))


def records_in(path: Path, warn: Callable[[str], None] = lambda _: None) -> Iterator[tuple[int, Any]]:
    """Yield each line's number and its JSON object, or None if it is no object. `warn` is told of bad UTF-8."""
    line, is_batch, warned = 0, False, False
    with path.open("rb") as file:
        try:
            for count, (line, record) in enumerate(read_records(decompressed(file, file.peek(8)), MAX_LINE_BYTES), 1):
                if isinstance(record, BrokenRecord) and record.kind == "encoding" and not warned:
                    warned = True
                    warn(f"{printable_name(path)}, line {line:,}: {record.cause}. {SAVE_AS_UTF8}")
                for one in record if isinstance(record, list) else [record]:  # files of both forms may be joined
                    yield line, one if isinstance(one, dict) else None
                is_batch = is_batch or bool(field(record, str, "custom_id"))
                if count >= _MAX_FOREIGN_RECORDS and not is_batch:
                    return
        except READ_ERRORS:
            yield line + 1, None
