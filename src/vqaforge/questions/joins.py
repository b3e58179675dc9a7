"""Joining two sources on the entities that both list."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from vqaforge.core.table import Value
from vqaforge.proof import shared_facts
from vqaforge.questions import lexicon
from vqaforge.questions.entities import folded, is_linked_whole, resembles, words_of
from vqaforge.questions.field import Field
from vqaforge.questions.source import Source

MIN_SHARED = 3  # entities that two columns must share to be joined
_MAX_CORRELATION = 0.7
_SEVERAL = re.compile(r" (?:&|and|/) |\n")


@dataclass(eq=False)
class Join:
    """Two key columns, of sources `a` and `b`, that list the same entities.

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
    def pairs(self) -> list[tuple[int, int]]:
        """Each row of `a` with a row of `b` that is about the same entity."""
        return shared_facts.align(self.a_names, self.b_names)

    @cached_property
    def row_in_b(self) -> dict[int, int]:
        """For each row of `a`, the only row of `b` about its entity, if a reader could not pick another."""
        counts = Counter(self.b_names)
        return {
            i: j
            for i, j in self.pairs
            if counts[self.b_names[j]] == 1 and self.a_key.is_name(i) and self.a_names[i] not in self._near_misses[1]
        }

    @cached_property
    def one_to_one(self) -> dict[int, int]:
        """The part of `row_in_b` in which the entity has only one row of `a` too."""
        counts = Counter(self.a_names)
        return {i: j for i, j in self.row_in_b.items() if counts[self.a_names[i]] == 1}

    @cached_property
    def is_unambiguous(self) -> bool:
        """Whether every reader would find the same entities in both: no near misses, no `Independent`."""
        together = self.noun in lexicon.PEOPLE and any(_SEVERAL.search(str(n)) for n in (*self.a_names, *self.b_names))
        return not self._near_misses[0] and not together and all(self.a_key.is_name(i) for i, _ in self.pairs)

    @cached_property
    def noun(self) -> str:
        """The singular noun for the shared entities, such as `club`. It is `entry` if none is known."""
        nouns = [self.a.noun(self.a_key), self.b.noun(self.b_key)]
        return next(
            (noun for noun in nouns if noun not in ("entry", "opponent")), "team" if "opponent" in nouns else "entry"
        )

    @property
    def is_coincidence(self) -> bool:
        """Whether the rows merely fall in the same year."""
        return self.a_key.is_period and self.a_key is not self.a.subject and self.b_key is not self.b.subject

    @property
    def leads_to_rows(self) -> bool:
        """Whether a question may go from an entity of `a` to rows of `b`. A person's country needs no table."""
        return self.b_key is self.b.subject or (self.b.row_noun != "entry" and self.noun not in lexicon.COUNTRIES)

    @property
    def shared_count(self) -> int:
        return len({self.a_names[row] for row, _ in self.pairs})

    def correlates(self, x: Field, y: Field) -> bool:
        """Tell whether `x` in `a` and `y` in `b` rank the entities so alike that one reveals the other's extremes."""
        return abs(shared_facts.rank_correlation(x.values, y.values, self.pairs)) > _MAX_CORRELATION

    def only_in_a(self, field: Field) -> bool:
        """Whether this column of `a` is about the shared entities, and `b` does not give it as well."""
        # Under "Coach of the month", "Club" is not that of the player in the same row.
        ours, its = self.a_key.column.headers[:-1], field.column.headers[:-1]
        if ours and its and ours != its:
            return False
        if self.noun in lexicon.COUNTRIES and field.header in ("area", "population"):  # known without a table
            return False
        # A team's place follows from its drivers' points.
        if self.b_key is not self.b.subject and field.is_rank and {"points", "pts", "total"} & self.b.headers:
            return False
        # A team's points are those of its drivers, added up.
        if (
            self.b_key is not self.b.subject
            and self.a_key is self.a.subject
            and field.measure
            and (field.meaning or field.header) in {other.meaning or other.header for other in self.b.fields}
        ):
            return False
        values = self.a.plain_data.column(field.id)
        return not shared_facts.restated(values, self.b.plain_data, self.pairs) and not shared_facts.tallies(
            values, self.a_names, self.b_names
        )

    def order_only_in_a(self, field: Field) -> bool:
        """Whether `b` does not even show which entities are high or low in this column of `a`."""
        return self.only_in_a(field) and not shared_facts.same_order(field.values, self.b.plain_data, self.pairs)

    @cached_property
    def _near_misses(self) -> tuple[bool, set[Value]]:
        """Whether any unmatched name resembles one across the join, and the matched names that it resembles."""
        ours, theirs = _links(self.a_key, self.a_names), _links(self.b_key, self.b_names)
        near: set[Value] = set()
        for names, others in ((ours, theirs), (theirs, ours)):
            for name in names.keys() - others.keys():
                near |= {o for o in others if resembles(name, o) and not (names[name] and others[o] and o in names)}
                near |= {o for o in others if names[name] and others[o] == names[name]}  # a nickname
        # A club that was renamed keeps a word that no other name has, as `Tarn Works` and `Tarn Rovers` do.
        uses = Counter(word for names in (ours, theirs) for name in names for word in words_of(name))
        ours_alone, theirs_alone = (
            {word for name in names.keys() - others.keys() for word in words_of(name) if uses[word] == 2}
            for names, others in ((ours, theirs), (theirs, ours))
        )
        renamed = self.noun not in lexicon.PEOPLE | lexicon.WORKS and bool(ours_alone & theirs_alone)
        return bool(near) or renamed, near


