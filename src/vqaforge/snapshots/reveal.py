"""Opening what a reader would open: collapsed tables and sections, and boxes that scroll."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from selectolax.lexbor import LexborNode

from vqaforge.snapshots.css import HIDING, clean_style

_CONTAINERS = (
    "section, details, .mw-collapsible, .collapsible, .NavFrame, .NavContent, .mw-collapsible-content, "
    ".collapsible-content, .collapsible-block, .pcs-collapse-table-content, .switcher-container > div"
)
_ROWS = 'table[class*="collaps"] > *, table[class*="collaps"] > * > tr'
_DATA = (
    "table.wikitable, table.sortable, table.infobox, .barbox, .PieChartTemplate, .smooth-pie-container, .smooth-pie, "
    "div.chart, wiki-chart, .mw-graph"
)
_CLOSED = re.compile(r"(?<!\S)(?:mw-collapsed|collapsed|autocollapse)(?!\S)")
_LENGTH = re.compile(r"height:[0-9.]+(?:px|r?em)")


def lineage(node: LexborNode | None) -> Iterator[LexborNode]:
    """The element and those around it, inside the body."""
    while node is not None and node.is_element_node and node.tag not in ("body", "html"):
        yield node
        node = node.parent


def restyle(node: LexborNode, *added: str, without: Iterable[str] = ()) -> None:
    """Change the declarations of an element's `style`."""
    kept = [one for one in clean_style(node.attrs.get("style") or "") if one not in without]
    node.attrs["style"] = ";".join([*kept, *added])


def reveal(content: LexborNode, sources: Iterable[LexborNode]) -> set[int]:
    """Open all that is collapsed or holds data. Gives the `mem_id`s of the elements that nothing may hide."""
    shown = {node.mem_id: node for node in content.css(f"{_CONTAINERS}, {_ROWS}")}
    shown |= _with_ancestors([*content.css(_DATA), *sources])
    for node in shown.values():
        attributes = node.attributes
        if "hidden" in attributes:
            del node.attrs["hidden"]
        if attributes.get("style"):
            restyle(node, without=HIDING)
        if attributes.get("class"):
            node.attrs["class"] = _CLOSED.sub("", attributes["class"] or "")
        if node.tag == "details":
            node.attrs["open"] = ""
    around = [node.parent for node in [*content.css("table"), *content.css(_DATA)]]
    scrolling = [node for node in content.css('[style*="overflow" i]') if "overflow:visible" in _style(node)]
    for node in [*_with_ancestors(around).values(), *scrolling]:
        if node.tag in ("div", "section", "center", "blockquote", "pre", "ul", "ol", "dl", "dd", "li"):
            _unclip(node)
    return set(shown)


def _with_ancestors(nodes: Iterable[LexborNode | None]) -> dict[int, LexborNode]:
    found: dict[int, LexborNode] = {}
    for start in nodes:
        for node in lineage(start):
            if node.mem_id in found:
                break
            found[node.mem_id] = node
    return found


def _unclip(node: LexborNode) -> None:
    """Let a box grow to what it holds. The stylesheet does the rest, by the attribute."""
    if "data-open" in node.attrs:
        return
    node.attrs["data-open"] = ""
    if style := _style(node):
        added = [f"min-{one}" for one in style if _LENGTH.fullmatch(one)]
        names = {one.partition(":")[0] for one in style}
        if names & {"overflow", "overflow-x"} and names & {"width", "max-width"}:
            added += ["min-width:-webkit-min-content"]
        restyle(node, *added)


def _style(node: LexborNode) -> tuple[str, ...]:
    return clean_style(node.attrs.get("style") or "")
