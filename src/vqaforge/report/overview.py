"""The top of the page: what the dataset is, its size, and what each stage of its build kept."""

from __future__ import annotations

from collections import Counter

from vqaforge.core.html import Html, Section, card, clip, h, join, percent, table, tiles
from vqaforge.core.privacy import without_secrets
from vqaforge.evaluate.audit import Audit
from vqaforge.release.manifest import StageCount
from vqaforge.report.subject import ReportContext

_FORMS = {
    "wikimixqa": "A file in the form of WikiMixQA's.",
    "infographicvqa": "A file in the form of InfographicVQA's.",
    "table": "A table of questions.",
}


def description(context: ReportContext) -> str:
    """Say in one sentence what kind of dataset it is, and where it came from."""
    if not (release := context.dataset.release):
        return _FORMS[context.dataset.form]
    manifest = release.manifest
    what = "revision" if manifest.review else "release"
    of = "infographics" if release.of_images else "questions on tables and charts"
    sources = clip(", ".join([*(one.name for one in manifest.inputs), *map(without_secrets, manifest.live)]), 200)
    return f"A {what} of {of}, made on {manifest.created[:10]} by {manifest.generator}{sources and ' from '}{sources}."


def overview(context: ReportContext, audited: Audit, runs: int) -> Html:
    """Render the headline figures, leaving out those that do not apply to the dataset."""
    entries, release = context.dataset.entries, context.dataset.release
    proved = sum(one.record.check in ("exact", "read", "grounded") for one in entries) if release else 0
    cost = release.manifest.cost if release else {}
    priced = cost.get("calls", 0) > cost.get("unpriced", 0)
    return tiles(
        [
            ("questions", len(entries)),
            (f"{context.document}s", len(context.documents) or None),
            ("copies left out", release.manifest.counts.get("duplicates") if release else None),
            ("grounded" if context.of_images else "with a proof", proved if release and entries else None),
            ("audit findings", len(audited.findings) if entries else None),
            ("evaluations", runs or None),
            ("calls to models", int(cost.get("calls", 0)) or None),
            ("for the calls with a known price", f"${cost.get('usd', 0):,.2f}" if priced else None),
        ]
    )


def funnel(context: ReportContext) -> Section | None:
    """Return the section on what each stage kept and rejected, or None if the dataset is not a release."""
    if not (release := context.dataset.release):
        context.gaps.append("The funnel, reject reasons, proofs and a review: only a release records them.")
        return None
    counts: Counter[tuple[str, str]] = Counter()
    examples: dict[tuple[str, str], Html] = {}
    for row in release.rejects():
        counts[key := (row["stage"], row["reason"])] += 1
        if key not in examples:
            examples[key] = h(
                "span.example", h("bdi", clip(row["item"], 70)), " ", h("small", clip(row["detail"], 150))
            )
    stages = release.manifest.stages
    order = {stage.name: at for at, stage in enumerate(stages)}
    ranked = sorted(counts, key=lambda key: (order.get(key[0], len(order)), key[0], -counts[key], key[1]))
    reasons = ((stage, h("code", why), counts[stage, why], examples[stage, why]) for stage, why in ranked)
    header = ("Stage", "Counts", "In", "Kept", "Rejected", "Share kept", "")
    note = "Stages count different things, so one need not take in what the last one kept."
    why = "The command vqaforge why tells the fate of any one item."
    parts = (
        card("Stages", table(header, map(_stage, stages), (0, 1, 6)), note=note),
        card("Reject reasons", table(("Stage", "Reason", "Items", "Example"), reasons, (0, 1, 3)), note=why)
        if counts
        else h("p", "Nothing was rejected."),
    )
    return Section("Funnel", join(parts))


def _stage(stage: StageCount) -> tuple[object, ...]:
    entered = stage.kept + stage.rejected
    share = stage.kept / entered if entered else None
    bar = "" if share is None else h("span.track.kept", h("i", style=f"width:{share:.1%}"))
    return stage.name, stage.unit, entered, stage.kept, stage.rejected, percent(share), bar
