"""The recipe's `dedup` section."""

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import Field

from vqaforge.sections import Settings, Share


class DedupSettings(Settings):
    """How copies are found."""

    method: Literal["checked", "paper"]
    hash_bits: Annotated[int, Field(ge=0, le=24)]
    jaccard: Share
    earlier: bool
