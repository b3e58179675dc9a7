"""Reading OCR that was made elsewhere: Textract's replies, InfographicVQA's files, or a release's own."""

from __future__ import annotations

import json
import re
from typing import Annotated, Any

from pydantic import AliasPath, BaseModel, ConfigDict, Field, TypeAdapter, ValidationError
from pydantic.alias_generators import to_pascal

from vqaforge.core.errors import Rejected, UsageError
from vqaforge.core.geometry import Box
from vqaforge.core.text import decode_text
from vqaforge.ocr.order import numbered
from vqaforge.ocr.text import OcrText, Word

_Share = Annotated[float, Field(ge=-1, le=2)]  # of the page's side; a box may stand a little outside it
_MOST_BYTES = 64 << 20
_ANY_SIZE = (10_000, 10_000)  # Textract's boxes are shares of the page
_SIGNS = re.compile(r"""["'](Blocks|BlockType|DocumentMetadata)["']\s*:|"engine"\s*:\s*"(rapidocr|textract|given)\"""")
_REMEDY = "Mend or remove the file, or pass --set ocr.given=false to read the image afresh."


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


def given_text(given: bytes, size: tuple[int, int] | None = None) -> OcrText | None:
    """Read an OCR file's words in its own order, scaled to `size` if given. Return None if it is not an OCR file."""
    # Without its null bytes, an OCR file in UTF-16 is recognised too, and so is refused with its reason.
    if not _SIGNS.search(given[:_MOST_BYTES].replace(b"\0", b"").decode(errors="replace")):
        return None
    try:
        if len(given) > _MOST_BYTES:
            raise ValueError(f"it is larger than {_MOST_BYTES >> 20} MB")
        found = json.loads(decode_text(given, "The image's OCR file"))
        if isinstance(found, dict) and "engine" in found:
            return _fitted(OcrText.model_validate(found), size) if {"words", "size"} & found.keys() else None
        size = size or _ANY_SIZE
        return OcrText(engine="given", size=size, words=numbered(lines_of(_blocks(found), size)))
    except UsageError as error:
        raise Rejected("ocr-file-damaged", f"{error.cause} {error.remedy}") from None
    except ValidationError as error:
        fault = error.errors()[0]
        cause = f"at {'.'.join(map(str, fault['loc'])) or 'its top'}: {fault['msg']}"
    except (ValueError, OverflowError, RecursionError) as error:
        cause = str(error)
    raise Rejected("ocr-file-damaged", f"The image's OCR file cannot be used ({cause}). {_REMEDY}")


def _blocks(parsed: Any) -> list[Any]:
    """The blocks of a reply, of a list of replies, of a bare list, or of a file that groups them by kind."""
    if isinstance(parsed, list):
        return [block for part in parsed for block in _blocks(part)]
    if isinstance(parsed, dict):
        if "BlockType" in parsed:
            return [parsed]
        groups = [parsed[key] for key in ("Blocks", "PAGE", "LINE", "WORD") if key in parsed]
        if groups and all(isinstance(group, list) for group in groups):
            return [block for group in groups for block in group]
    raise ValueError("it holds no list of Blocks")


def _fitted(text: OcrText, image_size: tuple[int, int] | None) -> OcrText:
    """Scale the boxes of a release's own OCR file, whose image may since have been resized."""
    size = image_size or text.size
    if min(text.size) < 1 or abs(text.size[0] * size[1] / (text.size[1] * size[0]) - 1) > 0.02:
        raise ValueError(f"it is of an image of {text.size[0]} × {text.size[1]} px, not {size[0]} × {size[1]}")
    if odd := [word for word in text.words if word.text.split() != [word.text] or not 0 <= word.confidence <= 1]:
        raise ValueError(f"{odd[0].text[:40]!r} is not one word with a confidence from 0 to 1")

    def fit(box: Box) -> Box:
        left, top, right, bottom = (round(at * size[n % 2] / text.size[n % 2]) for n, at in enumerate(box))
        return left, top, right, bottom

    words = tuple(word.model_copy(update={"box": fit(word.box)}) for word in text.words)
    return OcrText(engine="given", size=size, words=words, unread=tuple(map(fit, text.unread)))
