"""Reading short replies. Nothing here guesses: what is not plain is a `BadReply`."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from string import ascii_uppercase

from vqaforge.models.chat.call import BadReply
from vqaforge.questions.entities import folded

_MARKS = re.compile(r"[*_`$]+|\\(?:boxed|text|mathrm|textbf)|</?answer>")
_LETTER = r"""(?i:option |choice )?[(\[{"']*([A-Z])\b[)\]}"']*"""
_CUE = r"""(?i:answer|(?:correct|right|best) (?:option|choice))"?(?i: is| would be| must be)?\s*[:=-]?\s*"""
_STATED = re.compile(
    rf"{_CUE}{_LETTER}(?![)\]}}]|[ ]+(?!because|since|as\b|is\b|with\b|which\b)[a-z]|['’/?]|[-.][A-Za-z])"
)
_HEDGED = re.compile(rf"(?:^|{_CUE}){_LETTER}(?:,? (?:or|and|&) |, ?| ?/ ?){_LETTER}(?! (?:is|are|was|were|does|do)\b)")
_PRAISED = re.compile(rf"(?:^|(?<=[.\n] )|(?<=\n)){_LETTER} is (?:the )?(?:correct|right|answer)\b")
_LEADING = re.compile(r"(?i:option |choice )?[(\[]?([A-Z])(?:[.):\]](?:\s+|$)| [-–] | *\n)(.*)")
_LISTED = re.compile(r"(?m)^[(\[]?([A-Z])[.):\]]\s")
_LAST = re.compile(rf"(?:\n\s*{_LETTER}|\{{+([A-Z])\}}+)\.?\Z")
_PREAMBLE = re.compile(r"^(?:the )?(?:final |correct )?answer(?: is)?\s*:?\s*", re.IGNORECASE)
_UNKNOWN = re.compile("unknown|unable to determine")
_LONGEST_READ = 20_000  # characters, from a reply's end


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


def chosen_letter(text: str, options: Sequence[str], unable: re.Pattern[str] = _UNKNOWN) -> str | None:
    """The option that a reply in words chooses; None if it only says the words for being `unable` to."""
    letters, said = ascii_uppercase[: len(options)], text.strip()
    text = _MARKS.sub("", said[-_LONGEST_READ:]).strip()
    bare = _PREAMBLE.sub("", text)

    def named(*words: str) -> set[str]:
        wanted = set(map(_spelling, words))
        return {letter for letter, option in zip(letters, options, strict=True) if _spelling(option) in wanted - {""}}

    alone = {match[1].upper()} if (match := re.fullmatch(rf"(?i){_LETTER}[.:]?", bare)) else set()
    found = (alone & set(letters)) or named(bare, said, _PREAMBLE.sub("", said))
    if not found and unable.fullmatch(folded(_PREAMBLE.sub("", text.rpartition("\n")[2]))):
        return None
    if not found and not _HEDGED.search(text):
        found = {*_STATED.findall(text), *_PRAISED.findall(text)}
        if not found and len(set(_LISTED.findall(text))) < 2 and (leading := _LEADING.match(bare)):
            found = {leading[1]} if leading[1] in (own := named(leading[2])) else {leading[1], *own}
        if not found and (last := _LAST.search(text)):
            found = {last[1] or last[2]}
    if len(found) != 1 or not found <= set(letters):
        raise BadReply(f"reply with one letter: {', '.join(letters[:-1])} or {letters[-1]}")
    return found.pop()


def _spelling(text: str) -> str:
    return " ".join(text.split()).rstrip(".").casefold()
