"""Gold questions, whose answers are known and which therefore show how well each reviewer does."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path

from vqaforge.core.errors import UsageError
from vqaforge.core.paths import user_path
from vqaforge.core.plural import counted
from vqaforge.core.rows import Layout, RowFormat, column_key, find_header, read_rows
from vqaforge.review.actions import Label, Vote
from vqaforge.review.items import PLANTED, Catalogue, ExpectedVote, Item

_LABELS: dict[str, Label] = {
    "": "correct",
    "correct": "correct",
    "valid": "correct",
    "wrong": "wrong",
    "edit": "edit",
    "small edit": "edit",
    "invalid": "invalid",
    "not valid": "invalid",
}
_ID = re.compile("[0-9a-f]{6,16}")
_FORM = "Give a question's id on each line, and after it correct, wrong, edit or invalid."


def choose_gold(catalogue: Catalogue, count_or_file: str) -> dict[str, ExpectedVote]:
    """Return the expected verdicts of so many proved or grounded questions, or of those that a file lists."""
    questions = sorted((one for one in catalogue.items.values() if one.kind != "image"), key=lambda one: one.key)
    if not (count_or_file.isascii() and count_or_file.isdecimal()):
        return dict(_listed(user_path(count_or_file), questions))
    # From the end of the order, so that a question is met long after its planted copy, and not at all in a sample.
    proved = [one for one in reversed(questions) if one.check in ("exact", "grounded") and not one.refused]
    families: dict[str, Item] = {}  # one of each, since its key would tell on the others
    sure = [one for one in proved if families.setdefault(one.family or one.key, one) is one]
    if int(count_or_file) > len(sure):
        cause = f"Only {counted(len(sure), 'question is', 'questions are')} proved or grounded"
        cause += ", if each family counts once." if len(sure) < len(proved) else "."
        raise UsageError(cause, "Lower --known, or give it a file.")
    return {
        PLANTED + one.key if (plant := one.kind == "choice" and at % 2) else one.key: (
            "wrong-key" if plant else "right-key"
        )
        for at, one in enumerate(sure[: int(count_or_file)])
    }


def is_right(vote: Vote, expected: ExpectedVote) -> bool:
    """Whether a vote is the expected one. For a proved question only the key counts, as a proof tells no more."""
    if expected in ("right-key", "wrong-key"):
        return (vote.verdict == "wrong" or bool(vote.edit and vote.edit.answer)) == (expected == "wrong-key")
    return vote.label == expected


def _listed(path: Path, questions: list[Item]) -> Iterator[tuple[str, Label]]:
    starts: dict[str, list[Item]] = {}
    for question in questions:
        starts.setdefault(question.id[:6], []).append(question)
    seen: dict[str, Label] = {}
    for where, id_, label in _rows(path):
        matches = [one for one in starts.get(id_[:6], ()) if one.id.startswith(id_)]
        if len(matches) != 1:
            cause = f"{where}: {len(matches) or 'no'} questions of the release have the id {id_}."
            raise UsageError(cause, "Copy it whole from the review page or from questions.jsonl.")
        if seen.setdefault(id_ := matches[0].id, label) != label:
            raise UsageError(f"{where}: {id_} is also listed as {seen[id_]}.", "Keep one of the two lines.")
        yield matches[0].key, label
    if not seen:
        raise UsageError(f"{path} lists no questions.", _FORM)


def _find_layout(rows: list[list[str]], separator: str) -> Layout | None:
    """Look for a header only above the first id, so that no line with an id is taken for a title."""
    above = list(takewhile(lambda cells: not any(_ID.fullmatch(column_key(cell)) for cell in cells), rows))
    return find_header(lambda keys: "id" in keys or "questionid" in keys, above)


def _rows(path: Path) -> Iterator[tuple[str, str, Label]]:
    """Yield each row's place, id and verdict, from any columns. Lines above the first id are headings."""
    form = RowFormat(_find_layout, is_list=True, value_column="value", max_bytes=2**20)
    begun = False
    for row in read_rows(path, str(path), form)[0]:
        line = row.text or "\t".join(str(cell) for cell in row.cells.values() if cell is not None)
        line = re.sub("[\"'‘’“”`\u200b\x1a]", "", line).casefold().strip()
        cells = [
            cell
            for one in re.split(r"[\t,;|:=]|(?<=\b[0-9a-f]{6})\s|(?<=[0-9a-f]{7})\s", line)
            if (cell := one.strip())
        ]
        if not cells or line.startswith(("#", "//")):
            continue
        where, at = f"{path}, {row.where}", next((at for at, cell in enumerate(cells) if _ID.fullmatch(cell)), None)
        if at is None:
            if re.search(r"[0-9]e\+[0-9]", line):
                raise UsageError(f"{where}: a spreadsheet has made a number of the id.", "Format its column as text.")
            if begun or any(cell in _LABELS for cell in cells[1:]):
                raise UsageError(f"{where} has no question's id.", _FORM)
            continue
        begun, rest = True, [" ".join(cell.replace("_", " ").split()) for cell in cells[:at] + cells[at + 1 :]]
        if (word := next((cell for cell in rest if cell in _LABELS), None if rest else "")) is None:
            raise UsageError(f"{where}: {rest[-1][:40]!r} is not a verdict.", _FORM)
        yield where, cells[at], _LABELS[word]
