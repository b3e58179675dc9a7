"""Checking that a writer's wording cannot be taken to mean another table of the article."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from vqaforge.core.errors import Rejected
from vqaforge.proof.data import Answer
from vqaforge.questions.entities import folded
from vqaforge.questions.field import Field
from vqaforge.questions.naming import quoted
from vqaforge.questions.source import Source

_STEM = 5  # letters, since a sentence may inflect the words of a heading


def check_told_apart(
    wording: str,
    name: str,
    source: Source,
    fields: Sequence[Field],
    literals: Collection[Answer],
    others: Sequence[Source],
) -> None:
    """Reject a wording that fits another table as well as source `name`, of which its query reads these fields.

    Another table fits if it has those columns and the rows that the query names, and the wording has no word from the
    source's headings that the other's lack.
    """
    named = {value for field in fields if not field.has_numbers for value in field.counts if value in literals}
    said = _stems(wording)
    for other in others:
        theirs = {field.column.name: field for field in other.fields}
        if not all(field.column.name in theirs for field in fields):
            continue
        if not all(any(value in theirs[field.column.name].counts for field in fields) for value in named):
            continue
        if not said & (_stems(_headings(source)) - _stems(_headings(other))):
            rival = f"the table {quoted(other.name.title)} has the same columns as source {name}"
            remedy = f"say which is meant in its heading's words, or write [{name}]"
            raise Rejected(
                "source-not-named", f"{rival}: {remedy if source.name.is_unique else 'nothing tells them apart'}"
            )


def _headings(source: Source) -> str:
    return " ".join((source.table.caption or "", *source.table.section))


def _stems(text: str) -> set[str]:
    return {word[:_STEM] if word.isalpha() else word for word in folded(text).split()}
