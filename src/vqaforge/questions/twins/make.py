"""Making a question's twins, each with one of its wrong options as the key and with a proof of its own."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from random import Random

from vqaforge.core.digest import seed_from
from vqaforge.core.document import Article
from vqaforge.core.errors import Rejected
from vqaforge.proof.data import LETTERS, Answer, Proof
from vqaforge.proof.reprove import prove_again
from vqaforge.proof.sandbox import Sandbox
from vqaforge.proof.shared_facts import rank_correlation
from vqaforge.proof.uncertainty import OptionSpacing, check_uncertainty
from vqaforge.questions.draft import Draft, Evidence, KeyedQuestion, options_of
from vqaforge.questions.estimates import spacing_of, tolerance_of
from vqaforge.questions.field import Field
from vqaforge.questions.giveaways import TELLING
from vqaforge.questions.levels import views_of
from vqaforge.questions.neighbours import neighbours_of
from vqaforge.questions.pairs import Pair, relations_of
from vqaforge.questions.patterns.base import Pattern
from vqaforge.questions.relations.base import Relation
from vqaforge.questions.source import Source
from vqaforge.questions.subject import subject_of
from vqaforge.questions.twins.changes import ChangedSources, Changes
from vqaforge.questions.twins.figures import Figures
from vqaforge.questions.twins.search import FigureSearch
from vqaforge.questions.twins.working import Origin, listed
from vqaforge.questions.views import View
from vqaforge.recipe import Recipe

NO_TWIN = "no-twin"
NOTE = "Figures were changed for this question, so do not take them for real ones."
_TRIES = 5  # sets of figures for one key
_OTHER_KEYS = 4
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
        origin, views = Origin.of(draft, self.patterns, self._relations(draft)), self._views(keyed, draft)
        family = _Family(keyed, draft, keyed.proof, views, origin)
        rng = Random(seed_from(self.recipe.seed, self.article.document.key, keyed.question))
        for letter in rng.sample([one for one in LETTERS if one != keyed.answer], len(LETTERS) - 1):
            with closing(Sandbox(draft.sources)) as sandbox:
                figures = Figures(draft, sandbox, views)
                if not any(map(figures.may_move, figures.read)):
                    yield Rejected("not-altered", "its figures are a picture's, or among the vocabulary's `unaltered`")
                    return
                outcome = family.twin(letter, FigureSearch(figures, keyed.proof, rng))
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
                more = [one for one in more if not any(_decides(one, place) for place in view.columns)]
                views[name] = replace(view.beside(more), note=NOTE)
        return views


@dataclass
class _Family:
    """One question, and the keys that its twins have so far."""

    original: KeyedQuestion
    draft: Draft
    proof: Proof
    views: Mapping[str, View]
    origin: Origin | None
    keys: list[Answer] = field(default_factory=list)

    def twin(self, letter: str, search: FigureSearch) -> KeyedQuestion | Rejected:
        """Make an option right. If its value is out of reach, the option takes the nearest that is not."""
        at, values = LETTERS.index(letter), self.proof.values
        outcome = self._first(letter, values[at], search)
        for key in self._other_keys(values[at], search) if isinstance(outcome, Rejected) else ():
            if isinstance(other := self._first(letter, key, search), KeyedQuestion):
                self.keys.append(key)
                return other
        return outcome

    def _other_keys(self, lost: Answer, search: FigureSearch) -> list[Answer]:
        kept = [one for one in self.proof.values if one != lost]
        spacing = spacing_of(self.draft)
        keys = [
            one
            for one in search.other_keys()
            if one not in (lost, *self.keys) and _may_offer(one, kept, self.draft, spacing)
        ]
        keys.sort(key=lambda one: 0 if isinstance(one, str) else abs(one - float(lost)))
        return keys[:: max(1, len(keys) // _OTHER_KEYS)][:_OTHER_KEYS]

    def _first(self, letter: str, key: Answer, search: FigureSearch) -> KeyedQuestion | Rejected:
        """Take the first figures that will do. A twin that still offers the original's key is worth a few tries."""
        why, fallback = "the figures would stand out", None
        for tries, changes in enumerate(islice(search.figures_for(key), _TRIES)):
            try:
                twin = self._on(changes, letter, key)
            except Rejected as rejected:
                why = rejected.detail
                continue
            if twin.proof and self.draft.expected in twin.proof.values:
                return twin
            fallback = fallback or twin
            if tries:
                break
        return fallback or Rejected(NO_TWIN, f"for option {letter}, {why}")

    def _on(self, changes: Changes, letter: str, key: Answer) -> KeyedQuestion:
        changed = ChangedSources((view.side for view in self.views.values()), changes)
        evidence = tuple(
            _shown(one, changed.copy_of(view, [view.side])) if (view := self.views.get(name)) else one
            for name, one in zip(self.draft.sources, self.draft.evidence, strict=True)
        )
        draft = replace(self.draft, evidence=evidence, expected=key)
        draft = self.origin.worked(draft, changed) if self.origin else listed(draft)
        values = tuple(key if one == letter else value for one, value in zip(LETTERS, self.proof.values, strict=True))
        spacing = spacing_of(draft)
        proved = prove_again(
            replace(self.proof, values=values),
            letter,
            draft.sources,
            partial(_may_offer, draft=self.draft, spacing=spacing),
            single=draft.pairing == "single",
        )
        check_uncertainty(draft.sql, draft.sources, draft.uncertainty, proved.reads, key)
        return replace(
            self.original,
            options=options_of(draft, proved.proof.values),
            answer=letter,
            explanation=draft.explanation,
            evidence=draft.evidence,
            difficulty=draft.difficulty,
            proof=proved.proof,
            draft=draft,
            tolerance=tolerance_of(draft, proved.proof, spacing),
            extra_sources=tuple(map(_noted, self.original.extra_sources)),
            altered=True,
        )


def _decides(column: Field, place: Field) -> bool:
    """Whether the rows take their places by a column, which would then contradict places that were changed."""
    rows = [(row, row) for row in place.numbers]
    return place.column.role == "rank" and abs(rank_correlation(column.values, place.values, rows)) >= TELLING


def _may_offer(value: Answer, beside: Sequence[Answer], draft: Draft, spacing: OptionSpacing | None) -> bool:
    """Whether a value is of the kind that the original offers, and can be told from the options beside it."""
    is_a_name = isinstance(value, str)
    if is_a_name != isinstance(draft.expected, str) or not (value == draft.expected or draft.offers(value)):
        return False
    return all(spacing.apart(value, one) if spacing else value != one for one in beside)


def _shown(original: Evidence, view: View) -> Evidence:
    """Show changed figures in the form of the original. They cannot be misprints, so those doubts fall away."""
    view = View(view.side, view.columns, view.article, view.note)  # without what it had worked out of the old figures
    if (shown := view.redrawn(original) if original.chart else view.table()) is None:
        raise Rejected("chart-unreadable", "the changed figures cannot be drawn legibly")
    uncertainty = replace(shown.uncertainty, outliers=(), implied=())
    return replace(shown, uncertainty=uncertainty, change=f"{shown.change} Its figures were changed.")


def _noted(extra: Evidence) -> Evidence:
    """Give a source that is not needed the same note, or its lack would show which one that is."""
    chart = extra.chart and replace(extra.chart, note=NOTE)
    return replace(extra, chart=chart, composed=extra.composed and replace(extra.composed, note=NOTE))
