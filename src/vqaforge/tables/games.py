"""Spelling out a team's log of games: its own score, its opponents' score, and whether it played at home.

Pages write `L 38–10` as well as `L 10–38`, so a score is parted only where the table shows which number is whose.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from vqaforge.core.table import Cell, Column, Table

SCORED, CONCEDED, GROUND = "Score for", "Score against", "Home or away"
_SCORE = re.compile(
    r"(?:([A-Za-z]+),? ?)?(\d{1,3}) ?[-–−] ?(\d{1,3})(?: ?\(?(?:\d?OT|SO|aet|a\.e\.t\.)\)?| \((?:F/)?\d\d?\))?"
)
_RECORD = re.compile(r"(\d+)[-–](\d+)(?:[-–]\d+)*")
_OUTCOMES = {
    "w": 1,
    "win": 1,
    "won": 1,
    "l": -1,
    "loss": -1,
    "lost": -1,
    "d": 0,
    "t": 0,
    "draw": 0,
    "drew": 0,
    "tie": 0,
}
_GROUNDS = {"h": "Home", "home": "Home", "a": "Away", "away": "Away", "n": "Neutral", "neutral": "Neutral"}
_Score = tuple[int, int]


def with_games_spelled_out(table: Table) -> tuple[Table, list[int]]:
    """Add these columns to a table that has a column of opponents, as far as it bears them out.

    With the table comes, for each added column, the one that it was read from.
    """
    headers = [column.name.lower() for column in table.columns]
    opponents = next((at for at, header in enumerate(headers) if header.startswith("oppo")), None)
    if opponents is None:
        return table, []
    rows = [None if at in table.summary_rows or row[opponents].wide else row for at, row in enumerate(table.rows)]
    texts = [["" if row is None else " ".join(row[at].text.split()) for row in rows] for at in range(len(headers))]
    added: list[tuple[Column, list[Cell]]] = []
    sources = []
    if (results := _score_column(headers, texts)) is not None and (
        scores := _own_scores_first(headers, texts, results)
    ):
        sources += [results, results]
        for side, header in enumerate((SCORED, CONCEDED)):
            added.append((Column((header,), "number", "measure"), [_cell(score, side) for score in scores]))
    if found := _grounds(texts, opponents):
        source, grounds = found
        sources.append(source)
        added.append((Column((GROUND,), "text", "category"), [Cell(one, one or None) for one in grounds]))
    body = tuple((*row, *(cells[at] for _, cells in added)) for at, row in enumerate(table.rows))
    return replace(table, columns=(*table.columns, *(column for column, _ in added)), rows=body), sources


def _cell(score: _Score | str, side: int) -> Cell:
    return Cell(score, None, unread=bool(score)) if isinstance(score, str) else Cell(str(score[side]), score[side])


def _score_column(headers: Sequence[str], texts: Sequence[Sequence[str]]) -> int | None:
    columns = (
        at for at, header in enumerate(headers) if re.search("result|score(?!r)", header) and "record" not in header
    )
    return next(
        (at for at in columns if sum(bool(_SCORE.fullmatch(one)) for one in texts[at]) * 2 > len(texts[at])), None
    )


def _own_scores_first(headers: Sequence[str], texts: Sequence[Sequence[str]], at: int) -> list[_Score | str] | None:
    """Return each game's score, or the text of one that cannot be parted. That is empty for a game not played."""
    found = [_SCORE.fullmatch(text) for text in texts[at]]
    marked = _outcomes(headers, texts, [match[1] or "" if match else "" for match in found])
    ahead = [match and (int(match[2]) > int(match[3])) - (int(match[2]) < int(match[3])) for match in found]
    known = [(outcome, lead) for outcome, lead in zip(marked, ahead, strict=True) if None not in (outcome, lead)]
    is_own_first = re.search("f ?[-–] ?a", headers[at]) or ((-1, -1) in known and (1, 1) in known)
    is_own_first = is_own_first and all(outcome == lead for outcome, lead in known)
    scores: list[_Score | str] = []
    for text, match, outcome, lead in zip(texts[at], found, marked, ahead, strict=True):
        if match and (is_own_first or outcome == lead):
            scores.append((int(match[2]), int(match[3])))
        elif match and outcome and lead:
            scores.append((int(match[3]), int(match[2])))
        else:
            is_decided = outcome is not None or re.split(r"\W", text.lower())[0] in _OUTCOMES  # `W (forfeit)`
            scores.append(text if re.search(r"\d", text) or is_decided else "")
    return scores if sum(isinstance(score, tuple) for score in scores) * 2 > len(scores) else None


def _outcomes(headers: Sequence[str], texts: Sequence[Sequence[str]], marks: Sequence[str]) -> list[int | None]:
    """Give 1 for a win and -1 for a loss, by the marks before the scores, a column of such marks, or the record."""
    for column in (marks, *texts):
        if {text.lower() for text in column} - {""} <= _OUTCOMES.keys() and any(column):
            return [_OUTCOMES.get(text.lower()) for text in column]
    outcomes: list[int | None] = [None] * len(marks)
    if (at := next((at for at, header in enumerate(headers) if header.endswith("record")), None)) is not None:
        records = [(row, int(m[1]), int(m[2])) for row, text in enumerate(texts[at]) if (m := _RECORD.fullmatch(text))]
        for (_, won, lost), (row, now_won, now_lost) in pairwise(records):
            outcomes[row] = {(1, 0): 1, (0, 1): -1}.get((now_won - won, now_lost - lost))
    return outcomes


def _grounds(texts: Sequence[Sequence[str]], of_opponents: int) -> tuple[int, list[str]] | None:
    """Tell home games from away games by a column that says so, or by the `at` before an opponent; and say by which."""
    opponents = texts[of_opponents]
    for at, column in enumerate(texts):
        said = [_GROUNDS.get(text.lower(), "") for text in column]
        if {"Home", "Away"} <= set(said) and list(map(bool, said)) == list(map(bool, opponents)):
            return at, said
    prefixes = [match[0][0].lower() if (match := re.match(r"(?i)at |@|vs?\.? ", one)) else "" for one in opponents]
    if not {"a", "@"} & set(prefixes):
        return None
    # Beside names that stand bare, `vs.` marks a neutral ground.
    has_bare = any(name and not prefix for name, prefix in zip(opponents, prefixes, strict=True))
    names = {"": "Home", "v": "Neutral" if has_bare else "Home"}
    said = [names.get(prefix, "Away") if name else "" for name, prefix in zip(opponents, prefixes, strict=True)]
    return of_opponents, said
