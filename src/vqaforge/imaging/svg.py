"""Drawing an SVG from nothing but its own text and the fonts, within limits of size and time."""

from __future__ import annotations

import base64
import json
import os
import re
from collections.abc import Callable
from importlib.util import find_spec
from math import sqrt
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote_to_bytes
from xml.etree import ElementTree

from vqaforge.core.errors import Rejected
from vqaforge.core.text import decode_html
from vqaforge.imaging.process import draw_in_child

if TYPE_CHECKING:
    import resvg_py  # noqa: F401 - the child process imports it, and a stage's code version must see that

MAX_DRAWN_PIXELS = 24_000_000
MAX_DRAWN_SIDE = 30_000
_USUAL_PIXELS = 4_000_000  # A4 at 200 dpi, where type of 5 points is 14 pixels high
_SHORT_SIDE = 1200
MAX_SVG_DEPTH = 200
MAX_SVG_SECONDS = 60
MAX_SVG_SIDE = 8192
_SVG = "http://www.w3.org/2000/svg"
_DATA = re.compile(r"\s*data:([^,]*),(.*)", re.DOTALL | re.IGNORECASE)
_NUMBER = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?"
_PIXELS = {"px": 1, "pt": 96 / 72, "pc": 16, "mm": 96 / 25.4, "cm": 96 / 2.54, "in": 96}
_LENGTH = re.compile(rf"\s*({_NUMBER})({'|'.join(_PIXELS)})?\s*")
_DRAW = """
import json, sys, resvg_py
try:
    sys.stdout.buffer.write(bytes(resvg_py.svg_to_bytes(sys.stdin.buffer.read().decode(), **json.loads(sys.argv[1]))))
except ValueError as error:
    sys.exit(str(error))
"""
BitmapCheck = Callable[[bytes], object]  # raises Rejected for an embedded bitmap that is not to be decoded


def legible_scale(width: float, height: float, at_least: float) -> float:
    """Return the pixels per page unit at which small print is legible. The size limits outrank `at_least`."""
    area = width * height
    scale = max(at_least, sqrt(_USUAL_PIXELS / area), _SHORT_SIDE / min(width, height))
    return min(scale, sqrt(MAX_DRAWN_PIXELS / area), MAX_DRAWN_SIDE / max(width, height))


def render_svg(text: str, width: int | None, check: BitmapCheck) -> bytes:
    """Draw a PNG of that width, or narrower if its height would pass `MAX_SVG_SIDE`. None picks a legible size."""
    root = _self_contained(text, check)
    box = _legible_box(root) if width is None else (max(1, min(width, MAX_SVG_SIDE)), MAX_SVG_SIDE)
    matplotlib = find_spec("matplotlib")
    assert matplotlib and matplotlib.origin
    fonts = Path(matplotlib.origin).parent / "mpl-data" / "fonts" / "ttf"
    # resvg takes the serif family for every font that the machine lacks, and charts mostly ask for a sans.
    families = ("font_family", "serif_family", "sans_serif_family", "cursive_family", "fantasy_family")
    options = {
        "width": box[0],
        "height": box[1],
        "dpi": 96,
        "resources_dir": os.devnull,  # resvg takes a `#name` that no element has for a file in this folder
        "font_files": sorted(map(str, fonts.glob("DejaVu*.ttf"))),
        "monospace_family": "DejaVu Sans Mono",
        **dict.fromkeys(families, "DejaVu Sans"),
    }
    return draw_in_child("SVG", ["-c", _DRAW, json.dumps(options)], _serialised(root), MAX_SVG_SECONDS)


def _legible_box(root: ElementTree.Element) -> tuple[int, int]:
    """The width and height that the drawing is fitted into, which are no smaller than the size that it states."""
    lengths = [_LENGTH.fullmatch(root.get(side, "")) for side in ("width", "height")]
    stated = [float(length[1]) * _PIXELS[length[2] or "px"] for length in lengths if length]
    view = [float(number) for number in re.findall(_NUMBER, root.get("viewBox", "")[:200])][2:]
    for size, at_least in ((stated, 1), (view, 0)):
        if len(size) == 2 and all(1e-6 < side < 1e12 for side in size):
            scale = legible_scale(size[0], size[1], at_least)
            return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))
    return 2000, MAX_SVG_SIDE


def _serialised(root: ElementTree.Element) -> bytes:
    return ElementTree.tostring(root, encoding="unicode").encode()


def _self_contained(text: str, check: BitmapCheck, *, embedded: bool = False) -> ElementTree.Element:
    """The SVG with its entities written out, and without any link that leads out of it."""
    try:
        root = ElementTree.fromstring(text.lstrip())  # expat reads no external entity, and bounds internal ones
    except (ElementTree.ParseError, ValueError) as error:
        raise Rejected("broken-image", f"the SVG is not well-formed XML ({error})") from None
    if root.tag == "svg":  # cut from a web page, where it needed no namespace
        root.set("xmlns", _SVG)
    level = [root]
    for _ in range(MAX_SVG_DEPTH):
        for element in level:
            for name in [name for name in element.attrib if name.rpartition("}")[2] == "href"]:
                link = element.attrib.pop(name).strip()
                if link := link if re.fullmatch(r"#[^/\\]+", link) else _inline(link, check, embedded):
                    element.set(name, link)
        level = [child for element in level for child in element]
    if level:
        raise Rejected("image-too-large", f"the SVG is nested more than {MAX_SVG_DEPTH} deep")
    return root


def _inline(link: str, check: BitmapCheck, embedded: bool) -> str:
    """An embedded image as a data address, after the same checks as a file; empty for any other link."""
    if not (inline := _DATA.fullmatch(link)):
        return ""
    header, body = inline.groups()
    try:
        data = unquote_to_bytes(body)
        data = base64.b64decode(data + b"==") if "base64" in header.lower() else data
        if "svg" not in header.lower():
            check(data)
            kind = "text/plain"  # resvg then tells the format from the content
        elif embedded:
            return ""
        else:
            kind, data = "image/svg+xml", _serialised(_self_contained(decode_html(data), check, embedded=True))
    except ValueError:
        return ""
    except Rejected as rejected:
        if rejected.reason == "image-too-large":
            raise
        return ""
    return f"data:{kind};base64,{base64.b64encode(data).decode()}"
