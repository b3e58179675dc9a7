"""The recipe's `asking` section."""

from __future__ import annotations

from typing import Annotated

from pydantic import Field

from vqaforge.sections import Settings


class AskingSettings(Settings):
    """The questions on each infographic, in a build with a model."""

    per_image: Annotated[int, Field(ge=0, le=12)]
    judged: bool
