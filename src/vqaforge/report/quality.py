"""What the audit and the review found."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from vqaforge.core.errors import VqaforgeError
from vqaforge.core.html import Html, Section, card, clip, grid, h, join, percent, spaced, table, tiles
from vqaforge.evaluate.audit import Audit
from vqaforge.evaluate.findings import Finding
from vqaforge.release.manifest import Revision
from vqaforge.report.plots import bars, interval, span
from vqaforge.report.subject import Subject

_MOST_FINDINGS, _MOST_IDS, _FIRST_RULES, _FEW = 25, 6, 10, 12
_HEADER = ("Rule", "Questions", "Accuracy", "95% interval", "Chance", "")
_STATUSES = ("reviewed", "valid", "edited", "dropped", "disputed")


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


def review(subject: Subject) -> Section | None:
    """None unless it is a revision."""
    release = subject.dataset.release
    if not release or not release.manifest.review:
        return None
    try:
        return Section("Review", _results(release.manifest.review))
    except (KeyError, TypeError, ValueError, AttributeError):
        cause = f"The review's results in {release.path / 'manifest.json'} are damaged."
        raise VqaforgeError(cause, "Copy the release again.") from None


def _results(revision: Revision) -> Html:
    found = revision.results
    valid, human = found["valid"], found["human"]["all"]
    sampled = f" They were a random sample of {found['population']:,}." * (found["planned"] < found["population"])
    note = f"The review was of the build {revision.base}. Only questions whose votes were all in are counted.{sampled}"
    figures = [
        ("questions reviewed", f"{valid['reviewed']:,} of {found['planned']:,}"),
        ("reviewers", revision.reviewers),
        ("votes a question", found["votes_needed"]),
        ("valid as generated", percent(valid["share"])),
        (f"human accuracy ({span(human['interval'])})", percent(human["accuracy"]) if human["answers"] else None),
        ("human ANLS", None if human["anls"] is None else f"{human['anls']:.3f}"),
    ]
    return join(h("p.note", note), tiles(figures), _shares(found), grid(_details(revision)))


def _shares(found: dict[str, Any]) -> Html | None:
    groups = {"the build's": found["valid"], "the filter's rejects": found["rejects"], "written": found["written"]}
    groups |= {f"{spaced(by)}: {name}": one for by, named in found["by"].items() for name, one in named.items()}
    rows = [
        (name, *map(one.get, _STATUSES), percent(one["share"]), span(ends), interval(one["share"], ends))
        for name, one in groups.items()
        if (ends := one["interval"])
    ]
    header = ("Questions", *map(str.title, _STATUSES), "Valid share", "95% interval", "")
    return card("Valid share", table(header, rows, (0, 8))) if rows else None


def _details(revision: Revision) -> Iterator[Html]:
    found = revision.results
    if changes := [(spaced(name), count) for name, count in revision.counts.items() if count]:
        yield card("What the revision did", table(("Outcome", "Count"), changes))
    if agreement := [
        (spaced(name), "ANLS" if one["measure"] == "anls" else "Fleiss' kappa", f"{one['value']:.2f}", one["items"])
        for name, one in found["agreement"].items()
        if one["value"] is not None
    ]:
        yield card("Agreement", table(("On", "Measure", "Value", "Questions"), agreement, (0, 1)))
    images = found["images"]["rejected"] if found["images"] else {}
    for title, told in (
        ("Votes", found["votes"]),
        ("Dropped questions", found["dropped"]),
        ("Rejected images", images),
    ):
        if counts := +Counter[str](told):
            yield card(title, bars(counts, counts.total()))
