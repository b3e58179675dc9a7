"""Turning a question with its key into a record and its evidence files."""

from __future__ import annotations

import json
from dataclasses import dataclass, field, replace
from typing import Any, Literal, cast

from vqaforge.core.digest import digest_bytes
from vqaforge.core.document import Article, TopicLabel
from vqaforge.proof.cell_check import check_shown
from vqaforge.proof.data import Data
from vqaforge.questions.draft import Evidence, KeyedQuestion, pair_type_of
from vqaforge.recipe.sections import SplitSettings
from vqaforge.release.question import Credit, EvidenceRef, Question, question_id
from vqaforge.release.splits import drawn_split
from vqaforge.store.blobs import Blobs
from vqaforge.tables.evidence import composed_html, evidence_html


@dataclass(frozen=True)
class FinishedQuestion:
    """A question, and the files that it refers to, by their paths in a release."""

    question: Question
    files: dict[str, bytes]
    blobs: dict[str, str] = field(default_factory=dict)  # those that are large, by their hashes in the cache
    shortcuts: dict[str, float] = field(default_factory=dict)  # what each rule of thumb scores on it

    @property
    def data(self) -> list[Data]:
        """The data of each source that has any."""
        files = (json.loads(self.files[one.data]) for one in self.question.evidence if one.data)
        return [Data(tuple(one["columns"]), tuple(map(tuple, one["rows"]))) for one in files]

    def content(self, path: str, blobs: Blobs) -> bytes:
        return self.files[path] if path in self.files else blobs.get(self.blobs[path])

    def changed(self, **fields: Any) -> FinishedQuestion:
        """Copy the question with some fields changed, and work out its id again."""
        question = self.question.model_copy(update=fields)
        paths = [source.data or source.file for source in question.evidence]
        digests = [self.blobs.get(path) or digest_bytes(self.files[path]) for path in paths]
        id_ = question_id(question.question, question.options, digests)
        return replace(self, question=question.model_copy(update={"id": id_}))


def finish(
    keyed: KeyedQuestion, article: Article, subject: TopicLabel, splits: SplitSettings, blobs: Blobs
) -> FinishedQuestion:
    """Draw the charts, clean the tables and name every file by its content.

    Raises `Rejected` if the query reads a number that its table does not show.
    """
    document, sources = article.document, dict(zip("abc", keyed.evidence, strict=False))
    if keyed.proof:
        _check_cells(keyed.proof.sql, sources, article)
    files: dict[str, bytes] = {}

    def add(content: bytes, suffix: str) -> str:
        files[path := f"evidence/{digest_bytes(content)[:20]}.{suffix}"] = content
        return path

    def refer(name: str, source: Evidence) -> EvidenceRef:
        picture, of_table = source.picture, source.table < len(article.tables)
        data = json.dumps(source.data.to_json(), ensure_ascii=False).encode()
        file = (
            picture.file if picture else add(evidence_file(source, article, blobs), "png" if source.chart else "html")
        )
        return EvidenceRef(
            name=name,
            kind=source.kind,
            origin="rendered" if (source.chart or source.composed) and of_table else "page",
            redrawn=not of_table and not picture,
            label=source.label,
            file=file,
            data=add(data, "json") if source.data.columns else None,
            table=source.table + 1,
            picture=picture.name if picture else None,
            caption=picture.caption if picture else None,
            errors=(picture and picture.errors) or None,
            change=source.change,
            continued=tuple(index + 1 for index in source.continued),
            cells=source.cells,
        )

    pictures = {source.picture.file: source.picture.blob for source in keyed.evidence if source.picture}
    question = Question(
        id="",
        split=drawn_split(document.key, splits),  # selection may change it, once it has seen every article
        pair_type=pair_type_of([source.kind for source in keyed.evidence]),
        skill=keyed.skill,
        relation=keyed.relation,
        pattern=keyed.pattern,
        pairing=keyed.pairing,
        topic=subject.topic,
        subtopic=subject.subtopic,
        check="judged" if keyed.proof is None else "read" if pictures else "exact",
        difficulty=keyed.difficulty,
        language=None if document.english else document.language,
        question=keyed.question,
        options=keyed.options,
        answer=cast("Literal['A', 'B', 'C', 'D']", keyed.answer),
        explanation=keyed.explanation,
        document=Credit.of(document),
        evidence=tuple(refer(name, source) for name, source in sources.items()),
        proof=keyed.proof,
        written_by=keyed.author,
    )
    return FinishedQuestion(question, files, pictures, keyed.shortcuts).changed()


def _check_cells(sql: str, sources: dict[str, Evidence], article: Article) -> None:
    """Check the data against the page's own tables, whatever is made of them, and against each composed table."""
    document = article.document
    on_page = {
        name: [evidence_html(article.tables[index], document) for index in (source.table, *source.continued)]
        for name, source in sources.items()
        if source.table < len(article.tables)
    }
    check_shown(sql, {name: source.printed or source.data for name, source in sources.items()}, on_page)
    if composed := {name: [composed_html(one.composed, document)] for name, one in sources.items() if one.composed}:
        check_shown(sql, {name: source.data for name, source in sources.items()}, composed)


def evidence_file(source: Evidence, article: Article, blobs: Blobs) -> bytes:
    """Return the file that shows a source to its reader: a picture, a drawn chart or a table's HTML."""
    if source.picture:
        return blobs.get(source.picture.blob)
    if source.composed:
        return composed_html(source.composed, article.document).encode()
    if source.chart is None:
        return evidence_html(article.tables[source.table], article.document).encode()
    from vqaforge.charts.drawing.render import render_chart

    return render_chart(source.chart)
