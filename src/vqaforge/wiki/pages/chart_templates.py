"""Pies and bars that templates draw with CSS, and print their numbers beside."""

from __future__ import annotations

import re

from selectolax.lexbor import LexborNode

from vqaforge.tables.markup import seen_text
from vqaforge.tables.plot import Plot
from vqaforge.wiki.pages.legends import caption_of, legend_of

# `Tarn (56%)`, `Tarn: 56 %`, `Tarn: 700 (70.0%)`
_SLICE = re.compile(r"(.*?)(?::\s*\d[\d.,\s]*(?=\())?[\s:(–-]*(?<![\d.,<>~])(\d[\d.,]*\s?%)\)?\.?")
_INEXACT = re.compile(r"(?:\d\s?%?\s*(?:[-–—±]|to)|[<>≤≥~≈]|\b(?:c|ca|about|over|under|than)\b\.?)\s*$")  # 85–90%, < 1%
_LONGEST_SLICE = 200
_SLACK = 5  # pixels by which a label starts after its group of bars
_CAPTIONS = ".smooth-pie-caption, .thumbcaption"


def read_pie(node: LexborNode) -> Plot | None:
    """Read the shares in a pie template's legend, if every slice has one."""
    slices = [_SLICE.fullmatch(entry.text[:_LONGEST_SLICE]) for entry in legend_of(node)]
    exact = [match for match in slices if match and match[1] and not _INEXACT.search(match.string[: match.start(2)])]
    if not exact or len(exact) < len(slices):
        return None
    caption = next(filter(None, map(caption_of, reversed(node.css(_CAPTIONS)))), None)
    title = caption and re.split(r"(?<=[a-z)0-9]{3})\.(?:\s|$)", caption)[0]
    return Plot("pie", title, "", "", [match[1] for match in exact], [("", [match[2] for match in exact])])


def read_bar_box(node: LexborNode) -> Plot | None:
    """Read a bar template whose rows each hold a label, a bar and the bar's value."""
    title, key_name, names = None, "", ["", ""]
    categories: list[str] = []
    values: list[list[str]] = []
    for row in node.css("tr"):
        cells = [cell for cell in row.iter() if cell.tag in ("td", "th")]
        bar = next((at for at, cell in enumerate(cells) if cell.css_first('div[style*="width"]')), None)
        texts = list(map(seen_text, cells))
        if bar and bar < len(cells) - 1:
            categories.append(" ".join(filter(None, texts[:bar])))
            values.append(texts[bar + 1 :])
        elif categories:
            continue
        elif len(cells) == 1:
            title = title or texts[0]
        elif cells:
            key_name, names = texts[0], texts[-2:] if len(cells) > 4 else [texts[-1], ""]
    if not all(categories) or len(set(map(len, values))) != 1:
        return None
    series = list(zip(names if len(values[0]) > 1 else ["".join(names)], zip(*values, strict=True), strict=False))
    return Plot("bar", title, key_name, "", categories, series)


def read_bar_chart(node: LexborNode) -> Plot | None:
    """Read vertical bars, each with its series and value as a tooltip, over labels placed by the pixel."""
    labels = [
        (left, seen_text(label))
        for label in node.css('div[style*="text-align:center"][style*="absolute"]')
        if (left := _left(label)) is not None
    ]
    series: dict[str, dict[int, str]] = {}
    for bar in node.css('div[title][style*="absolute"]'):
        name, _, value = (bar.attrs.get("title") or "").rpartition(": ")
        left = _left(bar)
        at = sum(start <= left + _SLACK for start, _ in labels) - 1 if left is not None else -1
        if at < 0 or at in series.setdefault(name, {}):
            return None
        series[name][at] = value.strip()
    columns = [(name, [values.get(at, "") for at in range(len(labels))]) for name, values in series.items()]
    texts = [text for _, text in labels]
    return Plot("bar", None, "", "", texts, columns) if all(texts) else None


def _left(node: LexborNode) -> float | None:
    match = re.search(r"(?<![-\w])left:\s*(-?[0-9]{1,6}(?:\.[0-9]+)?)px", node.attrs.get("style") or "")
    return float(match[1]) if match else None
