"""The README.md and ATTRIBUTION.md of an export."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple
from urllib.parse import quote

from vqaforge.core.markdown import escape, table
from vqaforge.core.plural import counted
from vqaforge.export.selection import Selection
from vqaforge.release.card import authors_note, changes_note, credits_table, levels_note, review_note, twins_note
from vqaforge.release.wording import worded_for

UNKNOWN = "unknown"
_ADAPTED = "The questions, and the charts that\nvqaforge drew, are adapted from them and carry the same licence."
_PICTURES = """## Pictures

Each is its maker's work, under its own licence. Author and licence are as its source stated them. README.md says
how vqaforge has changed the pictures."""
_OPEN = """Every question here can be put without its options. `answer_text` is then its key, `answer_type` says whether
that is a number, text, date or duration, and `tolerance` is how far a number may be off."""
_EXTRA = """Questions that also show sources which their answers do not need: {count:,}. `needed` is false for those
sources. A source's `name` tells the same, so keep both from a model, and keep the sources in their order."""
_CHECKS = {
    "exact": "proved by a query on data taken from the page",
    "read": "proved by a query on numbers that a model read off a picture",
    "grounded": "the answer, or every number in its arithmetic, is found in the OCR words",
    "judged": "no proof: a model wrote the answer, and a model agreed",
    "human": "no proof: the answer rests on the reviewers",
}


class ArticleCredit(NamedTuple):
    title: str
    url: str
    revision: str
    license: str


class PictureCredit(NamedTuple):
    name: str
    file: str  # its name in the export, if it has a file of its own
    address: str
    author: str
    license: str
    license_url: str
    non_free: bool


@dataclass(frozen=True)
class Attribution:
    articles: list[ArticleCredit]
    pictures: list[PictureCredit]
    kind: str = "wiki"  # of the release

    @property
    def licenses(self) -> list[str]:
        """The licences that apply to some part of the export, which may include `unknown`."""
        return sorted({one.license for one in self.articles} | {one.license for one in self.pictures})

    @property
    def cautions(self) -> list[str]:
        """Warnings on what to settle before the export is shared."""
        counts = {
            "Articles with no known licence": sum(one.license == UNKNOWN for one in self.articles),
            "Pictures with no known licence": sum(one.license == UNKNOWN for one in self.pictures),
            "Pictures that are not free": sum(one.non_free for one in self.pictures),
        }
        return [f"{what}: {n:,}. Find out their terms before you share this export." for what, n in counts.items() if n]

    def markdown(self, label: str) -> str:
        parts = [f"# Attribution for {escape(label)}", "Keep this file with the export.", *self.cautions]
        if self.articles:
            articles = [(_link(one.title, one.url), one.revision, escape(one.license)) for one in self.articles]
            heading = worded_for(self.kind, "## Articles")
            parts += [heading, f"{authors_note(self.kind)} {_ADAPTED}", credits_table(self.kind, articles)]
        if self.pictures:
            parts += [_PICTURES, table(("Picture", "File", "Author", "Licence"), map(_cells, self.pictures))]
        return "\n\n".join(parts) + "\n"


def attribution_of(selection: Selection, *, snapshots: bool) -> Attribution:
    """Collect the credits. With `snapshots`, the export shows whole articles, and so every image in them."""
    articles, pictures, shown = set[ArticleCredit](), set[PictureCredit](), set[str]()
    for image in selection.images.values():
        name = f"{image.title} ({image.name})" if image.title else image.name
        pictures.add(_picture(image.model_dump() | {"name": name, "source": image.page or image.url}, image.file))
    for one in () if selection.of_images else selection.questions():
        credit = one.document
        articles.add(
            ArticleCredit(credit.title, credit.url or "", str(credit.revision or ""), credit.license or UNKNOWN)
        )
        for source in (source for source in one.shown if source.picture):
            figure = selection.figures.get((credit.title, source.picture))
            pictures.add(_picture(figure.model_dump() if figure else {"name": source.picture}, source.file))
        if snapshots and one.snapshot:
            shown.add(one.snapshot.images)
    named = {one.name for one in pictures}
    pictures |= {
        _picture(one) for name in shown for one in json.loads(selection.read(name)) if one["name"] not in named
    }
    return Attribution(sorted(articles), sorted(pictures), selection.release.kind)


def _picture(credit: Mapping[str, Any], file: str = "") -> PictureCredit:
    address, terms = (credit.get(name) or "" for name in ("source", "license_url"))
    author, license_ = (credit.get(name) or UNKNOWN for name in ("author", "license"))
    return PictureCredit(
        credit["name"], file.rpartition("/")[2], address, author, license_, terms, credit.get("free") is False
    )


def _cells(one: PictureCredit) -> tuple[str, ...]:
    terms = _link(one.license, one.license_url) + " (non-free)" * one.non_free
    return _link(one.name, one.address), escape(one.file), escape(one.author), terms


def _link(text: str, url: str) -> str:
    return (
        f"[{escape(text)}]({quote(url, safe=':/%?=&#')})" if url.startswith(("https://", "http://")) else escape(text)
    )


class FormatNotes(NamedTuple):
    usage: str  # Markdown
    header: str = ""  # YAML
    warnings: tuple[str, ...] = ()


def summary(selection: Selection) -> str:
    count = sum(selection.counts.values())
    if selection.of_images:
        images, questions = len(selection.images), counted(count, "question") if count else "no questions"
        return f"{counted(images, 'infographic')}, with {questions} on {'it' if images == 1 else 'them'}."
    kind = "open question" if selection.answers == "open" else "multiple-choice question"
    sources = "documents" if selection.release.kind == "documents" else "wiki articles"
    return f"{counted(count, kind)} on the tables and charts of {sources}."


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
        _OPEN * (selection.answers == "open"),
        *notes.warnings,
        *(_questions(selection) if selection.counts else ()),
        "## What vqaforge drew or changed",
        changes_note(manifest),
        *(() if selection.of_images else _made_harder(selection)),
        "## Sources and licences",
        f"Licences: {', '.join(map(escape, attribution.licenses))}. [ATTRIBUTION.md](ATTRIBUTION.md) credits every "
        "source; keep it with these files.",
        *attribution.cautions,
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def _made_harder(selection: Selection) -> list[str]:
    counts = Counter[str]()
    for one in selection.questions():
        counts.update(twins=one.altered, extra=bool(one.extra_sources))
    extra = _EXTRA.format(count=counts["extra"]) if counts["extra"] else ""
    return [twins_note(counts["twins"], selection.release.kind), levels_note(selection.release.manifest), extra]


def _questions(selection: Selection) -> list[str]:
    checks, writers = Counter[str](), set[str]()
    for one in selection.questions():
        checks[one.check] += 1
        writers.add(one.written_by.model if one.written_by else "reviewers" if selection.of_images else "rules")
    trust = [
        (escape(name), f"{count:,}", worded_for(selection.release.kind, _CHECKS.get(name, "")))
        for name, count in checks.most_common()
    ]
    return [
        "## Questions",
        f"They were written by {' and '.join(map(escape, sorted(writers)))}. {review_note(selection.release.manifest)}",
        table(("Split", "Questions"), [(split, f"{count:,}") for split, count in selection.counts.items()]),
        table(("Check", "Questions", "Meaning"), trust),
    ]