def find_joins(a: Source, b: Source) -> list[Join]:
    """Find the joins between two sources, the one with the most shared entities first."""
    joins = []
    for a_key in _key_fields(a):
        for b_key in _key_fields(b):
            if _may_join(a, a_key, b, b_key) and (join := _join(a, a_key, b, b_key)):
                joins.append(join)
    by_name = [join for join in joins if not join.is_coincidence]
    return sorted(by_name or joins, key=lambda join: -join.shared_count)


def _key_fields(source: Source) -> list[Field]:
    """List the columns that may be joined on: the subject, periods, and those whose header says what they name."""
    named = (
        f
        for f in source.fields
        if f.is_entities and f.is_nameable and (lexicon.noun_of(f.header) or f.header == "name")
    )
    return list(dict.fromkeys([*filter(None, [source.subject]), *(f for f in source.fields if f.is_period), *named]))


def _may_join(a: Source, a_key: Field, b: Source, b_key: Field) -> bool:
    if a_key.is_period or b_key.is_period:
        # A year joins truly where a row is that year's edition. Otherwise it only says which works came out together.
        edition = a_key is a.subject or b_key is b.subject
        both_works = a.row_noun in lexicon.WORKS and b.row_noun in lexicon.WORKS
        return a_key.is_period and b_key.is_period and a_key.header == b_key.header and (edition or both_works)
    # Unless one table is about these entities, two tables merely mention the same things.
    if a_key is not a.subject and b_key is not b.subject and not _same_role(a, a_key, b, b_key):
        return False
    nouns = [a.noun(a_key), b.noun(b_key)]
    # A club may be named after its town, but a column of towns beside its name lists no clubs.
    aside = {noun for noun, source, key in zip(nouns, (a, b), (a_key, b_key), strict=True) if key is not source.subject}
    if aside & lexicon.PLACES and {"team", "club"} & set(nouns):
        return False
    # A record by opponent only adds up the games.
    if nouns == ["opponent", "opponent"] and a.is_games != b.is_games:
        return False
    # Outside a list of games, an opponent leads to such a record, whose figures would be taken for the opponent's own.
    if nouns.count("opponent") == 1 and not (a, b)[nouns.index("opponent")].is_games:
        return False
    kinds = {(noun in lexicon.PEOPLE, noun in lexicon.WORKS) for noun in nouns if noun != "entry"}
    # A single and the album named after it are two works.
    works = {
        source.name.title.lower().count("album") > 0
        for source, key in ((a, a_key), (b, b_key))
        if key.header == "title"
    }
    # So are a parish and the town in it.
    return len(set(nouns) & lexicon.PLACES) <= 1 and len(kinds) <= 1 and len(works) <= 1


def _same_role(a: Source, a_key: Field, b: Source, b_key: Field) -> bool:
    """Tell whether both list parties with a candidate each in an election, or teams with a pick each in a draft."""
    draft = a.noun(a_key) in ("team", "club") and a.is_draft
    fielded = a_key.header == b_key.header and (draft or a.noun(a_key) == "party")
    return fielded and all(s.subject and len(key.counts) >= 0.7 * s.size for s, key in ((a, a_key), (b, b_key)))


def _join(a: Source, a_key: Field, b: Source, b_key: Field) -> Join | None:
    a_names, b_names = a_key.names, b_key.names
    if not a_key.is_period:
        if len(b_key.counts) / b.size >= len(a_key.counts) / a.size:
            a_names = _respell(a_key, b_key)
        else:
            b_names = _respell(b_key, a_key)
    if len(set(a_names) & set(b_names) - {None}) < MIN_SHARED:
        return None
    return Join(a, a_key, a_names, b, b_key, b_names)


def _respell(key: Field, model: Field) -> list[Value]:
    """Spell a column's names as the model column does, where case, accents or a shared link show them the same."""
    by_fold = {folded(name): name for name in model.counts if isinstance(name, str)}
    by_link: dict[str, set[str]] = {}
    for cell, name in zip(model.cells, model.names, strict=True):
        if cell.link and isinstance(name, str) and is_linked_whole(cell):
            by_link.setdefault(cell.link, set()).add(name)
    names: list[Value] = []
    for cell, name in zip(key.cells, key.names, strict=True):
        if isinstance(name, str) and name not in model.counts:
            linked = by_link.get(cell.link or "", ())
            whole = is_linked_whole(cell)
            # The reader has no links to go by, so the two spellings must share a word.
            same = [other for other in linked if whole and len(linked) == 1 and words_of(other) & words_of(name)]
            name = by_fold.get(folded(name)) or (same[0] if same else name)
        names.append(name)
    return names


def _links(key: Field, names: list[Value]) -> dict[str, str | None]:
    return (
        {} if key.is_period else {n: cell.link for n, cell in zip(names, key.cells, strict=True) if isinstance(n, str)}
    )
