"""What a wiki build shows in the Prefect UI."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import islice
from typing import Any

from vqaforge.core.markdown import escape, table
from vqaforge.core.table import Table
from vqaforge.proof.data import LETTERS
from vqaforge.questions.finish import Finished
from vqaforge.release.manifest import content_hash
from vqaforge.release.question import EvidenceRef
from vqaforge.store.blobs import Blobs
from vqaforge.tasks.engine.build import Build
from vqaforge.tasks.engine.stage import Stage
from vqaforge.tasks.shared.artifacts import inline, post, preview
from vqaforge.tasks.wiki.confirm import CONFIRM
from vqaforge.tasks.wiki.extract import EXTRACT
from vqaforge.tasks.wiki.recognise import RECOGNISE
from vqaforge.tasks.wiki.render import RENDER
from vqaforge.tasks.wiki.shortlist import SHORTLIST
from vqaforge.tasks.wiki.snapshot import finished_by

_ARTICLES = 8  # shown in each sample
_ROWS = 6


def show(build: Build, chosen: set[str]) -> None:
    """Post the funnel, the reject reasons, and samples of what the stages made."""
    build.tasks.show(lambda: _post(build, chosen))


def _post(build: Build, chosen: set[str]) -> None:
    def sample(stage: Stage[Any]) -> list[str]:
        # Articles that gave questions make the best examples of every stage.
        reached = build.done[stage.name].articles
        return [*islice(build.done[RENDER.name].articles or reached, _ARTICLES)]

    last, blobs = finished_by(build), Blobs(build.store)
    articles = [*islice(build.done[last.name].articles, _ARTICLES)]
    finished = [one for many in build.load(last, articles) for one in many if content_hash(one.question) in chosen]
    by_skill = {(one.question.skill, one.question.check): one for one in finished}
    charts = ((one, source) for one in finished for source in one.question.evidence if source.kind == "chart")
    pages = {
        "tables": [_table(a.document.title, a.sources[0]) for a in build.load(EXTRACT, sample(EXTRACT)[:4])],
        "figures": _figures(build),
        "snapshots": [_snapshot(one, blobs) for one in islice(by_skill.values(), 3) if one.question.snapshot],
        "pairs": _pairs(build, sample(SHORTLIST)),
        "charts": [
            f"### {escape(source.label)}\n\n{_picture(one, source, blobs)}" for one, source in islice(charts, 6)
        ],
        "questions": [_question(one, blobs) for one in islice(reversed(by_skill.values()), 10)],
    }
    post(build, {key: (_DESCRIPTIONS[key], parts) for key, parts in pages.items()})


_DESCRIPTIONS = {
    "tables": "Sample tables, as typed grids",
    "figures": "Samples of the articles' own charts and data maps",
    "snapshots": "Sample slices in which a question's sources lie",
    "pairs": "Sample pairs, with their scores",
    "charts": "Sample charts of questions",
    "questions": "Sample questions, with their proofs and checks",
}


def _table(title: str, grid: Table) -> str:
    header = [f"{escape(column.name)} ({column.type}, {column.role})" for column in grid.columns[:8]]
    rows = ([escape("" if cell.value is None else cell.value)[:120] for cell in row[:8]] for row in grid.rows[:_ROWS])
    return f"### {escape(' › '.join(filter(None, (title, *grid.section, grid.caption))))}\n\n{table(header, rows)}"


def _figures(build: Build) -> list[str]:
    parts = []
    stage = build.last(RECOGNISE, CONFIRM)
    for gallery in build.load(stage, [*islice(build.done[stage.name].articles, _ARTICLES)]):
        for figure in gallery.figures[:2]:
            heading = escape(f"{figure.document.title}: {figure.name or 'numbers in the page'} ({figure.kind})")
            picture = preview(Blobs(build.store).get(gallery.files[figure.file])) if figure.file else ""
            words = map(escape, (figure.caption or "", figure.description or "", f"Licence: {figure.license}"))
            parts.append("\n\n".join([f"### {heading}", picture, *words]))
    return parts


def _snapshot(finished: Finished, blobs: Blobs) -> str:
    question = finished.question
    assert question.snapshot
    firsts = sorted({source.slices[0] for source in question.evidence if source.slices})
    pictures = (preview(blobs.get(finished.blobs[question.snapshot.slices[at]])) for at in firsts)
    return "\n\n".join([f"### {question.id}", escape(question.question), *pictures])


def _pairs(build: Build, articles: list[str]) -> list[str]:
    refs = build.done[SHORTLIST.name].articles
    rows = [
        tuple(
            map(
                escape, (refs[article].article, *pair.descriptions, pair.link, "" if pair.score is None else pair.score)
            )
        )
        for article, pairs in zip(articles, build.load(SHORTLIST, articles), strict=True)
        for pair in pairs[:2]
    ]
    return [table(("Article", "First source", "Second source", "Tied by", "Score"), rows)] if rows else []


def _question(finished: Finished, blobs: Blobs) -> str:
    question = finished.question
    options: Iterable[str] = (
        f"- {letter}. {escape(option)}{' **(right)**' * (letter == question.answer)}"
        for letter, option in zip(LETTERS, question.options, strict=True)
    )
    pictures = [_picture(finished, source, blobs) for source in question.evidence if source.kind == "chart"]
    return "\n\n".join(
        [
            f"### {question.skill}, {question.pair_type}, {question.check}, {question.id}",
            escape(question.question),
            "\n".join(options),
            *pictures,
            escape(question.explanation),
            *([f"    {' '.join(question.proof.sql.split())}"] if question.proof else []),
            escape("; ".join(f"{check.name}: {', '.join(check.replies)}" for check in question.checks)),
        ]
    )


def _picture(finished: Finished, source: EvidenceRef, blobs: Blobs) -> str:
    content = finished.content(source.file, blobs)
    return preview(content) if source.picture else inline(content, "png")
