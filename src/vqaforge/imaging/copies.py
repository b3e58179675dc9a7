"""Finding copies of one image. A perceptual hash proposes them, and the pixels decide."""

from __future__ import annotations

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import zip_longest

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter

from vqaforge.core.errors import Rejected
from vqaforge.imaging.decode import has_frames, later_frames
from vqaforge.imaging.hashes import phash

_MAX_BITS = 16  # of 64, in which a copy's hash may differ
_MAX_PIXELS = 1_500_000  # larger images are compared at this size
_MIN_SIDE = 64  # a thumbnail with no longer side shows too little to tell what it is a copy of
_SKETCH, _MAX_SKETCH_GAP = 16, 24
_TRIES = 4  # of the likeliest originals, so that a thousand charts of one template take no million comparisons
# Differences in levels of 255 that part two images: in a stroke, in the hue of a spot, in the shade of an area.
_STROKE, _HUE, _SHADE = 18, 13, 7


@dataclass(frozen=True)
class Fingerprint:
    """What `find_copies` needs of an image. A chart's takes some tens of kilobytes."""

    size: tuple[int, int]
    hash: int
    sketch: bytes = field(repr=False)  # RGB, `_SKETCH` pixels square
    pixels: bytes = field(repr=False)  # RGB, of `_MAX_PIXELS` at most, compressed
    animation: bytes = field(default=b"", repr=False)  # the file, if it has further frames

    def image(self) -> Image.Image:
        return Image.frombytes("RGB", _bounded(self.size), zlib.decompress(self.pixels))

    def turned(self, turns: int) -> Fingerprint:
        if not turns:
            return self
        turned = fingerprint(self.image().rotate(90 * turns, expand=True))
        return replace(turned, size=self.size[::-1] if turns % 2 else self.size, animation=self.animation)


def fingerprint(image: Image.Image, file: bytes = b"") -> Fingerprint:
    """Fingerprint an image. Pass the `file` that it was decoded from, so that its further frames count too."""
    kept = image.convert("RGB").resize(_bounded(image.size), Image.Resampling.LANCZOS)
    sketch = kept.resize((_SKETCH, _SKETCH), Image.Resampling.BILINEAR).tobytes()
    code, pixels = int(phash(kept), 16), zlib.compress(kept.tobytes(), 2)
    return Fingerprint(image.size, code, sketch, pixels, file if has_frames(file) else b"")


def find_copies(images: Sequence[Image.Image | Fingerprint]) -> dict[int, int]:
    """Map the index of each copy to that of its original: an upright image, else the largest, else the first.

    An image is compared only with those that stay, so a chain of small changes never merges its ends. Cropped, padded
    and unsmoothed versions are not copies. A thumbnail too small to show how it differs from a larger image is one.
    """
    prints = [one if isinstance(one, Fingerprint) else fingerprint(one) for one in images]
    sketches = np.array([np.frombuffer(one.sketch, np.uint8) for one in prints], np.int16)
    sketches = sketches.reshape(-1, _SKETCH, _SKETCH, 3)
    originals: list[int] = []
    copies: dict[int, tuple[int, int]] = {}  # the original, and the turns that lay the copy on it

    def find_original(at: int) -> tuple[int, int] | None:
        for turns in range(4):
            gaps = np.abs(sketches[originals] - np.rot90(sketches[at], turns)).reshape(-1, 3 * _SKETCH**2)
            alike = [originals[n] for n in gaps.sum(1).argsort(kind="stable") if gaps[n].max() <= _MAX_SKETCH_GAP]
            one = prints[at].turned(turns) if alike else prints[at]
            near = [n for n in alike if (one.hash ^ prints[n].hash).bit_count() <= _MAX_BITS and _fits(prints[n], one)]
            for n in near[:_TRIES]:
                if _same(prints[n], one) and same_later_frames(prints[n].animation, one.animation):
                    return n, turns
        return None

    for at in sorted(range(len(prints)), key=lambda at: -prints[at].size[0] * prints[at].size[1]):
        if found := find_original(at):
            copies[at] = found
        else:
            originals.append(at)
    return _keep_upright(copies, prints)


