"""What an image's HTML tag says about it."""

from __future__ import annotations

import re
from itertools import islice

from bs4 import Tag
from bs4.element import NavigableString

from vqaforge.core.saved_pages import pixels_in

MIN_SIDE = 100  # pixels, as the page states them
MIN_EMBEDDED = 4000  # characters of a `data:` address; a shorter one holds a place for a lazy image
_LARGE = 600  # pixels of width in a srcset, from which a picture that is shown small is more than an icon
_NEAR, _MAX_SOURCES = 200, 16  # of a figure's or a picture's nodes, and of its sources, only so many are read
_FULL = ("data-orig-file", "data-full-url", "data-full-src", "data-full", "data-zoom-image", "data-zoom-src",
         "data-large_image", "data-hires")  # fmt: skip
_LAZY = ("data-src", "data-lazy-src", "data-original", "data-lazy", "data-lazyload", "data-echo", "nitro-lazy-src")
_SETS = ("data-srcset", "data-lazy-srcset", "data-original-set", "srcset")
# As a browser reads it: an address may hold commas, and ends at a space.
_CANDIDATE = re.compile(r"[\s,]*+(\S++)(?:(?<=,)|([^,]*))")
_ICON = re.compile(r"(?<![^\s])(?:icon|logo|custom-logo|site-logo|avatar|emoji|wp-smiley|spinner)(?![^\s])", re.I)


def attribute(tag: object, name: str) -> str:
    """Return an attribute as text, which is empty if there is no such tag or attribute."""
    value = tag.get(name) or "" if isinstance(tag, Tag) else ""
    return (value if isinstance(value, str) else " ".join(value)).strip()


def parse_srcset(text: str) -> list[tuple[str, float, str]]:
    """Parse a `srcset` into each candidate's address, size and unit, which is `w` or `x`."""
    candidates = []
    for address, descriptor in _CANDIDATE.findall(text.rstrip(", \t\r\n\f")):
        size = re.match(r"\s*([0-9]{1,6}(?:\.[0-9]*)?|\.[0-9]+)([wx])", descriptor)
        candidates.append((address.rstrip(","), float(size[1]) if size else 1, size[2] if size else "x"))
    return candidates


def copies_of(img: Tag, saved: bool) -> list[str]:
    """List an image's addresses, the largest first. Beside a lazy one, `src` counts only in a saved page."""
    lazy = [value for name in _LAZY if (value := attribute(img, name))]
    plain = lazy[:1] or ([] if attribute(img, "data-srcset") else [attribute(img, "src")])
    plain += [attribute(img, "src")] if saved else []
    # In a `<picture>`, of equal sizes the `<img>`'s own is the original, and the others are conversions.
    sized = _candidates(img) + [(address, _width(img), False) for address in plain]
    for source in _within(img.find_parent("picture"), "source"):
        if attribute(source, "type") != "image/jxl":
            narrow = "max-width" in attribute(source, "media")
            sized += [
                (address, width if stated or not narrow else 0, stated)
                for address, width, stated in _candidates(source, img)
            ]
    ranked = [address for address, *_ in sorted(sized, key=lambda one: -one[1])]
    full = [attribute(img, name) for name in _FULL if re.search(r"[./]", attribute(img, name))]
    return [one for one in (*full, *ranked) if one and (not one.startswith("data:") or len(one) >= MIN_EMBEDDED)]


def is_icon(img: Tag) -> bool:
    """Tell whether an image has an icon's class, or is stated to be small and has no large copy."""
    if _ICON.search(attribute(img, "class")):
        return True
    sides = [side for name in ("width", "height") if (side := _side(img, name)) is not None]
    if any(attribute(img, name) for name in _LAZY):
        sides = [side for side in sides if side > 1]  # the placeholder's
    large = any(stated and width >= _LARGE for _, width, stated in _candidates(img))
    return bool(sides) and min(sides) < MIN_SIDE and not large and not any(attribute(img, name) for name in _FULL)


def caption_of(tag: Tag) -> str:
    """Return a picture's alt text, title or caption."""
    captions = map(text_of, _within(tag.find_parent("figure"), "figcaption"))
    return attribute(tag, "alt") or attribute(tag, "title") or next(captions, "")


def text_of(tag: Tag) -> str:
    return " ".join(node for node in islice(tag.descendants, _NEAR) if type(node) is NavigableString).strip()


def _within(part: Tag | None, name: str) -> list[Tag]:
    nodes = islice(part.descendants, _NEAR) if part else ()
    return [node for node in nodes if isinstance(node, Tag) and node.name == name][:_MAX_SOURCES]


def _candidates(tag: Tag, img: Tag | None = None) -> list[tuple[str, float, bool]]:
    """List each `srcset` address with its width, and whether that is stated or only estimated from a density."""
    srcset = next(filter(None, (attribute(tag, name) for name in _SETS)), "")
    return [
        (address, size if unit == "w" else size * _width(img or tag), unit == "w")
        for address, size, unit in parse_srcset(srcset)
    ]


def _width(img: Tag) -> float:
    return _side(img, "width") or 1


def _side(img: Tag, name: str) -> int | None:
    styled = re.search(rf"(?:^|;)\s*{name}\s*:\s*([\d.]+px)", attribute(img, "style"))
    return pixels_in(attribute(img, name) or (styled[1] if styled else None))
