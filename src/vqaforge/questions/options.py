"""Which values may be offered beside a question's answer."""

from __future__ import annotations

from dataclasses import replace

from vqaforge.core.errors import Rejected
from vqaforge.questions.algebra.types import Figure
from vqaforge.questions.draft import Draft
from vqaforge.questions.entities import resembles
from vqaforge.questions.field import is_name

_SMALL = 12  # units of the last digit, below which a share of the answer leaves too few rivals


def offered(draft: Draft, answer: Figure) -> Draft:
    """Let a draft's wrong options be the answer's rivals or, if it is worked out, numbers of about its size."""
    key = answer.value
    if not is_name(key):
        raise Rejected("bad-options", f"{key} is no name that could be offered")
    if answer.rivals is None:
        if not answer.number:
            raise Rejected("tie", "the answer is zero")
        low, high = bounds_around(answer.number, 10**-draft.style.decimals)
        return replace(
            draft, bounds=(low, min(high, 99) if draft.style.suffix == "%" and answer.number < 100 else high)
        )
    rivals = [one for one in answer.rivals if is_name(one) and not (isinstance(key, str) and _alike(str(one), key))]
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


def _alike(name: str, other: str) -> bool:
    return not name[0].isdigit() and resembles(name, other)
