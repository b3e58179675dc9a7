"""The order in which a line of mixed directions is seen: Unicode's bidirectional algorithm, without embeddings.

The shaper has its own, but only for a line in one font. Rules are named as in Unicode Standard Annex 9.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from itertools import groupby
from typing import TypeVar

from babel import Locale, UnknownLocaleError

T = TypeVar("T")

# A letter for each class, so that the rules can be regular expressions. All other classes are neutral, `n`.
_CLASSES = {"L": "L", "R": "R", "AL": "A", "EN": "1", "AN": "2", "ES": "+", "ET": "%", "CS": ",", "NSM": "m", "BN": "m"}
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff]")
_OPENERS = {")": "(", "]": "[", "}": "{"}


@cache
def runs_right_to_left(language: str) -> bool:
    with suppress(ValueError, UnknownLocaleError):
        return Locale.parse(language).character_order == "right-to-left"
    return False


def has_right_to_left(text: str) -> bool:
    return not text.isascii() and bool(_RIGHT_TO_LEFT.search(text))


def starts_right_to_left(text: str) -> bool:
    """Whether the text's first letter is of a script that runs right to left."""
    return has_right_to_left(text) and _classes(text).lstrip("12+%,mn")[:1] in ("R", "A")


def visual_runs(pieces: Sequence[tuple[str, T]], *, rtl: bool) -> list[tuple[str, T, bool]]:
    """Cut a line's pieces where the direction changes, and order them from the left. Each says if it runs leftwards."""
    line = "".join(text for text, _ in pieces)
    if not rtl and not has_right_to_left(line):
        return [(text, tag, False) for text, tag in pieces]
    levels = iter(_levels(line, rtl))
    runs = [
        (level, "".join(char for char, _ in run), tag)
        for text, tag in pieces
        for level, run in groupby(zip(text, levels, strict=False), key=lambda pair: pair[1])
    ]
    for lowest in (2, 1):  # L2
        stretches = [(turns, list(some)) for turns, some in groupby(runs, key=lambda run: run[0] >= lowest)]
        runs = [run for turns, some in stretches for run in (reversed(some) if turns else some)]
    return [(text, tag, level == 1) for level, text, tag in runs]


def _classes(text: str) -> str:
    return "".join(_CLASSES.get(unicodedata.bidirectional(char), "n") for char in text)


def _levels(text: str, rtl: bool) -> list[int]:
    base = "R" if rtl else "L"
    kinds = re.sub("([^m])m+", lambda match: match[1] * len(match[0]), base + _classes(text))  # W1
    kinds = re.sub("A[^LR]*", lambda match: match[0].replace("1", "2").replace("A", "R"), kinds)  # W2, W3
    kinds = re.sub("(?<=2),(?=2)", "2", re.sub("(?<=1)[+,](?=1)", "1", kinds))  # W4
    kinds = re.sub("%+(?=1)|(?<=1)%+", lambda match: "1" * len(match[0]), kinds)  # W5
    kinds = re.sub("L[^R]*", lambda match: match[0].replace("1", "L"), re.sub("[+,%]", "n", kinds))  # W6, W7
    sides = _with_brackets(f" {text}", re.sub("[12]", "R", kinds), base) + base
    sides = re.sub("(?<=([LR]))n+(?=\\1)", lambda match: match[1] * len(match[0]), sides).replace("n", base)  # N1, N2
    level = {"L": 2 * rtl, "R": 1}
    return [2 if kind in "12" else level[side] for kind, side in zip(kinds[1:], sides[1:-1], strict=True)]  # I1, I2


def _with_brackets(text: str, sides: str, base: str) -> str:
    """Give both brackets of a pair one direction, by what they hold and what stands before them (N0)."""
    opened: list[int] = []
    pairs = []
    for at, char in enumerate(text):
        if char in _OPENERS.values():
            opened.append(at)
        elif char in _OPENERS and (starts := [start for start in opened if text[start] == _OPENERS[char]]):
            pairs.append((starts[-1], at))
            del opened[opened.index(starts[-1]) :]
    for start, end in sorted(pairs):
        if inside := sides[start:end].replace("n", ""):
            side = base if base in inside else sides[:start].rstrip("n")[-1]
            sides = f"{sides[:start]}{side}{sides[start + 1 : end]}{side}{sides[end + 1 :]}"
    return sides
