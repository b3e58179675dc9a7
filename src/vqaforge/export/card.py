"""An export's README.md."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

from vqaforge.core.markdown import escape, table
from vqaforge.export.attribution import Attribution
from vqaforge.export.selection import Selection
from vqaforge.release.card import changes_note, review_note

_CHECKS = {
    "exact": "proved by a query on data taken from the page",
    "read": "proved by a query on numbers that a model read off a picture",
    "grounded": "the answer, or every number in its arithmetic, is found in the OCR words",
    "judged": "no proof: a model wrote the answer, and a model agreed",
    "human": "no proof: the answer rests on the reviewers",
}


class FormatNotes(NamedTuple):
    """What a format adds to the README.md of its export."""

    usage: str  # Markdown
    header: str = ""  # YAML
    warnings: tuple[str, ...] = ()


def summary(selection: Selection) -> str:
    """Say in one sentence what the export holds."""
    count = sum(selection.counts.values())
    if selection.of_images:
        return f"{len(selection.images):,} infographics, with {f'{count:,}' if count else 'no'} questions on them."
    return f"{count:,} multiple-choice questions on the tables and charts of wiki articles."


def card(selection: Selection, attribution: Attribution, notes: FormatNotes) -> str:
    """Return the README.md: what the export is, how to load it, how far to trust it, and its licences."""
    manifest = selection.release.manifest
    part = f"the split `{selection.split}` of " if selection.split else ""
    origin = f"It is {part}the release {escape(selection.release.label)}, built by {escape(manifest.generator)}."
    parts = [
        notes.header and f"---\n{notes.header}---",
        f"# {escape(manifest.name)} ({escape(manifest.version)})",
        f"{summary(selection)} {origin}",
        "## Use",
        notes.usage.strip(),
        *notes.warnings,
        *(_questions(selection) if selection.counts else ()),
        "## What vqaforge drew or changed",
        changes_note(manifest),
        "## Sources and licences",
        f"Licences: {', '.join(map(escape, attribution.licenses))}. [ATTRIBUTION.md](ATTRIBUTION.md) credits every "
        "source; keep it with these files.",
        *attribution.cautions,
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def _questions(selection: Selection) -> list[str]:
    checks, writers = Counter[str](), set[str]()
    for one in selection.questions():
        checks[one.check] += 1
        writers.add(one.written_by.model if one.written_by else "reviewers" if selection.of_images else "rules")
    trust = [(escape(name), f"{count:,}", _CHECKS.get(name, "")) for name, count in checks.most_common()]
    return [
        "## Questions",
        f"They were written by {' and '.join(map(escape, sorted(writers)))}. {review_note(selection.release.manifest)}",
        table(("Split", "Questions"), [(split, f"{count:,}") for split, count in selection.counts.items()]),
        table(("Check", "Questions", "Meaning"), trust),
    ]
