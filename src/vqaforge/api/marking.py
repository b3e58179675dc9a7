"""Marking one open answer."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from vqaforge.core.errors import UsageError
from vqaforge.evaluate.keys import open_key
from vqaforge.llm.reading import marker

if TYPE_CHECKING:
    from vqaforge.release.images import ImageQuestion
    from vqaforge.release.question import Question


def mark(reply: str, question: Question | ImageQuestion | Mapping[str, Any]) -> marker.Outcome:
    """Return `right`, `wrong`, `unable` or `unparsed` for a reply to a question that was put without options.

    `question` is one of a release's, or its line of questions.jsonl as a dictionary.
    """
    if not isinstance(reply, str) or not (isinstance(question, Mapping) or hasattr(question, "model_dump")):
        cause = f"A {type(reply).__name__} cannot be marked against a {type(question).__name__}."
        raise UsageError(cause, "Give the reply as text, and then the question or its line as a dictionary.")
    if (key := open_key(dict(question))) is None:
        raise UsageError(
            "The question has no `answer_text`, so it cannot be answered without its options.",
            "Leave out such questions. If all lack it, the release is of an earlier version: build it again.",
        )
    return marker.mark(reply, key).outcome
