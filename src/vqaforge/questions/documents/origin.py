"""Where a table stands in a user's document."""

from __future__ import annotations

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Origin:
    """What a question must say of its table. Each field is empty if it would tell a reader nothing more."""

    title: str = ""  # the document's
    labels: tuple[str, ...] = ()  # the caption or heading of each table
    part: str = ""  # what sets the table apart from those like it: `2031`, or `the 80+ population`
    breakdown: bool = False  # its rows are all the groups into which the document divides some whole

    def joined(self, other: Origin | None) -> Origin:
        """Cover a second table of the same document too."""
        if other is None:
            return self
        return replace(self, labels=tuple(dict.fromkeys(self.labels + other.labels)), part=self.part or other.part)
