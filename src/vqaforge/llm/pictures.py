"""Images as a model gets them: scaled, or cut into overlapping tiles where scaling would make them illegible."""

from __future__ import annotations

import base64
import io
import math
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

from vqaforge.llm.request import Shown
from vqaforge.store.blobs import Blobs

if TYPE_CHECKING:
    from PIL.Image import Image

_OVERLAP = 1 / 10  # of a tile's length: several lines of text
_MAX_PNG_BYTES = 2**20  # more than that is a photograph, which JPEG suits
_MIN_SIDE = 32  # one patch; some servers refuse less


@dataclass(frozen=True)
class Piece:
    """A box of the source, and the size at which it is sent."""

    box: tuple[int, int, int, int]
    size: tuple[int, int]


def layout(shown: Shown) -> list[Piece]:
    """The pieces in reading order. Stored replies rest on this arithmetic: other rules need other request keys."""
    width, height = shown.size
    long, short = max(width, height, 1), max(min(width, height), 1)
    count, length, factor = 1, long, min(1.0, shown.side / long)
    if long > 2 * short and long > 1.25 * shown.side:
        factor = min(1.0, shown.side * 2 / 3 / short)
        count = max(1, min(shown.tiles, math.ceil((long * factor / shown.side - _OVERLAP) / (1 - _OVERLAP))))
        length = math.ceil(long / (count - (count - 1) * _OVERLAP))
        factor = min(factor, shown.side / length)
    along, across = (max(1, round(side * factor * shown.scale)) for side in (length, short))
    starts = [(long - length) * n // max(1, count - 1) for n in range(count)]
    if height >= width:
        return [Piece((0, start, width, start + length), (across, along)) for start in starts]
    return [Piece((start, 0, start + length, height), (along, across)) for start in starts]


def tile_note(shown: Shown) -> str:
    """What the model is told before an image in tiles, else ""."""
    if (count := len(layout(shown))) == 1:
        return ""
    order = "top to bottom" if shown.size[1] >= shown.size[0] else "left to right"
    return f"The next {count} images are one picture, cut from {order}. They overlap: count nothing twice."


def cut(shown: Shown, blobs: Blobs) -> list[Image]:
    """The pieces' pixels."""
    from PIL import Image

    from vqaforge.imaging.decode import decode_image

    source, pieces = decode_image(blobs.get(shown.blob)), []
    for piece in layout(shown.model_copy(update={"size": source.size})):
        sheet = Image.new("RGB", (max(piece.size[0], _MIN_SIDE), max(piece.size[1], _MIN_SIDE)), "white")
        sheet.paste(source.crop(piece.box).resize(piece.size, Image.Resampling.LANCZOS))
        pieces.append(sheet)
    return pieces


@lru_cache(maxsize=32)  # a judge is shown one chart many times running
def data_urls(shown: Shown, blobs: Blobs) -> tuple[str, ...]:
    """The pieces as a server takes them."""
    return tuple(map(_data_url, cut(shown, blobs)))


def _data_url(image: Image) -> str:
    kind, out = "png", io.BytesIO()
    image.save(out, kind, compress_level=3)
    if out.tell() > _MAX_PNG_BYTES:
        kind, out = "jpeg", io.BytesIO()
        image.save(out, kind, quality=90, subsampling=0)
    return f"data:image/{kind};base64,{base64.b64encode(out.getvalue()).decode()}"
