"""Finding a page's charts whose numbers it holds."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from selectolax.lexbor import LexborNode

from vqaforge.pages.charts.echarts import read_wiki_chart
from vqaforge.pages.charts.plot import Plot, plot_table
from vqaforge.pages.charts.templates import read_bar_box, read_bar_chart, read_pie
from vqaforge.pages.charts.vega import graph_specs, read_graph
from vqaforge.pages.legends import ancestors
from vqaforge.pages.locate import in_navigation, sections_of
from vqaforge.pages.page import Page
from vqaforge.pages.place import Place
from vqaforge.pages.table import Table

MAX_CHARTS = 200  # of one page
_CHARTS = "wiki-chart, .mw-graph, .barbox, div.chart, .PieChartTemplate, .smooth-pie-container, div.thumb"
_CLASSES = ("mw-graph ", 'mw-graph"', "barbox", "PieChartTemplate")
_SIGNS = ("<wiki-chart", "mw-graph", "barbox", '"chart', "PieChart", "smooth-pie", "border-width")


class PageChart(NamedTuple):
    """A chart's element, and its numbers if they can be read."""

    node: LexborNode
    section: tuple[str, ...]
    table: Table | None  # its index is 0


def count_charts(html: str) -> int:
    """How many such charts a page has, judged from the start tags alone, without parsing it."""
    return html.count("<wiki-chart") + sum(html.count(f'class="{name}') for name in _CLASSES)


def find_charts(page: Page, content: LexborNode) -> Iterator[PageChart]:
    """Each chart that is no mere picture, in the page's order. The content is left as it is."""
    if not any(sign in page.html for sign in _SIGNS):
        return
    specs = graph_specs(page.html)
    found: dict[int, tuple[int, LexborNode]] = {}
    for ordinal, node in enumerate(content.css(_CHARTS)):
        if len(found) < MAX_CHARTS and _is_chart(node) and not any(above.mem_id in found for above in ancestors(node)):
            found.setdefault(node.mem_id, (ordinal, node))
    sections = sections_of(content, _CHARTS, found.keys())
    for key, (ordinal, node) in found.items():
        plot, place = _read(node, specs), Place(_CHARTS, ordinal)
        table = plot_table(plot, sections[key], place, page.document.language) if plot else None
        yield PageChart(node, sections[key], table)


def _is_chart(node: LexborNode) -> bool:
    classes = (node.attrs.get("class") or "").split()
    if "thumb" in classes and "PieChartTemplate" not in classes:  # the pie template had no class of its own at first
        parts = ['div[style*="border-width"][style*="absolute"]', ".legend"]
    else:
        parts = ['div[style*="absolute"]'] if "chart" in classes and node.tag == "div" else []
    return all(map(node.css_first, parts)) and not in_navigation(node)


def _read(node: LexborNode, specs: dict[str, Any]) -> Plot | None:
    classes = (node.attrs.get("class") or "").split()
    if node.tag == "wiki-chart":
        return read_wiki_chart(node)
    if "mw-graph" in classes:
        return read_graph(node, specs)
    if "barbox" in classes:
        return read_bar_box(node)
    return read_bar_chart(node) if "chart" in classes else read_pie(node)
