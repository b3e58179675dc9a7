"""WikiMixQA's statistics: documents, images, charts, tables, rows and tokens, for each topic."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from statistics import fmean

from selectolax.lexbor import LexborHTMLParser

from vqaforge.errors import VqaforgeError
from vqaforge.evaluate.dataset import Entry
from vqaforge.report.markup import Html, card, h, table
from vqaforge.report.subject import Subject
from vqaforge.store.release import Release

Row = dict[str, object]
_TOKEN = re.compile(r"\w+|[^\w\s]")
_MOST_TOPICS = 50
_OF_RELEASE = (
    "Documents are the articles with questions, and images all that the build met in them. Charts and tables are "
    "those that questions rest on, each counted once; rows include headers. A token is a word, a number or a mark, "
    "so a model's tokenizer will count more."
)
_OF_FILE = "Charts and tables are those that questions name, each counted once."


def by_topic(subject: Subject) -> Html | None:
    """A row for each topic, and one for all."""
    dataset, groups = subject.dataset, defaultdict(list)
    for entry in dataset.entries:
        for topic in entry.tags.get("topic", ()):
            groups[topic].append(entry)
    if not groups:
        if dataset.entries:
            subject.gaps.append("Statistics by topic: its questions have no topics.")
        return None
    more: Callable[[Sequence[Entry]], Row] | None = None
    if dataset.release:
        more, note = _Measures(subject, dataset.release).of, _OF_RELEASE
    elif dataset.form == "wikimixqa":
        more, note = _named, _OF_FILE
        subject.gaps.append("Images, rows and tokens by topic: the file names its tables and charts, but holds none.")
    else:
        note = ""
        subject.gaps.append("Images, charts, tables, rows and tokens by topic: the file holds none of them.")

    def row(topic: object, entries: Sequence[Entry]) -> Row:
        documents = len({one.document for one in entries} - {""}) or None
        return {"Topic": topic, "Questions": len(entries), "Documents": documents} | (more(entries) if more else {})

    ranked = sorted(groups.items(), key=lambda one: (-len(one[1]), one[0]))
    rows = [*(row(*one) for one in ranked[:_MOST_TOPICS]), row(h("b", "All"), dataset.entries)]
    note += f" Only the {_MOST_TOPICS} largest topics have a row." * (len(ranked) > _MOST_TOPICS)
    return card("By topic", table(list(rows[0]), (list(one.values()) for one in rows)), note=note)


def _named(entries: Sequence[Entry]) -> Row:
    sources = {name for one in entries for name in one.evidence or ()}
    tables = sum("#table " in name for name in sources)
    return {"Charts": len(sources) - tables, "Tables": tables}


class _Measures:
    def __init__(self, subject: Subject, release: Release) -> None:
        self.size = cache(partial(_size, release))
        self.paged = any(one.record.snapshot for one in subject.dataset.entries)
        self.images: defaultdict[str, set[str]] | None = None
        if release.manifest.format == 1:
            subject.gaps.append("Images by topic: a release of format 1 does not record them.")
            return
        self.images = defaultdict(set)
        for reject in release.rejects():
            if name := reject["item"].partition("#image ")[2]:
                self.images[reject["article"]].add(name)
        for figure in release.figures():
            self.images[figure.document.title].update(filter(None, [figure.name]))

    def of(self, entries: Sequence[Entry]) -> Row:
        sources = {(one.document, own.table, own.kind): own for one in entries for own in one.record.evidence}.values()
        tables = [one.file for one in sources if one.kind == "table"]
        sizes = [size for file in tables if (size := self.size(file))]
        articles = {one.document for one in entries}
        row: Row = {
            "Images": None if self.images is None else sum(len(self.images[title]) for title in articles),
            "Own charts": sum(one.kind == "chart" and one.origin == "page" for one in sources),
            "Rendered charts": sum(one.origin == "rendered" for one in sources),
            "Tables": len(tables),
            "Rows a table": _mean(rows for rows, _ in sizes),
            "Tokens a table": _mean(tokens for _, tokens in sizes),
        }
        if self.paged:
            pages = {one.document: one.record.snapshot.text for one in entries if one.record.snapshot}
            row["Tokens a page"] = _mean(size[1] for file in pages.values() if (size := self.size(file)))
        return row


def _size(release: Release, file: str) -> tuple[int, int] | None:
    """The rows and tokens of a table or a text; None if it is lost, which the audit reports."""
    try:
        text = release.file(file).read_text("utf-8", errors="replace")
    except VqaforgeError:
        return None
    found = LexborHTMLParser(text).css_first("table") if file.endswith(".html") else None
    return len(found.css("tr")) if found else 0, len(_TOKEN.findall(found.text(separator=" ") if found else text))


def _mean(values: Iterable[int]) -> str | None:
    return f"{fmean(own):,.1f}" if (own := list(values)) else None
