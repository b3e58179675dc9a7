"""Finding the column of a file that holds a model's replies, so that a key is never marked against itself."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from pathlib import Path

from vqaforge.errors import UsageError
from vqaforge.evaluate.reading import COLUMNS, OPTION_COLUMN, TAGS
from vqaforge.evaluate.rows import Row

# Bare names of the replies' column, in the order of preference.
_ONLY_REPLIES = (
    "prediction predictedanswer predanswer predicted pred modelanswer modelprediction modeloutput modelresponse "
    "generatedtext generation"
)
_KEYS_TOO = "response reply output completion text answer"  # datasets keep their keys under these as well
REPLY_COLUMNS = f"{_ONLY_REPLIES} {_KEYS_TOO}"
_REPLY_WORD = re.compile("answer|predict|^pred|preds?$|response|reply|output|guess|completion|chosen|selected")
_KEY_WORD = re.compile("gold|correct|true|truth|^gt|gt$|^ref|expected|target|right|label|key|^answers$")
_ABOUT_A_REPLY = re.compile(
    "(?:ids?|idx|index|type|source|time|seconds|ms|latency|tokens|length|count|score|confidence|probs?|probability"
    "|format|cost|usd|usage|date|timestamp|model|name|path|url|file|reason|reasoning|metadata|temperature|seed)$"
    "|^(?:rotation|failed|ending|error)$"
)
_OF_DATASETS = {name for names in (COLUMNS | TAGS).values() for name in names.split()}


def check_reply_column(rows: Sequence[Row], column: str, path: Path) -> None:
    """Raise `UsageError` if another column is named like replies too, and holds something else."""
    rivals = [
        name
        for name in _names(rows)
        if name not in (column, "answer")
        and (name in REPLY_COLUMNS.split() or (_REPLY_WORD.search(name) and _is_unexplained(name)))
        and not (name == "text" and column != "answer")  # beside a prediction, that is the question or a passage
        and any(row.cells.get(name) not in (None, "", row.cells.get(column)) for row in rows)
    ]
    if column == "text" and any(row.cells.get("answer") not in (None, "", row.cells.get(column)) for row in rows):
        rivals.append("answer")
    if rivals:
        raise in_doubt(f"The model's replies in {path} could be in the column {column}, or in", rivals)


def other_columns(rows: Sequence[Row], column: str, id_column: str) -> tuple[str, ...]:
    """Return the columns that suggest, if `column` proves to hold the right answers, that it is the key."""
    if column not in _KEYS_TOO.split():
        return ()
    others = [name for name in _names(rows) if name not in (column, id_column)]
    has_key = any(name == "answer" or _KEY_WORD.search(name) for name in others)
    if has_key and column != "answer":
        return ()
    options = [name for name in others if name in COLUMNS["options"].split() or OPTION_COLUMN.fullmatch(name)]
    unexplained = [name for name in others if _is_unexplained(name)]
    return tuple(unexplained or ([] if has_key else options))


def in_doubt(cause: str, columns: Collection[str]) -> UsageError:
    """Make the error for a file whose replies could be in one of several columns."""
    return UsageError(
        f"{cause} {', '.join(columns)[:300]}.",
        "Name the column of the replies with `vqaforge score --reply-column answer=NAME`, or remove the others.",
    )


def _is_unexplained(name: str) -> bool:
    known = name in _OF_DATASETS or OPTION_COLUMN.fullmatch(name)
    return bool(name) and not (known or _KEY_WORD.search(name) or _ABOUT_A_REPLY.search(name))


def _names(rows: Sequence[Row]) -> list[str]:
    return list(dict.fromkeys(name for row in rows for name in row.cells))
