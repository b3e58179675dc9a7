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
    return not profile or _is_srgb(profile, "L" if image.mode in ("L", "LA") else "RGB")


def in_srgb(image: Image.Image, profile: bytes) -> Image.Image:
    """The image as its colour profile means it."""
    try:
        srgb = ImageCms.createProfile("sRGB")
        return ImageCms.profileToProfile(image, io.BytesIO(profile), srgb, outputMode="RGB") or image
    except ImageCms.PyCMSError:  # a browser ignores a damaged or unfitting profile too
        return image


@lru_cache(maxsize=16)
def _is_srgb(profile: bytes, mode: str) -> bool:
    """Whatever its name: it moves no colour of a grid by more than rounding does."""
    probe = Image.fromarray((np.indices((18, 18, 18)).reshape(3, -1).T * 15).astype(np.uint8)[None]).convert(mode)
    shift = np.asarray(in_srgb(probe, profile).convert("RGB"), int) - np.asarray(probe.convert("RGB"))
    return bool(np.abs(shift).max() <= 2)
