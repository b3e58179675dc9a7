"""The files of a release of questions on tables, and its dataset card."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from urllib.parse import quote

from vqaforge.core.markdown import escape, table
from vqaforge.core.plural import counted
from vqaforge.questions.finish import FinishedQuestion
from vqaforge.release.card import (
    authors_note,
    changes_note,
    counts_table,
    credits_table,
    levels_note,
    review_note,
    twins_note,
)
from vqaforge.release.figures import FigureRecord, Gallery
from vqaforge.release.manifest import Manifest, ReleaseKind
from vqaforge.release.publish import ContentsSummary, open_lines, write_blobs
from vqaforge.release.question import PATTERN_FIELDS, Credit
from vqaforge.release.wording import worded_for
from vqaforge.store.blobs import BlobSource

_CARD = """# {name} ({version})

{questions:,} multiple-choice questions from {documents}, built by {generator}. Each comes with {how_many}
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
| `evidence/` | {evidence}, and the data of each as JSON |
{more_files}| `rejects.parquet` | all that was left out, with stage and reason; whole, if a judge refused it |
| `manifest.json` | recipe, inputs, models, counts and checksums |

## Counts

{counts}

## Sources and licences

{authors} Questions and charts are adapted from
them, and carry the same licence. Where none is stated, find out the terms before you share this release.

{sources}
{images}"""
_EXTRA = """Questions that also show a source which their answer does not need: {count:,}. It is in `extra_sources`.
Show it to a model among the others, and without its `name`."""
RULES = "rules"  # in the place of a model's name
_TALLIED = ("split", "pair_type", "skill", *PATTERN_FIELDS, "topic", "level", "check")
_CHECKS = {
    "exact": "proved on data taken from the page",
    "read": "proved on numbers that a model read off a picture twice, and that OCR bears out",
    "judged": "no proof: a model wrote the key, and the judge agreed. The skills `first-source` and `second-source` "
    "need only one source",
    "human": "no proof: the key rests on the reviewers",
}
_IMAGES = """
Each picture is under its own licence. Where that is unknown, find out the terms before you share this release.

{rows}
"""
_PICTURED = "each source as a PNG, tables as HTML too"
_FIGURES = "| `figures.jsonl`, `figures/` | the articles' own charts and data maps, with captions and credits |\n"
_SNAPSHOTS = "| `snapshots/` | each question's article in slices, its text, and the credits of the images in it |\n"
_REVISIONS = "| `revisions.txt` | the revisions that were fetched; give it to `vqaforge build wiki` to build again |\n"


def dataset_card(manifest: Manifest, credits: Sequence[Credit], figures: Sequence[FigureRecord], pinned: bool) -> str:
    """Write a release's README.md, which says what it holds and whose work it rests on."""
    sources = [
        (_link(credit.title, credit.url), credit.revision or "", escape(credit.license or "not stated"))
        for credit in sorted(dict.fromkeys([*credits, *(one.document for one in figures)]), key=lambda one: one.title)
    ]
    pictures = sorted(
        {(_link(one.name, one.source), escape(one.author or "unknown"), _terms(one)) for one in figures if one.name}
    )
    snapshots = bool(manifest.counts.get("snapshot_slices"))
    judge = manifest.models.get("judge")
    extra = _EXTRA.format(count=count) if (count := manifest.counts.get("extra_sources")) else ""
    notes = (
        changes_note(manifest),
        twins_note(manifest.counts.get("twins", 0), manifest.kind),
        levels_note(manifest),
        extra,
    )
    worded, counts = partial(worded_for, manifest.kind), manifest.counts
    return worded(_CARD).format(
        authors=authors_note(manifest.kind),
        writers=" and ".join(map(escape, manifest.counts["written_by"])),
        judge=f" {escape(judge)} filtered them; its verdicts are in `checks`." if judge else "",
        evidence=_PICTURED if manifest.counts.get("form") else "tables as HTML, charts as PNG",
        how_many="one to three" if "single" in manifest.counts["pairing"] else "two or three",
        review=review_note(manifest),
        changes="\n\n".join(filter(None, notes)),
        checks=table(
            ("`check`", "Meaning"), [(f"`{name}`", worded(_CHECKS[name])) for name in manifest.counts["check"]]
        ),
        name=escape(manifest.name),
        version=manifest.version,
        generator=manifest.generator,
        questions=manifest.counts["questions"],
        documents=counted(counts["documents"], "document")
        if "documents" in counts
        else f"{counts['articles']:,} articles",
        counts=counts_table(manifest, "Questions"),
        sources=credits_table(manifest.kind, sources),
        images=_IMAGES.format(rows=table(("Picture", "Author", "Licence"), pictures)) if pictures else "",
        more_files=worded(_FIGURES * bool(figures) + _SNAPSHOTS * snapshots) + _REVISIONS * pinned,
    )


