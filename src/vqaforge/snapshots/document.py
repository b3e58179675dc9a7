"""The one self-contained document that a renderer gets: title, article, styles and images, and nothing that acts."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from html import escape
from importlib.resources import files

import nh3
from babel import Locale, UnknownLocaleError
from selectolax.lexbor import LexborNode, SelectolaxError

from vqaforge.errors import Rejected
from vqaforge.pages.page import Page
from vqaforge.pages.place import Place
from vqaforge.snapshots.article import parse_article, remove_controls
from vqaforge.snapshots.assets import Assets
from vqaforge.snapshots.css import clean_sheet, clean_style
from vqaforge.snapshots.layout import BOX
from vqaforge.snapshots.process import Deadline
from vqaforge.snapshots.reveal import lineage, restyle, reveal

POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_TAGS = set(
    "a abbr b bdi bdo big blockquote br caption center cite code col colgroup dd del details dfn div dl dt em "  # noqa: SIM905
    "figcaption figure figure-inline font h1 h2 h3 h4 h5 h6 hr i img ins kbd li mark ol p pre q rb rp rt ruby s samp "
    "section small span strike strong sub summary sup table tbody td tfoot th thead time tr tt u ul var wbr "
    "wiki-chart".split()
)
_ATTRIBUTES = set(
    "align bgcolor border cellpadding cellspacing class clear color colspan dir frame height hidden id lang nowrap "
    f"open reversed role rowspan rules scope size span start style type typeof valign value width data-open {BOX}".split()
)
_ROW_GROUPS = ("thead", "tbody", "tfoot", "colgroup")


@dataclass(frozen=True)
class Composed:
    """A document that is safe to draw."""

    styles: str
    body: str
    language: str
    rtl: bool
    boxes: int  # how many of its elements are numbered
    numbers: dict[Place, set[int]]  # those that make up each place

    def html(self, indent: int = 0) -> str:
        """The document, with `indent` pixels of room before the start of its lines."""
        direction, side = ("rtl", "right") if self.rtl else ("ltr", "left")
        return (
            f'<!doctype html><html lang="{escape(self.language)}" dir="{direction}"><head><meta charset="utf-8">'
            f'<meta http-equiv="Content-Security-Policy" content="{POLICY}"><style>{self.styles}</style></head>'
            f'<body class="mediawiki {direction} sitedir-{direction}" style="margin-{side}: {indent}px">'
            f"{self.body}</body></html>"
        )


def compose(
    page: Page,
    places: Sequence[Place],
    replacements: Mapping[Place, bytes],
    images: Callable[[str], bytes | None],
    deadline: Deadline,
) -> Composed:
    """The page as it is to be drawn."""
    content, assets = parse_article(page), Assets(images, deadline)
    nodes = _find(content, [*places, *replacements])
    # A template's styles come once, perhaps inside the element that is about to go.
    sheets = dict.fromkeys(node.text() for node in content.css("style:not(svg style):not(noscript style)"))
    rtl = _is_rtl(content, page.document.language)
    remove_controls(content)
    shown = reveal(content, nodes.values())

    def must_show(selector: str) -> bool:
        deadline.left()
        with suppress(SelectolaxError):
            return any(node.mem_id in shown for node in content.css(selector))
        return False

    content.attrs["class"] = "mw-parser-output"  # as it will be, for the selectors above
    styles = [_stylesheet(), *(clean_sheet(sheet, must_show) for sheet in sheets)]
    for node in content.css(f"[{BOX}]"):
        del node.attrs[BOX]
    for place in sorted(replacements, key=lambda place: (-len(list(lineage(nodes[place]))), repr(place))):
        _replace(nodes, nodes[place], *assets.chart(replacements[place]))
    boxes, numbers = _number(content, nodes)
    assets.embed(content)
    title, side = escape(page.document.title), "rtl" if rtl else "ltr"
    article = _sanitised(content.inner_html or "", assets)
    body = f'<h1>{title}</h1><div class="mw-parser-output mw-content-{side}" data-open>{article}</div>'
    return Composed(
        "\n".join(styles), body.encode(errors="replace").decode(), page.document.language, rtl, boxes, numbers
    )


def _find(content: LexborNode, places: Sequence[Place]) -> dict[Place, LexborNode]:
    try:
        return {place: place.find(content) for place in dict.fromkeys(places)}
    except IndexError:
        raise Rejected("snapshot-failed", "a table or chart is not where it was found in the page") from None


def _replace(nodes: dict[Place, LexborNode], old: LexborNode, chart: LexborNode, width: int) -> None:
    """Show the chart instead of an element, and make it the element of every place that went with it."""
    gone = [place for place, node in nodes.items() if any(above.mem_id == old.mem_id for above in lineage(node))]
    old.insert_before(chart)
    new = old.prev
    assert new is not None
    old.decompose(recursive=False)
    nodes.update(dict.fromkeys(gone, new))
    for frame in lineage(new.parent):
        if frame.tag not in ("table", "tbody", "thead", "tfoot", "tr", "td", "th"):  # those grow by themselves
            restyle(frame, f"min-width:{width}px", "columns:auto")


def _number(content: LexborNode, nodes: dict[Place, LexborNode]) -> tuple[int, dict[Place, set[int]]]:
    """Number each place with its children, which may float out of it, and all else that may stick out of the page."""
    numbers: dict[int, int] = {}

    def number(node: LexborNode) -> int:
        node.attrs[BOX] = str(numbers.setdefault(node.mem_id, len(numbers)))
        return numbers[node.mem_id]

    def parts(node: LexborNode) -> list[LexborNode]:
        return [node, *(part for part in node.iter() if part.is_element_node and part.tag not in _ROW_GROUPS)]

    found = {place: set(map(number, parts(node))) for place, node in nodes.items()}
    for node in content.css("table:not(table table), figure, .thumb, .floatleft, .floatright, .snapshot-chart"):
        number(node)
    return len(numbers), found


def _sanitised(html: str, assets: Assets) -> str:
    def allowed(_tag: str, name: str, value: str) -> str | None:
        return ";".join(clean_style(value)) if name == "style" else assets.address(value) if name == "src" else value

    attributes = {"*": _ATTRIBUTES, "img": {"src"}}
    return nh3.clean(html, tags=_TAGS, attributes=attributes, attribute_filter=allowed, link_rel=None)


def _is_rtl(content: LexborNode, language: str) -> bool:
    """As the markup says, nearest first, or else as the language is written."""
    node: LexborNode | None = content.css_first("#mw-content-text > .mw-parser-output[dir]") or content
    while node is not None and node.is_element_node:
        if (stated := (node.attrs.get("dir") or "").lower()) in ("ltr", "rtl"):
            return stated == "rtl"
        node = node.parent
    with suppress(ValueError, UnknownLocaleError):
        return Locale.parse(language).character_order == "right-to-left"
    return False


@cache
def _stylesheet() -> str:
    return (files("vqaforge") / "data" / "snapshot.css").read_text("utf-8")
