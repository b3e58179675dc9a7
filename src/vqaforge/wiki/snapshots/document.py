"""The one self-contained document that a renderer gets: title, article, styles and images, and nothing that acts."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from html import escape
from importlib.resources import files

from selectolax.lexbor import LexborHTMLParser, LexborNode

from vqaforge.core.document import Page
from vqaforge.core.errors import Rejected
from vqaforge.core.table import Locator
from vqaforge.imaging.bidi import runs_right_to_left
from vqaforge.wiki.snapshots.article import lineage, parse_article, remove_controls, restyle, reveal
from vqaforge.wiki.snapshots.assets import Assets
from vqaforge.wiki.snapshots.engine import BOX, Deadline
from vqaforge.wiki.snapshots.sanitise import clean_html, clean_sheets

POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_ROW_GROUPS = ("thead", "tbody", "tfoot", "colgroup")
# What stands in the place of each of some elements, from the top down: charts as PNG, and tables as HTML.
Replacements = Mapping[Locator, Sequence[bytes | str]]


@dataclass(frozen=True)
class Composed:
    styles: str
    body: str
    language: str
    rtl: bool
    boxes: int  # how many of its elements are numbered
    numbers: dict[Locator, set[int]]  # those that make up each place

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
    places: Sequence[Locator],
    replacements: Replacements,
    images: Callable[[str], bytes | None],
    deadline: Deadline,
) -> Composed:
    """Build the document to be drawn, with the `replacements` in their places. One that is empty leaves a gap."""
    content, assets = parse_article(page), Assets(images, deadline)
    nodes = _find(content, [*places, *replacements])
    # A template's styles come once, perhaps inside the element that is about to go.
    sheets = [*dict.fromkeys(node.text() for node in content.css("style:not(svg style):not(noscript style)"))]
    rtl = _is_rtl(content, page.document.language)
    remove_controls(content)
    styles = _stylesheet() + clean_sheets(sheets, content, reveal(content, nodes.values()), deadline)
    for node in content.css(f"[{BOX}]"):
        del node.attrs[BOX]
    for place in sorted(replacements, key=lambda place: (-len(list(lineage(nodes[place]))), repr(place))):
        _replace(nodes, nodes[place], *_stacked(replacements[place], assets))
    boxes, numbers = _number(content, nodes)
    assets.embed(content)
    title, side = escape(page.document.title), "rtl" if rtl else "ltr"
    article = clean_html(content.inner_html or "", assets.address, deadline)
    body = f'<h1>{title}</h1><div class="mw-parser-output mw-content-{side}" data-open>{article}</div>'
    return Composed(styles, body.encode(errors="replace").decode(), page.document.language, rtl, boxes, numbers)


def _find(content: LexborNode, places: Sequence[Locator]) -> dict[Locator, LexborNode]:
    try:
        return {place: place.find(content) for place in dict.fromkeys(places)}
    except IndexError:
        raise Rejected("snapshot-failed", "a table or chart is not where it was found in the page") from None


def _stacked(parts: Sequence[bytes | str], assets: Assets) -> tuple[LexborNode, int]:
    """Make one element of some charts and tables, and give the width of its widest chart."""
    shown = [assets.chart(part) if isinstance(part, bytes) else (part, 0) for part in parts]
    stack = LexborHTMLParser(f"<div>{''.join(html for html, _ in shown)}</div>").css("body > div")[0]
    for table in stack.css("table"):
        table.attrs["class"] = "wikitable"
    return stack, max((width for _, width in shown), default=0)


def _replace(nodes: dict[Locator, LexborNode], old: LexborNode, ours: LexborNode, width: int) -> None:
    """Replace an element with ours, and point every locator of it or of anything inside it at ours."""
    gone = [place for place, node in nodes.items() if any(above.mem_id == old.mem_id for above in lineage(node))]
    if old.parent is not None:
        old.insert_before(ours)
    if (new := old.prev) is None:  # it went with the controls
        return
    old.decompose(recursive=False)
    nodes.update(dict.fromkeys(gone, new))
    for frame in lineage(new.parent) if width else ():
        if frame.tag not in ("table", "tbody", "thead", "tfoot", "tr", "td", "th"):  # those grow by themselves
            restyle(frame, f"min-width:{width}px", "columns:auto")


def _number(content: LexborNode, nodes: dict[Locator, LexborNode]) -> tuple[int, dict[Locator, set[int]]]:
    """Number the elements to measure: each located one, its children, which may float, and all that may stick out."""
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


def _is_rtl(content: LexborNode, language: str) -> bool:
    """Whether the page runs right to left, by the nearest `dir` attribute, or else by its language."""
    node: LexborNode | None = content.css_first("#mw-content-text > .mw-parser-output[dir]") or content
    while node is not None and node.is_element_node:
        if (stated := (node.attrs.get("dir") or "").lower()) in ("ltr", "rtl"):
            return stated == "rtl"
        node = node.parent
    return runs_right_to_left(language)


@cache
def _stylesheet() -> str:
    return (files("vqaforge") / "data" / "snapshot.css").read_text("utf-8")
