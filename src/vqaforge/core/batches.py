"""Taking items a few at a time."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

_T = TypeVar("_T")


def batches(items: Iterable[_T], size: int) -> Iterator[list[_T]]:
    """Yield the items in lists of `size`, of which the last may be shorter."""
    rest = iter(items)
    while batch := list(islice(rest, size)):
        yield batch
