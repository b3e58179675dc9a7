"""The rounds of a contest, as headings and headers name them."""

from __future__ import annotations

import re

# In the order in which they are held, each under the name by which a question calls it.
_ROUNDS = {
    "the premiere": r"first aired|(?:season |series )?premiere",
    "the finale": r"last aired|(?:season |series )?finale",
    "qualifying": r"qualif(?:ying|ication)(?: round| classification| results?)?",
    "the preliminaries": r"prelim(?:s|inary|inaries)(?: rounds?| heats)?",
    "the heats": r"heats",
    "the first round": r"(?:first|1st) round|round (?:1|one)",
    "the second round": r"(?:second|2nd) round|round (?:2|two)",
    "the quarterfinals": r"quarter-? ?finals",
    "the semifinals": r"semi-? ?finals?",
    "the final": r"(?:a )?finals?(?: a| results?| round)?",
    "the race": r"race(?: classification| results?)?",
}
ROUNDS = tuple(_ROUNDS)


def round_in(label: str) -> str | None:
    """Return the name of the round that a heading or a header stands for."""
    return next((name for name, said in _ROUNDS.items() if re.fullmatch(said, label.strip(), re.IGNORECASE)), None)
