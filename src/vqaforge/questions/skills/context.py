"""What a skill has to work with."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from random import Random
from typing import TypeVar

from vqaforge.core.table import Value
from vqaforge.proof import shared_facts
from vqaforge.questions.field import Field
from vqaforge.questions.joins import Join
from vqaforge.questions.naming import quoted
from vqaforge.questions.pairs import LinkedSources
from vqaforge.questions.source import Source
from vqaforge.questions.views import Presenter, View

T = TypeVar("T")


@dataclass
class SkillContext:
    title: str
    pair: LinkedSources
    others: Sequence[Source]  # the article's other tables
    partners: Sequence[Source]  # those of them that a question may use as a third source
    infobox: Sequence[str]
    presenter: Presenter

    @property
    def rng(self) -> Random:
        return self.presenter.rng

    def shuffled(self, items: Iterable[T]) -> list[T]:
        listed = list(items)
        self.rng.shuffle(listed)
        return listed

    def joins(self) -> list[Join]:
        """Return the pair's two best joins, each from both sides."""
        return [side for join in self.pair.joins[:2] for side in self.shuffled((join, join.flipped))]

    def views(
        self, join: Join, in_a: Sequence[Field], in_b: Sequence[Field], leads: tuple[float, float] = (0, 0)
    ) -> tuple[View, View]:
        """Decide how to show both sides of a join, each with its key and these columns.

        `leads` holds, for each side, the gap between two values that a reader must be able to see in a chart. It is 0
        where the values themselves must be read.
        """
        return (
            self.presenter.view(join.a, [join.a_key, *in_a], {join.a_key: join.a_names, **_names(in_a)}, lead=leads[0]),
            self.presenter.view(join.b, [join.b_key, *in_b], {join.b_key: join.b_names, **_names(in_b)}, lead=leads[1]),
        )

    def question(self, text: str) -> str:
        """Complete a question's wording by naming the article before it."""
        return f"In the article {quoted(self.title)}, {text}"

    def stated_elsewhere(self, join: Join, x: Field, y: Field) -> bool:
        """Whether a third table has both columns, so that it answers alone."""
        entities = set(join.a_names) & set(join.b_names) - {None}
        for other in self.others:
            for key in other.fields:
                if (key.is_entities or key.is_period) and len(entities.intersection(key.counts)) * 2 > len(entities):
                    sides = ((join.a_names, x), (join.b_names, y))
                    if all(
                        shared_facts.restated(f.names, other.plain_data, shared_facts.align(n, key.names))
                        for n, f in sides
                    ):
                        return True
        return False

    def in_infobox(self, *texts: str) -> bool:
        """Whether one row of the infobox holds all these texts."""
        return any(
            all(f" {text} " in f" {row} ".replace("(", " ").replace(")", " ") for text in texts) for row in self.infobox
        )


def _names(fields: Sequence[Field]) -> dict[Field, Sequence[Value]]:
    return {field: field.names for field in fields if field.column.type == "text"}
