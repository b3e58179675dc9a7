"""A question's sources as files: each one's picture, its HTML and its data, with the boxes that decide the answer."""

from __future__ import annotations

import json
from dataclasses import dataclass, field

from vqaforge.core.digest import digest_bytes, seed_from
from vqaforge.core.document import Article, Document
from vqaforge.core.errors import Rejected
from vqaforge.core.geometry import Box
from vqaforge.core.table import Table
from vqaforge.questions.cells import cell_numbers
from vqaforge.questions.draft import Evidence
from vqaforge.release.question import EvidenceRef
from vqaforge.store.blobs import Blobs
from vqaforge.tables.evidence import composed_html, evidence_html
from vqaforge.tables.picture.draw import check_drawable, draw_table


@dataclass
class EvidenceFiles:
    article: Article
    contents: dict[str, bytes] = field(default_factory=dict)  # by their paths in a release

    def refer(self, name: str, source: Evidence) -> EvidenceRef:
        """Add a source's files, and describe it. Raises `Rejected` if it cannot be drawn."""
        picture, of_table = source.picture, source.table < len(self.article.tables)
        boxes: list[Box] = []
        if picture:
            file = image = picture.file
            marks = ((picture.boxes[row], column) for row, column in source.cells)
            boxes = [box for row, column in marks for box in ([row[column]] if column in row else row.values())]
        elif source.chart:
            png, boxes = _chart(source)
            file = image = self._add(png, "png")
        else:
            png, boxes = _table(html := _html(source, self.article), source)
            file, image = self._add(html.encode(), "html"), self._add(png, "png")
        data = json.dumps(source.data.to_json(), ensure_ascii=False).encode()
        return EvidenceRef(
            name=name,
            kind=source.kind,
            origin="rendered" if (source.chart or source.composed) and of_table else "page",
            redrawn=not of_table and not picture,
            label=source.label,
            file=file,
            data=self._add(data, "json") if source.data.columns else None,
            table=source.table + 1,
            picture=picture.name if picture else None,
            caption=picture.caption if picture else None,
            errors=source.errors or None,
            change=source.change.replace("the article's", f"the {self.article.document.kind}'s"),
            continued=tuple(index + 1 for index in source.continued),
            cells=source.cells,
            image=image,
            form=source.chart.form if source.chart else "picture" if picture else "table",
            boxes=tuple(dict.fromkeys(boxes)),
        )

    def _add(self, content: bytes, suffix: str) -> str:
        self.contents[path := f"evidence/{digest_bytes(content)[:20]}.{suffix}"] = content
        return path


def evidence_file(source: Evidence, article: Article, blobs: Blobs) -> bytes:
    """Return the file that shows a source to a model: a picture, a drawn chart or a table's HTML."""
    if source.picture:
        return blobs.get(source.picture.blob)
    return _chart(source)[0] if source.chart else _html(source, article).encode()


def can_be_drawn(table: Table, document: Document) -> bool:
    """Whether a page's table fits into a picture, and its fonts are at hand. If not, a part of it may still do."""
    try:
        check_drawable(evidence_html(table, document))
    except Rejected:
        return False
    return True


def _html(source: Evidence, article: Article) -> str:
    if source.composed:
        return composed_html(source.composed, article.document)
    return evidence_html(article.tables[source.table], article.document)


def _chart(source: Evidence) -> tuple[bytes, list[Box]]:
    from vqaforge.charts.drawing.render import draw_chart

    assert source.chart
    drawing, places = draw_chart(source.chart), {column: at for at, column in enumerate(source.series)}
    # A category decides by all its marks.
    marks = (
        (at, row) for row, column in source.cells for at in ([places[column]] if column in places else places.values())
    )
    return drawing.png, [drawing.boxes[at][row] for at, row in marks]


def _table(html: str, source: Evidence) -> tuple[bytes, list[Box]]:
    numbers = cell_numbers(html, source.data, source.cells, composed=bool(source.composed))
    if numbers is None:
        raise Rejected("cell-not-shown", f"the cells that decide the answer cannot be found in {source.label}")
    picture = draw_table(html, seed_from(source.label, source.data.columns))
    return picture.png, list(picture.boxes_of(numbers))
