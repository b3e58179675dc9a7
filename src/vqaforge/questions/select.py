"""Choosing a release's questions: no duplicates, within quotas, and balanced."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import median_high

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
    wording: str  # a hash of the wording
    content: str  # a hash of the whole question, evidence included
    skill: str
    topic: str
    pair_type: str
    shortcuts: dict[str, float]
    ending: str | None = None  # a hash of its sources and its proved answer; None without a proof
    by_model: bool = False
    missed: bool = False  # the judge got it wrong


OnReject = Callable[[Candidate, Rejected], None]


def select_questions(candidates: Sequence[Candidate], settings: SelectSettings, on_reject: OnReject) -> list[Candidate]:
    """Choose the questions to release. The order in which the candidates come makes no difference."""
    written = {(one.article, one.ending) for one in candidates if one.by_model and one.ending}
    repeats = {one.content for one in candidates if not one.by_model and (one.article, one.ending) in written}
    for candidate in (one for one in candidates if one.content in repeats):
        on_reject(candidate, Rejected("duplicate", "the writer asks of the same sources for the same answer"))
    candidates = [one for one in candidates if one.content not in repeats]
    # Every article's first question comes before any article's second, so that cuts spare the variety.
    turns: Counter[str] = Counter()
    ranked = []
    for candidate in sorted(candidates, key=lambda candidate: (candidate.id, candidate.content)):
        turns[candidate.article] += 1
        ranked.append((turns[candidate.article], candidate))
    selected = [candidate for _, candidate in sorted(ranked, key=lambda entry: entry[0])]

    selected = _cap(selected, lambda c: c.wording, lambda _: 1, "duplicate", on_reject)
    selected = _cap(selected, lambda c: c.topic, _limit(settings.topic_quota.items()), "topic-quota", on_reject)
    selected = _cap(
        selected, lambda c: c.pair_type, _limit(settings.pair_type_quota.items()), "pair-type-quota", on_reject
    )
    if settings.equal_groups and selected:
        size = median_high(Counter((c.topic, c.pair_type) for c in selected).values())
        selected = _cap(selected, lambda c: (c.topic, c.pair_type), lambda _: size, "equal-groups", on_reject)
    while len(selected) >= BALANCED_FROM and (
        surplus := _skill_surplus(selected, settings) or _shortcut_surplus(selected, settings)
    ):
        dropped, why = surplus
        for candidate in dropped:
            on_reject(candidate, why)
        ids = {candidate.id for candidate in dropped}
        selected = [candidate for candidate in selected if candidate.id not in ids]
    return selected


def _limit(quotas: Iterable[tuple[str, int]]) -> Callable[[Hashable], float]:
    limits: Mapping[Hashable, float] = dict(quotas)
    return lambda group: limits.get(group, math.inf)


def _cap(
    candidates: list[Candidate],
    group_of: Callable[[Candidate], Hashable],
    limit: Callable[[Hashable], float],
    reason: str,
    on_reject: OnReject,
) -> list[Candidate]:
    counts: Counter[Hashable] = Counter()
    selected = []
    for candidate in candidates:
        counts[group := group_of(candidate)] += 1
        if counts[group] <= limit(group):
            selected.append(candidate)
        else:
            on_reject(candidate, Rejected(reason, f"the release has {limit(group)} like it"))
    return selected


def _skill_surplus(selected: list[Candidate], settings: SelectSettings) -> tuple[list[Candidate], Rejected] | None:
    counts = Counter(candidate.skill for candidate in selected)
    skill, count = counts.most_common(1)[0]
    most = max(settings.max_skill_share, 1.25 / len(counts))  # three skills cannot each stay under a third
    if count <= most * len(selected):
        return None
    excess = math.ceil((count - most * len(selected)) / (1 - most))
    return [c for c in selected if c.skill == skill][-excess:], Rejected(
        "skill-share", f"too many of the skill {skill}"
    )


def _shortcut_surplus(selected: list[Candidate], settings: SelectSettings) -> tuple[list[Candidate], Rejected] | None:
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
    return solved[-math.ceil(excess[rule] / 2) :], Rejected("shortcut-balance", f"the rule {rule} scored too well")
