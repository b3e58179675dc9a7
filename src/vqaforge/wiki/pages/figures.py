"""A page's figures: each picture large enough to be one, with its caption and legend."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

from vqaforge.core.document import Page
from vqaforge.core.page_limits import check_page
from vqaforge.core.table import Locator, Table
from vqaforge.wiki.pages.charts import find_charts
from vqaforge.wiki.pages.legends import LegendEntry, ancestors, caption_of, legend_of
from vqaforge.wiki.pages.locate import content_of, in_navigation, sections_of
from vqaforge.wiki.pages.pictures import IMAGES, ArticleImage, picture_of

ICON = 60  # pixels, as shown: flags and medals in a line of text are smaller
MAX_FIGURES = 500  # of one page
_FRAME = re.compile(r"(?:^|\s)(?:thumb|gallerybox|tsingle|infobox-image|infobox-full-data)(?:\s|$)")
_CAPTIONS = "figcaption, .thumbcaption, .gallerytext, .infobox-caption, .image-caption"
_NOT_A_FIGURE = re.compile(r"mwe-math|\btex\b|mw-kartographer|mbox|\bmetadata\b")
_HOLDS_DATA = re.compile("wikitable|infobox|sidebar")
_MOST_WORDS = 1_500  # characters around a picture that can still be its own
_MOST_LEVELS = 10


@dataclass(frozen=True)
class Figure:
    picture: ArticleImage
    caption: str | None
    legend: tuple[LegendEntry, ...]
    section: tuple[str, ...]
    blob: str | None  # the copy that came with the page


@dataclass(frozen=True)
class DrawnChart:
    section: tuple[str, ...]
    table: Table | None  # None if the numbers cannot be read
    svg: str | None  # the page's own picture of it


def find_figures(page: Page) -> tuple[list[Figure], list[DrawnChart]]:
    """Return a page's pictures, each once, and its charts that are no pictures, both in the page's order."""
    check_page(page.html)
    content = content_of(LexborHTMLParser(page.html))
    if content is None:
        return [], []
    charts = list(find_charts(page, content))
    tabulated = {chart.node.mem_id for chart in charts if chart.table}
    large = {node.mem_id: (node, picture) for node in content.css(IMAGES) if (picture := _large(node))}
    pictures: dict[str, tuple[LexborNode, ArticleImage]] = {}
    for node, picture in large.values():
        if len(pictures) == MAX_FIGURES:
            break
        above = [node, *ancestors(node)]
        aside = any(one.mem_id in tabulated or _NOT_A_FIGURE.search(one.attrs.get("class") or "") for one in above)
        if not aside and not in_navigation(node):
            pictures.setdefault(picture.name if picture.on_wiki else picture.key, (node, picture))
    sections = sections_of(content, IMAGES, {node.mem_id for node, _ in pictures.values()})
    holds = Counter(above.mem_id for node, _ in large.values() for above in islice(ancestors(node), _MOST_LEVELS))
    figures = [
        Figure(picture, *_words(node, holds), sections[node.mem_id], page.images.get(picture.key))
        for node, picture in pictures.values()
    ]
    drawn = [DrawnChart(c.section, c.table, svg.html if (svg := c.node.css_first("svg")) else None) for c in charts]
    return figures, drawn


def place_of_picture(page: Page, name: str) -> Locator | None:
    """Where the page first shows a file at the size of a figure."""
    content = content_of(LexborHTMLParser(page.html))
    for ordinal, node in enumerate(content.css(IMAGES) if content else ()):
        if (picture := _large(node)) and picture.name == name and not in_navigation(node):
            return Locator(IMAGES, ordinal)
    return None


def _large(node: LexborNode) -> ArticleImage | None:
    width = node.attrs.get("width") or ""
    if width.isascii() and width.isdigit() and len(width) < 3 and int(width) < ICON:  # most are, so this comes first
        return None
    picture = picture_of(node)
    return picture if picture and min(picture.width or ICON, 2 * (picture.height or ICON)) >= ICON else None


def _words(image: LexborNode, holds: Counter[int]) -> tuple[str | None, tuple[LegendEntry, ...]]:
    """The nearest caption and the nearest legend. `holds` counts the large images in each element."""
    caption: str | None = None
    legend: tuple[LegendEntry, ...] = ()
    outermost = image
    for node in islice(ancestors(image), _MOST_LEVELS):
        classes = node.attrs.get("class") or ""
        framed = node.tag == "figure" or bool(_FRAME.search(classes))
        if node.tag == "section" or "mw-parser-output" in classes or node.id == "mw-content-text":
            break
        if holds[node.mem_id] > 1:
            # Pictures in one frame share the caption and the legend at its foot.
            feet = _shared_captions(image)
            return caption or next(filter(None, map(caption_of, feet)), None), legend or _joined_legend(iter(feet))
        if not framed and (len(node.text()) > _MOST_WORDS or node.css_first("h2, h3, h4, .wikitable")):
            break
        outermost = node
        if caption is None and (framed or node.tag == "td"):
            caption = caption_of(node.css_first(_CAPTIONS) or node) or _caption_below(node)
        if not legend and re.search("olor|background|legend", node.html or ""):
            # One patch of colour elsewhere in a table's row marks the row.
            legend = found if len(found := legend_of(node)) > 1 or framed else ()
        if legend and caption:
            break
    return caption, legend or _joined_legend(_legends_after(outermost))


def _caption_below(cell: LexborNode) -> str | None:
    """Read the cell under a picture's, where a table of pictures has a row of captions under each row of them."""
    row = cell.parent
    if cell.tag != "td" or row is None or _HOLDS_DATA.search(_classes_of_table(row)):
        return None
    below = next((node for node in _after(row) if node.tag == "tr"), None)
    if below is None or below.css_first(IMAGES) or below.css_first("th, table"):
        return None
    cells, captions = ([node for node in one.iter() if node.tag in ("td", "th")] for one in (row, below))
    if len(cells) != len(captions) or not all(one.css_first(IMAGES) for one in cells):
        return None
    return caption_of(captions[[one.mem_id for one in cells].index(cell.mem_id)])


def _classes_of_table(row: LexborNode) -> str:
    return next((node.attrs.get("class") or "" for node in ancestors(row) if node.tag == "table"), "")


def _after(node: LexborNode) -> Iterator[LexborNode]:
    while (following := node.next) is not None:
        yield (node := following)


def _shared_captions(image: LexborNode) -> list[LexborNode]:
    frame = next((node for node in ancestors(image) if "tmulti" in (node.attrs.get("class") or "")), None)
    return [
        caption
        for caption in (frame.css(".thumbcaption") if frame else ())
        if not any("tsingle" in (node.attrs.get("class") or "") for node in ancestors(caption))
    ]


def _legends_after(frame: LexborNode) -> Iterator[LexborNode]:
    """Yield the elements after a frame, for as long as they hold nothing but a legend."""
    for node in _after(frame):
        if node.is_element_node and node.tag not in ("style", "link", "br"):
            if node.css_first(IMAGES) or len(node.text()) > 4 * _MOST_WORDS or not legend_of(node):
                return
            if len(caption_of(node) or "") > 40:
                return
            yield node


def _joined_legend(nodes: Iterator[LexborNode]) -> tuple[LegendEntry, ...]:
    return tuple(entry for node in nodes for entry in legend_of(node))
