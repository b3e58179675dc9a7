"""A question's key as a reader would write it if there were no options."""

from __future__ import annotations

import re

from vqaforge.core.numbers import read_duration, read_quantity
from vqaforge.proof.data import LETTERS
from vqaforge.questions.draft import KeyedQuestion
from vqaforge.release.question import AnswerType
from vqaforge.tables.periods import PERIOD

_NEEDS_OPTIONS = re.compile(
    r"\bof (?:the following|these|the options|the statements)\b|\b(?:below|above)\?", re.IGNORECASE
)
_DAY = re.compile(r"\d{4}-\d\d(?:-\d\d)?")
_LONGEST = 8  # words; a longer key is a statement, which nobody would write the same


def open_answer(keyed: KeyedQuestion) -> tuple[str | None, AnswerType]:
    """Return the key's text, or None if the wording needs its options, and its type."""
    text = keyed.options[LETTERS.index(keyed.answer)]
    # A query has one result, whatever the options are.
    is_open = keyed.proof or (not _NEEDS_OPTIONS.search(keyed.question) and len(text.split()) <= _LONGEST)
    return text if is_open else None, _type_of(keyed)


def _type_of(keyed: KeyedQuestion) -> AnswerType:
    draft, options = keyed.draft, keyed.options
    is_computed = draft and not isinstance(draft.expected, str) and (draft.bounds or draft.style.grouped)
    if all(PERIOD.fullmatch(one) or _DAY.fullmatch(one) for one in options) and not is_computed:
        return "date"
    if draft:
        return "text" if isinstance(draft.expected, str) else "duration" if draft.style.form == "clock" else "number"
    return "number" if all(map(read_quantity, options)) else "duration" if all(map(read_duration, options)) else "text"
