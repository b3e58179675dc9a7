"""Where an element is in a page, in a form that outlives the parse."""

from __future__ import annotations

from dataclasses import dataclass

from selectolax.lexbor import LexborNode


@dataclass(frozen=True)
class Place:
    """One of the matches of a selector in the article's content, counted before anything is removed from it."""

    selector: str
    ordinal: int

    def find(self, content: LexborNode) -> LexborNode:
        """The element, in a fresh parse of the same page."""
        return content.css(self.selector)[self.ordinal]
