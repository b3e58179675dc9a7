"""A question's sources as a model under test is shown them, here and in the exports."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from string import ascii_lowercase
from typing import Literal

from vqaforge.llm.prompts import quote
from vqaforge.questions.written.material import source_parts
from vqaforge.release.question import EvidenceRef, Question
from vqaforge.tables.evidence import table_markdown

Tables = Literal["html", "markdown", "picture"]


def has_table_pictures(questions: Iterable[Question]) -> bool:
    """Tell whether there are tables, each with its picture. Those of an older release have none."""
    return {bool(source.image) for one in questions for source in one.shown if source.kind == "table"} == {True}


def named_sources(question: Question, only: str | None = None) -> Sequence[EvidenceRef]:
    """Return the sources to show. With `only`, that is the one of this name and those that are not needed.

    Their own names would tell which are not needed, so where there are such, all are named after their places.
    """
    shown = [one for one in question.shown if only in (None, one.name) or not question.needs(one)]
    if not question.extra_sources:
        return shown
    return [one.model_copy(update={"name": name}) for one, name in zip(shown, ascii_lowercase, strict=False)]


def source_text(source: EvidenceRef, tables: Tables, read: Callable[[str], bytes]) -> str:
    """Return the words that introduce a source, with the table itself unless that is shown as a picture."""
    if source.kind != "table" or tables == "html":
        return str(source_parts(source.name, source.label, source.caption, source.kind, read(source.file))[0])
    about = quote("source", {"name": source.name, "label": source.label})
    return about if tables == "picture" else f"{about}\n{table_markdown(read(source.file))}"


def source_picture(source: EvidenceRef, tables: Tables) -> str | None:
    """Return the release's file that is shown after `source_text`, if there is one."""
    return source.file if source.kind != "table" else source.image if tables == "picture" else None
