"""What the review found, as a revision's manifest records it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import Any

from vqaforge.errors import VqaforgeError
from vqaforge.report.markup import Html, Section, card, grid, h, join, percent, spaced, table, tiles
from vqaforge.report.plots import bars, interval, span
from vqaforge.report.subject import Subject
from vqaforge.store.manifest import Revision

_STATUSES = ("reviewed", "valid", "edited", "dropped", "disputed")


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
