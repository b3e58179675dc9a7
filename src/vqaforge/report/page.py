"""The whole report, with its overview and funnel: one page that needs no other file, and may load none."""

from __future__ import annotations

import base64
import hashlib
from collections import Counter
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

from vqaforge.core.html import Html, Section, card, clip, h, join, percent, table, tiles
from vqaforge.core.privacy import without_secrets
from vqaforge.evaluate.audit import Audit, audit_questions
from vqaforge.evaluate.dataset import Dataset
from vqaforge.evaluate.kinship import Kinship
from vqaforge.release.manifest import StageCount
from vqaforge.report.composition import composition
from vqaforge.report.context import ReportContext
from vqaforge.report.gallery import gallery
from vqaforge.report.quality import audit_section, review_section
from vqaforge.report.scores import Baselines, baselines, evaluations, scores_of
from vqaforge.report.words import WordStatistics
from vqaforge.store.base import Store

_FORMS = {
    "wikimixqa": "A file in the form of WikiMixQA's.",
    "infographicvqa": "A file in the form of InfographicVQA's.",
    "table": "A table of questions.",
}


def description(context: ReportContext) -> str:
    if not (release := context.dataset.release):
        return _FORMS[context.dataset.form]
    manifest = release.manifest
    what = "revision" if manifest.review else "release"
    of = "infographics" if release.of_images else "questions on tables and charts"
    sources = clip(", ".join([*(one.name for one in manifest.inputs), *map(without_secrets, manifest.live)]), 200)
    return f"A {what} of {of}, made on {manifest.created[:10]} by {manifest.generator}{sources and ' from '}{sources}."


def overview(context: ReportContext, audited: Audit, runs: int) -> Html:
    entries, release = context.dataset.entries, context.dataset.release
    proved = sum(one.record.check in ("exact", "read", "grounded") for one in entries) if release else 0
    cost = release.manifest.cost if release else {}
    priced = cost.get("calls", 0) > cost.get("unpriced", 0)
    return tiles(
        [
            ("questions", len(entries)),
            ("of them twins, on changed figures", len(Kinship(entries).twins) or None),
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


class Report(NamedTuple):
    """The page, and its main figures as `vqaforge report --json` prints them."""

    html: str
    summary: dict[str, Any]


def make_report(
    dataset: Dataset,
    store: Store | None = None,
    predictions: Sequence[Path] = (),
    images: Path | None = None,
    floor: Baselines | None = None,
) -> Report:
    """Make the report. `store` holds a release's evaluations, and `images` the pictures of any other dataset."""
    context = ReportContext(dataset, images)
    if not dataset.entries:
        context.gaps.append("Statistics of questions and answers, the audit and evaluations: it has no questions.")
    scores = scores_of(context, store, predictions)
    audited, language = audit_questions(dataset, images), WordStatistics(context)
    sample, shown = gallery(context, scores)
    sections = [
        funnel(context),
        composition(context),
        language.section(),
        audit_section(audited),
        review_section(context),
        baselines(context, floor),
        evaluations(context, scores),
        sample,
    ]
    gaps = card("What this page cannot show", h("ul.gaps", map(_gap, context.gaps))) if context.gaps else None
    first = Section("Overview", join(overview(context, audited, len(scores)), gaps))
    summary = {
        "questions": len(dataset.entries),
        "documents": len(context.documents),
        "statistics": language.figures(),
        "findings": len(audited.findings),
        "baselines": list(floor.rows) if floor else [],
        "evaluations": [one.name for one in scores],
        "gallery": shown,
        "not_shown": context.gaps,
    }
    return Report(_page(context, [first, *filter(None, sections)]), summary)


def _gap(gap: str) -> Html:
    what, _, why = gap.partition(": ")
    return h("li", h("b", what), ": ", why)


def _page(context: ReportContext, sections: Sequence[Section]) -> str:
    static = files("vqaforge.report") / "static"
    style, script = (Html((static / name).read_text("utf-8")) for name in ("report.css", "gallery.js"))
    # Style attributes set the length of bars and the colours of Wikipedia's cells; they can load nothing.
    policy = (
        f"default-src 'none'; img-src data:; script-src {_hash(script)}; style-src {_hash(style)}; "
        "style-src-attr 'unsafe-inline'; base-uri 'none'; form-action 'none'"
    )
    head = h(
        "head",
        h("meta", charset="utf-8"),
        h("meta", http_equiv="Content-Security-Policy", content=policy),
        h("meta", name="viewport", content="width=device-width, initial-scale=1"),
        h("title", f"{context.dataset.name}: report"),
        h("style", style),
    )
    body = h(
        "body",
        h("header", h("h1", context.dataset.name), h("p.note", description(context))),
        h("nav", h("div", (h("a", one.title, href=f"#{one.title.lower()}") for one in sections))),
        h("main", (h("section", h("h2", one.title), one.body, id=one.title.lower()) for one in sections)),
        h("script", script),
    )
    return f"<!doctype html>\n{h('html', head, body, lang='en')}\n"


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
