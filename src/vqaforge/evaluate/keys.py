"""What an open answer is marked against, from the fields that a release gives a question."""

from __future__ import annotations

from collections.abc import Mapping
from string import ascii_uppercase
from typing import Any, Literal

from vqaforge.core.errors import UsageError
from vqaforge.llm.reading.marker import Key

Answers = Literal["choice", "open"]


def open_key(fields: Mapping[str, Any]) -> Key | None:
    """Return the key of a question of either kind, or None if it cannot be answered without its options."""
    wording = fields.get("question") or ""
    if fields.get("answer_text") is None:
        answers, is_list = fields.get("answers"), "multi" in (fields.get("answer_source") or "").casefold()
        return Key(tuple(answers), wording=wording, unordered=is_list) if answers else None
    text, kind = fields["answer_text"], fields.get("answer_type")
    options = zip(ascii_uppercase, fields.get("options") or (), strict=False)
    rivals = tuple(option for letter, option in options if letter != fields.get("answer") and option != text)
    return Key((text,), kind, fields.get("tolerance") or 0, fields.get("language"), wording, rivals, kind == "text")


def no_open_answers(name: str) -> UsageError:
    return UsageError(
        f"No question of {name} has an `answer_text` and an `answer_type`, which earlier versions did not write.",
        "Build it again, or leave out --answers open.",
    )


def no_options(name: str) -> UsageError:
    return UsageError(f"The questions of {name} have no options.", "Leave out --answers choice.")
