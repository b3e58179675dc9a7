"""Reading short replies. Nothing here guesses: what is not plain is a `BadReply`."""

from __future__ import annotations

import unicodedata

from vqaforge.models.chat.call import BadReply
from vqaforge.questions.entities import folded


def one_line(text: str, what: str, most: int) -> str:
    """A model's text as one line without controls. It must be neither empty nor longer than `most`."""
    kept = (c for c in text if c.isspace() or unicodedata.category(c) not in ("Cc", "Cs"))
    line = " ".join("".join(kept).split())
    if not line or len(line) > most:
        raise BadReply(f"{what} must have from 1 to {most:,} characters")
    return line


def yes_or_no(text: str) -> bool:
    """A reply that begins with one of the two."""
    first = folded(text).removeprefix("answer ").partition(" ")[0]
    if first not in ("yes", "no"):
        raise BadReply("answer yes or no")
    return first == "yes"
