"""How a run presents itself to other hosts, and which it may reach."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Access:
    """How a run presents itself and which hosts it may reach. Prefect shows these values, so no key is among them."""

    contact: str | None = None  # sent in the User-Agent; Wikimedia requires it
    allow_private: bool = False
