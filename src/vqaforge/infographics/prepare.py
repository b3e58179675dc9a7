"""Turning a collected file into the image that a release holds."""

from __future__ import annotations

import io
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageChops

from vqaforge.core.errors import Rejected
from vqaforge.imaging.decode import MAX_IMAGE_BYTES, Decoded, decode_for_release, decode_image

_FAINT, _BOLD = 6, 40  # levels of 255: below the first nothing is a mark, above the second nothing is noise
_CELLS = 64  # along the shorter side
_LOSSY = ("JPEG", "MPO", "WEBP", "AVIF", "HEIF", "JPEG2000", "PDF")  # or able to be
_JPEG_SIDE = 65_500


def refuse_blank(decoded: Decoded) -> None:
    """Reject an image as `blank`, or as `white-on-transparent` if a white page would hide most of what is drawn."""
    blank = _is_blank(decoded.image)
    if decoded.alpha is not None and _is_hidden(decoded.image, decoded.alpha, blank):
        remedy = "lay it on a dark ground first: magick IN -background black -flatten OUT.png"
        raise Rejected("white-on-transparent", f"white text or drawing that cannot be seen on a white page; {remedy}")
    if blank:
        red, green, blue = np.asarray(decoded.image.resize((1, 1), Image.Resampling.BOX))[0, 0]
        raise Rejected("blank", f"nothing on it but a ground of about #{red:02x}{green:02x}{blue:02x}")


def _is_blank(image: Image.Image) -> bool:
    glance = image.resize((min(image.width, 256), min(image.height, 256)), Image.Resampling.NEAREST)
    if min(image.size) > 128 and np.count_nonzero(_relief(glance, 1) > 2 * _BOLD) > 20:
        return False
    step = 2 if min(image.size) > 128 else 1
    for factor, faint in ((4 * step, 3 * _FAINT), (step, _FAINT)):  # blurred things show only from afar
        relief = _relief(image.reduce(factor), 2)
        noise = float(np.median(relief[::3, ::3]))
        if np.count_nonzero(relief > min(max(faint, 5 * noise), _BOLD)) >= 4:
            return False
    return True


def _relief(image: Image.Image, reach: int) -> NDArray[np.int16]:
    """How far each pixel is from the mean of two on either side of it, which is 0 in an even gradient."""
    relief = np.zeros((image.height, image.width), np.int16)
    for band in image.split():
        levels = np.asarray(band, np.int16)
        for values, out in ((levels, relief), (levels.T, relief.T)):
            bend = np.abs(2 * values[reach:-reach] - values[: -2 * reach] - values[2 * reach :]) // 2
            np.maximum(out[reach:-reach], bend, out=out[reach:-reach])
    return relief


def _is_hidden(image: Image.Image, alpha: Image.Image, blank: bool) -> bool:
    if blank:
        return not _is_blank(alpha)

    def cells(mask: Image.Image) -> NDArray[np.bool_]:
        return np.asarray(mask.reduce(max(1, min(image.size) // _CELLS))) > 2

    if np.asarray(alpha.reduce(4)).mean() > 0.3 * 255:  # a white card, not white strokes
        return False
    drawn = alpha.point(lambda level: 255 * (level > 128))
    seen = cells(ImageChops.darker(drawn, image.convert("L").point(lambda level: 255 * (level < 240))))
    return bool(np.count_nonzero(cells(drawn) & ~seen) > 2 * np.count_nonzero(seen))


@dataclass(frozen=True)
class Prepared:
    """A JPEG or PNG that looks the same in every reader, and its pixels."""

    content: bytes
    suffix: str  # jpg or png
    image: Image.Image  # RGB


def prepare(content: bytes) -> Prepared:
    """Keep a plain file as it is, and encode any other afresh. Reject what cannot be read or shows nothing."""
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
