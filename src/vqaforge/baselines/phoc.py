"""PHOC (Almazán et al., 2014): which letters stand in which part of a word."""

from __future__ import annotations

import re
from functools import lru_cache
from string import ascii_lowercase, digits

import numpy as np
from numpy.typing import NDArray

_LETTERS = tuple(ascii_lowercase + digits)
_PAIRS = tuple(  # common in English
    """th he in er an re on at en nd ti es or te of ed is it al ar st to nt ng se ha as ou io le ve co me de hi ri ro ic
    ne ea ra ce li ch ll be ma si om ur""".split()  # noqa: SIM905
)
_REGIONS = [
    (units, level, at)
    for units, levels in ((_LETTERS, (2, 3, 4, 5)), (_PAIRS, (2,)))
    for level in levels
    for at in range(level)
]
PHOC_WIDTH = sum(len(units) for units, _, _ in _REGIONS)


@lru_cache(maxsize=100_000)
def phoc(word: str) -> NDArray[np.bool_]:
    """Return a word's PHOC (Almazán et al., 2014), which says which letters stand in which part of it.

    For each half, third, quarter and fifth, it marks the letters that lie at least half in it. For each half, it also
    marks common pairs of letters.
    """
    word = re.sub("[^a-z0-9]", "", word.lower())
    bits: list[bool] = []
    for units, level, region in _REGIONS:
        size, low, high = len(units[0]), region * len(word), (region + 1) * len(word)  # in letters times the level
        inside = {
            word[at : at + size]
            for at in range(len(word))
            if 2 * (min(high, (at + size) * level) - max(low, at * level)) >= size * level
        }
        bits += [unit in inside for unit in units]
    return np.array(bits)
