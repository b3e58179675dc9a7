"""Whether two people or models gave the same answer in other words. In doubt, the answers count as different."""

from __future__ import annotations

from collections.abc import Sequence

from vqaforge.infographics.questions.amounts import atoms
from vqaforge.infographics.questions.locate import OcrIndex
from vqaforge.llm.reading.marker import Key, Likeness, in_any_order, items_of, likeness


def matching(key: Sequence[str], reply: Sequence[str], page: OcrIndex, wording: str = "") -> tuple[str, ...] | None:
    """Return the reply's parts if they are the key's, in any order. `wording` is the question, with any unit."""
    asked, joined = Key(tuple(key), wording=wording), ", ".join(reply)

    def same(right: str, given: str) -> bool:
        found = likeness(right, given, asked)
        return found == Likeness.SAME or (found != Likeness.OTHER and _can_only_mean(right, given, page))

    forms = (tuple(reply), tuple(items_of(joined)), (joined,))
    return next((parts for parts in forms if in_any_order(key, parts, same)), None)


def _can_only_mean(one: str, other: str, page: OcrIndex) -> bool:
    """Whether the image prints the shorter answer only inside the longer, so that `Dhoni` must be `MS Dhoni`."""
    short, long = sorted((one, other), key=lambda text: len(atoms(text)))
    if len(atoms(long)) > 2 * len(atoms(short)) + 1 or not (within := page.places(long)):
        return False
    return all(any(set(place) <= set(whole) for whole in within) for place in page.places(short))
