"""The patterns of question. Each names a relation, builds a query on it, and offers a few wordings."""

from vqaforge.questions.patterns import (
    categories,
    games,
    members,
    one_source,
    siblings,
    time_axis,
    two_measures,
    two_times,
)
from vqaforge.questions.patterns.base import Pattern

_MODULES = (members, two_times, two_measures, time_axis, games, categories, siblings, one_source)
PATTERNS = tuple(one for module in _MODULES for one in vars(module).values() if isinstance(one, Pattern))
