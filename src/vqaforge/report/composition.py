"""The share of each type of question, and of image."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from vqaforge.evaluate.dataset import Entry
from vqaforge.infographics.records import ImageRecord
from vqaforge.report.by_topic import by_topic
from vqaforge.report.markup import Html, Section, card, grid, join, spaced
from vqaforge.report.plots import bars
from vqaforge.report.subject import Subject

Facets = Mapping[str, Sequence[str]]
_MOST_BARS = 15


def question_facets(entry: Entry) -> dict[str, Sequence[str]]:
    """Its types, by which questions are counted and filtered."""
    return {spaced(name): own for name, own in entry.tags.items()} | ({"split": [entry.split]} if entry.split else {})


def image_facets(image: ImageRecord) -> dict[str, Sequence[str]]:
    """Likewise."""
    told = {"split": image.split, "language": image.language, "licence": image.license, "domain": image.domain}
    return {name: [value or "unknown"] for name, value in told.items()}


def tallies(items: Iterable[Facets]) -> dict[str, Counter[str]]:
    """How many items have each value of each facet."""
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for facets in items:
        for name, values in facets.items():
            for value in dict.fromkeys(values):
                counts[name][value] += 1
    return dict(counts)


def composition(subject: Subject) -> Section | None:
    """None if it has neither types nor images."""
    entries = subject.dataset.entries
    keys = ({"key": one.answers} for one in entries if one.options)
    counts = tallies([*map(question_facets, entries), *keys])
    if entries and not any(one.tags for one in entries):
        subject.gaps.append("Shares of each type: the file gives its questions no types.")
    cards = [(len(own), _shares(f"Questions by {name}", own, len(entries))) for name, own in counts.items()]
    cards.sort(key=lambda one: -one[0])  # so that neighbours are of a height
    images = tallies(map(image_facets, subject.records.values()))
    cards += [(0, _shares(f"Images by {name}", own, len(subject.records))) for name, own in images.items()]
    topics = by_topic(subject)
    return Section("Composition", join(topics, grid(one for _, one in cards))) if cards else None


def _shares(title: str, counts: Counter[str], total: int) -> Html:
    notes = (
        "One question can have several." * (counts.total() > total),
        f"The {_MOST_BARS} commonest of {len(counts):,}." * (len(counts) > _MOST_BARS),
    )
    return card(title, bars(counts, total, _MOST_BARS), note=" ".join(filter(None, notes)))
