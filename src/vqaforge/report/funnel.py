"""What each stage of the build kept, and why it turned the rest away."""

from __future__ import annotations

from collections import Counter

from vqaforge.report.markup import Html, Section, card, clip, h, join, percent, table
from vqaforge.report.subject import Subject
from vqaforge.store.manifest import StageCount


def funnel(subject: Subject) -> Section | None:
    """Only a release has one."""
    if not (release := subject.dataset.release):
        subject.gaps.append("The funnel, reject reasons, proofs and a review: only a release records them.")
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
