"""Finding copies of one image. A perceptual hash proposes them, and the pixels decide."""

from __future__ import annotations

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from PIL import Image, ImageFilter

_MAX_BITS = 12  # of 64, in which a copy's hash may differ
_MAX_SIDE = 768  # at which pixels are kept and compared


@dataclass(frozen=True)
class Fingerprint:
    """What `find_copies` needs of an image."""

    size: tuple[int, int]
    hash: int
    kept: tuple[int, int]
    pixels: bytes = field(repr=False)  # RGB at the size `kept`, compressed


def fingerprint(image: Image.Image) -> Fingerprint:
    import imagehash

    small = image.convert("RGB")
    small.thumbnail((_MAX_SIDE, _MAX_SIDE), Image.Resampling.LANCZOS)
    return Fingerprint(image.size, int(str(imagehash.phash(small)), 16), small.size, zlib.compress(small.tobytes(), 1))


def find_copies(images: Sequence[Image.Image | Fingerprint]) -> dict[int, int]:
    """The index of each copy, with that of the largest image that it repeats."""
    prints = [one if isinstance(one, Fingerprint) else fingerprint(one) for one in images]
    originals: list[int] = []
    copies = {}
    for at in sorted(range(len(prints)), key=lambda at: -prints[at].size[0] * prints[at].size[1]):
        near = (other for other in originals if (prints[at].hash ^ prints[other].hash).bit_count() <= _MAX_BITS)
        if (original := next((other for other in near if _same(prints[other], prints[at])), None)) is None:
            originals.append(at)
        else:
            copies[at] = original
    return dict(sorted(copies.items()))


def _same(large: Fingerprint, small: Fingerprint) -> bool:
    a, b = (
        np.asarray(
            Image.frombytes("RGB", one.kept, zlib.decompress(one.pixels))
            .resize(small.kept, Image.Resampling.LANCZOS)
            .filter(ImageFilter.GaussianBlur(1)),
            dtype=np.int16,
        )
        for one in (large, small)
    )
    return bool(np.abs(a - b).max() < 16)
