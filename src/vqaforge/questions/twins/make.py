"""Making a question's twins, each with one of its wrong options as the key and with a proof of its own."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import islice
from random import Random

from vqaforge.core.digest import seed_from
from vqaforge.core.document import Article
from vqaforge.core.errors import Rejected
from vqaforge.proof.data import LETTERS, Answer
from vqaforge.proof.reprove import prove_again
from vqaforge.proof.sandbox import Sandbox
from vqaforge.proof.uncertainty import check_uncertainty
from vqaforge.questions.draft import Draft, Evidence, KeyedQuestion, options_of
from vqaforge.questions.estimates import spacing_of, tolerance_of
from vqaforge.questions.levels import views_of
from vqaforge.questions.neighbours import neighbours_of
from vqaforge.questions.pairs import Pair, relations_of
from vqaforge.questions.patterns.base import Pattern
from vqaforge.questions.relations.base import Relation
from vqaforge.questions.source import Source
from vqaforge.questions.subject import subject_of
from vqaforge.questions.twins.changes import ChangedSources, Changes
from vqaforge.questions.twins.search import FigureSearch
from vqaforge.questions.twins.working import Origin, listed
from vqaforge.questions.views import View
from vqaforge.recipe import Recipe

NO_TWIN = "no-twin"
NOTE = "These figures were changed for this question, and are not the real ones."
_TRIES = 8  # sets of figures for one option
_NEIGHBOURS = 3  # of the page's own table, that a twin shows above the easy level


@dataclass(frozen=True)
class TwinMaker:
    """Makes twins of one article's questions."""

    article: Article
    sources: Mapping[int, Source]
    pairs: Sequence[Pair]
    patterns: Sequence[Pattern]
    recipe: Recipe

    def twins(self, keyed: KeyedQuestion) -> Iterator[KeyedQuestion | Rejected]:
        """Yield a twin for each wrong option in a random order, or the reason why there is none."""
        if not (draft := keyed.draft) or not keyed.proof:
            yield Rejected(NO_TWIN, "it has no proof")
            return
        origin = Origin.of(draft, self.patterns, self._relations(draft))
        views = self._views(keyed, draft)
        rows = {name: one.extract.rows for name, one in zip(draft.sources, draft.evidence, strict=True) if one.extract}
        rng = Random(seed_from(self.recipe.seed, self.article.document.key, keyed.question))
        for letter in rng.sample([one for one in LETTERS if one != keyed.answer], len(LETTERS) - 1):
            with closing(Sandbox(draft.sources)) as sandbox:
                search = FigureSearch(keyed.proof, sandbox, views, rows, rng)
                if not search.may_change:
                    yield Rejected("not-altered", "its figures are a picture's, or among the vocabulary's `unaltered`")
                    return
                outcome: KeyedQuestion | Rejected = Rejected(
                    NO_TWIN, f"option {letter} needs figures that would stand out"
                )
                for changes in islice(search.figures_for(letter), _TRIES):
                    try:
                        outcome = _twin(keyed, letter, views, changes, origin)
                        break
                    except Rejected as rejected:
                        outcome = Rejected(NO_TWIN, f"for option {letter}, {rejected.detail}")
            yield outcome

    def _relations(self, draft: Draft) -> Iterator[Relation]:
        for pair in self.pairs:
            if draft.pattern and {pair.a, pair.b} == draft.tables and pair.pairing == draft.pairing:
                yield from relations_of(pair, self.sources, subject_of(self.article), self.recipe.pairs.max_rows)

    def _views(self, keyed: KeyedQuestion, draft: Draft) -> dict[str, View]:
        """Show what the original does. The page's own table gives way to one without its totals, ranks and shares."""
        needed = views_of(draft, self.sources, self.article.document.title)
        views = {}
        for name, shown in zip(draft.sources, draft.evidence, strict=True):
            if view := needed.get(name):
                more = [
                    one
                    for one in view.side.source.fields
                    if one.id in shown.data.columns[1:] and one not in view.columns
                ]
                if not shown.chart and not shown.composed:
                    more = neighbours_of(view, [*needed.values()], draft.question)[
                        : _NEIGHBOURS * (keyed.level != "easy")
                    ]
                views[name] = replace(view.beside(more), note=NOTE)
        return views


def _twin(
    keyed: KeyedQuestion, letter: str, views: Mapping[str, View], changes: Changes, origin: Origin | None
) -> KeyedQuestion:
    assert keyed.draft and keyed.proof
    values = keyed.proof.values
    changed = ChangedSources((view.side for view in views.values()), changes)
    evidence = tuple(
        _shown(one, changed.copy_of(view, [view.side])) if (view := views.get(name)) else one
        for name, one in zip(keyed.draft.sources, keyed.evidence, strict=True)
    )
    draft = replace(keyed.draft, evidence=evidence, expected=values[LETTERS.index(letter)])
    draft = origin.worked(draft, changed) if origin else listed(draft)
    spacing = spacing_of(draft)

    def may_offer(value: Answer) -> bool:
        """Whether a value may stand in for an option that has lost its witness."""
        return draft.offers(value) and (not spacing or all(spacing.apart(value, one) for one in values))

    proved = prove_again(keyed.proof, letter, draft.sources, may_offer, single=draft.pairing == "single")
    tolerance = tolerance_of(draft, proved.proof, spacing)
    check_uncertainty(draft.sql, draft.sources, draft.uncertainty, proved.reads, draft.expected)
    return replace(
        keyed,
        options=options_of(draft, proved.proof.values),
        answer=letter,
        explanation=draft.explanation,
        evidence=draft.evidence,
        difficulty=draft.difficulty,
        proof=proved.proof,
        draft=draft,
        tolerance=tolerance,
        altered=True,
    )


def _shown(original: Evidence, view: View) -> Evidence:
    """Show changed figures in the form of the original. They cannot be misprints, so those doubts fall away."""
    view = View(view.side, view.columns, view.article, view.note)  # without what it had worked out of the old figures
    if (shown := view.redrawn(original) if original.chart else view.table()) is None:
        raise Rejected("chart-unreadable", "the changed figures cannot be drawn legibly")
    uncertainty = replace(shown.uncertainty, outliers=(), implied=())
    return replace(shown, uncertainty=uncertainty, change=f"{shown.change} Its figures were changed.")
