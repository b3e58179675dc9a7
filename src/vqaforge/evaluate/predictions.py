"""A model's replies, from a file of any ordinary form or from a run of `evaluate`."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from vqaforge.core.errors import UsageError
from vqaforge.core.paths import user_path
from vqaforge.core.plural import counted
from vqaforge.core.rows import Row
from vqaforge.evaluate.open_dataset import (
    COLUMNS,
    OPTION_COLUMN,
    OWN_COLUMNS,
    TAGS,
    find_columns,
    id_of,
    named_columns,
    read_table,
    text_of,
)
from vqaforge.evaluate.runs import PREDICTIONS, Run, open_run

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
_OF_DATASETS = {name for names in (COLUMNS | TAGS | OWN_COLUMNS).values() for name in names.split()}
_COLUMNS = {
    "id": "questionid id uid qid docid sampleid exampleid itemid index idx",
    "answer": REPLY_COLUMNS,
}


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
    """Return the other columns that could hold the replies, should `column` prove to hold the keys."""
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
    return UsageError(
        f"{cause} {', '.join(columns)[:300]}.",
        "Name the column of the replies with `vqaforge score --reply-column answer=NAME`, or remove the others.",
    )


def _is_unexplained(name: str) -> bool:
    known = name in _OF_DATASETS or OPTION_COLUMN.fullmatch(name)
    return bool(name) and not (known or _KEY_WORD.search(name) or _ABOUT_A_REPLY.search(name))


def _names(rows: Sequence[Row]) -> list[str]:
    return list(dict.fromkeys(name for row in rows for name in row.cells))


class Prediction(NamedTuple):
    id: str  # its number from 0, where the file gives none
    reply: str
    rotation: int = 0  # the options were shown from this one on
    failed: str = ""  # why there is no reply
    cut: bool = False  # it ran into the limit of tokens


@dataclass(frozen=True)
class Predictions:
    name: str
    replies: list[Prediction]
    numbered: bool = False  # by their order, for want of ids
    notes: tuple[str, ...] = ()  # on how the file was read, where that may surprise
    run: Run | None = None  # which has asked only the questions that it has replies to
    path: Path | None = None
    column: str = ""  # of that file, from which the replies were taken
    beside: tuple[str, ...] = ()  # the columns that put that choice in doubt, should the replies prove to be the keys


def open_predictions(name: str | Path, columns: tuple[str, ...] = ()) -> Predictions:
    """Read a file or a run's folder. `columns` are `id=NAME` and `answer=NAME`, for unusual column names."""
    path = user_path(name)
    folder = path if path.is_dir() else path.parent if path.name == PREDICTIONS else None
    run = open_run(folder) if folder and (path.is_dir() or (folder / "run.json").is_file()) else None
    path = path / PREDICTIONS if path.is_dir() else path
    given = named_columns(columns, _COLUMNS)
    required = {given["answer"]} if "answer" in given else set(_COLUMNS["answer"].split())
    rows, _ = read_table(path, required)
    found = find_columns(rows, _COLUMNS, given, path)
    if "answer" not in found:
        names = ", ".join(rows[0].cells)[:300] if rows else "nothing"
        remedy = (
            'Give [{"questionId": ..., "answer": ...}], or a sheet with that header, or --reply-column answer=NAME.'
        )
        raise UsageError(f"{path} has no column of answers, only: {names}.", remedy)
    column, guessed = found["answer"], not run and "answer" not in given
    if guessed:
        check_reply_column(rows, column, path)
    replies: dict[tuple[str, int], Prediction] = {}
    for number, row in enumerate(rows):
        one = _prediction(row, found, number, path)
        one = one._replace(reply=one.reply.strip()) if run else one  # the challenge's ANLS would pay for padding
        if replies.setdefault((one.id, one.rotation), one) != one:
            raise UsageError(f"{path}, {row.where}: question {one.id} has another answer above.", "Keep one of them.")
    label = run.label if run else re.sub(r"(?i)(\.(jsonl?|[ct]sv|txt|parquet|gz))+$", "", path.name)
    notes = ["it has no ids, so its answers go by their order"] * ("id" not in found)
    beside = other_columns(rows, column, found.get("id", "")) if guessed else ()
    if beside or (guessed and column != "answer" and "answer" in rows[0].cells):
        notes.append(f"its answers are taken from the column {column}, not from {', '.join(beside) or 'answer'}")
    if cut := sum(one.cut for one in replies.values()):
        some = counted(cut, "reply was", "replies were")
        notes.append(
            f"{some} cut off at the limit of tokens, and such a reply gives only the answer that it begins with"
        )
    return Predictions(label, list(replies.values()), "id" not in found, tuple(notes), run, path, column, beside)


def with_servers(runs: Sequence[Predictions]) -> list[Predictions]:
    """Add the server to the names of runs that differ in nothing else."""
    servers: defaultdict[str, set[str]] = defaultdict(set)
    for one in runs:
        servers[one.name].add(one.run.server if one.run else "")
    return [
        replace(one, name=f"{one.name} at {one.run.server}")
        if one.run and one.run.server and len(servers[one.name]) > 1
        else one
        for one in runs
    ]


def _prediction(row: Row, found: dict[str, str], number: int, path: Path) -> Prediction:
    id_ = id_of(row.cells.get(found["id"])) if "id" in found else str(number)
    if not id_ or re.fullmatch(r"[0-9][.,][0-9]+e\+[0-9]+", id_):
        cause = f"a spreadsheet has rounded its id to {id_}" if id_ else "it has no id, though others have"
        raise UsageError(f"{path}, {row.where}: {cause}.", "Give every answer its question's id, as text.")
    reply: Any = row.cells.get(found["answer"])
    text = ", ".join(map(text_of, reply)) if isinstance(reply, list) else text_of(reply)
    if not re.fullmatch("[0-9]{0,2}", rotation := id_of(row.cells.get("rotation"))):
        raise UsageError(f"{path}, {row.where}: its rotation is not a number of places.", "Correct or remove it.")
    failed = row.cells.get("failed")
    why = failed if isinstance(failed, str) and not text else ""
    cut = row.cells.get("ending") == "cut" or row.cells.get("finishreason") == "length"
    return Prediction(id_, text, int(rotation or 0), why, cut)
