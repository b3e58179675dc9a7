"""What a page's markup says of each of its images: where it is, and which file of the wiki it shows."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass
from itertools import islice
from urllib.parse import unquote

from selectolax.lexbor import LexborHTMLParser, LexborNode

from vqaforge.core.page_limits import MAX_IMAGES
from vqaforge.core.saved_pages import pixels_in
from vqaforge.wiki.pages.locate import content_of

# A mobile page keeps an image's attributes on a span until the reader scrolls to it.
IMAGES = "img, span.lazy-image-placeholder[data-src], span.pcs-lazy-load-placeholder[data-src]"
_CANDIDATE = re.compile(r"[\s,]*(\S+)(?<!,)(?:\s+([0-9]{1,6}(?:\.[0-9]{1,6})?)[xw])?")
_UPLOAD = re.compile(r"/[0-9a-f]/[0-9a-f]{2}/([^/?#]+)")
_FILE_PAGE = re.compile(r"(?:^\./|/wiki/|title=)[^/:?&]+(?::|%3A)([^?#&]+\.[A-Za-z]{3,4})(?:$|[?#&])")
_CONVERTED = re.compile(r"(.+?\.[a-z]{3,4})(?:\.(?:png|jpe?g|webp))*", re.IGNORECASE)  # `Map.svg.png.webp`
_THUMBNAIL = re.compile(rf"(?:[a-z0-9]+-){{0,2}}[0-9]+px-{_CONVERTED.pattern}", re.IGNORECASE)
_IN_ZIM = re.compile(r"^(?:\.\.?/)*(?:I|_assets_)/")


@dataclass(frozen=True)
class ArticleImage:
    sources: tuple[str, ...]  # its addresses as the page writes them, the largest first
    name: str  # of its file on the wiki, without `File:`; else the last part of its address
    on_wiki: bool  # the name is one that the wiki can be asked about
    width: int | None  # as the page shows it
    height: int | None

    @property
    def key(self) -> str:
        """The address that tells it from the page's other images."""
        return self.sources[-1]


def pictures_in(html: str) -> dict[str, ArticleImage]:
    content = content_of(LexborHTMLParser(html))
    pictures = {one.key: one for node in (content.css(IMAGES) if content else ()) if (one := picture_of(node))}
    return dict(islice(pictures.items(), MAX_IMAGES))


def picture_of(node: LexborNode) -> ArticleImage | None:
    """The image that an element of `IMAGES` shows, or None if it has no address."""
    attributes = {name: value.strip() for name, value in node.attributes.items() if value and value.strip()}
    srcset = attributes.get("srcset") or attributes.get("data-srcset", "")
    larger = sorted(_CANDIDATE.findall(srcset), key=lambda candidate: -float(candidate[1] or 1))
    # Beside `data-src`, `src` is a placeholder, unless the browser has loaded and saved the image.
    lazy, eager = attributes.get("data-src"), attributes.get("src")
    plain = [lazy] if lazy and (eager or "").startswith("data:") else [eager, lazy]
    sources = tuple(dict.fromkeys([*(address for address, _ in larger), *filter(None, plain)]))
    if not sources:
        return None
    name, on_wiki = _name(node, attributes.get("resource", ""), sources)
    width, height = (pixels_in(attributes.get(side) or attributes.get(f"data-{side}")) for side in ("width", "height"))
    return ArticleImage(sources, unicodedata.normalize("NFC", name.replace("_", " ")), on_wiki, width, height)


def _name(node: LexborNode, resource: str, sources: tuple[str, ...]) -> tuple[str, bool]:
    if match := _FILE_PAGE.search(resource) or next(filter(None, map(_UPLOAD.search, sources)), None):
        return unquote(match[1]), True
    link = node.parent.attributes if node.parent else {}
    if re.search(r"\bimage\b|mw-file-description", link.get("class") or "") and (
        match := _FILE_PAGE.search(link.get("href") or "")
    ):
        return unquote(match[1]), True
    if sources[-1].startswith("data:"):
        return "embedded image", False
    last = unquote(re.split("[?#]", sources[-1])[0].rpartition("/")[2])
    match = _THUMBNAIL.fullmatch(last) or (_IN_ZIM.search(sources[-1]) and _CONVERTED.fullmatch(last))
    return (match[1], True) if match else (last, False)
