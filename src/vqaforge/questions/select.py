"""Choosing a release's questions: no duplicates, within quotas, and balanced."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from operator import attrgetter
from statistics import median_high
from typing import Literal

from vqaforge.core.errors import Rejected
from vqaforge.proof.distractors import shortcut_scores
from vqaforge.recipe.sections import SelectSettings

BALANCED_FROM = 100  # in a smaller release, shares are mostly noise
_RULE_JUDGED_FROM = 10  # questions to which a rule applies


@dataclass(frozen=True, slots=True)
class Candidate:
    """What selection needs to know of a question."""

    id: str
    article: str
    part: str  # how rejects name it within the article
    wording: str  # a hash of the article and the wording
    content: str  # a hash of the whole question, evidence included
    skill: str
    topic: str
    pair_type: str
    shortcuts: dict[str, float]
    ending: str | None = None  # a hash of its sources and its proved answer; None without a proof
    pattern: str | None = None
    by_model: bool = False
    missed: bool = False  # the judge got it wrong


OnReject = Callable[[Candidate, Rejected], None]
_Surplus = tuple[list[Candidate], Rejected]


def select_questions(candidates: Sequence[Candidate], settings: SelectSettings, on_reject: OnReject) -> list[Candidate]:
    """Choose the questions to release. The order in which the candidates come makes no difference."""
    written = {(one.article, one.ending) for one in candidates if one.by_model and one.ending}
    repeats = {one.content for one in candidates if not one.by_model and (one.article, one.ending) in written}
    for candidate in (one for one in candidates if one.content in repeats):
        detail = (
            "the writer asks of the same sources for the same answer; writing.per_pair = 0 leaves the writing to rules"
        )
        on_reject(candidate, Rejected("duplicate", detail))
    candidates = [one for one in candidates if one.content not in repeats]
    # Every article's first question comes before any article's second, so that cuts spare the variety.
    turns: Counter[str] = Counter()
    ranked = []
    for candidate in sorted(candidates, key=lambda candidate: (candidate.id, candidate.content)):
        turns[candidate.article] += 1
        ranked.append((turns[candidate.article], candidate))
    selected = [candidate for _, candidate in sorted(ranked, key=lambda entry: entry[0])]

    for cap in (
        _Cap(lambda c: c.wording, lambda _: 1, "duplicate", "its article has a question with this wording"),
        _Cap(lambda c: c.id, lambda _: 1, "duplicate", "another article has this question on the same data"),
        _quota("topic", settings.topic_quota.items()),
        _quota("pair_type", settings.pair_type_quota.items()),
    ):
        selected = cap.apply(selected, on_reject)
    if settings.equal_groups and selected:
        size = median_high(Counter((c.topic, c.pair_type) for c in selected).values())
        detail = "select.equal_groups allows {limit} of one topic and pair type"
        selected = _Cap(lambda c: (c.topic, c.pair_type), lambda _: size, "equal-groups", detail).apply(
            selected, on_reject
        )
    while len(selected) >= BALANCED_FROM and (
        surplus := _share_surplus(selected, "skill", settings.max_skill_share)
        or _share_surplus(selected, "pattern", settings.max_pattern_share)
        or _shortcut_surplus(selected, settings)
    ):
        dropped, why = surplus
        for candidate in dropped:
            on_reject(candidate, why)
        ids = {candidate.id for candidate in dropped}
        selected = [candidate for candidate in selected if candidate.id not in ids]
    return selected


@dataclass(frozen=True)
class _Cap:
    """A limit on the questions of each group. The first ones stay."""

    group_of: Callable[[Candidate], Hashable]
    limit: Callable[[Hashable], float]
    reason: str
    detail: str  # in which `{group}` and `{limit}` are filled in

    def apply(self, candidates: list[Candidate], on_reject: OnReject) -> list[Candidate]:
        counts: Counter[Hashable] = Counter()
        selected = []
        for candidate in candidates:
            counts[group := self.group_of(candidate)] += 1
            if counts[group] <= (limit := self.limit(group)):
                selected.append(candidate)
            else:
                on_reject(candidate, Rejected(self.reason, self.detail.format(group=group, limit=limit)))
        return selected


def _quota(by: Literal["topic", "pair_type"], quotas: Iterable[tuple[str, int]]) -> _Cap:
    limits: Mapping[Hashable, float] = dict(quotas)
    reason, detail = f"{by.replace('_', '-')}-quota", f"select.{by}_quota allows {{limit}} of {{group}}"
    return _Cap(attrgetter(by), lambda group: limits.get(group, math.inf), reason, detail)


def _share_surplus(selected: list[Candidate], by: Literal["skill", "pattern"], share: float) -> _Surplus | None:
    """Find the questions by which the commonest skill or pattern exceeds its share. Those without one are spared."""
    if not (counts := Counter(filter(None, map(attrgetter(by), selected)))):
        return None
    name, count = counts.most_common(1)[0]
    most = max(share, 1.25 / len(counts))  # three skills cannot each stay under a third
    if count <= most * len(selected):
        return None
    excess = math.ceil((count - most * len(selected)) / (1 - most))
    why = f"the {by} {name} had more of the questions than select.max_{by}_share, which is {share}"
    return [one for one in selected if getattr(one, by) == name][-excess:], Rejected(f"{by}-share", why)


def _shortcut_surplus(selected: list[Candidate], settings: SelectSettings) -> _Surplus | None:
    most = settings.max_shortcut_score
    scores = {r: s for r, s in shortcut_scores(c.shortcuts for c in selected).items() if s[1] >= _RULE_JUDGED_FROM}
    excess = {rule: (score - most) * count for rule, (score, count) in scores.items() if score > most}
    if not excess:
        return None
    rule = max(excess, key=excess.__getitem__)

    def harm(candidate: Candidate) -> float:
        """Measure how much a question helps strong rules of thumb. Dropping the worst first costs fewest questions."""
        return sum((credit - 0.25) * (scores[r][0] - 0.25) for r, credit in candidate.shortcuts.items() if r in scores)

    per_article = Counter(candidate.article for candidate in selected)
    solved = [candidate for candidate in selected if candidate.shortcuts.get(rule, 0) > most]
    solved.sort(key=lambda candidate: (per_article[candidate.article] > 2, harm(candidate)))  # spare the small ones
    why = f"the rule {rule} scored above select.max_shortcut_score, which is {most}"
    return solved[-math.ceil(excess[rule] / 2) :], Rejected("shortcut-balance", why)
