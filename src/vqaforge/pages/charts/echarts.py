"""`<wiki-chart>`, of the Chart extension, which holds options for Apache ECharts."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from selectolax.lexbor import LexborNode

from vqaforge.loose import field, parse_json
from vqaforge.pages.charts.plot import Plot
from vqaforge.pages.table import Form

_FORMS: dict[str, Form] = {"line": "line", "bar": "bar", "pie": "pie"}


def read_wiki_chart(node: LexborNode) -> Plot | None:
    """The series of a line, area, bar or pie chart."""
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
