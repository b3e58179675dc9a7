"""Opening a dataset: a release, either paper's JSON, or any table with named columns."""

from __future__ import annotations

import ast
import json
import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from string import ascii_uppercase
from typing import Any

from vqaforge.core.errors import UsageError
from vqaforge.core.paths import user_path
from vqaforge.core.rows import Row, RowFormat, column_key, find_header, read_rows
from vqaforge.evaluate.dataset import Dataset, Form, Sample, of_release, split_name
from vqaforge.evaluate.keys import open_key
from vqaforge.evaluate.metrics import normalize_answer
from vqaforge.release.question import PATTERN_FIELDS
from vqaforge.release.versions import open_release
from vqaforge.store.opening import StoreName

_WRAPPERS = ("data", "questions", "predictions", "results", "rows", "items", "examples", "annotations")

# Each in the order of preference.
COLUMNS = {
    "id": "questionid id uid uuid qid index",
    "question": "question questiontext query prompt",
    "options": "options choices",
    "answer": "answers answer correctanswer correctoption answerkey key correct gold groundtruth target label",
    "document": "imagelocalname imagename imagefile imagepath image imageid filename document docid title article url",
    "split": "split datasplit",
    "explanation": "explanation rationale",
}
TAGS = {
    "topic": "topic category subject",
    "subtopic": "subtopic",
    "pair_type": "pairtype",
    "skill": "skill",
    **{name: name for name in PATTERN_FIELDS},
    "level": "level",
    "check": "check",
    "chart_origin": "chartorigin",
    "answer_source": "answersource answertype",
    "evidence": "evidencetypes evidence",
    "operation": "operations operationreasoning operation",
}
# Our own exports have these for open answers and twins.
OWN_COLUMNS = {
    name: column_key(name)
    for name in ("answer_text", "answer_type", "tolerance", "language", "family", "original_answer")
}
OPTION_COLUMN = re.compile("(?:option|choice|opt|answer)?([a-j])|(?:option|choice|opt|answer)([0-9])")
_SURELY_KEYS = re.compile(
    "(?:correct|right|true|gold|gt|expected|reference)(?:answer|option)s?|gold|gt|groundtruth|answerkey"
)
_NAME_THEM = "Name them, as in --column question=Frage. The others are " + ", ".join(COLUMNS) + "."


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
    """Take the text out of a nested cell, in which SQuAD, ARC and VQA also keep labels and positions."""
    return next((cell[name] for name in ("text", "answer") if name in cell), cell) if isinstance(cell, dict) else cell


def _python_list(text: str) -> Any:
    """Parse a list as Python prints it, or as NumPy does, without commas between the items."""
    return ast.literal_eval(re.sub(r"""('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")(\s+(?=['"]))?""", _with_comma, text))


def _with_comma(item: re.Match[str]) -> str:
    return item[1] + ", " * bool(item[2])


def id_of(cell: Any) -> str:
    """Normalise an id, so that it is the same as a number, as text, and as a spreadsheet leaves it."""
    text = text_of(cell).strip().removeprefix("'").casefold()
    return whole[1] if (whole := re.fullmatch(r"([0-9]+)\.0+", text)) else text


def _loads(text: str) -> Any:
    return json.loads(text, parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False)


def open_dataset(name: str, store: StoreName = None, columns: Sequence[str] = ()) -> Dataset:
    """Open a release or a file of questions. `columns` are `OURS=THEIRS` pairs, for unusual column names."""
    path = user_path(name)
    if path.name == "questions.jsonl" and (path.parent / "manifest.json").is_file():
        return of_release(open_release(path.parent))
    if not path.is_file() and path.suffix.lower() not in (".json", ".jsonl", ".csv", ".tsv", ".parquet", ".gz"):
        return of_release(open_release(name, store))
    given = named_columns(columns, COLUMNS)
    required = {given["question"]} if "question" in given else set(COLUMNS["question"].split())
    rows, fields = read_table(path, required)
    if not rows:
        raise UsageError(f"{path} holds no questions.", "Check that it was written to its end.")
    return _DatasetFile(path, rows, given).dataset(split_name(text_of(fields.get("datasetsplit"))))


