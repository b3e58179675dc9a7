"""Textract's blocks, as lines of words."""

from __future__ import annotations

from typing import Annotated, Any

from pydantic import AliasPath, BaseModel, ConfigDict, Field, TypeAdapter
from pydantic.alias_generators import to_pascal

from vqaforge.core.geometry import Box
from vqaforge.ocr.text import Word

_Share = Annotated[float, Field(ge=-1, le=2)]  # of the page's side; a box may stand a little outside it


class _TextractModel(BaseModel):
    model_config = ConfigDict(alias_generator=to_pascal, coerce_numbers_to_str=True, allow_inf_nan=False)


class _BoundingBox(_TextractModel):
    left: _Share
    top: _Share
    width: _Share
    height: _Share

    def box(self, size: tuple[int, int]) -> Box:
        left, right = sorted(round(min(max(x, 0), 1) * size[0]) for x in (self.left, self.left + self.width))
        top, bottom = sorted(round(min(max(y, 0), 1) * size[1]) for y in (self.top, self.top + self.height))
        return left, top, right, bottom


class _Relationship(_TextractModel):
    type: str
    ids: list[str]


class _Block(_TextractModel):
    block_type: str
    id: str | None = None
    page: int | None = None
    text: str | None = None
    confidence: float | None = Field(None, ge=0, le=100)
    place: _BoundingBox | None = Field(None, validation_alias=AliasPath("Geometry", "BoundingBox"))
    relationships: list[_Relationship] | None = None


_BLOCKS = TypeAdapter(list[_Block])


def lines_of(blocks: Any, size: tuple[int, int]) -> list[list[Word]]:
    """The first page's lines in Textract's order, for an image of this size. Damage raises a `ValueError`."""
    page, pages = [], 0
    every = _BLOCKS.validate_python(blocks)
    first = min((block.page for block in every if block.page is not None), default=None)
    for block in every:
        pages += block.block_type == "PAGE"
        if pages <= 1 and block.page in (first, None):
            page.append(block)
    words = {block.id or at: block for at, block in enumerate(page) if block.block_type == "WORD"}
    lines, listed = [], set[str | int]()
    for line in (block for block in page if block.block_type == "LINE"):
        children = [child for link in line.relationships or () if link.type == "CHILD" for child in link.ids]
        if not words:  # saved without its WORD blocks
            lines.append(_words(line, size))
        elif missing := [child for child in children if child not in words]:
            raise ValueError(f"a LINE names the WORD {missing[0][:40]}, which is not there")
        else:
            own = [child for child in dict.fromkeys(children) if child not in listed]
            lines.append([word for child in own for word in _words(words[child], size)])
            listed.update(own)
    return lines + [_words(block, size) for name, block in words.items() if name not in listed]


def _words(block: _Block, size: tuple[int, int]) -> list[Word]:
    """The block's words. If its text has spaces, they share its box by their numbers of characters."""
    if block.text is None or block.place is None:
        raise ValueError(f"a {block.block_type} lacks its Text or its Geometry.BoundingBox")
    left, top, right, bottom = block.place.box(size)
    confidence = 1.0 if block.confidence is None else round(block.confidence / 100, 3)
    parts, words, at = block.text.split(), [], 0
    step = (right - left) / max(1, len(" ".join(parts)))
    for text in parts:
        box = left + round(at * step), top, left + round((at + len(text)) * step), bottom
        words.append(Word(text=text.encode(errors="replace").decode(), box=box, confidence=confidence, line=0))
        at += len(text) + 1
    return words
