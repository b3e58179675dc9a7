"""ANLS, InfographicVQA's measure of how near an answer comes."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist


def anls(reply: str, answers: Iterable[str], *, paper: bool = False) -> float:
    """Return the reply's best similarity to any answer, or 0 if that is under a half.

    Exactly a half still scores by the challenge's rule, but not by the `paper`'s formula. The challenge also takes the
    lengths before it trims the texts.
    """
    nearest = max((_similarity(reply, answer, paper) for answer in answers), default=0.0)
    return nearest if nearest > 0.5 or (nearest == 0.5 and not paper) else 0.0


class Replies:
    """Thousands of replies, to be scored together by the challenge's rule."""

    def __init__(self, replies: Sequence[str]) -> None:
        self._plain = list(map(plain, replies))
        self._lengths = np.array([max(1, len(reply.upper())) for reply in replies])

    def worth(self, answers: Iterable[str]) -> NDArray[np.float64]:
        """Return a row for each reply: 1 if it is right and else 0, and its ANLS."""
        answers = list(dict.fromkeys(answers))
        distances = cdist(list(map(plain, answers)), self._plain, scorer=Levenshtein.distance)
        lengths = np.maximum(self._lengths, [[len(answer.upper())] for answer in answers])
        nearest = (1 - distances / lengths).max(axis=0)
        return np.stack([distances.min(axis=0) == 0, np.where(nearest >= 0.5, nearest, 0)], axis=1)


def plain(text: str) -> str:
    """Normalise an answer's case and spacing for comparison."""
    return " ".join(text.lower().split())


def _similarity(reply: str, answer: str, paper: bool) -> float:
    lengths = (len(plain(text) if paper else text.upper()) for text in (reply, answer))
    return 1 - Levenshtein.distance(plain(reply), plain(answer)) / max(1, *lengths)
