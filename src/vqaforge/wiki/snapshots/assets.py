"""A page's images. Each is decoded and written anew at the size shown, so a renderer reads only what we wrote."""

from __future__ import annotations

import base64
import hashlib
import io
import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from html import escape

from PIL import Image
from selectolax.lexbor import LexborHTMLParser, LexborNode

from vqaforge.core.errors import Rejected
from vqaforge.core.saved_pages import pixels_in
from vqaforge.imaging.decode import decode_image
from vqaforge.tables.markup import picture_text
from vqaforge.wiki.pages.pictures import IMAGES, picture_of
from vqaforge.wiki.snapshots.article import lineage
from vqaforge.wiki.snapshots.engine import BOX, MARGIN, PAGE_WIDTH, Deadline
from vqaforge.wiki.snapshots.sanitise import clean_style

MAX_ASSET_BYTES = 128 * 2**20  # in one document, every use of an image counted
_WIDEST = PAGE_WIDTH - 4 * MARGIN  # of an image that states no size
_MOST_PIXELS = 16_000_000  # of one image; the renderer stretches it if it is shown larger
_ICON = 50
_LONGEST_LABEL = 40
_BLANK = Image.new("RGB", (1, 1), "#eaecf0")
Size = tuple[int | None, int | None]


class Assets:
    """The images of one document, each under a name that stands in `src` until the HTML is clean."""

    def __init__(self, images: Callable[[str], bytes | None], deadline: Deadline) -> None:
        self._images, self._deadline = images, deadline
        self._addresses: dict[str, str] = {}
        self._made: dict[tuple[str, Size], tuple[str, int, int] | None] = {}
        self._bytes = 0

    def address(self, name: str) -> str | None:
        """Return the `data:` address of the image that was given this name, or None for any other name."""
        return self._addresses.get(name)

    def chart(self, data: bytes) -> tuple[str, int]:
        """The HTML that shows a chart, as large as it is drawn if the page has room, and its width."""
        try:
            name, width, height = self._add(data, (None, None))
        except Rejected as error:
            raise Rejected("snapshot-failed", f"a chart cannot be read ({error})") from None
        return f'<div class="snapshot-chart"><img src="{name}" width={width} height={height}></div>', width

    def embed(self, content: LexborNode) -> None:
        """Put our own image, a blank box or a label in the place of each of the page's pictures."""
        for node in content.css(f"{IMAGES}, svg, video, canvas"):
            if node.parent is None or any(above.tag in ("svg", "video") for above in lineage(node.parent)):
                continue
            if self.address(node.attrs.get("src") or ""):  # a chart of ours
                continue
            self._deadline.left()
            size = _size(node)
            if node.tag == "svg":
                markup = _standalone(node)
                made = self._once(markup, size, markup.encode)
            elif picture := picture_of(node) if node.tag in ("img", "span") else None:
                size = picture.width or size[0], picture.height or size[1]
                made = self._once(picture.key, size, partial(self._images, picture.key))
            else:
                made = None
            self._show(node, made, size)

    def _show(self, node: LexborNode, made: tuple[str, int, int] | None, size: Size) -> None:
        width, height = size[0] or size[1] or 0, size[1] or size[0] or 0
        if made is None and (label := _label(node, icon=min(width, height) <= _ICON)):
            node.insert_before(label)
        elif made or min(width, height) > _ICON:
            name, width, height = made or (self._keep(_BLANK), width, height)
            self._bytes += len(self._addresses[name])
            if self._bytes > MAX_ASSET_BYTES:
                raise Rejected("snapshot-too-large", f"the limit is {MAX_ASSET_BYTES // 2**20} MiB of images")
            own = ("class", "style", BOX) if node.tag == "img" else (BOX,)
            kept = " ".join(f'{key}="{escape(value)}"' for key in own if (value := node.attrs.get(key)))
            node.insert_before(_element(f'<img src="{name}" width={width} height={height} {kept}>'))
        node.decompose(recursive=False)

    def _once(self, key: str, size: Size, read: Callable[[], bytes | None]) -> tuple[str, int, int] | None:
        if (key, size) not in self._made:
            self._made[key, size] = None
            if data := read():
                with suppress(Rejected):
                    self._made[key, size] = self._add(data, size)
        return self._made[key, size]

    def _add(self, data: bytes, size: Size) -> tuple[str, int, int]:
        width, height = size
        image = _see_through(decode_image(data, svg_width=min(width or _WIDEST, 4000)), data)
        width = width or (round(height * image.width / image.height) if height else min(image.width, _WIDEST)) or 1
        height = height or round(width * image.height / image.width) or 1
        if width * height <= _MOST_PIXELS:
            image = image.resize((width, height), Image.Resampling.LANCZOS, reducing_gap=3)
        return self._keep(image), width, height

    def _keep(self, image: Image.Image) -> str:
        out = io.BytesIO()
        image.save(out, "PNG", compress_level=1)
        name = hashlib.sha256(out.getvalue()).hexdigest()
        self._addresses[name] = f"data:image/png;base64,{base64.b64encode(out.getvalue()).decode()}"
        return name


def _see_through(image: Image.Image, data: bytes) -> Image.Image:
    """The image with its transparency back, since it may be a mark on a map, or lie in a coloured cell."""
    with suppress(OSError, ValueError), Image.open(io.BytesIO(data), formats=["PNG", "GIF", "WEBP"]) as original:
        if original.has_transparency_data and original.size == image.size:
            image.putalpha(original.convert("RGBA").getchannel("A"))
    return image


def _label(node: LexborNode, *, icon: bool) -> str:
    """Return the text to show for a missing formula, or for a missing flag or medal that is alone in its cell."""
    if "mwe-math" in (node.attrs.get("class") or ""):
        return re.sub(r"(?s)^\{\\\w+style (.*)\}$", r"\1", picture_text(node))
    cell = next((above for above in lineage(node) if above.tag in ("td", "th")), None) if icon else None
    text = picture_text(node) if cell else ""
    return text if cell and 0 < len(text) <= _LONGEST_LABEL and not cell.text().strip() else ""


def _size(node: LexborNode) -> Size:
    styled = dict(one.split(":", 1) for one in clean_style(node.attrs.get("style") or ""))
    width, height = (pixels_in(node.attrs.get(side) or styled.get(side)) for side in ("width", "height"))
    return width, height


def _standalone(svg: LexborNode) -> str:
    """Write inline SVG as a file, adding the namespaces and replacing the `&nbsp;` that XML does not know."""
    svg.attrs["xmlns"] = "http://www.w3.org/2000/svg"
    markup = (svg.html or "").replace("&nbsp;", "&#160;")
    declared = "xmlns:xlink=" in markup.partition(">")[0]
    return markup if declared else markup.replace("<svg", '<svg xmlns:xlink="http://www.w3.org/1999/xlink"', 1)


def _element(html: str) -> LexborNode:
    return LexborHTMLParser(html).css("body > *")[0]
