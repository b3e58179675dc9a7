"""What a reply is marked against, and what comes of it."""

from __future__ import annotations

from enum import IntEnum
from typing import Literal, NamedTuple

Outcome = Literal["right", "wrong", "unable", "unparsed"]


class Key(NamedTuple):
    """What a reply is marked against. Only `answers` is needed."""

    answers: tuple[str, ...]  # any of them is right
    kind: str | None = None  # number, text, date or duration; None to tell by the look of each answer
    tolerance: float = 0  # in the unit of the plain number, or in seconds; a date has none
    language: str | None = None  # it settles what `1.234` means; None for English
    wording: str = ""  # the question, which may name the unit and has numbers that are not the answer
    rivals: tuple[str, ...] = ()  # wrong answers, without which no name may be shortened
    unordered: bool = False  # the items of a list may come in any order


class Verdict(NamedTuple):
    outcome: Outcome
    answer: str | None = None  # the words that were taken for the answer


class Likeness(IntEnum):
    OTHER = 0
    PART = 1  # one name is a part of the other, as `Madrid` is of `Real Madrid`
    LOOSE = 2  # the same value, but only one says what it counts
    SAME = 3


UNPARSED = Verdict("unparsed")
