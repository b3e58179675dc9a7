"""Graphs of the retired Graph extension: a Vega specification, or the template call that made one."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any

from selectolax.lexbor import LexborNode

from vqaforge.core.json_fields import field, parse_json
from vqaforge.core.table import Form
from vqaforge.tables.plot import Plot

_VEGA_FORMS: dict[str, Form] = {"line": "line", "area": "line", "rect": "bar", "arc": "pie", "pie": "pie"}
_LAYOUT_ONLY = {"pie", "stack", "facet", "sort"}  # any other transform draws something else than the values


def graph_specs(html: str) -> dict[str, Any]:
    """The specifications that a page hands to its scripts, by graph."""
    if not (start := re.search(r'"wgGraphSpecs"\s*:\s*(?=\{)', html)):
        return {}
    try:
        return dict(json.JSONDecoder().raw_decode(html, start.end())[0])
    except (ValueError, RecursionError):
        return {}


def read_graph(node: LexborNode, specs: dict[str, Any]) -> Plot | None:
    """Read a graph of the retired Graph extension, from its Vega specification or the template call that made it."""
    source = parse_json(node.attrs.get("data-mw") or "")
    spec = specs.get(node.attrs.get("data-graph-id") or "") or parse_json(field(source, str, "body", "extsrc") or "")
    if isinstance(spec, dict):
        return _from_spec(spec)
    calls = (field(part, dict, "template", "params") for part in field(source, list, "parts") or ())
    parameters: dict[str, Any] = next(filter(None, calls), {})
    return _from_call({name.strip(): (field(value, str, "wt") or "").strip() for name, value in parameters.items()})


def _from_spec(spec: dict[str, Any]) -> Plot | None:
    sets = [one for one in field(spec, list, "data") or () if field(one, list, "values")]
    marks = field(spec, list, "marks") or []
    marks = marks + [inner for mark in marks for inner in field(mark, list, "marks") or ()]
    form = next((_VEGA_FORMS[kind] for mark in marks if (kind := field(mark, str, "type")) in _VEGA_FORMS), None)
    if not sets or form is None:
        return None
    steps = (step for holder in (sets[0], *(field(mark, dict, "from") for mark in marks)) for step in _steps(holder))
    if not set(steps) <= _LAYOUT_ONLY:
        return None
    scales = {field(one, str, "name"): field(one, str, "domain", "field") for one in field(spec, list, "scales") or ()}
    titles = {field(axis, str, "type"): field(axis, str, "title") for axis in field(spec, list, "axes") or ()}
    rows = [row for row in sets[0]["values"] if isinstance(row, dict)]
    # A stacked graph scales its values by their sums, which are no field of the rows.
    x, y = (name if rows and (name := scales.get(axis)) in rows[0] else axis for axis in "xy")
    points = ((_series_name(row.get("series")), row.get(x), row.get(y)) for row in rows)
    return Plot.of_points(form, None, (titles.get("x") or "", titles.get("y") or ""), points)


def _steps(holder: object) -> Iterator[str | None]:
    return (field(step, str, "type") for step in field(holder, list, "transform") or ())


def _series_name(name: object) -> object:
    """The template calls a series without a title `y`."""
    return None if name == "y" else name


def _from_call(parameters: dict[str, str]) -> Plot | None:
    form = _VEGA_FORMS.get(parameters.get("type", "line").removeprefix("stacked"))
    names = sorted(filter(re.compile("y[0-9]{0,3}").fullmatch, parameters), key=lambda name: int(name[1:] or 0))
    if form is None or any(
        "{{" in parameters[name] or "<" in parameters[name] for name in {"x", *names} & {*parameters}
    ):
        return None
    categories = parameters.get("x", "").rstrip(", \n").split(",")
    points = (
        (parameters.get(f"{name}Title") or _series_name(name if len(names) > 1 else "y"), x, y)
        for name in names
        for x, y in zip(categories, parameters[name].split(","), strict=False)
    )
    return Plot.of_points(form, None, (parameters.get("xAxisTitle", ""), parameters.get("yAxisTitle", "")), points)
