"""Reading short replies. Nothing here guesses: what is not plain is a `BadReply`."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence

from vqaforge.models.chat.call import BadReply
from vqaforge.questions.entities import folded
from vqaforge.questions.proof.data import LETTERS

_MARKS = re.compile(r"[*_`]+")
_STATED = re.compile(
    r"(?i:answer)(?i: is| would be)?\s*[:=-]?\s*(?i:option )?\(?([A-D])\b(?!\s+(?!because|since|as\b)[a-z]|['’/])"
)
_LEADING = re.compile(r"\(?([A-D])[.):](?:\s|$)")
_PREAMBLE = re.compile(r"^(?:the )?answer(?: is)?\s*:?\s*", re.IGNORECASE)
_UNKNOWN = re.compile(r"(?:answer )?(?:unknown|unable to determine)")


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


def chosen_letter(text: str, options: Sequence[str]) -> str | None:
    """The option that a reply in words chooses; None if it says that this is unknown."""
    text = _MARKS.sub("", text).strip()
    if _UNKNOWN.fullmatch(folded(text)):
        return None
    bare = _PREAMBLE.sub("", text).rstrip(".").casefold()
    named = {letter for letter, option in zip(LETTERS, options, strict=True) if option.rstrip(".").casefold() == bare}
    alone = {bare.upper()} & set(LETTERS)
    leading = {match[1]} if (match := _LEADING.match(text)) else set()
    if len(found := alone or named or set(_STATED.findall(text)) or leading) != 1:
        raise BadReply("reply with one letter: A, B, C or D")
    return str(found.pop())
