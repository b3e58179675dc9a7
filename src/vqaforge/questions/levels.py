"""Giving a question its level, by how its sources are shown.

`easy` prints every value. `medium` leaves the values off charts, and shows series and columns that are not needed.
`hard` shows more of those and a whole source that is not needed, and it is never a mere look-up.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from random import Random
from typing import get_args

from vqaforge.core.digest import seed_from
from vqaforge.core.errors import Rejected
from vqaforge.proof.sandbox import Sandbox
from vqaforge.questions.draft import Draft, Evidence, KeyedQuestion
from vqaforge.questions.estimates import as_estimate, is_inexact, spacing_of, tolerance_of
from vqaforge.questions.field import Field
from vqaforge.questions.forms import first_chart, plain_forms, wider_forms
from vqaforge.questions.neighbours import neighbours_of, unneeded_views
from vqaforge.questions.source import Source
from vqaforge.questions.views import View
from vqaforge.recipe import Recipe
from vqaforge.recipe.sections import Level

NOT_REACHED = "level-not-reached"
_TRIED = (1, 2, 4)  # how often a mixed release tries for each level, since many questions fall back to an easier one
_SERIES: dict[Level, int] = {"easy": 1, "medium": 2, "hard": 3}  # that a chart adds at most; a table adds twice as many
_HARD_STEPS, _HARD_CELLS = 3, 10  # either will do


def views_of(draft: Draft, sources: Mapping[int, Source], title: str) -> dict[str, View]:
    """Make a view of the columns that the query reads, for each source that is not a picture."""
    with closing(Sandbox(draft.sources)) as sandbox:
        sandbox.value(draft.sql)
        reads = sandbox.reads
    named = zip(reads, draft.evidence, strict=True)
    return {name: View.of(one, name, sources[one.table], reads[name], title) for name, one in named if not one.picture}


@dataclass(frozen=True)
class Leveller:
    """Sets the levels of one article's questions."""

    title: str
    sources: Mapping[int, Source]
    recipe: Recipe

    def at_its_level(self, keyed: KeyedQuestion) -> KeyedQuestion:
        """Show a question at the recipe's level, or raise `Rejected`. In a mix it falls back to an easier one."""
        setting, rng = self.recipe.questions.level, Random(seed_from(self.recipe.seed, self.title, keyed.question))
        wanted = rng.choices(get_args(Level), _TRIED)[0] if setting == "mixed" else setting
        if keyed.draft is None or any(one.picture for one in keyed.evidence):
            shown = _as_it_is(keyed, self.recipe.seed)
        else:
            shown = self._shown(keyed, keyed.draft, wanted, rng)
        if setting not in ("mixed", shown.level):
            why = "it is a mere look-up, or its article has no unrelated table to show beside it"
            why = why if (shown.level, setting) == ("medium", "hard") else "its sources cannot be shown in that way"
            raise Rejected(NOT_REACHED, f"questions.level is {setting}, and it is {shown.level}: {why}")
        return shown

    def _shown(self, keyed: KeyedQuestion, draft: Draft, level: Level, rng: Random) -> KeyedQuestion:
        views = list(views_of(draft, self.sources, self.title).values())
        neighbours = [neighbours_of(view, views, draft.question) for view in views]
        extra = self._extra_source(draft, views, rng) if level == "hard" else None
        level = "medium" if level == "hard" and not extra else level
        for evidence in self._unprinted(draft, views, neighbours, level, rng) if level != "easy" else ():
            try:
                shown = self._proved(keyed, replace(draft, evidence=evidence))
            except Rejected:
                continue
            return replace(shown, level=level, extra_sources=(extra,) if extra else ())
        printed = tuple(
            _wider_chart(one, view, near, "easy", rng) or one if one.chart and rng.random() < 0.5 else one
            for one, view, near in zip(draft.evidence, views, neighbours, strict=True)
        )
        return self._proved(keyed, replace(draft, evidence=printed))

    def _unprinted(
        self, draft: Draft, views: Sequence[View], neighbours: Sequence[Sequence[Field]], level: Level, rng: Random
    ) -> Iterator[tuple[Evidence, ...]]:
        """Yield ways to show the sources with no chart's values printed, from the fullest to the easiest to read."""
        parts = list(zip(draft.evidence, views, neighbours, strict=True))
        tables = [_wider_table(one, view, near[: 2 * _SERIES[level]]) for one, view, near in parts]
        plain = [
            _plain_chart(one, view, rng) if one.chart else table
            for (one, view, _), table in zip(parts, tables, strict=True)
        ]
        wider = [
            (one.chart and _wider_chart(one, view, near, level, rng)) or other
            for (one, view, near), other in zip(parts, plain, strict=True)
        ]
        ways = [wider, plain] if wider != plain else [plain]
        # The level is worth more than the charts, unless the wording or a quota names them.
        if self.recipe.questions.level != "mixed" and draft.pattern and not self.recipe.select.pair_type_quota:
            ways.append(tables)
        for way in ways:
            shown = tuple(filter(None, way))
            adds = (
                one.chart or len(one.data.columns) > len(view.columns) + 1
                for one, view in zip(shown, views, strict=False)
            )
            if len(shown) == len(views) and any(adds):
                yield shown

    def _proved(self, keyed: KeyedQuestion, draft: Draft) -> KeyedQuestion:
        """Keep the question's options if these sources let a reader tell them apart, and else ask for an estimate."""
        assert keyed.proof
        spacing = spacing_of(draft)
        try:
            tolerance = tolerance_of(draft, keyed.proof, spacing)
        except Rejected:
            if not spacing or not draft.pattern:
                raise
            return as_estimate(draft, spacing, self.recipe.seed)
        return replace(keyed, evidence=draft.evidence, draft=draft, tolerance=tolerance)

    def _extra_source(self, draft: Draft, views: Sequence[View], rng: Random) -> Evidence | None:
        if draft.difficulty.steps < _HARD_STEPS and draft.difficulty.cells < _HARD_CELLS:
            return None
        for whole in unneeded_views(views, self.sources, rng):
            view = replace(whole, columns=whole.columns[:1])
            forms = [*wider_forms(view, whole.columns[1:], _SERIES["hard"], rng), *plain_forms(view, rng)]
            chart = first_chart(view, forms, rng.getrandbits(32), printed=False)
            if chart and (whole.side.source.table.form != "table" or rng.random() < self.recipe.questions.chart_share):
                return replace(chart, errors={})
            if whole.side.source.table.form == "table":
                return whole.table()
        return None


