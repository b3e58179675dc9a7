"""Giving each of an article's questions the snapshot that it needs."""

from __future__ import annotations

import json
import shutil
import subprocess
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache

from vqaforge.core.document import Article, Page
from vqaforge.core.errors import Rejected
from vqaforge.core.table import Locator, Table
from vqaforge.questions.finish import FinishedQuestion
from vqaforge.release.figures import credit_fields
from vqaforge.release.question import EvidenceRef, Question, SnapshotRef
from vqaforge.store.blobs import BlobFolder, Blobs
from vqaforge.wiki.figures.download import StoredImage
from vqaforge.wiki.pages.figures import place_of_picture
from vqaforge.wiki.snapshots.article import page_text
from vqaforge.wiki.snapshots.renderers import Renderer
from vqaforge.wiki.snapshots.stand_ins import StandIns
from vqaforge.wiki.snapshots.take import take_snapshot

_Taken = tuple[SnapshotRef, dict[Locator, tuple[int, ...]]]


def missing_glyphs(text: str) -> str:
    """Return the letters and digits of a text that no installed font has. Without fontconfig, it returns none."""
    return "".join(sorted(c for c in set(text) if c.isalnum() and not c.isascii() and not _is_covered(c)))


@cache
def _is_covered(character: str) -> bool:
    if (program := shutil.which("fc-list")) is None:
        return True
    fonts = subprocess.run([program, f":charset={ord(character):x}", "file"], capture_output=True, check=False)
    return bool(fonts.stdout.strip())


@dataclass
class SnapshotTaker:
    """Takes one article's snapshots. Questions that put the same charts and tables on the page share one."""

    page: Page
    article: Article
    images: Mapping[str, StoredImage]
    blobs: Blobs
    renderer: Renderer
    seconds: float
    _taken: dict[Hashable, tuple[_Taken, BlobFolder]] = field(default_factory=dict)
    _failure: Rejected | None = None

    def attach(self, finished: FinishedQuestion) -> FinishedQuestion:
        """The question with its snapshot, in which its charts and composed tables stand in their sources' places."""
        question = finished.question
        places = [self._place(evidence) for evidence in question.evidence]
        tables = (self.article.sources[n - 1] for one in question.evidence if one.kind == "table" for n in one.tables)
        if missing := missing_glyphs("".join(map(_text_of, tables))):
            raise Rejected("source-not-shown", f"no installed font has {missing[:10]}: install one that does")
        stand_ins = StandIns(finished, places, self.article, self.blobs)
        if (key := stand_ins.key) not in self._taken:
            folder = BlobFolder("snapshots", self.blobs)
            self._taken[key] = self._take(stand_ins, folder), folder
        (snapshot, spans), folder = self._taken[key]
        if not all(spans[place] for place in places):
            raise Rejected("source-not-shown", "one of its sources takes no room on the page")
        evidence = tuple(
            one.model_copy(update={"slices": spans[place]})
            for one, place in zip(question.evidence, places, strict=True)
        )
        pictured: Question = question.model_copy(update={"evidence": evidence, "snapshot": snapshot})
        return replace(finished, question=pictured, blobs=finished.blobs | folder.files)

    def _place(self, evidence: EvidenceRef) -> Locator:
        if evidence.picture is None:
            return self.article.sources[evidence.table - 1].place
        if (place := place_of_picture(self.page, evidence.picture)) is None:
            raise Rejected("source-not-shown", f"the page does not show {evidence.picture}")
        return place

    def _take(self, stand_ins: StandIns, folder: BlobFolder) -> _Taken:
        if self._failure:  # the page would fail again, and take as long
            raise self._failure
        shown: dict[str, StoredImage] = {}

        def image(key: str) -> bytes | None:
            if held := self.images.get(key):
                shown[held.name] = held
            return self.blobs.get(held.blob) if held else None

        replacements = stand_ins.drawn()
        places = list(dict.fromkeys([*(source.place for source in self.article.sources), *replacements]))
        try:
            snapshot = take_snapshot(self.page, places, replacements, image, self.renderer, self.seconds)
        except Rejected as rejected:
            self._failure = rejected
            raise
        credits = [{"name": name, **credit_fields(held.credit)} for name, held in sorted(shown.items())]
        files = SnapshotRef(
            slices=tuple(folder.add(picture, "png") for picture in snapshot.slices),
            text=folder.add(page_text(self.page).encode(), "txt"),
            images=folder.add(json.dumps(credits, ensure_ascii=False, indent=1).encode(), "json"),
            whole_text=folder.add(page_text(self.page, tables=True, rewritten=stand_ins.written()).encode(), "txt"),
        )
        return files, snapshot.spans


def _text_of(table: Table) -> str:
    return "".join([*(column.name for column in table.columns), *(cell.text for row in table.rows for cell in row)])
