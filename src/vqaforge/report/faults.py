"""The audit: findings by kind, and the score of each shortcut."""

from __future__ import annotations

from collections import defaultdict

from vqaforge.evaluate.audit import Audit
from vqaforge.evaluate.findings import Finding
from vqaforge.report.markup import Html, Section, card, clip, h, join, percent, table
from vqaforge.report.plots import interval, span

_MOST_FINDINGS, _MOST_IDS, _FIRST_RULES, _FEW = 25, 6, 10, 12
_HEADER = ("Rule", "Questions", "Accuracy", "95% interval", "Chance", "")


def faults(found: Audit) -> Section | None:
    """None without questions."""
    if not found.dataset.entries:
        return None
    kinds: defaultdict[str, list[Finding]] = defaultdict(list)
    for finding in found.findings:
        kinds[finding.kind].append(finding)
    listed = [_kind(kind, own, len(found.findings) <= _FEW) for kind, own in kinds.items()]
    findings = card("Findings", listed or h("p.good", "Nothing found."))
    return Section("Audit", join(findings, _shortcuts(found) if found.shortcuts else None))


def _kind(kind: str, findings: list[Finding], opened: bool) -> Html:
    def ids(finding: Finding) -> Html:
        more = len(finding.items) - _MOST_IDS
        shown = ", ".join(clip(one.id, 40) for one in finding.items[:_MOST_IDS])
        return h("small", shown + f" and {more:,} more" * (more > 0))

    rows = ((h("span.example", clip(one.detail, 240), dir="auto"), ids(one)) for one in findings[:_MOST_FINDINGS])
    rest = len(findings) > _MOST_FINDINGS and h("p.note", f"The first {_MOST_FINDINGS}; vqaforge audit lists them all.")
    title = h("summary", h("code", kind), " ", h("b.bad", len(findings)))
    return h("details", title, table(("Detail", "Questions"), rows, (0, 1)), rest, open=opened)


def _shortcuts(found: Audit) -> Html:
    rows = [
        (
            join(h("code", name), one.beats_chance and h("b.bad", " beats chance")),
            one.questions,
            percent(one.accuracy),
            span(one.interval),
            percent(one.chance),
            interval(one.accuracy, one.interval, one.chance),
        )
        for name, one in found.shortcuts.items()
    ]
    rest = rows[_FIRST_RULES:]
    more = h("details", h("summary", f"{len(rest)} more"), table(_HEADER, rest, (0, 5))) if rest else None
    note = "What a rule of thumb scores on the questions to which it applies, without reasoning over the evidence."
    note += " Among many rules, some lead by luck; one beats chance only if its lead allows for that." * bool(rest)
    return card("Shortcuts", table(_HEADER, rows[:_FIRST_RULES], (0, 5)), more, note=note)
