"""The base classes of stored records and of settings."""

from __future__ import annotations

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

Share = Annotated[float, Field(ge=0, le=1)]
Count = Annotated[int, Field(ge=1)]
Quota = Annotated[int, Field(ge=0)]


class Record(BaseModel):
    """A stored record. Fields that a later release adds are kept."""

    model_config = ConfigDict(frozen=True, extra="allow")


def omitted(default: Any = None) -> Any:
    """A field that is left out while it has its default, so that a record without it keeps its hash."""
    return Field(default=default, exclude_if=lambda value: value == default)


class Settings(BaseModel):
    """A section of a recipe."""

    model_config = ConfigDict(extra="forbid", frozen=True)
