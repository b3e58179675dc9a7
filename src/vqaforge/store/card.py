"""A release's README.md: the dataset card."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from urllib.parse import quote

from vqaforge.figures.record import FigureRecord
from vqaforge.markdown import escape, table
from vqaforge.questions.question import Credit
from vqaforge.store.manifest import Manifest

_CARD = """# {name} ({version})

{questions:,} multiple-choice questions from {articles:,} articles, built by {generator}. Each comes with two or three
of an article's tables and charts.

{changes}

The questions were written by {writers}.{judge}
{review}

A question's `check` says how far to trust it:

{checks}

A proof is a SQLite query that returns the right option, and for every wrong option a few edits to each source under
which the query returns that option instead. `vqaforge verify FOLDER` runs them all again. A proof shows that the key
fits the query and the sources as they stood; it does not show that the article is right.

| File | Holds |
|---|---|
| `questions.jsonl` | a question a line |
| `evidence/` | tables as HTML, charts as PNG, and the data of each as JSON |
{more_files}| `rejects.parquet` | all that was left out, with stage and reason; whole, if a judge refused it |
| `manifest.json` | recipe, inputs, models, counts and checksums |

## Counts

{counts}

## Sources and licences

The tables are the work of each article's authors, who are listed in its history. Questions and charts are adapted from
them, and carry the same licence. Where none is stated, find out the terms before you share this release.

{sources}
{images}"""
RULES = "rules"  # in the place of a model's name
_CHECKS = {
    "exact": "proved on data taken from the page",
    "read": "proved on numbers that a model read off a picture twice, and that OCR bears out",
    "judged": "no proof: a model wrote the key, and the judge agreed. The skills `first-source` and `second-source` "
    "need only one source",
    "human": "no proof: the key rests on the reviewers",
}
_CHANGES = """Not every source is as its article shows it:

- A chart with the `origin` `rendered` was drawn by vqaforge from one of the article's tables. The article lacks it.
- A chart that is `redrawn` was drawn again by vqaforge from the numbers in the page, and looks otherwise there.
- A page's own picture is converted to PNG. A legend that the page sets beside it is added below it (`legend` in a
  release, `legend_added` in an export).
- Tables are without their links, images and footnote marks."""
_SNAPSHOT_CHANGES = "\n- Snapshots are laid out with vqaforge's own style sheet, and have blanks for missing images."
_IMAGE_CHANGES = "The images are turned upright, and stored as JPEG or PNG. Their words were read by OCR."
_IMAGES = """
Each picture is under its own licence. Where that is unknown, find out the terms before you share this release.

{rows}
"""
_FIGURES = "| `figures.jsonl`, `figures/` | the articles' own charts and data maps, with captions and credits |\n"
_SNAPSHOTS = "| `snapshots/` | each question's article in slices, its text, and the credits of the images in it |\n"
_REVISIONS = "| `revisions.txt` | the revisions that were fetched; give it to `vqaforge build wiki` to build again |\n"


def dataset_card(manifest: Manifest, credits: Sequence[Credit], figures: Sequence[FigureRecord], pinned: bool) -> str:
    """What the release holds, and whose work it rests on."""
    sources = [
        (_link(credit.title, credit.url), credit.revision or "", escape(credit.license or "not stated"))
        for credit in sorted(dict.fromkeys([*credits, *(one.document for one in figures)]), key=lambda one: one.title)
    ]
    pictures = sorted(
        {(_link(one.name, one.source), escape(one.author or "unknown"), _terms(one)) for one in figures if one.name}
    )
    snapshots = bool(manifest.counts.get("snapshot_slices"))
    judge = manifest.models.get("judge")
    return _CARD.format(
        writers=" and ".join(map(escape, manifest.counts["written_by"])),
        judge=f" {escape(judge)} filtered them; its verdicts are in `checks`." if judge else "",
        review=review_note(manifest),
        changes=changes_note(manifest),
        checks=table(("`check`", "Meaning"), [(f"`{name}`", _CHECKS[name]) for name in manifest.counts["check"]]),
        name=escape(manifest.name),
        version=manifest.version,
        generator=manifest.generator,
        questions=manifest.counts["questions"],
        articles=manifest.counts["articles"],
        counts=counts_table(manifest, "Questions"),
        sources=table(("Article", "Revision", "Licence"), sources),
        images=_IMAGES.format(rows=table(("Picture", "Author", "Licence"), pictures)) if pictures else "",
        more_files=_FIGURES * bool(figures) + _SNAPSHOTS * snapshots + _REVISIONS * pinned,
    )


def changes_note(manifest: Manifest) -> str:
    """What vqaforge has drawn or changed, so that none of it passes for the source's own."""
    if manifest.kind == "infographics":
        return _IMAGE_CHANGES
    return _CHANGES + _SNAPSHOT_CHANGES * bool(manifest.counts.get("snapshot_slices"))


def review_note(manifest: Manifest) -> str:
    """How much of the release people have checked, and what they found."""
    if manifest.review is None:
        return "No person has reviewed them."
    counts, found = Counter(manifest.review.counts), manifest.review.results
    note = (
        f"This is a revision of {manifest.review.base}. Reviewers ({manifest.review.reviewers} in all, "
        f"{found['votes_needed']} to a question) passed {counts['valid']:,}, edited {counts['edited']:,} and dropped "
        f"{counts['dropped']:,}; those that stay have a `review`. Without a complete review: {counts['unreviewed']:,}."
    )
    if (valid := found["valid"])["share"] is None:
        return note
    low, high = valid["interval"]
    return (
        f"{note} Of {valid['reviewed'] - valid['disputed']:,} of that build's {found['population']:,} questions, "
        f"{valid['share']:.1%} were valid as generated (95% interval: {low:.1%} to {high:.1%})."
    )


def counts_table(manifest: Manifest, unit: str) -> str:
    """Each of the manifest's tallies, as a row."""
    rows = [
        (escape(by.replace("_", " ")), ", ".join(f"{escape(name)} {count:,}" for name, count in tally.items()))
        for by, tally in manifest.counts.items()
        if tally and isinstance(tally, dict)
    ]
    return table(("By", unit), rows)


def _terms(figure: FigureRecord) -> str:
    return _link(figure.license, figure.license_url) + " (non-free)" * (figure.free is False)


def _link(text: str, url: str | None) -> str:
    if url and url.startswith(("https://", "http://")):
        return f"[{escape(text)}]({quote(url, safe=':/%?=&#')})"
    return escape(text)
