"""Images as a model gets them: scaled, or cut into overlapping tiles where scaling would make them illegible."""

from __future__ import annotations

import base64
import io
import math
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

from vqaforge.llm.request import ImagePart
from vqaforge.store.blobs import Blobs

if TYPE_CHECKING:
    from PIL.Image import Image

_OVERLAP = 1 / 10  # of a tile's length: several lines of text
_MAX_PNG_BYTES = 2**20  # more than that is a photograph, which JPEG suits
_MIN_SIDE = 32  # one patch; some servers refuse less


@dataclass(frozen=True)
class Tile:
    """A box of the source image, and the size at which it is sent."""

    box: tuple[int, int, int, int]
    size: tuple[int, int]


def layout(image: ImagePart) -> list[Tile]:
    """Return an image's tiles in reading order. Stored replies rest on this arithmetic: other rules need other keys."""
    width, height = image.size
    long, short = max(width, height, 1), max(min(width, height), 1)
    count, length, factor = 1, long, min(1.0, image.side / long)
    if long > 2 * short and long > 1.25 * image.side:
        factor = min(1.0, image.side * 2 / 3 / short)
        count = max(1, min(image.tiles, math.ceil((long * factor / image.side - _OVERLAP) / (1 - _OVERLAP))))
        length = math.ceil(long / (count - (count - 1) * _OVERLAP))
        factor = min(factor, image.side / length)
    along, across = (max(1, round(side * factor * image.scale)) for side in (length, short))
    starts = [(long - length) * n // max(1, count - 1) for n in range(count)]
    if height >= width:
        return [Tile((0, start, width, start + length), (across, along)) for start in starts]
    return [Tile((start, 0, start + length, height), (along, across)) for start in starts]


def tile_note(image: ImagePart) -> str:
    """Return what the model is told before an image in several tiles, or "" if it has only one."""
    if (count := len(layout(image))) == 1:
        return ""
    order = "top to bottom" if image.size[1] >= image.size[0] else "left to right"
    return f"The next {count} images are one picture, cut from {order}. They overlap: count nothing twice."


def cut_tiles(image: ImagePart, blobs: Blobs) -> list[Image]:
    from PIL import Image

    from vqaforge.imaging.decode import decode_image

    source, tiles = decode_image(blobs.get(image.blob)), []
    for tile in layout(image.model_copy(update={"size": source.size})):
        canvas = Image.new("RGB", (max(tile.size[0], _MIN_SIDE), max(tile.size[1], _MIN_SIDE)), "white")
        canvas.paste(source.crop(tile.box).resize(tile.size, Image.Resampling.LANCZOS))
        tiles.append(canvas)
    return tiles


@lru_cache(maxsize=32)  # a judge is shown one chart many times running
def data_urls(image: ImagePart, blobs: Blobs) -> tuple[str, ...]:
    return tuple(map(_data_url, cut_tiles(image, blobs)))


def _data_url(image: Image) -> str:
    kind, out = "png", io.BytesIO()
    image.save(out, kind, compress_level=3)
    if out.tell() > _MAX_PNG_BYTES:
        kind, out = "jpeg", io.BytesIO()
        image.save(out, kind, quality=90, subsampling=0)
    return f"data:image/{kind};base64,{base64.b64encode(out.getvalue()).decode()}"
