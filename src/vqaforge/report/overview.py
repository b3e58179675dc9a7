"""The top of the page: what the dataset is, and its size."""

from __future__ import annotations

from vqaforge.evaluate.audit import Audit
from vqaforge.private import without_secrets
from vqaforge.report.markup import Html, clip, tiles
from vqaforge.report.subject import Subject

_FORMS = {
    "wikimixqa": "A file in the form of WikiMixQA's.",
    "infographicvqa": "A file in the form of InfographicVQA's.",
    "table": "A table of questions.",
}


def description(subject: Subject) -> str:
    """Its kind, and where it came from."""
    if not (release := subject.dataset.release):
        return _FORMS[subject.dataset.form]
    manifest = release.manifest
    what = "revision" if manifest.review else "release"
    of = "infographics" if release.of_images else "questions on tables and charts"
    sources = clip(", ".join([*(one.name for one in manifest.inputs), *map(without_secrets, manifest.live)]), 200)
    return f"A {what} of {of}, made on {manifest.created[:10]} by {manifest.generator}{sources and ' from '}{sources}."


def overview(subject: Subject, found: Audit, runs: int) -> Html:
    """Only the figures that apply to it."""
    entries, release = subject.dataset.entries, subject.dataset.release
    proved = sum(one.record.check in ("exact", "read", "grounded") for one in entries) if release else 0
    cost = release.manifest.cost if release else {}
    priced = cost.get("calls", 0) > cost.get("unpriced", 0)
    return tiles(
        [
            ("questions", len(entries)),
            (f"{subject.document}s", len(subject.documents) or None),
            ("copies left out", release.manifest.counts.get("duplicates") if release else None),
            ("grounded" if subject.of_images else "with a proof", proved if release and entries else None),
            ("audit findings", len(found.findings) if entries else None),
            ("evaluations", runs or None),
            ("calls to models", int(cost.get("calls", 0)) or None),
            ("for the calls with a known price", f"${cost.get('usd', 0):,.2f}" if priced else None),
        ]
    )
