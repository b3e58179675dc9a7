"""Whether a file looks the same in a reader that ignores its metadata, as most training code does."""

from __future__ import annotations

import io
from functools import lru_cache

import numpy as np
from PIL import ExifTags, Image, ImageCms


def is_plain(image: Image.Image, data: bytes) -> bool:
    """A JPEG or PNG of one frame and at most 8 bits, upright, in sRGB or grey. Its opacity is not looked at."""
    if image.format not in ("JPEG", "PNG") or image.mode == "CMYK" or getattr(image, "is_animated", False):
        return False
    if image.format == "PNG":
        own_gamma = "srgb" not in image.info and abs(image.info.get("gamma", 1 / 2.2) - 1 / 2.2) > 0.01
        if data[24] > 8 or own_gamma or b"cICP" in data[: data.find(b"IDAT")]:
            return False
    try:
        if image.getexif().get(ExifTags.Base.Orientation, 1) not in (0, 1):
            return False
    except Exception:  # damaged, and another reader may make something of it
        return False
    profile = image.info.get("icc_profile")
    return not (profile and changes_colours(profile, "L" if image.mode in ("L", "LA") else "RGB"))


def in_srgb(image: Image.Image, profile: bytes) -> Image.Image:
    """The image as its colour profile means it."""
    try:
        srgb = ImageCms.createProfile("sRGB")
        return ImageCms.profileToProfile(image, io.BytesIO(profile), srgb, outputMode="RGB") or image
    except ImageCms.PyCMSError:  # a browser ignores a damaged or unfitting profile too
        return image


@lru_cache(maxsize=16)
def changes_colours(profile: bytes, mode: str) -> bool:
    """False for sRGB under any name: it leaves each level of each channel, and a grid of mixtures, as they are."""
    if mode not in ("RGB", "L"):
        return True
    ramps = np.concatenate([np.outer(np.arange(256), mix) for mix in np.ndindex(2, 2, 2)])
    grid = np.indices((18, 18, 18)).reshape(3, -1).T * 15
    probe = Image.fromarray(np.concatenate([ramps, grid]).astype(np.uint8)[None]).convert(mode)
    return in_srgb(probe, profile).convert("RGB").tobytes() != probe.convert("RGB").tobytes()
