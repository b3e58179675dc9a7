"""ANLS, InfographicVQA's measure of how near an answer comes."""

from __future__ import annotations

from collections.abc import Iterable

from rapidfuzz.distance import Levenshtein


def anls(reply: str, answers: Iterable[str]) -> float:
    """By the challenge's rule: a distance of exactly a half still scores, and lengths are taken before trimming."""
    nearest = max((_similarity(reply, answer) for answer in answers), default=0.0)
    return nearest if nearest >= 0.5 else 0.0


def _similarity(reply: str, answer: str) -> float:
    distance = Levenshtein.distance(*(" ".join(text.lower().split()) for text in (reply, answer)))
    return 1 - distance / max(1, len(reply.upper()), len(answer.upper()))
