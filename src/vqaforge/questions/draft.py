"""A question before and after its proof, and taking an article's drafts through the prover."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from vqaforge.charts.drawing.chart import Chart
from vqaforge.core.digest import seed_from
from vqaforge.core.errors import Rejected
from vqaforge.core.geometry import Box
from vqaforge.core.table import Value
from vqaforge.proof.data import LETTERS, Answer, Data, Proof
from vqaforge.proof.distractors import shortcut_credits
from vqaforge.proof.prover import prove
from vqaforge.proof.uncertainty import OptionSpacing, Uncertainty, check_uncertainty
from vqaforge.questions.display import NumberStyle, displays
from vqaforge.questions.entities import folded
from vqaforge.recipe.sections import Level, Pairing, PairType, QuestionSettings
from vqaforge.release.question import Author, Difficulty
from vqaforge.tables.evidence import ComposedTable

_APART = 0.015


@dataclass(frozen=True)
class PagePicture:
    name: str  # of its file on the wiki
    file: str  # its path in a release
    blob: str
    caption: str | None
    boxes: tuple[dict[str, Box], ...] = ()  # for each row of its data, around the mark of each column


@dataclass(frozen=True)
class Extract:
    """Which rows of its table a source holds, so that a later stage can show them in another way."""

    key: str  # the column that says what each row is
    rows: tuple[int, ...]  # in the order of the source's data
    spellings: dict[str, tuple[Value, ...]]  # by column, where names are spelled as the other source has them
    excerpt: str = ""


@dataclass(frozen=True)
class Evidence:
    """One source as a question shows it: the page's table or picture, or a table or a chart that we make from it."""

    table: int  # index in the article
    label: str
    data: Data  # without columns, for a picture whose numbers are not known
    chart: Chart | None = None
    series: tuple[str, ...] = ()  # the column of the data that each series of the chart draws
    picture: PagePicture | None = None
    uncertainty: Uncertainty = Uncertainty()  # noqa: RUF009
    composed: ComposedTable | None = None
    change: str = ""  # what a composed table or a chart leaves out, in a sentence
    printed: Data | None = None  # the data with its rows in the page's order, if we have sorted them
    continued: tuple[int, ...] = ()  # the further tables of the article whose rows it holds
    cells: tuple[tuple[int, str], ...] = ()  # that decide the answer, by row and column of the data
    extract: Extract | None = None  # None for a picture without numbers
    errors: dict[str, float] = field(default_factory=dict)  # how far a reading may be off, if values are not printed

    @property
    def kind(self) -> Literal["table", "chart"]:
        """Whether the source is shown as a table or a chart. Maps and diagrams count as charts."""
        return "chart" if self.chart or self.picture else "table"


def pair_type_of(kinds: Sequence[str]) -> PairType:
    """Name the kinds of a question's sources. Three sources count as `table-chart` if they are of both kinds."""
    if len(kinds) == 1:
        return "chart" if kinds[0] == "chart" else "table"
    return "table-table" if "chart" not in kinds else "table-chart" if "table" in kinds else "chart-chart"


@dataclass(frozen=True)
class Draft:
    """A question that is not proved yet and has no options: its query, its wording and its explanation.

    The query calls its sources `a`, `b` and `c`, in the order of `evidence`.
    """

    skill: str
    question: str
    sql: str
    evidence: tuple[Evidence, ...]
    expected: Answer  # worked out without the query, for the explanation; the prover must agree
    explanation: str
    difficulty: Difficulty
    style: NumberStyle = NumberStyle()  # noqa: RUF009
    pool: tuple[Answer, ...] | None = None  # the only values to offer, where the answer is a cell or a count
    bounds: tuple[float, float] | None = None  # the range of values to offer, where the answer is computed
    ceiling: float | None = None  # what no answer could exceed
    nearest: float = 0  # how near a wrong value may lie, where the wording asks only for a rough one
    hunches: tuple[tuple[tuple[Answer, float], ...], ...] = ()  # how likely each option looks from one source alone
    relation: str | None = None
    pattern: str | None = None  # None if a model wrote it
    pairing: Pairing = "separate"
    exact: Draft | None = None  # of an estimate, the draft that asked for the exact number, without its evidence

    @property
    def sources(self) -> dict[str, Data]:
        return {name: evidence.data for name, evidence in zip("abc", self.evidence, strict=False)}

    @property
    def tables(self) -> set[int]:
        return {evidence.table for evidence in self.evidence}

    @property
    def columns(self) -> set[tuple[str, ...]]:
        """Those of each source, since one table can be divided in many ways."""
        return {evidence.data.columns for evidence in self.evidence}

    @property
    def uncertainty(self) -> dict[str, Uncertainty]:
        return {name: evidence.uncertainty for name, evidence in zip("abc", self.evidence, strict=False)}

    @property
    def pair_type(self) -> PairType:
        return pair_type_of([evidence.kind for evidence in self.evidence])

    @property
    def errors(self) -> dict[str, dict[str, float]] | None:
        """The reading errors of each source whose numbers must be read off a picture."""
        named = zip("abc", self.evidence, strict=False)
        return {name: one.errors for name, one in named if one.picture or one.errors} or None

    def offers(self, value: Answer) -> bool:
        """Tell whether a value may be offered as a wrong option."""
        if self.pool is not None:
            return value in self.pool
        if self.bounds is None or isinstance(value, str) or isinstance(self.expected, str):
            return True
        # Neither a near miss that only tests rounding, nor the one number that is not round.
        apart = abs(value - self.expected) >= max(_APART * abs(self.expected), self.nearest)
        as_round = abs(self.expected) < 1000 or (value % 100 == 0) == (self.expected % 100 == 0)
        as_round = as_round and (self.style.decimals < 2 or (value % 1 == 0) == (self.expected % 1 == 0))
        as_round = as_round and not (self.style.in_minutes and value % 60)
        return self.bounds[0] <= value <= self.bounds[1] and apart and as_round