def named_columns(columns: Sequence[str], known: Collection[str]) -> dict[str, str]:
    """Parse the `OURS=THEIRS` values of --column."""
    pairs = [one.partition("=") for one in columns]
    if wrong := next((ours for ours, _, theirs in pairs if ours not in known or not column_key(theirs)), None):
        raise UsageError(f"--column {wrong} is not one of {', '.join(known)}, with = and the file's name for it.")
    return {ours: column_key(theirs) for ours, _, theirs in pairs}


def find_columns(rows: Sequence[Row], usual: Mapping[str, str], given: Mapping[str, str], path: Path) -> dict[str, str]:
    """Map each of our column names to the file's, where it has that column."""
    names = dict.fromkeys(name for row in rows for name in row.cells)
    if absent := next((name for name in given.values() if name not in names), None):
        raise UsageError(f"{path} has no column {absent}.", f"It has: {', '.join(names)}.")
    if "qid" in names and len({id_of(row.cells.get("qid")) for row in rows}) < len(rows):
        del names["qid"]  # WikiMixQA's is the article's
    free = names.keys() - set(given.values())
    found = {ours: next((name for name in theirs.split() if name in free), "") for ours, theirs in usual.items()}
    return {ours: theirs for ours, theirs in (found | dict(given)).items() if theirs}


