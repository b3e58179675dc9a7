"""Finding a page's charts whose numbers it holds."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple
from urllib.parse import unquote

from selectolax.lexbor import LexborNode

from vqaforge.core.document import Page
from vqaforge.core.json_fields import field, parse_json
from vqaforge.core.table import Form, Place, Table
from vqaforge.tables.plot import Plot, plot_table
from vqaforge.wiki.pages.chart_templates import read_bar_box, read_bar_chart, read_pie
from vqaforge.wiki.pages.legends import ancestors
from vqaforge.wiki.pages.locate import in_navigation, sections_of
from vqaforge.wiki.pages.vega import graph_specs, read_graph

_FORMS: dict[str, Form] = {"line": "line", "bar": "bar", "pie": "pie"}
MAX_CHARTS = 200  # of one page
_CHARTS = "wiki-chart, .mw-graph, .barbox, div.chart, .PieChartTemplate, .smooth-pie-container, div.thumb"
_CLASSES = ("mw-graph ", 'mw-graph"', "barbox", "PieChartTemplate")
_SIGNS = ("<wiki-chart", "mw-graph", "barbox", '"chart', "PieChart", "smooth-pie", "border-width")


def read_wiki_chart(node: LexborNode) -> Plot | None:
    """Read the series of a line, area, bar or pie chart from its ECharts specification."""
    texts = [node.attrs.get(name) or "" for name in ("data-mw-chart", "data-chart")]
    options = (field(parse_json(text) or parse_json(unquote(text)), dict, "spec") for text in texts)
    spec: dict[str, Any] = next(filter(None, options), {})
    series = _each(spec.get("series"))
    forms = {_FORMS.get(field(one, str, "type")) for one in series}
    if len(forms) != 1 or not (form := forms.pop()):
        return None
    keys, values = (next(iter(_each(spec.get(name))), {}) for name in ("xAxis", "yAxis"))
    lying = values.get("type") == "category" and keys.get("type") != "category"
    if lying:
        keys, values = values, keys
    title = next((field(one, str, "text") for one in _each(spec.get("title"))), None)
    axes = (field(keys, str, "name") or "", field(values, str, "name") or "")
    labels = [one.get("value") if isinstance(one, dict) else one for one in field(keys, list, "data") or ()]
    return Plot.of_points(form, title, axes, (point for one in series for point in _points(one, labels, lying)))


def _points(series: dict[str, Any], labels: list[Any], lying: bool) -> Iterator[tuple[object, object, object]]:
    for at, point in enumerate(field(series, list, "data") or ()):
        x, y = labels[at] if at < len(labels) else None, point
        if isinstance(point, dict):
            x, y = point.get("name", x), point.get("value")
        if isinstance(y, list) and len(y) == 2:
            x, y = reversed(y) if lying else y
            # On an axis of categories, a number is a position.
            x = labels[x] if isinstance(x, int) and 0 <= x < len(labels) else x
        yield series.get("name"), x, y


def _each(option: object) -> list[dict[str, Any]]:
    """ECharts takes one object wherever it takes a list of them."""
    return [one for one in (option if isinstance(option, list) else [option]) if isinstance(one, dict)]


class PageChart(NamedTuple):
    """A chart's element, and its numbers if they can be read."""

    node: LexborNode
    section: tuple[str, ...]
    table: Table | None  # its index is 0


def count_charts(html: str) -> int:
    """Count a page's charts that hold numbers, from the start tags alone and without parsing it."""
    return html.count("<wiki-chart") + sum(html.count(f'class="{name}') for name in _CLASSES)


def find_charts(page: Page, content: LexborNode) -> Iterator[PageChart]:
    """Yield each chart that is no mere picture, in the page's order. The content is left as it is."""
    if not any(sign in page.html for sign in _SIGNS):
        return
    specs = graph_specs(page.html)
    charts: dict[int, tuple[int, LexborNode]] = {}
    for ordinal, node in enumerate(content.css(_CHARTS)):
        if (
            len(charts) < MAX_CHARTS
            and _is_chart(node)
            and not any(above.mem_id in charts for above in ancestors(node))
        ):
            charts.setdefault(node.mem_id, (ordinal, node))
    sections = sections_of(content, _CHARTS, charts.keys())
    for key, (ordinal, node) in charts.items():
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
