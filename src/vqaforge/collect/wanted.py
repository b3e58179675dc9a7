"""What sources name, before it is fetched."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from vqaforge.collect.origins import Item, Said
from vqaforge.errors import Rejected


@dataclass(frozen=True)
class Wanted:
    """An image, or a page of them, on the web."""

    urls: tuple[str, ...]  # of the same image, the best first
    said: Said = field(default_factory=dict)
    only_image: bool = True


Later = Callable[[], Iterator[Item]]  # needs no network, and is read only when its turn comes
Entry = Wanted | Later


def reject(place: str, rejected: Rejected) -> Later:
    """A reject that keeps its place in the order."""
    return lambda: iter([(place, rejected)])