def same_later_frames(file: bytes, other: bytes) -> bool:
    """Whether two files have the same frames after the first. Two stills do; a file that cannot be read does not."""
    turns = [0, 1, 2, 3]
    try:
        for ours, theirs in zip_longest(later_frames(file), later_frames(other)):
            if ours is None or theirs is None:
                return False
            small, large = sorted((ours, theirs), key=lambda frame: frame.width * frame.height)
            fixed, moving = fingerprint(large), fingerprint(small)
            if not (turns := [n for n in turns if _fits(fixed, one := moving.turned(n)) and _same(fixed, one)]):
                return False
    except Rejected:
        return False
    return True


def _keep_upright(copies: dict[int, tuple[int, int]], prints: list[Fingerprint]) -> dict[int, int]:
    """Each copy's original, after an upright copy has taken the place of an original that is turned."""
    successors: dict[int, int] = {}
    for at, (original, turns) in copies.items():
        if turns and original not in successors:
            image = prints[at].image()
            if _level_characters(image) > _level_characters(image.rotate(90 * turns, expand=True)):
                successors[original] = at
    kept = {at: successors.get(original, original) for at, (original, _) in copies.items()} | successors
    return {at: original for at, original in sorted(kept.items()) if at != original}


def _level_characters(image: Image.Image) -> int:
    from vqaforge.ocr.read import read_lines

    return sum(len(line.text) for line in read_lines(image) if line.confidence >= 0.9 and abs(line.slant) < 45)


def _bounded(size: tuple[int, int]) -> tuple[int, int]:
    scale = min(1, (_MAX_PIXELS / (size[0] * size[1])) ** 0.5)
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def _fits(large: Fingerprint, small: Fingerprint) -> bool:
    """Whether scaling one can give the size of the other."""
    (width, height), (w, h) = large.size, small.size
    return large.size == small.size or (
        max(w, h) >= _MIN_SIDE and abs(w * height - h * width) <= 1.5 * max(width, height) + 0.004 * w * height
    )


def _same(large: Fingerprint, small: Fingerprint) -> bool:
    """Whether no place differs by more than scaling and compression explain. One changed digit is such a place."""
    from scipy.ndimage import morphological_gradient

    if (large.size, large.pixels) == (small.size, small.pixels):
        return True
    size = _bounded(small.size)
    a, b = (one.image().resize(size, Image.Resampling.LANCZOS).convert("YCbCr") for one in (large, small))
    light_a, light_b = a.getchannel("Y"), b.getchannel("Y")
    soft_a, soft_b = _blurred(light_a, 1), _blurred(light_b, 1)
    contrast = np.minimum(
        morphological_gradient(soft_a, 3), morphological_gradient(soft_b, 3)
    )  # the range around a pixel
    # Another renderer or a JPEG disturbs most edges a little; other numbers in a template leave most edges alone.
    on_edges = np.abs(_blurred(light_a, 0) - _blurred(light_b, 0))[contrast > 24]
    slack = 1 + min(1.0, float(np.median(on_edges)) / 4) if on_edges.size else 1
    return bool(
        (np.abs(soft_a - soft_b) - 0.3 * contrast).max() <= _STROKE * slack  # an edge may lie half a pixel off
        and np.abs(_blurred(a, 2) - _blurred(b, 2))[1:].max() <= _HUE * slack
        and np.abs(_blurred(a, 4) - _blurred(b, 4)).max() <= _SHADE * slack
    )


def _blurred(image: Image.Image, radius: float) -> NDArray[np.int16]:
    bands = [np.asarray(band.filter(ImageFilter.GaussianBlur(radius)), np.int16) for band in image.split()]
    return np.stack(bands) if len(bands) > 1 else bands[0]
