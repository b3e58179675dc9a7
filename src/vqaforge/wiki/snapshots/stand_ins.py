"""What stands in the place of a page's own tables in one question's snapshot, since those would give its key away."""

from __future__ import annotations

import json
from collections.abc import Hashable, Sequence
from html import escape

from selectolax.lexbor import LexborHTMLParser, LexborNode

from vqaforge.core.document import Article
from vqaforge.core.markdown import table
from vqaforge.core.table import Locator
from vqaforge.questions.finish import FinishedQuestion
from vqaforge.release.question import EvidenceRef
from vqaforge.store.blobs import Blobs
from vqaforge.tables.evidence import markdown_of
from vqaforge.wiki.snapshots.document import Replacements


class StandIns:
    """A question's charts and composed tables, by the places that they take. `places` has one for each source."""

    def __init__(self, finished: FinishedQuestion, places: Sequence[Locator], article: Article, blobs: Blobs) -> None:
        self._finished, self._article, self._blobs = finished, article, blobs
        self._parts: dict[Locator, list[EvidenceRef]] = {}
        for place, source in zip(places, finished.question.evidence, strict=True):
            if source.kind == "chart" or source.composed:
                self._parts.setdefault(place, []).append(source)

    @property
    def key(self) -> Hashable:
        """What two questions have in common if one snapshot serves both."""
        return frozenset(
            (place, tuple((one.file, one.continued, self._is_rewritten(parts) and one.label) for one in parts))
            for place, parts in self._parts.items()
        )

    def drawn(self) -> Replacements:
        """Return what the renderer puts in each place. A table that went into another source is removed."""
        shown: dict[Locator, list[bytes | str]] = {}
        for place, parts in self._parts.items():
            shown |= {gone: [] for gone in self._continued(parts) if gone not in self._parts}
            shown[place] = [(self._table(one).html or "") if one.composed else self._read(one.file) for one in parts]
        return shown

    def written(self) -> dict[Locator, str]:
        """Return the Markdown for each place in the page's text. A table stays if we only drew it as one chart."""
        texts: dict[Locator, str] = {}
        for place, parts in self._parts.items():
            if self._is_rewritten(parts):
                texts |= {gone: "" for gone in self._continued(parts) if gone not in self._parts}
                if not parts[0].picture:
                    texts[place] = "\n\n".join(self._markdown(one) for one in parts if one.origin == "rendered")
        return texts

    def _continued(self, parts: list[EvidenceRef]) -> list[Locator]:
        return [self._article.sources[number - 1].place for one in parts for number in one.continued]

    def _read(self, path: str) -> bytes:
        return self._finished.content(path, self._blobs)

    def _table(self, source: EvidenceRef) -> LexborNode:
        """Return a composed table. One without a caption gets its label, by which the question names it."""
        page = LexborHTMLParser(self._read(source.file))
        node = page.css("table")[0]
        caption = "" if node.css_first("caption") else f"<caption>{escape(source.label)}</caption>"
        width = len(node.css("th"))
        note = "".join(f'<tr><td colspan="{width}">{one.html}</td></tr>' for one in page.css("p > small"))
        return LexborHTMLParser(f"<table>{caption}{node.inner_html}{note}</table>").css("table")[0]

    def _markdown(self, source: EvidenceRef) -> str:
        if source.composed:
            return markdown_of(self._table(source))
        assert source.data
        data = json.loads(self._read(source.data))
        rows = (["" if cell is None else cell for cell in row] for row in data["rows"])
        return f"{source.label}\n{table(data['columns'], rows)}"

    def _is_rewritten(self, parts: list[EvidenceRef]) -> bool:
        pictures = [one for one in self._finished.question.evidence if one.picture and one.continued]
        is_plotted = any(parts[0] is one or parts[0].table in one.continued for one in pictures)
        return is_plotted or len(parts) > 1 or parts[0].composed or self._finished.question.altered
