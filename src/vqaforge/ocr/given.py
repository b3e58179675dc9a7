"""OCR that came with an image: Textract's replies, InfographicVQA's files, or a release's own."""

from __future__ import annotations

import json
import re
from typing import Any

from pydantic import ValidationError

from vqaforge.core.errors import Rejected, UsageError
from vqaforge.core.geometry import Box
from vqaforge.core.text import decode_text
from vqaforge.ocr.blocks import lines_of
from vqaforge.ocr.order import numbered
from vqaforge.ocr.text import Text

_MOST_BYTES = 64 << 20
_ANY_SIZE = (10_000, 10_000)  # Textract's boxes are shares of the page
_SIGNS = re.compile(r"""["'](Blocks|BlockType|DocumentMetadata)["']\s*:|"engine"\s*:\s*"(rapidocr|textract|given)\"""")
_REMEDY = "Mend or remove the file, or pass --set ocr.given=false to read the image afresh."


def given_text(given: bytes, size: tuple[int, int] | None = None) -> Text | None:
    """The file's words in its own order, placed on an image of this size, or of any. None if it is no OCR file."""
    # Without its null bytes, an OCR file in UTF-16 is recognised too, and so is refused with its reason.
    if not _SIGNS.search(given[:_MOST_BYTES].replace(b"\0", b"").decode(errors="replace")):
        return None
    try:
        if len(given) > _MOST_BYTES:
            raise ValueError(f"it is larger than {_MOST_BYTES >> 20} MB")
        found = json.loads(decode_text(given, "The image's OCR file"))
        if isinstance(found, dict) and "engine" in found:
            return _fitted(Text.model_validate(found), size) if {"words", "size"} & found.keys() else None
        size = size or _ANY_SIZE
        return Text(engine="given", size=size, words=numbered(lines_of(_blocks(found), size)))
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


def _fitted(text: Text, image_size: tuple[int, int] | None) -> Text:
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
    return Text(engine="given", size=size, words=words, unread=tuple(map(fit, text.unread)))
