"""The label that an SVG's `text` element prints."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import atan2, degrees, hypot
from xml.etree.ElementTree import Element

import numpy as np
from svgelements import Matrix

from vqaforge.charts.vector.outlines import moved
from vqaforge.charts.vector.scene import Label, joined, line_of_text
from vqaforge.charts.vector.styles import Style, Styles, length, paint_of, tag_of
from vqaforge.imaging.fonts import SANS
from vqaforge.imaging.glyphs import measure

RAISED = str.maketrans("0123456789-−+", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻⁺")
_ANCHORS = {"middle": 0.5, "end": 1.0}
_DROPS = {"middle": 0.3, "central": 0.35, "hanging": 0.75, "text-before-edge": 0.9}  # of the baseline, in type sizes
_NARROWER = 0.88  # Arial and its like, against DejaVu Sans
_DOUBT = 0.12  # of an estimated length


@dataclass
class _Line:
    x: float
    y: float
    style: Style
    text: str = ""


def label_of(element: Element, style: Style, styles: Styles, matrix: Matrix) -> Label | None:
    lines: list[_Line] = []
    x = y = 0.0
    for opened, own, text in _pieces(element, style, styles):
        size = float(own["font-size"])
        if opened is not None:
            x = length(opened.get("x", str(x))) + length(opened.get("dx", "0"), em=size)
            y = length(opened.get("y", str(y))) + length(opened.get("dy", "0"), em=size)
        if not (paint_of(own, "fill") or paint_of(own, "stroke")) or not (text.strip() or (lines and text)):
            continue
        if not lines or (text.strip() and abs(y - lines[-1].y) > 0.8 * float(lines[-1].style["font-size"])):
            lines.append(_Line(x, y, own))
        raised = own.get("baseline-shift") == "super" or y < lines[-1].y - 0.2 * size
        lines[-1].text += text.translate(RAISED) if raised else text
    stated = length(element.get("textLength", "0")) if len(lines) == 1 else 0
    return joined([_label(line, stated, matrix) for line in lines]) if lines else None


def _pieces(element: Element, style: Style, styles: Styles) -> Iterator[tuple[Element | None, Style, str]]:
    """Each run of characters with its style, and the element that opens just before it, if one does."""
    yield element, style, element.text or ""
    for child in element:
        if tag_of(child) in ("tspan", "a") and (own := styles.of(child, style)).get("display") != "none":
            yield from _pieces(child, own, styles)
        yield None, style, child.tail or ""


def _label(line: _Line, stated_length: float, matrix: Matrix) -> Label:
    style, text = line.style, " ".join(line.text.replace("\u200b", "").split())
    size, anchor = float(style["font-size"]), _ANCHORS.get(style["text-anchor"], 0.0)
    wide = re.match(r"\W*(DejaVu|Verdana|Bitstream)", style["font-family"])
    bold = re.search(r"bold|[6-9]00", style["font-weight"])
    estimate = measure(text[:500], SANS.font(100)) / 100 * size * (1 if wide else _NARROWER) * (1.08 if bold else 1)
    long = stated_length or estimate
    start = np.array([line.x - anchor * long, line.y + _DROPS.get(style["dominant-baseline"], 0) * size])
    scale, angle = hypot(matrix.a, matrix.b), degrees(atan2(matrix.b, matrix.a))
    label = line_of_text(text, moved(start, matrix), long * scale, size * scale, angle)
    return replace(label, anchor=anchor, doubt=0 if stated_length else _DOUBT * long * scale)
