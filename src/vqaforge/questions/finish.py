"""Turning a question with its key into a record and its evidence files."""

from __future__ import annotations

import json
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any, Literal, cast

from vqaforge.core.digest import digest_bytes
from vqaforge.core.document import Article, TopicLabel
from vqaforge.proof.cell_check import check_shown
from vqaforge.proof.data import LETTERS, Data
from vqaforge.proof.distractors import sighting_credits
from vqaforge.questions.cells import used_cells
from vqaforge.questions.draft import Evidence, KeyedQuestion, pair_type_of
from vqaforge.questions.evidence_files import EvidenceFiles
from vqaforge.questions.open_answer import open_answer
from vqaforge.release.question import Credit, Question, question_id
from vqaforge.store.blobs import Blobs
from vqaforge.tables.evidence import composed_html, evidence_html


@dataclass(frozen=True)
class FinishedQuestion:
    """A question, and the files that it refers to, by their paths in a release."""

    question: Question
    files: dict[str, bytes]
    blobs: dict[str, str] = field(default_factory=dict)  # those that are large, by their hashes in the cache
    shortcuts: dict[str, float] = field(default_factory=dict)  # what each rule of thumb scores on it
    keyed: KeyedQuestion | None = None  # from which twins can be made
    known: str = ""  # how the judge showed that it knows the answer by heart, if it did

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
        family = question.family if question.altered else id_
        return replace(self, question=question.model_copy(update={"id": id_, "family": family}))


def finish(keyed: KeyedQuestion, article: Article, subject: TopicLabel, split: str) -> FinishedQuestion:
    """Draw the sources, and name every file by its content.

    Raises `Rejected` if a source cannot be drawn, or if the query reads a number that its table does not show.
    """
    document, sources = article.document, dict(zip("abc", keyed.evidence, strict=False))
    shortcuts = keyed.shortcuts
    if keyed.proof:
        _check_cells(keyed.proof.sql, sources, article, altered=keyed.altered)
        sources = _with_cells(keyed.proof.sql, sources)
        shown = {name: source.data for name, source in sources.items()}
        shortcuts = shortcuts | sighting_credits(keyed.proof.values, keyed.answer, shown)
    files = EvidenceFiles(article)
    pictures = {source.picture.file: source.picture.blob for source in keyed.evidence if source.picture}
    answer_text, answer_type = open_answer(keyed)
    question = Question(
        id="",
        split=split,
        pair_type=pair_type_of([source.kind for source in keyed.evidence]),
        skill=keyed.skill,
        relation=keyed.relation,
        pattern=keyed.pattern,
        pairing=keyed.pairing,
        topic=subject.topic,
        subtopic=subject.subtopic,
        check="judged" if keyed.proof is None else "read" if pictures else "exact",
        difficulty=keyed.difficulty,
        level=keyed.level,
        language=None if document.english else document.language,
        question=keyed.question,
        options=keyed.options,
        answer=cast("Literal['A', 'B', 'C', 'D']", keyed.answer),
        answer_text=answer_text,
        answer_type=answer_type,
        tolerance=keyed.tolerance,
        explanation=keyed.explanation,
        altered=keyed.altered,
        document=Credit.of(document),
        evidence=tuple(files.refer(name, source) for name, source in sources.items()),
        extra_sources=tuple(map(files.refer, "xyz", keyed.extra_sources)),
        proof=keyed.proof,
        written_by=keyed.author,
    )
    return FinishedQuestion(question, files.contents, pictures, shortcuts, keyed).changed()


def finish_twin(twin: KeyedQuestion, original: FinishedQuestion, article: Article) -> FinishedQuestion:
    """Finish a twin, with its original's final wording. The judge's checks were of other figures, so it has none."""
    first = original.question
    finished = finish(twin, article, TopicLabel(first.topic, first.subtopic), first.split)
    wording = {name: getattr(first, name) for name in ("question", "original", "reworded_by")}
    return finished.changed(family=first.id, original_answer=first.options[LETTERS.index(first.answer)], **wording)


def _with_cells(sql: str, sources: dict[str, Evidence]) -> dict[str, Evidence]:
    """Find the deciding cells of a model's query, which leaves no trace: those that it reads in the rows that count."""
    if any(source.cells for source in sources.values()):
        return sources
    used = used_cells(sql, {name: source.data for name, source in sources.items()})
    return {
        name: replace(one, cells=tuple(product(used[name].rows, used[name].columns))) for name, one in sources.items()
    }


def _check_cells(sql: str, sources: dict[str, Evidence], article: Article, *, altered: bool) -> None:
    """Check the data against each composed table and, unless it was changed, against the page's own tables."""
    document = article.document
    on_page = {
        name: [evidence_html(article.tables[index], document) for index in (source.table, *source.continued)]
        for name, source in sources.items()
        if source.table < len(article.tables) and not altered
    }
    check_shown(sql, {name: source.printed or source.data for name, source in sources.items()}, on_page)
    if composed := {name: [composed_html(one.composed, document)] for name, one in sources.items() if one.composed}:
        check_shown(sql, {name: source.data for name, source in sources.items()}, composed)
