"""Working a question out again on changed figures, for its explanation and the cells that decide it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from vqaforge.core.errors import Rejected
from vqaforge.questions.algebra import Trace
from vqaforge.questions.cells import used_cells
from vqaforge.questions.draft import Draft
from vqaforge.questions.estimates import with_rounding
from vqaforge.questions.patterns.base import Ask, Pattern
from vqaforge.questions.relations.base import Relation
from vqaforge.questions.twins.changes import ChangedSources
from vqaforge.questions.views import with_cells

_MOST_ROWS = 6  # of one source, that an explanation lists


@dataclass(frozen=True)
class Origin:
    """The pattern and the relation that a draft came from."""

    pattern: Pattern
    relation: Relation

    @classmethod
    def of(cls, draft: Draft, patterns: Sequence[Pattern], relations: Iterable[Relation]) -> Origin | None:
        pattern = next((one for one in patterns if one.name == draft.pattern), None)
        fitting = (cls(pattern, one) for one in relations if pattern and type(one) is pattern.relation)
        return next((one for one in fitting if any(one._asks(draft))), None)

    def worked(self, twin: Draft, changed: ChangedSources) -> Draft:
        """Put the pattern to the changed sources. It must ask the same, which shows that the wording still holds."""
        sides = [one.side for one in self.relation.reads.values()]
        if (ask := next(replace(self, relation=changed.copy_of(self.relation, sides))._asks(twin), None)) is None:
            raise Rejected("bad-wording", "the wording is not true of the changed figures")
        answer, explanation = ask.query.evaluate(trace := Trace(has_options=True)), trace.explanation
        if twin.exact:
            explanation = with_rounding(
                explanation, twin.exact.style.show(answer.value), twin.style.show(twin.expected)
            )
        elif answer.value != twin.expected:
            raise Rejected("explanation-disagrees", f"the query gives {twin.expected!r}, the working {answer.value!r}")
        margin = None if trace.margin is None else round(trace.margin, 3)
        return replace(
            twin,
            explanation=explanation,
            difficulty=replace(twin.difficulty, margin=margin),
            evidence=tuple(
                with_cells(one, name, answer) for name, one in zip(twin.sources, twin.evidence, strict=True)
            ),
        )

    def _asks(self, draft: Draft) -> Iterator[Ask]:
        draft = draft.exact or draft
        with suppress(Rejected):
            for ask in self.pattern.asks(self.relation):
                if draft.question in map(self.relation.rows.framed, ask.wordings) and ask.query.query() == draft.sql:
                    yield ask


def listed(twin: Draft) -> Draft:
    """Explain a model's query by the rows that decide it, since the model's own words are about other figures."""
    sentences = []
    for (name, used), source in zip(used_cells(twin.sql, twin.sources).items(), twin.evidence, strict=True):
        data = twin.sources[name].only(used.columns)
        rows = "; ".join(", ".join(map(str, data.rows[row])) for row in used.rows)
        if 0 < len(used.rows) <= _MOST_ROWS:
            sentences.append(f'"{source.label}" shows {rows} (under {", ".join(used.columns)}).')
    return replace(twin, explanation=" ".join([*sentences, f"These figures give {twin.style.show(twin.expected)}."]))
