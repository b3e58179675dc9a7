"""How a run presents itself to other hosts, and which it may reach."""

from __future__ import annotations

from dataclasses import dataclass

ALLOW_PRIVATE = "Pass --allow-private if this machine and its network may be reached."


@dataclass(frozen=True)
class Access:
    """Shown among a flow's parameters, so keys are not here but in the environment."""

    contact: str | None = None  # sent in the User-Agent; Wikimedia requires it
    allow_private: bool = False