@dataclass(frozen=True)
class KeyedQuestion:
    """A question with its options and key, proved or not, whose evidence is not yet files."""

    skill: str
    question: str
    options: tuple[str, ...]
    answer: str
    explanation: str
    evidence: tuple[Evidence, ...]
    shortcuts: dict[str, float]
    difficulty: Difficulty | None = None
    proof: Proof | None = None
    author: Author | None = None
    relation: str | None = None
    pattern: str | None = None
    pairing: Pairing = "separate"
    draft: Draft | None = None  # None without a proof
    level: Level = "easy"
    tolerance: float = 0
    extra_sources: tuple[Evidence, ...] = ()
    altered: bool = False  # it is a twin


@dataclass(frozen=True)
class ProvedDraft:
    draft: Draft
    options: tuple[str, ...]
    answer: str
    proof: Proof
    shortcuts: dict[str, float]  # what each rule of thumb scores on it
    spacing: OptionSpacing | None = None  # if its result is made of numbers that are read off a picture

    def keyed(self, author: Author | None = None) -> KeyedQuestion:
        draft = self.draft
        told = draft.skill, draft.question, self.options, self.answer, draft.explanation, draft.evidence
        kind = draft.relation, draft.pattern, draft.pairing
        return KeyedQuestion(*told, self.shortcuts, draft.difficulty, self.proof, author, *kind, draft)


def prove_draft(draft: Draft, seed: int, *, strict: bool = False) -> ProvedDraft:
    """Give a draft its options and proof, or raise `Rejected`. `strict` is for a query that a model wrote."""
    sources = draft.sources
    proved = prove(
        draft.sql,
        sources,
        seed=seed_from(seed, draft.question),
        eligible=draft.offers,
        hunches=[dict(one) for one in draft.hunches if len(sources) > 1],
        errors=draft.errors,
        strict=strict,
        single=draft.pairing == "single",
    )
    values = proved.proof.values
    if (key := values[LETTERS.index(proved.answer)]) != draft.expected:
        raise Rejected("explanation-disagrees", f"the query gives {key!r} and the explanation {draft.expected!r}")
    check_uncertainty(draft.sql, sources, draft.uncertainty, proved.reads, key)
    options = options_of(draft, values)
    credits = shortcut_credits(options, values, proved.answer, sources, proved.reads)
    return ProvedDraft(draft, options, proved.answer, proved.proof, credits, proved.spacing)


def options_of(draft: Draft, values: Sequence[Answer]) -> tuple[str, ...]:
    """Write the values as options, or raise `Rejected` if two would look alike or one would read as another value."""
    options = tuple(map(draft.style.show, values))
    shown = (displays(option, value, draft.style.marks.language) for option, value in zip(options, values, strict=True))
    if len({folded(o) if isinstance(draft.expected, str) else o for o in options}) < len(options) or not all(shown):
        raise Rejected("bad-options", f"{options} do not show four different values")
    return options


def prove_drafts(
    drafts: Sequence[Draft], settings: QuestionSettings, seed: int, on_reject: Callable[[Draft, Rejected], None]
) -> list[ProvedDraft]:
    """Prove drafts in order. Those beyond the caps, and those that repeat another, are rejected unproved."""
    accepted: list[ProvedDraft] = []
    for draft in drafts:
        try:
            _check_wanted(draft, [one.draft for one in accepted], settings)
            accepted.append(prove_draft(draft, seed))
        except Rejected as rejected:
            on_reject(draft, rejected)
    return accepted


def _check_wanted(draft: Draft, earlier: Sequence[Draft], settings: QuestionSettings) -> None:
    beside = [one for one in earlier if one.tables == draft.tables]
    for setting, count in (
        ("per_article", len(earlier)),
        ("per_skill", sum(one.skill == draft.skill for one in earlier)),
        ("per_pattern", sum(one.pattern == draft.pattern for one in earlier)),
        ("per_pair", sum(one.columns == draft.columns for one in beside)),
    ):
        if count >= getattr(settings, setting):
            raise Rejected("article-cap", f"the article has as many as questions.{setting} allows, which is {count}")
    if any(one.expected == draft.expected for one in beside):
        raise Rejected("duplicate", "another question on these tables has the same answer")
    if any(one.question == draft.question for one in earlier):
        raise Rejected("duplicate", "another question of the article has the same wording")
