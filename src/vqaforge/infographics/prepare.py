"""Turning a collected file into the image that a release holds."""

from __future__ import annotations

import io
from dataclasses import dataclass

from PIL import Image

from vqaforge.images.decode import MAX_IMAGE_BYTES, decode_for_release, decode_image
from vqaforge.infographics.blank import refuse_blank

_LOSSY = ("JPEG", "MPO", "WEBP", "AVIF", "HEIF", "JPEG2000", "PDF")  # or able to be
_JPEG_SIDE = 65_500


@dataclass(frozen=True)
class Prepared:
    """A JPEG or PNG that looks the same in every reader, and its pixels."""

    content: bytes
    suffix: str  # jpg or png
    image: Image.Image  # RGB


def prepare(content: bytes) -> Prepared:
    """The file itself if it is plain, else its picture encoded afresh. Rejects what cannot be read or shows nothing."""
    decoded = decode_for_release(content)
    refuse_blank(decoded)
    image = decoded.image
    if decoded.plain:
        return Prepared(content, "jpg" if decoded.format == "JPEG" else "png", image)
    fits_jpeg = max(image.size) <= _JPEG_SIDE
    lossy = decoded.format in _LOSSY and content[8:16] != b"WEBPVP8L"
    if not (lossy and fits_jpeg and _is_photographic(image)):
        png = _png(image)
        if len(png) <= MAX_IMAGE_BYTES or not fits_jpeg:
            return Prepared(png, "png", image)
    jpeg = _jpeg(image)
    return Prepared(jpeg, "jpg", decode_image(jpeg))


def _is_photographic(image: Image.Image) -> bool:
    """Whether a PNG would be far larger than a JPEG, by eight strips across the image."""
    if image.height > 256:
        strips = Image.new("RGB", (image.width, 256))
        for n in range(8):
            top = image.height * (2 * n + 1) // 16 - 16
            strips.paste(image.crop((0, top, image.width, top + 32)), (0, 32 * n))
        image = strips
    return len(_png(image)) > 2.5 * len(_jpeg(image))


def _png(image: Image.Image) -> bytes:
    image.save(out := io.BytesIO(), "PNG", compress_level=3)  # twice as fast as the default
    return out.getvalue()


def _jpeg(image: Image.Image) -> bytes:
    image.save(out := io.BytesIO(), "JPEG", quality=95, subsampling="4:4:4")  # coloured small print stays sharp
    return out.getvalue()
