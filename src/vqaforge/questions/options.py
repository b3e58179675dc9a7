"""Which values may be offered beside a question's answer."""

from __future__ import annotations

import math
import re
from dataclasses import replace

from vqaforge.core.errors import Rejected
from vqaforge.proof.data import Answer
from vqaforge.questions.algebra.types import Figure
from vqaforge.questions.draft import Draft
from vqaforge.questions.entities import resembles
from vqaforge.questions.field import is_name
from vqaforge.tables.periods import PERIOD

ROUGHLY = re.compile(r"\b(?:roughly|about)\b", re.IGNORECASE)
_SPREAD = (0.65, 1.5)  # of the answer
_COARSE = 30  # units of the last digit, from which the next value would be roughly right as well
_SMALL = 12  # units of the last digit, below which a share of the answer leaves too few rivals


def offered(draft: Draft, answer: Figure) -> Draft:
    """Let a draft's wrong options be the answer's rivals or, if it is worked out, numbers of about its size."""
    key = answer.value
    if not is_name(key):
        raise Rejected("bad-options", f"{key} is no name that could be offered")
    if _is_stated(key, draft):
        raise Rejected("key-in-question", f"the wording has {key}, which is the answer")
    if answer.rivals is None:
        if not answer.number:
            raise Rejected("tie", "the answer is zero")
        unit = 10**-draft.style.decimals
        if ROUGHLY.search(draft.question) and abs(answer.number) >= _COARSE * unit:
            draft = replace(draft, nearest=1.5 * unit)
        low, high = bounds_around(answer.number, unit, _SPREAD)
        ceiling = min(answer.ceiling, 99) if draft.style.suffix == "%" and answer.number < 100 else answer.ceiling
        return replace(draft, bounds=(low, min(high, ceiling)), ceiling=ceiling if ceiling < math.inf else None)
    rivals = [
        one
        for one in answer.rivals
        if is_name(one) and not _is_stated(one, draft) and not (isinstance(key, str) and _alike(str(one), key))
    ]
    if len(rivals) < 3:
        raise Rejected("too-few-rows", f"there are only {len(rivals)} other answers to offer, and three are needed")
    return replace(draft, pool=tuple(rivals), hunches=tuple(tuple(one.items()) for one in answer.hunches))


def bounds_around(value: float, unit: float, spread: tuple[float, float] = (0.45, 2)) -> tuple[float, float]:
    """Return a range on the value's side of zero, since the wording tells a reader that much."""
    size = abs(value)
    low, high = (size * factor for factor in spread)
    if size < _SMALL * unit:
        low, high = min(size, max(unit, size - 5 * unit)), size + 6 * unit
    return (low, high) if value >= 0 else (-high, -low)


def _is_stated(value: Answer, draft: Draft) -> bool:
    """Whether the wording has a name or a year, which a reader would then take for no answer."""
    text = draft.style.show(value)
    is_a_label = isinstance(value, str) or PERIOD.fullmatch(text)
    return bool(is_a_label and re.search(rf"(?<!\w){re.escape(text)}(?!\w)", draft.question))


def _alike(name: str, other: str) -> bool:
    return not name[0].isdigit() and resembles(name, other)
