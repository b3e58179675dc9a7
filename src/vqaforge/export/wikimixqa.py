"""The JSON that WikiMixQA was released in, with the tables and charts beside it."""

from __future__ import annotations

from pathlib import Path

from vqaforge.export.attribution import Attribution
from vqaforge.export.card import FormatNotes
from vqaforge.export.files import write_list
from vqaforge.export.rows import JsonRow, picture_credit, provenance
from vqaforge.export.selection import Selection
from vqaforge.release.question import EvidenceRef, Question

_FIELDS = """`wikimixQA_MCQs.json` has the fields of WikiMixQA's file. `table_ids` count the article's tables from 0,
`charts` are files in `charts/`, and `qid` is null. Added to them are `id`, `split`, `revision`, `license`; `sources`,
with the `file` and `data` of each; and, where the release has snapshots, `slices`."""


def write_wikimixqa(selection: Selection, folder: Path, _: Attribution) -> FormatNotes:
    """Write WikiMixQA's JSON with its tables and charts. One file holds all the splits, as the paper's does."""
    write_list(
        folder / "wikimixQA_MCQs.json",
        (_wikimixqa_item(selection, folder, question) for question in selection.questions()),
    )
    return FormatNotes(_FIELDS)


def _wikimixqa_item(selection: Selection, folder: Path, question: Question) -> JsonRow:
    slices = (
        [selection.copy(name, folder, "snapshots") for name in question.snapshot.slices] if question.snapshot else []
    )
    return {
        "Question": question.question,
        **dict(zip("ABCD", question.options, strict=True)),
        "Answer": question.answer,
        "Explanation": question.explanation,
        "qid": None,
        "topic": question.topic,
        "subtopic": question.subtopic,
        "title": question.document.title,
        "url": question.document.url,
        "table_ids": [source.table - 1 for source in question.evidence if source.kind == "table"],
        "charts": [Path(source.file).name for source in question.evidence if source.kind == "chart"],
        "id": question.id,
        "split": question.split,
        "revision": question.document.revision,
        "license": question.document.license,
        "sources": [_wikimixqa_source(selection, folder, question, source) for source in question.evidence],
        **({"slices": slices} if slices else {}),
    }


def _wikimixqa_source(selection: Selection, folder: Path, question: Question, source: EvidenceRef) -> JsonRow:
    return {
        **source.model_dump(include={"name", "kind", "label", "caption", "picture"}),
        **provenance(selection, question, source),
        "file": selection.copy(source.file, folder, f"{source.kind}s"),
        "data": source.data and selection.copy(source.data, folder, "data"),
        **picture_credit(selection, question, source),
    }
