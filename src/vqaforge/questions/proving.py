"""Taking an article's drafts through the prover, until the article has its fill."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence

from vqaforge.core.digest import seed_from
from vqaforge.core.errors import Rejected
from vqaforge.proof.data import LETTERS
from vqaforge.proof.prover import prove
from vqaforge.proof.uncertainty import check_uncertainty
from vqaforge.questions.display import displays
from vqaforge.questions.draft import Draft, ProvedDraft
from vqaforge.questions.entities import folded
from vqaforge.questions.shortcuts import shortcut_credits
from vqaforge.recipe.sections import QuestionSettings


def prove_draft(draft: Draft, seed: int, *, strict: bool = False) -> ProvedDraft:
    """Give a draft its options and proof, or raise `Rejected`. `strict` is for a query that a model wrote."""
    sources = draft.sources
    proved = prove(
        draft.sql,
        sources,
        seed=seed_from(seed, draft.question),
        eligible=draft.offers,
        tempting=draft.tempting,
        errors=draft.errors,
        strict=strict,
    )
    values = proved.proof.values
    if (key := values[LETTERS.index(proved.answer)]) != draft.expected:
        raise Rejected("explanation-disagrees", f"the query gives {key!r} and the explanation {draft.expected!r}")
    check_uncertainty(draft.sql, sources, draft.uncertainty, proved.reads, key)
    options = tuple(map(draft.style.show, values))
    if len({folded(o) if isinstance(key, str) else o for o in options}) < len(options) or not all(
        map(displays, options, values)
    ):
        raise Rejected("bad-options", f"{options} do not show four different values")
    credits = shortcut_credits(options, values, proved.answer, sources, proved.reads)
    return ProvedDraft(draft, options, proved.answer, proved.proof, credits)


def prove_drafts(
    drafts: Sequence[Draft], settings: QuestionSettings, seed: int, on_reject: Callable[[Draft, Rejected], None]
) -> list[ProvedDraft]:
    """Prove drafts in order. Those beyond the caps are rejected unproved."""
    accepted: list[ProvedDraft] = []
    skills: Counter[str] = Counter()
    pairs: Counter[frozenset[int]] = Counter()
    taken: set[object] = set()
    for draft in drafts:
        try:
            if len(accepted) >= settings.per_article:
                raise Rejected("article-cap", f"the article has {settings.per_article} questions")
            if skills[draft.skill] >= settings.per_skill:
                raise Rejected("article-cap", f"the article has {settings.per_skill} of this skill")
            tables = frozenset(evidence.table for evidence in draft.evidence)
            if pairs[tables] >= settings.per_pair:
                raise Rejected("article-cap", f"these tables have {settings.per_pair} questions")
            steps = {(tables, draft.explanation.partition(". ")[0]), draft.explanation.rpartition(". ")[2]}
            if steps & taken:
                raise Rejected("duplicate", "another question starts from, or ends at, the same cells")
            accepted.append(prove_draft(draft, seed))
            pairs[tables] += 1
            taken |= steps
            skills[draft.skill] += 1
        except Rejected as rejected:
            on_reject(draft, rejected)
    return accepted