def _as_it_is(keyed: KeyedQuestion, seed: int) -> KeyedQuestion:
    """Grade a question that has no proof or shows one of the page's own pictures. Its sources cannot be changed."""
    is_read = any(one.picture and (any(one.errors.values()) or not one.data.columns) for one in keyed.evidence)
    if (draft := keyed.draft) and (proof := keyed.proof):
        spacing = spacing_of(draft)
        if draft.pattern and spacing and is_inexact(draft, spacing):
            keyed = as_estimate(draft, spacing, seed)
        else:
            keyed = replace(keyed, tolerance=tolerance_of(draft, proof, spacing))
    return replace(keyed, level="medium" if is_read else "easy")


def _wider_table(shown: Evidence, view: View, neighbours: Sequence[Field]) -> Evidence | None:
    if not shown.chart and (not shown.composed or len(shown.data.columns) > len(view.columns) + 1):  # wide already
        return shown
    is_a_table = view.side.source.table.form == "table"
    return replace(view.beside(neighbours).table(), cells=shown.cells) if is_a_table else None


def _plain_chart(shown: Evidence, view: View, rng: Random) -> Evidence | None:
    chart = first_chart(view, plain_forms(view, rng), rng.getrandbits(32), printed=False)
    return chart and replace(chart, cells=shown.cells)


def _wider_chart(
    shown: Evidence, view: View, neighbours: Sequence[Field], level: Level, rng: Random
) -> Evidence | None:
    forms = wider_forms(view, neighbours, _SERIES[level], rng)
    chart = first_chart(view, forms, rng.getrandbits(32), printed=level == "easy")
    return chart and replace(chart, cells=shown.cells)
