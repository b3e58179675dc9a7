"""A question as a model under test is shown it, here and in the exports."""

from __future__ import annotations

from collections.abc import Sequence
from string import Template, ascii_uppercase

from vqaforge.evaluate.keys import Answers
from vqaforge.llm.prompts import load_prompts

# The prompt for each way to answer. Questions on infographics have only one way.
PROMPTS: dict[Answers | None, str] = {"choice": "evaluate_choice", "open": "evaluate_value", None: "evaluate_open"}
UNABLE = "Unable to determine"
OFFER = f' If you cannot tell, reply "{UNABLE}".'
TRUST = "Trust the sources, even where their figures differ from what you remember."


def format_question(question: str, options: Sequence[str], *, trust: bool = False) -> str:
    """Write out a question. In a release with twins every question needs `trust`, or it would mark out the twins."""
    lines = (f"{letter}. {option}" for letter, option in zip(ascii_uppercase, options, strict=False))
    return "\n".join([*[TRUST] * trust, f"Question: {question}", *lines])


def instruction(answers: Answers | None) -> str:
    """Return the instruction on how to reply, for a setting in which the sources are given."""
    return Template(load_prompts()[PROMPTS[answers]].instructions).safe_substitute(unable="")
