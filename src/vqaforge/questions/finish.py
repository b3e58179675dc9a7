"""Turning a proved draft into a question and its evidence files."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from typing import Literal, cast

from vqaforge.digest import digest_bytes, seed_from
from vqaforge.pages.evidence import evidence_html
from vqaforge.pages.extract import Article
from vqaforge.pages.page import Document
from vqaforge.pages.topics import Subject
from vqaforge.questions.draft import Evidence, ProvedDraft
from vqaforge.questions.question import Credit, EvidenceRef, Question, question_id
from vqaforge.recipe import SplitSettings


@dataclass(frozen=True)
class Finished:
    """A question, and the files that it refers to, by their paths in a release."""

    question: Question
    files: dict[str, bytes]
    blobs: dict[str, str] = field(default_factory=dict)  # those that are large, by their hashes in the cache


def finish(proved: ProvedDraft, article: Article, subject: Subject, splits: SplitSettings) -> Finished:
    """Draw the charts, clean the tables and name everything by its content."""
    draft, document = proved.draft, article.document
    files: dict[str, bytes] = {}

    def add(content: bytes, suffix: str) -> str:
        files[path := f"evidence/{digest_bytes(content)[:20]}.{suffix}"] = content
        return path

    evidence = [
        EvidenceRef(
            name=name,
            kind="chart" if source.chart else "table",
            origin="rendered" if source.chart and source.table < len(article.tables) else "page",
            redrawn=source.table >= len(article.tables),
            label=source.label,
            file=add(_shown(source, article), "png" if source.chart else "html"),
            data=add(json.dumps(source.data.to_json(), ensure_ascii=False).encode(), "json"),
            table=source.table + 1,
        )
        for name, source in zip(draft.sources, draft.evidence, strict=True)
    ]
    question = Question(
        id=question_id(draft.question, proved.options, [digest_bytes(files[source.data]) for source in evidence]),
        split=split_of(document, splits),
        pair_type=draft.pair_type,
        skill=draft.skill,
        topic=subject.topic,
        subtopic=subject.subtopic,
        check="exact",
        difficulty=draft.difficulty,
        question=draft.question,
        options=proved.options,
        answer=cast("Literal['A', 'B', 'C', 'D']", proved.answer),
        explanation=draft.explanation,
        document=Credit.of(document),
        evidence=tuple(evidence),
        proof=proved.proof,
    )
    return Finished(question, files)


def split_of(document: Document, splits: SplitSettings) -> str:
    """By the article's language and title alone, so that it stays put between releases."""
    draw = seed_from("split", document.key) % 1_000_000 / 1_000_000
    return "test" if draw < splits.test else "validation" if draw < splits.test + splits.validation else "train"


def _shown(source: Evidence, article: Article) -> bytes:
    if source.chart is None:
        return evidence_html(article.tables[source.table], article.document.language).encode()
    from vqaforge.images.render import render_chart

    return render_chart(source.chart)
