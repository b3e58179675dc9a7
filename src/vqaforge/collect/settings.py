"""The recipe's `collect` section."""

from __future__ import annotations

from typing import Annotated, Literal, get_args

from pydantic import Field

from vqaforge.sections import Count, Quota, Settings

Engine = Literal["commons", "openverse", "brave"]
ENGINES: tuple[Engine, ...] = get_args(Engine)


class CollectSettings(Settings):
    """Which images are collected."""

    licenses: tuple[str, ...]
    depth: Quota
    max_pages: Count
    results: Count
    engines: Annotated[tuple[Engine, ...], Field(min_length=1)]
    delay: Annotated[float, Field(ge=0, le=3600)]
    seconds: Annotated[float, Field(gt=0, le=3600)]
    refresh_days: Annotated[float, Field(ge=0)]
