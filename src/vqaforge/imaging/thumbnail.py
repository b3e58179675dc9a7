"""Small pictures that travel inside a page, as data URIs."""

from __future__ import annotations

import base64
import io

from PIL import Image

_COLOURS = 48


def thumbnail(image: Image.Image, box: tuple[int, int], *, top: bool = False, quality: int = 75) -> str:
    """A JPEG that fits the box. With `top`, a very tall image is cut off rather than shrunk to a strip."""
    tallest = 2 * image.width * box[1] // box[0] if top else image.height
    small = image.crop((0, 0, image.width, max(1, min(image.height, tallest)))).convert("RGB")
    small.thumbnail(box)
    small.save(out := io.BytesIO(), "JPEG", quality=quality, optimize=True)
    return data_uri(out.getvalue(), "jpeg")


def drawing_thumbnail(image: Image.Image, box: tuple[int, int]) -> str:
    """A PNG of few colours that fits the box. For a table or a chart, that is smaller than a JPEG, and sharper."""
    small = image.convert("RGB")
    small.thumbnail(box)
    small.quantize(_COLOURS, Image.Quantize.FASTOCTREE).save(out := io.BytesIO(), "PNG")
    return data_uri(out.getvalue(), "png")


def data_uri(content: bytes, kind: str) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"
