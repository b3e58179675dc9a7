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
from vqaforge.report.language import Language
from vqaforge.report.overview import description, funnel, overview
from vqaforge.report.quality import faults, review
from vqaforge.report.scores import Baselines, baselines, evaluations, scores_of
from vqaforge.report.subject import Subject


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
    """`store` is where a release's evaluations are; `images` the folder of the pictures of someone else's file."""
    subject = Subject(dataset, images)
    if not dataset.entries:
        subject.gaps.append("Statistics of questions and answers, the audit and evaluations: it has no questions.")
    scores = scores_of(subject, store, predictions)
    found, language = audit(dataset, images), Language(subject)
    sample, shown = gallery(subject, scores)
    sections = [
        funnel(subject),
        composition(subject),
        language.section(),
        faults(found),
        review(subject),
        baselines(subject, floor),
        evaluations(subject, scores),
        sample,
    ]
    gaps = card("What this page cannot show", h("ul.gaps", map(_gap, subject.gaps))) if subject.gaps else None
    first = Section("Overview", join(overview(subject, found, len(scores)), gaps))
    summary = {
        "questions": len(dataset.entries),
        "documents": len(subject.documents),
        "statistics": language.figures(),
        "findings": len(found.findings),
        "baselines": list(floor.rows) if floor else [],
        "evaluations": [one.name for one in scores],
        "gallery": shown,
        "not_shown": subject.gaps,
    }
    return Report(_page(subject, [first, *filter(None, sections)]), summary)


def _gap(gap: str) -> Html:
    what, _, why = gap.partition(": ")
    return h("li", h("b", what), ": ", why)


def _page(subject: Subject, sections: Sequence[Section]) -> str:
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
        h("title", f"{subject.dataset.name}: report"),
        h("style", style),
    )
    body = h(
        "body",
        h("header", h("h1", subject.dataset.name), h("p.note", description(subject))),
        h("nav", h("div", (h("a", one.title, href=f"#{one.title.lower()}") for one in sections))),
        h("main", (h("section", h("h2", one.title), one.body, id=one.title.lower()) for one in sections)),
        h("script", script),
    )
    return f"<!doctype html>\n{h('html', head, body, lang='en')}\n"


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
