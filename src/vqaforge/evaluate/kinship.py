"""Which questions of a dataset are siblings: a question and its twins, which share a wording on purpose."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Sequence

from vqaforge.evaluate.dataset import Sample


class Kinship:
    """A dataset's families. A question without siblings is a family of one."""

    def __init__(self, entries: Sequence[Sample]) -> None:
        # In someone else's file the column may be of another kind of family, such as that of a task or an animal.
        named = [(name, one.question) for one in entries if (name := _cell(one, "family"))]
        self._reads_column = len(set(named)) < len(named)
        members: defaultdict[Hashable, list[Sample]] = defaultdict(list)
        for entry in entries:
            members[self.name_of(entry) or id(entry)].append(entry)
        # Each has its original first. Where nothing marks the twins, the first question is taken for that.
        self.families = [sorted(own, key=_is_marked) for own in members.values()]
        self.firsts = [own[0] for own in self.families]  # one question of each
        self.originals = [one for one in self.firsts if not _is_marked(one)]
        self.twins = [one for own in self.families for one in own[not _is_marked(own[0]) :]]

    def name_of(self, entry: Sample) -> str:
        return entry.family or _cell(entry, "family") * self._reads_column


def _is_marked(entry: Sample) -> bool:
    return bool(entry.original) or _cell(entry, "altered").casefold() in ("true", "1", "yes")


def _cell(entry: Sample, column: str) -> str:
    cell = entry.record.get(column) if isinstance(entry.record, dict) else None
    return "" if cell is None else str(cell).strip()
