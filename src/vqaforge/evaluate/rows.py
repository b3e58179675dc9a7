"""The rows and cells of a dataset or of predictions."""

from __future__ import annotations

import ast
import json
import re
import unicodedata
from collections.abc import Collection
from functools import partial
from pathlib import Path
from typing import Any

from vqaforge.core.rows import Row, RowFormat, find_header, read_rows

_WRAPPERS = ("data", "questions", "predictions", "results", "rows", "items", "examples", "annotations")


def read_table(path: Path, required: Collection[str]) -> tuple[list[Row], dict[str, Any]]:
    """Return the rows, and a JSON file's top-level fields. A sheet's header is the row with a `required` column."""
    find_layout = partial(find_header, lambda keys: any(key in required for key in keys))
    form = RowFormat(find_layout, is_list=False, value_column="answer", wrappers=_WRAPPERS, max_bytes=2**30)
    rows, fields = read_rows(path, str(path), form)
    return list(rows), fields


def text_of(cell: Any) -> str:
    """Return a cell that should hold one value as text, with its accents composed."""
    text = "" if cell is None else json.dumps(cell) if isinstance(cell, bool | dict | list) else str(cell)
    return unicodedata.normalize("NFC", text)


def list_of(cell: Any) -> list[str]:
    """Return the values of a cell that may hold several: a list, or one written out as JSON or Python does."""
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
    """Normalise an id, so that it is the same as a number, as text, and as a spreadsheet leaves it."""
    text = text_of(cell).strip().removeprefix("'").casefold()
    return whole[1] if (whole := re.fullmatch(r"([0-9]+)\.0+", text)) else text


def _loads(text: str) -> Any:
    return json.loads(text, parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False)
