"""What a build did with an article, a table or a question."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

import pyarrow.parquet as pq

from vqaforge.digest import digest_file
from vqaforge.errors import VqaforgeError
from vqaforge.store.release import Release

_TABLES = re.compile(r"#tables? ([0-9+]+)")
_PART = re.compile(r"(.*?)\s*#\s*table\s*([0-9]+)", re.IGNORECASE)


class Outcome(NamedTuple):
    """One thing that happened."""

    item: str
    stage: str
    reason: str  # `released` for a question that is in the release
    detail: str


def why(release: Release, item: str) -> list[Outcome]:
    """Every outcome for an article's title or URL, `TITLE#table N`, a question's id, or an input's or image's name.

    If nothing has exactly that name, the outcomes of articles whose titles contain it.
    """
    part = _PART.fullmatch(item)
    name, table = (part[1], part[2]) if part else (item, None)
    name = _fold(unquote(name.partition("/wiki/")[2]) if "/wiki/" in name else name)
    exact, partial = [], []
    for article, outcome in _outcomes(release):
        tables = _TABLES.search(outcome.item)
        if table and (tables is None or table not in tables[1].split("+")) and outcome.item != article:
            continue
        label = _fold(outcome.item)
        is_id = len(name) >= 6 and label.rpartition(" question ")[2].startswith(name) and " question " in label
        is_id = is_id or label.partition("#image ")[2] == name.removeprefix("file:") != ""
        if name in (_fold(article), label) or is_id or (not article and label.startswith(f"{name}:")):
            exact.append(outcome)
        elif name and name in _fold(article):
            partial.append(outcome)
    return sorted(exact or partial, key=lambda outcome: outcome.reason != "released")


def _outcomes(release: Release) -> Iterator[tuple[str, Outcome]]:
    path = release.file("rejects.parquet")
    if digest_file(path) != release.manifest.files.get(path.name):
        raise VqaforgeError(f"{path} is damaged.", "Copy or build the release again.")
    for batch in pq.ParquetFile(path).iter_batches():
        for row in batch.to_pylist():
            yield row["article"], Outcome(row["item"], row["stage"], row["reason"], row["detail"])
    for question in release.questions():
        title = question.document.title
        yield title, Outcome(f"{title}#{question.part}", "release", "released", question.question)
    for figure in release.figures():
        title, part = figure.document.title, f"image {figure.name}" if figure.name else "chart"
        yield title, Outcome(f"{title}#{part}", "release", "released", f"{figure.file or figure.data}, a {figure.kind}")


def _fold(text: str) -> str:
    return " ".join(text.replace("_", " ").replace("–", "-").casefold().split())
