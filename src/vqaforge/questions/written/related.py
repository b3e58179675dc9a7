"""What the writer is told of the relations between two sources, and the two parts that it sees of a divided table."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from vqaforge.core.errors import Rejected
from vqaforge.llm.call import Part
from vqaforge.llm.prompts import quote
from vqaforge.proof.data import Reads
from vqaforge.questions.algebra import Read, Side
from vqaforge.questions.field import Field
from vqaforge.questions.patterns.base import Pattern
from vqaforge.questions.relations.base import Relation
from vqaforge.questions.written.prompt_source import PromptSource, composed_source

_MOST_COLUMNS = 4  # in each part of a divided table
_MOST_LINKS = 8  # of one relation, that the writer is told of


@dataclass(frozen=True)
class Link:
    """A relation, with the columns that it ties together, each by the name of its source and its own name in SQL."""

    relation: Relation
    columns: tuple[tuple[str, str], ...]


def links_between(relations: Sequence[Relation], shown: Sequence[PromptSource]) -> list[Link]:
    """Name the columns of the relations between two separate sources. A redrawn chart may lack some of them."""
    names = {field: name for name, one in zip("ab", shown, strict=True) for field in one.fields}
    return [
        Link(one, tuple((names[read.field], read.field.id) for read in one.reads.values()))
        for one in relations
        if all(read.field in names for read in one.reads.values())
    ]


def divide(relations: Sequence[Relation], title: str) -> tuple[tuple[PromptSource, PromptSource], list[Link]]:
    """Share out a table's related columns between two parts, so that no cell but the key stands in both."""
    whole = [one for one in relations if _has_every_row(one)]
    if not whole:
        raise Rejected("partial-table", "only some of its rows could be shown, and the writer is given whole tables")
    sides = {read.side.name: read.side for read in whole[0].reads.values()}
    columns: dict[str, list[Field]] = {"a": [], "b": []}
    links = []
    for relation in whole:
        reads = relation.reads.values()
        for names in ({"a": "a", "b": "b"}, {"a": "b", "b": "a"}):
            places = [(names[read.side.name], read) for read in reads]
            if all(_fits(read, name, sides, columns) for name, read in places):
                for name, read in places:
                    columns[name] += [read.field] * (read.field not in columns[name])
                links.append(Link(relation, tuple((name, read.field.id) for name, read in places)))
                break
    return (composed_source(sides["a"], columns["a"], title), composed_source(sides["b"], columns["b"], title)), links


def relation_parts(links: Sequence[Link], patterns: Sequence[Pattern]) -> list[Part]:
    """Tell the writer of each relation: its name, the columns that it ties, and the questions that patterns ask."""
    parts: list[Part] = []
    for name in dict.fromkeys(link.relation.name for link in links):
        own = [link for link in links if link.relation.name == name]
        columns = dict.fromkeys(" and ".join(sorted(map(".".join, link.columns))) for link in own)
        kinds = {type(link.relation) for link in own}
        examples = [one.summary for one in patterns if one.relation in kinds and one.summary]
        parts.append(quote("relation", {"name": name, "columns": list(columns)[:_MOST_LINKS], "examples": examples}))
    return parts


def relation_used(links: Sequence[Link], reads: Reads) -> str | None:
    """Name the first relation all of whose columns a query reads."""
    used = (link for link in links if all(column in reads[name] for name, column in link.columns))
    return next((link.relation.name for link in used), None)


def _has_every_row(relation: Relation) -> bool:
    reads = [*relation.reads.values()]
    return len({row for read in reads for row in read.side.rows}) == reads[0].side.source.size


def _fits(read: Read, name: str, sides: dict[str, Side], columns: dict[str, list[Field]]) -> bool:
    other = "b" if name == "a" else "a"
    is_shown_twice = read.field in columns[other] and not set(sides[name].rows).isdisjoint(sides[other].rows)
    has_room = read.field in columns[name] or len(columns[name]) < _MOST_COLUMNS
    return read.side.rows == sides[name].rows and has_room and not is_shown_twice