def _terms(figure: FigureRecord) -> str:
    return _link(figure.license, figure.license_url) + " (non-free)" * (figure.free is False)


def _link(text: str, url: str | None) -> str:
    if url and url.startswith(("https://", "http://")):
        return f"[{escape(text)}]({quote(url, safe=':/%?=&#')})"
    return escape(text)


@dataclass(frozen=True)
class WikiContents:
    """The questions and figures of a release of articles or documents, which are streamed as they are written."""

    questions: Iterable[FinishedQuestion]
    galleries: Iterable[Gallery]
    revisions: tuple[str, ...]
    kind: ReleaseKind = "wiki"

    def write(self, folder: Path, blobs: BlobSource) -> ContentsSummary:
        rendered = {"chart": set[str](), "table": set[str]()}
        tallies = {name: Counter[str]() for name in _TALLIED}
        credits: dict[Credit, None] = {}
        writers: Counter[str] = Counter()
        forms: Counter[str] = Counter()
        twins = extra = 0
        with open_lines(folder / "questions.jsonl") as lines:
            for finished in self.questions:
                question = finished.question
                lines.write(question.model_dump_json() + "\n")
                for name, content in finished.files.items():
                    (folder / name).write_bytes(content)
                write_blobs(folder, finished.blobs, blobs)
                for source in (source for source in question.shown if source.origin == "rendered"):
                    rendered[source.kind].add(source.file)
                for name, tally in tallies.items():
                    tally.update(filter(None, [getattr(question, name)]))
                twins += question.altered
                extra += bool(question.extra_sources)
                forms.update(sorted({source.form for source in question.shown if source.form}))
                credits[question.document] = None
                writers[question.written_by.model if question.written_by else RULES] += 1
        figures = self._write_figures(folder, blobs)
        if self.revisions:
            (folder / "revisions.txt").write_bytes("".join(f"{line}\n" for line in sorted(self.revisions)).encode())
        counts = {
            "questions": tallies["split"].total(),
            "twins": twins,
            "extra_sources": extra,
            worded_for(self.kind, "articles"): len(credits),
            "rendered_charts": len(rendered["chart"]),
            "composed_tables": len(rendered["table"]),
            "page_charts": sum(figure.kind == "chart" for figure in figures),
            "page_maps": sum(figure.kind == "map" for figure in figures),
            "snapshot_slices": sum(1 for _ in folder.glob("snapshots/*.png")),
            **{name: dict(tally.most_common()) for name, tally in tallies.items()},
            "form": dict(forms.most_common()),
            "written_by": dict(writers.most_common()),
        }
        return ContentsSummary(
            counts, lambda manifest: dataset_card(manifest, list(credits), figures, bool(self.revisions))
        )

    def _write_figures(self, folder: Path, blobs: BlobSource) -> list[FigureRecord]:
        figures: list[FigureRecord] = []
        with open_lines(folder / "figures.jsonl") as lines:
            for gallery in self.galleries:
                lines.writelines(figure.model_dump_json() + "\n" for figure in gallery.figures)
                write_blobs(folder, gallery.files, blobs)
                figures += gallery.figures
        return figures
