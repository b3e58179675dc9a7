"""The results of comparing two images, and of deduplicating all of them."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

# How much each fault counts against keeping an image.
_COSTS = {
    "turned": 128,
    "cropped": 32,
    "greyscale": 24,
    "watermarked": 16,
    "enlarged": 8,
    "rescaled": 4,
    "bordered": 2,
    "recompressed": 1,
}


class Comparison(NamedTuple):
    related: bool  # of one template or design
    faults: tuple[tuple[str, ...], tuple[str, ...]] = ((), ())  # of each as a copy of the other; none if it is no copy
    sharper: int | None = None  # that which shows so much more detail that it must not give way to the other

    def cost(self, side: int) -> int:
        """How poor image 0 or 1 is as a copy of the other."""
        return sum(_COSTS.get(fault, 0) for fault in self.faults[side])


class Copy(NamedTuple):
    """Why an image is not kept."""

    of: str  # the kept image, or the one of an earlier release, with which it was compared
    reason: str
    detail: str = ""


@dataclass
class Duplicates:
    copies: dict[str, Copy] = field(default_factory=dict)
    families: dict[str, str] = field(default_factory=dict)  # a representative, for all kept and related earlier images
