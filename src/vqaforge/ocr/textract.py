"""An image's words, read by Textract in as few requests as its limits allow. Replies are paid for, and so are kept."""

from __future__ import annotations

import json
from io import BytesIO
from pathlib import Path

from PIL import Image

from vqaforge.digest import digest_bytes
from vqaforge.errors import Rejected
from vqaforge.loose import field, parse_json
from vqaforge.ocr.aws import detect_text
from vqaforge.ocr.blocks import lines_of
from vqaforge.ocr.order import Line, in_reading_order, numbered
from vqaforge.ocr.text import Box, Text
from vqaforge.ocr.tiles import merge, spans
from vqaforge.store import files

_FORMAT = 1
_MOST_BYTES, _LONGEST_SIDE = 5_000_000, 10_000
_OVERLAP = 1000


def textract_text(content: bytes, image: Image.Image, folder: Path) -> Text:
    """The words of a JPEG or PNG, in reading order. Only tiles with no reply in `folder` are sent."""
    tiles = {}
    for tile, path in _requests(content, image.size, folder).items():
        lines = _kept(path, tile)
        if lines is None:
            reply = detect_text(content if _fits(content, image.size) else _encoded(image.crop(tile)))
            reply.pop("ResponseMetadata", None)
            files.write_paid(path, json.dumps({"format": _FORMAT, "tile": tile, "reply": reply}).encode())
            lines = _kept(path, tile)
        if lines is None:
            raise Rejected("textract-refused", f"Textract's reply, kept in {path}, is damaged. rapidocr may read it.")
        tiles[tile] = lines
    return Text(engine="textract", size=image.size, words=numbered(in_reading_order(merge(tiles, image.size))))


def is_paid_for(content: bytes, size: tuple[int, int], folder: Path) -> bool:
    """Whether every reply for the image is kept."""
    return all(_kept(path, tile) is not None for tile, path in _requests(content, size, folder).items())


def _fits(content: bytes, size: tuple[int, int]) -> bool:
    return len(content) <= _MOST_BYTES and max(size) <= _LONGEST_SIDE


def _requests(content: bytes, size: tuple[int, int], folder: Path) -> dict[Box, Path]:
    """Each tile, and the file for its reply. A tile has at most 25 million pixels, so that a JPEG of it can fit."""
    longest = _LONGEST_SIDE if _fits(content, size) or min(size) <= _LONGEST_SIDE // 4 else _LONGEST_SIDE // 2
    across, down = ([span.whole for span in spans(side, longest, _OVERLAP)] for side in size)
    tiles, key = [(x.start, y.start, x.stop, y.stop) for y in down for x in across], digest_bytes(content)
    return {tile: folder / key[:2] / f"{key}-{'-'.join(map(str, tile))}.json" for tile in tiles}


def _kept(path: Path, tile: Box) -> list[Line] | None:
    try:
        kept = parse_json((files.read_paid(path) or b"").decode())
        blocks = field(kept, list, "reply", "Blocks") if field(kept, int, "format") == _FORMAT else None
        return lines_of(blocks, (tile[2] - tile[0], tile[3] - tile[1]))
    except (OSError, ValueError):
        return None


def _encoded(tile: Image.Image) -> bytes:
    for quality in (95, 85, 70, 50, 30, 15):
        tile.convert("RGB").save(file := BytesIO(), "JPEG", quality=quality)
        if file.tell() <= _MOST_BYTES:
            return file.getvalue()
    raise Rejected("textract-refused", "The image does not compress to Textract's 5 MB. rapidocr may read it.")
