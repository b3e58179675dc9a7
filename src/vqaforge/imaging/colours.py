"""Reading CSS colours, and keeping text readable on them."""

from __future__ import annotations

from functools import lru_cache

from tinycss2.color4 import Color, parse_color

RGB = tuple[int, int, int]
BLACK, WHITE = (0, 0, 0), (255, 255, 255)
LEAST_CONTRAST = 4.5  # WCAG's level AA for small text


@lru_cache(maxsize=4096)
def read_colour(css: str, *, clear: RGB | None = WHITE) -> RGB | None:
    """A CSS colour as it looks on white, `clear` if it is wholly transparent, or None if it is no plain colour."""
    parsed = parse_color(css)
    if not isinstance(parsed, Color) or parsed.space not in ("srgb", "hsl"):
        return None
    *channels, alpha = parsed.to("srgb")
    red, green, blue = (round(255 * (min(max(value or 0, 0), 1) * alpha + 1 - alpha)) for value in channels)
    return (red, green, blue) if alpha else clear


def mixed(start: RGB, end: RGB, share: float) -> RGB:
    red, green, blue = (round(one + (other - one) * share) for one, other in zip(start, end, strict=True))
    return red, green, blue


def contrast(one: RGB, other: RGB) -> float:
    darker, lighter = sorted((_luminance(one), _luminance(other)))
    return (lighter + 0.05) / (darker + 0.05)


@lru_cache(maxsize=4096)
def readable(colour: RGB, background: RGB) -> RGB:
    """The colour, or a shade of it that can be read on the background, or else black or white."""
    extreme = max(BLACK, WHITE, key=lambda one: contrast(one, background))
    shades = (mixed(colour, extreme, share) for share in (0, 0.2, 0.4))
    return next((shade for shade in shades if contrast(shade, background) >= LEAST_CONTRAST), extreme)


def _luminance(colour: RGB) -> float:
    red, green, blue = (c / 12.92 if (c := one / 255) <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for one in colour)
    return float(0.2126 * red + 0.7152 * green + 0.0722 * blue)
