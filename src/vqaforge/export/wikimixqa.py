"""The JSON that WikiMixQA was released in, with the tables and charts beside it."""

from __future__ import annotations

from pathlib import Path

from vqaforge.export.attribution import Attribution
from vqaforge.export.card import Written
from vqaforge.export.files import write_list
from vqaforge.export.rows import Row, making, picture_credit
from vqaforge.export.selection import Selection
from vqaforge.release.question import EvidenceRef, Question

_USAGE = """`wikimixQA_MCQs.json` has the fields of WikiMixQA's file. `table_ids` count the article's tables from 0,
`charts` are files in `charts/`, and `qid` is null. Added to them are `id`, `split`, `revision`, `license`; `sources`,
with the `file` and `data` of each; and, where the release has snapshots, `slices`."""


def write(selection: Selection, folder: Path, _: Attribution) -> Written:
    """One file for all the splits, as the paper has."""
    write_list(folder / "wikimixQA_MCQs.json", (_item(selection, folder, one) for one in selection.questions()))
    return Written(_USAGE)


def _item(selection: Selection, folder: Path, one: Question) -> Row:
    slices = [selection.copy(name, folder, "snapshots") for name in one.snapshot.slices] if one.snapshot else []
    return {
        "Question": one.question,
        **dict(zip("ABCD", one.options, strict=True)),
        "Answer": one.answer,
        "Explanation": one.explanation,
        "qid": None,
        "topic": one.topic,
        "subtopic": one.subtopic,
        "title": one.document.title,
        "url": one.document.url,
        "table_ids": [source.table - 1 for source in one.evidence if source.kind == "table"],
        "charts": [Path(source.file).name for source in one.evidence if source.kind == "chart"],
        "id": one.id,
        "split": one.split,
        "revision": one.document.revision,
        "license": one.document.license,
        "sources": [_source(selection, folder, one, source) for source in one.evidence],
        **({"slices": slices} if slices else {}),
    }


def _source(selection: Selection, folder: Path, one: Question, source: EvidenceRef) -> Row:
    return {
        **source.model_dump(include={"name", "kind", "label", "caption", "picture"}),
        **making(selection, one, source),
        "file": selection.copy(source.file, folder, f"{source.kind}s"),
        "data": source.data and selection.copy(source.data, folder, "data"),
        **picture_credit(selection, one, source),
    }
