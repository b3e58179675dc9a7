"""A request to a model: the key of its reply, and how its images are scaled or tiled to stay legible."""

from __future__ import annotations

import base64
import io
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Literal

from pydantic import BaseModel, ConfigDict

from vqaforge.core.digest import digest
from vqaforge.llm.call import Role
from vqaforge.store.blobs import Blobs

if TYPE_CHECKING:
    from PIL.Image import Image

_OVERLAP = 1 / 10  # of a tile's length: several lines of text
_MAX_PNG_BYTES = 2**20  # more than that is a photograph, which JPEG suits
_MIN_SIDE = 32  # one patch; some servers refuse less


class _Frozen(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class ImagePart(_Frozen):
    """An image in a request: its hash among the store's blobs, and how it is to be sized."""

    blob: str
    known_as: str | None = None  # stands for `blob` in the key: the hash of the same picture with its metadata
    scale: float
    side: int  # the longest side of a tile, before `scale`
    tiles: int  # the most tiles
    size: tuple[int, int] = (0, 0)  # of the source; it follows from the blob, and is filled in for counting tokens

    @property
    def key(self) -> tuple[str, float, int, int]:
        return self.known_as or self.blob, self.scale, self.side, self.tiles


class Turn(_Frozen):
    speaker: Literal["system", "user", "assistant"]
    parts: tuple[str | ImagePart, ...]


class Request(_Frozen):
    """Everything that decides a reply. Copy one only with `changed`, since its key is cached."""

    role: Role
    prompt: str
    model: str
    turns: tuple[Turn, ...]
    reply_schema: str | None  # as JSON text, since the order of its properties steers the model
    max_tokens: int  # reasoning included
    typical_tokens: int
    temperature: float | None = None
    reasoning_effort: str | None = None
    attempt: int = 1
    server: str = ""  # which of the models of that name answers; see `Target.server`

    @cached_property
    def key(self) -> str:
        """The name of the reply in the store. Any change to this makes users pay for their replies again."""
        turns = [[turn.speaker, [p if isinstance(p, str) else p.key for p in turn.parts]] for turn in self.turns]
        limits = [self.max_tokens, self.temperature, self.reasoning_effort]
        asked = digest(self.model, self.prompt, turns, self.reply_schema, limits, self.attempt)
        return digest(asked, self.server) if self.server else asked

    @property
    def unaddressed(self) -> Request:
        """The same request to no particular server, which is how a store's older replies are named."""
        return self.changed(server="")

    def changed(self, **changes: object) -> Request:
        return Request.model_validate({name: getattr(self, name) for name in Request.model_fields} | changes)

    @property
    def texts(self) -> list[str]:
        return [part for turn in self.turns for part in turn.parts if isinstance(part, str)]

    @property
    def images(self) -> list[ImagePart]:
        return [part for turn in self.turns for part in turn.parts if isinstance(part, ImagePart)]


def distinct(requests: Iterable[Request]) -> Iterator[Request]:
    """Yield each request once. Only a number is kept of each, since there may be millions."""
    seen: set[int] = set()
    for request in requests:
        if (number := int(request.key[:30], 16)) not in seen:
            seen.add(number)
            yield request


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
