"""A question as a model under test is shown it, here and in the exports."""

from __future__ import annotations

from collections.abc import Sequence
from string import Template, ascii_uppercase

from vqaforge.llm.prompts import load_prompts

CHOICE, OPEN = "evaluate_choice", "evaluate_open"
UNABLE = "Unable to determine"
OFFER = f' If you cannot tell, reply "{UNABLE}".'


def format_question(question: str, options: Sequence[str]) -> str:
    lines = (f"{letter}. {option}" for letter, option in zip(ascii_uppercase, options, strict=False))
    return "\n".join([f"Question: {question}", *lines])


def instruction(choice: bool) -> str:
    """Return the instruction on how to reply, for a setting in which the sources are given."""
    return Template(load_prompts()[CHOICE if choice else OPEN].instructions).safe_substitute(unable="")
