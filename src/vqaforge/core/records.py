"""The base classes of stored records and of settings."""

from __future__ import annotations

from datetime import date
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

Share = Annotated[float, Field(ge=0, le=1)]
Count = Annotated[int, Field(ge=1)]
Quota = Annotated[int, Field(ge=0)]


def _no_bare_year(value: object) -> object:
    """Refuse a bare year, which pydantic would take for seconds."""
    if isinstance(value, int | float) or (isinstance(value, str) and value.strip().isdigit()):
        raise ValueError("Give a day, such as 2031-05-24")
    return value


# A setting reads empty text as no date, since TOML has no null.
Day = Annotated[date | None, BeforeValidator(lambda value: _no_bare_year(value) or None)]
# An option keeps empty text, which clears the setting, apart from None, which leaves the setting as it is.
DayOption = Annotated[date | Literal[""] | None, BeforeValidator(_no_bare_year)]


class Record(BaseModel):
    """A stored record. Fields that a later release adds are kept."""

    model_config = ConfigDict(frozen=True, extra="allow")


def omitted(default: Any = None) -> Any:
    """A field that is left out while it has its default, so that a record without it keeps its hash."""
    return Field(default=default, exclude_if=lambda value: value == default)


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)
