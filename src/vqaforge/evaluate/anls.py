"""ANLS, InfographicVQA's measure of how near an answer comes."""

from __future__ import annotations

from collections.abc import Iterable

from rapidfuzz.distance import Levenshtein


def anls(reply: str, answers: Iterable[str], *, paper: bool = False) -> float:
    """By the challenge's rule a distance of exactly a half still scores; by the `paper`'s formula it does not.

    The challenge also takes the lengths before it trims the texts.
    """
    nearest = max((_similarity(reply, answer, paper) for answer in answers), default=0.0)
    return nearest if nearest > 0.5 or (nearest == 0.5 and not paper) else 0.0


def plain(text: str) -> str:
    """As answers are compared."""
    return " ".join(text.lower().split())


def _similarity(reply: str, answer: str, paper: bool) -> float:
    lengths = (len(plain(text) if paper else text.upper()) for text in (reply, answer))
    return 1 - Levenshtein.distance(plain(reply), plain(answer)) / max(1, *lengths)
