"""The files of a wiki release."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from vqaforge.questions.card import RULES, dataset_card
from vqaforge.questions.finish import Finished
from vqaforge.release.figures import FigureRecord, Gallery
from vqaforge.release.manifest import Kind
from vqaforge.release.publish import Written, open_lines, write_blobs
from vqaforge.release.question import Credit
from vqaforge.store.blobs import Readable


@dataclass(frozen=True)
class WikiContents:
    """The questions and figures of a wiki release, which are streamed as they are written."""

    kind: ClassVar[Kind] = "wiki"
    questions: Iterable[Finished]
    galleries: Iterable[Gallery]
    revisions: tuple[str, ...]

    def write(self, folder: Path, blobs: Readable) -> Written:
        rendered = set[str]()
        tallies = {name: Counter[str]() for name in ("split", "pair_type", "skill", "topic", "check")}
        credits: dict[Credit, None] = {}
        writers: Counter[str] = Counter()
        with open_lines(folder / "questions.jsonl") as lines:
            for finished in self.questions:
                question = finished.question
                lines.write(question.model_dump_json() + "\n")
                for name, content in finished.files.items():
                    (folder / name).write_bytes(content)
                write_blobs(folder, finished.blobs, blobs)
                rendered |= {source.file for source in question.evidence if source.origin == "rendered"}
                for name, tally in tallies.items():
                    tally[getattr(question, name)] += 1
                credits[question.document] = None
                writers[question.written_by.model if question.written_by else RULES] += 1
        figures = self._write_figures(folder, blobs)
        if self.revisions:
            (folder / "revisions.txt").write_bytes("".join(f"{line}\n" for line in sorted(self.revisions)).encode())
        counts = {
            "questions": tallies["split"].total(),
            "articles": len(credits),
            "rendered_charts": len(rendered),
            "page_charts": sum(figure.kind == "chart" for figure in figures),
            "page_maps": sum(figure.kind == "map" for figure in figures),
            "snapshot_slices": sum(1 for _ in folder.glob("snapshots/*.png")),
            **{name: dict(tally.most_common()) for name, tally in tallies.items()},
            "written_by": dict(writers.most_common()),
        }
        return Written(counts, lambda manifest: dataset_card(manifest, list(credits), figures, bool(self.revisions)))

    def _write_figures(self, folder: Path, blobs: Readable) -> list[FigureRecord]:
        figures: list[FigureRecord] = []
        with open_lines(folder / "figures.jsonl") as lines:
            for gallery in self.galleries:
                lines.writelines(figure.model_dump_json() + "\n" for figure in gallery.figures)
                write_blobs(folder, gallery.files, blobs)
                figures += gallery.figures
        return figures