class _DatasetFile:
    def __init__(self, path: Path, rows: list[Row], given: Mapping[str, str]) -> None:
        self.path, self.rows, self.given = path, rows, given
        self.names = names = dict.fromkeys(name for row in rows for name in row.cells)
        self.columns = find_columns(rows, COLUMNS | TAGS, given, path)
        self.is_ours = OWN_COLUMNS.keys() <= (own := find_columns(rows, OWN_COLUMNS, {}, path)).keys()
        if self.is_ours:
            self.columns = {ours: theirs for ours, theirs in self.columns.items() if theirs not in own.values()}
        if "question" not in self.columns:
            raise UsageError(f"{path} has no column of questions, only: {', '.join(names)[:300]}.", _NAME_THEM)
        lettered = sorted((match[1] or match[2], name) for name in names if (match := OPTION_COLUMN.fullmatch(name)))
        self.lettered = [name for _, name in lettered] if len(lettered) > 1 else []
        self.form: Form = "table"
        if "tableids" in names and self.lettered:
            self.form = "wikimixqa"
            self.columns["document"] = given.get("document", "title")
        elif "imagelocalname" in names:
            self.form = "infographicvqa"

    def dataset(self, split: str) -> Dataset:
        options = [self._options(row) for row in self.rows]
        if self.columns.get("answer") == "answer" and "answer" not in self.given:
            self._check_key_column(options)
        keys = self._read_keys(options, self.columns["answer"]) if "answer" in self.columns else [[]] * len(options)
        entries = [self._entry(at, options[at], tuple(keys[at]), split) for at in range(len(self.rows))]
        if self.is_ours:
            entries = [self._with_own_fields(*pair) for pair in zip(entries, self.rows, strict=True)]
        key_column, has_twins = self.columns.get("answer", ""), any(one.original for one in entries)
        return Dataset(self.path.name, self.form, entries, self.path, key_column=key_column, has_twins=has_twins)

    def _with_own_fields(self, entry: Sample, row: Row) -> Sample:
        own: dict[str, Any] = {ours: text_of(row.cells.get(theirs)) or None for ours, theirs in OWN_COLUMNS.items()}
        if not re.fullmatch(r"[0-9]+\.?[0-9]*(?:e-?[0-9]{1,2})?", tolerance := own["tolerance"] or "0"):
            raise UsageError(f"{self.path}, {row.where}: its tolerance is not a number.", "Correct or remove it.")
        own |= {"question": entry.question, "options": entry.options, "tolerance": float(tolerance)}
        family, original = own["family"] or "", own["original_answer"] or ""
        return replace(entry, open_key=open_key(own), family=family, original=original)

    def _check_key_column(self, options: list[tuple[str, ...]]) -> None:
        """Raise if `answer` disagrees with a column such as `ground_truth`, since it may hold a model's replies."""
        ours = self._read_keys(options, "answer")
        for name in (name for name in self.names if _SURELY_KEYS.fullmatch(name)):
            for row, key, other in zip(self.rows, ours, self._read_keys(options, name), strict=True):
                if other and set(map(normalize_answer, key)).isdisjoint(map(normalize_answer, other)):
                    cause = f"{self.path}, {row.where}: the columns answer and {name} give different keys."
                    raise UsageError(cause, f"Name the column of the right answers, as in --column answer={name}.")

    def _read_keys(self, options: list[tuple[str, ...]], column: str) -> list[list[str]]:
        cells = [row.cells.get(column) for row in self.rows]
        return self._letters(options, cells) if any(options) else list(map(list_of, cells))

    def _entry(self, at: int, options: tuple[str, ...], answers: tuple[str, ...], split: str) -> Sample:
        row = self.rows[at]
        id_ = id_of(self._cell(row, "id")) if "id" in self.columns else str(at)
        if not id_:
            raise UsageError(f"{self.path}, {row.where}: it has no {self.columns['id']}.", "Give every question one.")
        tags = {name: tuple(list_of(self._cell(row, name))) for name in TAGS if name in self.columns}
        if "operation" in tags:
            tags["operation"] = tags["operation"] or ("none",)
        if isinstance(document := self._cell(row, "document"), dict):
            document = document.get("title") or document.get("path") or row.cells.get("imageid") or f"row {at}"
        document = text_of(document).strip()
        pictured = self.columns.get("document", "").startswith("image")
        evidence = tuple(filter(None, [document])) if pictured else None
        if self.form == "wikimixqa":
            numbers, composed, charts = (
                list_of(row.cells.get(one)) for one in ("tableids", "composedtables", "charts")
            )
            tables = [f"{document}#table {name}" for name in (*numbers, *composed)]
            evidence = (*tables, *charts)
            kinds = "table-chart" if tables and charts else "chart-chart" if charts else "table-table"
            tags["pair_type"] = tags.get("pair_type") or (kinds,)
        question, own, why = (text_of(self._cell(row, name)) for name in ("question", "split", "explanation"))
        return Sample(
            id_, question, options, answers, document, split_name(own) or split, evidence, tags, why, row.cells
        )

    def _cell(self, row: Row, name: str) -> Any:
        return row.cells.get(self.columns[name]) if name in self.columns else None

    def _options(self, row: Row) -> tuple[str, ...]:
        if "options" not in self.columns:
            options = [text_of(row.cells.get(name)) for name in self.lettered]
        elif len(options := list_of(self._cell(row, "options"))) == 1:
            remedy = 'Write them as a JSON list, such as ["one", "two"], or in columns A, B, C and D.'
            raise UsageError(f"{self.path}, {row.where}: its options are one text, not a list.", remedy)
        while options and not options[-1].strip():
            options.pop()
        if len(options) > len(ascii_uppercase):
            raise UsageError(f"{self.path}, {row.where}: it has more than 26 options.", "Leave that question out.")
        return tuple(options)

    def _letters(self, options: list[tuple[str, ...]], cells: list[Any]) -> list[list[str]]:
        """Read the keys as letters, options' texts or numbers from 0 or 1, whichever fits most of the file."""
        keys = [" ".join(list_of(cell)).strip().casefold() for cell in cells]

        def read(labels: Sequence[str] | None) -> list[list[str]]:
            places = (
                [one.strip().casefold() for one in own] if labels is None else list(labels[: len(own)])
                for own in options
            )
            cleaned = (
                key if labels is None else id_of(re.sub(r"^(\(?\w[.)]) .+", r"\1", key)).strip("().") for key in keys
            )
            pairs = zip(cleaned, places, strict=True)
            return [[ascii_uppercase[among.index(key)]] if key in among else [] for key, among in pairs]

        numbers = [str(number) for number in range(27)]
        readings = [read(ascii_uppercase.lower()), read(None), read(numbers), read(numbers[1:])]
        best = max(readings, key=lambda reading: sum(map(len, reading)))
        if any(best) and best is readings[2] and sum(map(len, readings[3])) == sum(map(len, best)):
            raise UsageError(f"The keys of {self.path} could count from 0 or from 1.", "Write them as letters.")
        return [_or_open(key, own, cell) for key, own, cell in zip(best, options, cells, strict=True)]


def _or_open(key: list[str], options: tuple[str, ...], cell: Any) -> list[str]:
    """Return the key's letters or, for an open question among multiple-choice ones, the cell's answers."""
    return key if options else list_of(cell)
