"""The whole report: one page that needs no other file, and may load none."""

from __future__ import annotations

import base64
import hashlib
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

from vqaforge.core.html import Html, Section, card, h, join
from vqaforge.evaluate.audit import audit
from vqaforge.evaluate.dataset import Dataset
from vqaforge.report.composition import composition
from vqaforge.report.gallery import gallery
from vqaforge.report.language import WordStatistics
from vqaforge.report.overview import description, funnel, overview
from vqaforge.report.quality import audit_section, review_section
from vqaforge.report.scores import Baselines, baselines, evaluations, scores_of
from vqaforge.report.subject import ReportContext


class Report(NamedTuple):
    """The page, and its main figures as `vqaforge report --json` prints them."""

    html: str
    summary: dict[str, Any]


def make_report(
    dataset: Dataset,
    store: Path | None = None,
    predictions: Sequence[Path] = (),
    images: Path | None = None,
    floor: Baselines | None = None,
) -> Report:
    """Make the report. `store` holds a release's evaluations, and `images` the pictures of any other dataset."""
    context = ReportContext(dataset, images)
    if not dataset.entries:
        context.gaps.append("Statistics of questions and answers, the audit and evaluations: it has no questions.")
    scores = scores_of(context, store, predictions)
    audited, language = audit(dataset, images), WordStatistics(context)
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
