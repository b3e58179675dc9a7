"""Joining two sources on the entities that both list."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from vqaforge.core.table import Value
from vqaforge.proof import shared_facts
from vqaforge.questions.entities import folded, is_linked_whole, resembles, words_of
from vqaforge.questions.field import Field, is_name
from vqaforge.questions.source import Source

MIN_SHARED = 2  # entities that two columns must share to be joined
_SEVERAL = re.compile(r" (?:&|and|/) |\n")


@dataclass(eq=False)
class Join:
    """Two columns, of sources `a` and `b`, that list the same entities.

    `a_names` and `b_names` give the entity in each row, spelled the same way on both sides.
    """

    a: Source
    a_key: Field
    a_names: list[Value]
    b: Source
    b_key: Field
    b_names: list[Value]

    @cached_property
    def flipped(self) -> Join:
        return Join(self.b, self.b_key, self.b_names, self.a, self.a_key, self.a_names)

    @cached_property
    def shared(self) -> set[Value]:
        return {name for name in set(self.a_names) & set(self.b_names) if is_name(name)}

    @property
    def noun(self) -> str:
        """The singular noun for the shared entities, such as `club`. It is empty if none is known."""
        nouns = (self.b_key.noun, self.a_key.noun)
        return next((noun for noun in nouns if noun and noun != "opponent"), "team" * ("opponent" in nouns))

    @cached_property
    def is_unambiguous(self) -> bool:
        """Whether every reader would find the same entities in both, because no name nearly matches another."""
        ours, theirs = _links(self.a_key, self.a_names), _links(self.b_key, self.b_names)
        if self.a.kind_of(self.noun) == "people" and any(map(_SEVERAL.search, (*ours, *theirs))):
            return False
        for names, others in ((ours, theirs), (theirs, ours)):
            for name in names.keys() - others.keys():
                if any(resembles(name, o) and not (names[name] and others[o] and o in names) for o in others):
                    return False
                if names[name] and names[name] in others.values():  # a nickname
                    return False
        # A club that was renamed keeps a word that no other name has, as `Tarn Works` and `Tarn Rovers` do.
        uses = Counter(word for names in (ours, theirs) for name in names for word in words_of(name))
        ours_alone, theirs_alone = (
            {word for name in names.keys() - others.keys() for word in words_of(name) if uses[word] == 2}
            for names, others in ((ours, theirs), (theirs, ours))
        )
        return self.a.kind_of(self.noun) in ("people", "works") or not ours_alone & theirs_alone

    def stated_in(self, others: Iterable[Source], x: Field, y: Field) -> bool:
        """Whether one of the other tables has both `x` of `a` and `y` of `b`, so that it answers alone."""
        keys = ((other, key) for other in others for key in other.fields if key.has_names or key.has_periods)
        return any(
            len(self.shared.intersection(key.counts)) * 2 > len(self.shared)
            and all(
                shared_facts.restated(field.values, other.plain_data, shared_facts.align(names, key.values))
                for names, field in ((self.a_names, x), (self.b_names, y))
            )
            for other, key in keys
        )


def find_joins(a: Source, b: Source) -> list[Join]:
    """Find the joins between two sources, the one with the most shared entities first."""
    pairs = ((ours, theirs) for ours in _key_fields(a) for theirs in _key_fields(b) if _may_join(a, ours, b, theirs))
    joins = (_join(a, ours, b, theirs) for ours, theirs in pairs)
    return sorted(
        (join for join in joins if len(join.shared) >= MIN_SHARED),
        key=lambda join: -len(join.shared),
    )


def _key_fields(source: Source) -> list[Field]:
    """List the columns that may be joined on: the key, and other names that are known by a noun or are links."""
    return [
        field
        for field in source.fields
        if (field is source.key and (field.has_names or source.is_timed))
        or (field.has_names and (field.noun or sum(map(is_linked_whole, field.cells)) * 2 > source.size))
    ]


def _may_join(a: Source, a_key: Field, b: Source, b_key: Field) -> bool:
    if not (a_key.has_names and b_key.has_names):
        return a_key is a.key and b_key is b.key and a.is_timed and b.is_timed
    # Unless one table is about these entities, two tables merely mention the same things. But a party with one
    # candidate in each of two elections stands for its row.
    if a_key is not a.key and b_key is not b.key:
        return a_key.noun == b_key.noun == "party" and bool(a.key and b.key)
    # A record by opponent holds figures that would be taken for the opponent's own.
    if "opponent" in (a.noun, b.noun):
        return False
    # A club may be named after its town, a single after its album, and a parish after the town in it.
    kinds = {a.kind_of(one.noun) for one in (a_key, b_key) if one.noun}
    nouns = {one.noun for one in (a_key, b_key) if one.noun}
    return len(kinds) <= 1 and (len(nouns) <= 1 or not kinds & {"places", "works"} or nouns == {"country", "nation"})


def _join(a: Source, a_key: Field, b: Source, b_key: Field) -> Join:
    if not a_key.has_names:
        return Join(a, a_key, a_key.values, b, b_key, b_key.values)
    if len(b_key.counts) / b.size >= len(a_key.counts) / a.size:
        return Join(a, a_key, _respell(a_key, b_key), b, b_key, b_key.values)
    return Join(a, a_key, a_key.values, b, b_key, _respell(b_key, a_key))


def _respell(key: Field, model: Field) -> list[Value]:
    """Spell a column's names as the model column does, where a shared link, or case and accents, show them the same."""
    by_fold = {folded(name): name for name in model.counts if isinstance(name, str)}
    by_link: dict[str, set[str]] = {}
    for cell, name in zip(model.cells, model.values, strict=True):
        if cell.link and isinstance(name, str) and is_linked_whole(cell):
            by_link.setdefault(cell.link, set()).add(name)
    names: list[Value] = []
    for cell, name in zip(key.cells, key.values, strict=True):
        if isinstance(name, str) and name not in model.counts:
            linked = by_link.get(cell.link or "", ())
            whole = is_linked_whole(cell)
            # The reader has no links to go by, so the two spellings must share a word.
            same = [other for other in linked if whole and len(linked) == 1 and words_of(other) & words_of(name)]
            name = by_fold.get(folded(name)) or (same[0] if same else name)
        names.append(name)
    return names


def _links(key: Field, names: list[Value]) -> dict[str, str | None]:
    named = zip(names, key.cells, strict=True) if key.has_names else ()
    return {name: cell.link for name, cell in named if isinstance(name, str) and is_name(name)}
