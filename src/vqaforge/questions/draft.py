"""A question before and after its proof."""

from __future__ import annotations

from dataclasses import dataclass

from vqaforge.images.chart import Chart
from vqaforge.questions.display import Style
from vqaforge.questions.proof.data import Answer, Data, Proof
from vqaforge.recipe import PairType, Skill

_APART = 0.015


@dataclass(frozen=True)
class Evidence:
    """One source as a question shows it: the table itself, or a chart drawn from it."""

    table: int  # index in the article
    label: str
    data: Data
    chart: Chart | None = None


@dataclass(frozen=True)
class Difficulty:
    """How much work a question is."""

    steps: int  # look-ups, comparisons and sums, one after another
    cells: int  # cells that must be read
    margin: float | None  # lead of the deciding value over its nearest rival, as a share of the larger


@dataclass(frozen=True)
class Draft:
    """A query with its wording. Its sources are `a`, `b` and `c`, in the order of `evidence`."""

    skill: Skill
    question: str
    sql: str
    evidence: tuple[Evidence, ...]
    expected: Answer  # worked out without the query, for the explanation; the prover must agree
    explanation: str
    difficulty: Difficulty
    style: Style = Style()  # noqa: RUF009
    pool: tuple[Answer, ...] | None = None  # the only values to offer, where the answer is a cell or a count
    bounds: tuple[float, float] | None = None  # the range of values to offer, where the answer is computed
    tempting: Answer | None = None  # what the likeliest slip leads to; offered if it can be proved

    @property
    def sources(self) -> dict[str, Data]:
        """The data of each source, by its name in the query."""
        return {name: evidence.data for name, evidence in zip("abc", self.evidence, strict=False)}

    @property
    def pair_type(self) -> PairType:
        """Three sources count as `table-chart` if they are of both kinds."""
        charts = [evidence.chart is not None for evidence in self.evidence]
        return "chart-chart" if all(charts) else "table-chart" if any(charts) else "table-table"

    def offers(self, value: Answer) -> bool:
        """Whether a value may be a wrong option."""
        if self.pool is not None:
            return value in self.pool
        if self.bounds is None or isinstance(value, str) or isinstance(self.expected, str):
            return True
        # Neither a near miss that only tests rounding, nor the one number that is not round.
        apart = abs(value - self.expected) >= _APART * abs(self.expected)
        as_round = abs(self.expected) < 1000 or (value % 100 == 0) == (self.expected % 100 == 0)
        return self.bounds[0] <= value <= self.bounds[1] and apart and as_round


@dataclass(frozen=True)
class ProvedDraft:
    """A draft with its options, key and proof."""

    draft: Draft
    options: tuple[str, ...]
    answer: str
    proof: Proof
    shortcuts: dict[str, float]  # what each rule of thumb scores on it
