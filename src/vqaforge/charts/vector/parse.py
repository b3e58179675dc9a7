"""Walking an SVG's elements to find the shapes and labels that it draws."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from math import sqrt
from typing import NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np
from svgelements import Matrix, Viewbox

from vqaforge.charts.vector.glyphs import GLYPH_NAME, Glyph, GlyphRun, labels_of
from vqaforge.charts.vector.outlines import SHAPES, Outline, moved, outlines_of, placed, tidied
from vqaforge.charts.vector.scene import Label, Scene, Shape, box_of, centre, joined
from vqaforge.charts.vector.styles import DEFAULTS, Style, Styles, length, paint_of, pen_of, tag_of
from vqaforge.charts.vector.text import label_of
from vqaforge.core.errors import Rejected
from vqaforge.core.geometry import Point, Rect
from vqaforge.imaging.svg import MAX_SVG_DEPTH

MAX_ELEMENTS, MAX_SHAPES, MAX_LABELS, MAX_POINTS = 40_000, 5_000, 1_000, 1_000_000
_GROUPS = ("svg", "g", "a", "switch")


class _Context(NamedTuple):
    """What an element takes over from those around it."""

    style: Style
    matrix: Matrix
    clip: Rect
    depth: int = 0


def parse_scene(text: str, size: tuple[int, int]) -> Scene:
    """The scene of a well-formed SVG whose picture has this size. No link that leads out of the file is followed."""
    parser = ElementTree.XMLParser(target=ElementTree.TreeBuilder(insert_comments=True))
    root = ElementTree.fromstring(text.lstrip(), parser)
    page = Rect(0, 0, *size)
    try:
        matrix, stated, viewport = _fitted(root, size[0])
        walker = _Walker(Styles(root), {f"#{one.get('id')}": one for one in root.iter()}, viewport)
        walker.visit(root, _Context(DEFAULTS, matrix, page))
    except (ValueError, TypeError, IndexError, AttributeError, ArithmeticError) as error:  # svgelements raises all
        raise Rejected("broken-image", f"the SVG has a path or a length that cannot be read ({error!r})") from None
    spelled = labels_of([line for block in walker.texts for line in block if isinstance(line, GlyphRun)])
    blocks = ([spelled[line] if isinstance(line, GlyphRun) else line for line in block] for block in walker.texts)
    labels = [label for label in map(joined, blocks) if label.text and not page.distance(centre(label.box))]
    by_vega = any("role-mark" in one.get("class", "") for one in root.iter())
    return Scene(tidied(walker.shapes), labels, stated, matrix.a, by_vega)


def _fitted(root: Element, pixels: int) -> tuple[Matrix, Point, Point]:
    """The matrix from the file's units to a picture of this width, and the page's size in CSS and in those units."""
    view = Viewbox(root.get("viewBox"), root.get("preserveAspectRatio")) if root.get("viewBox") else None
    whole = (view.width, view.height) if view else (0, 0)
    width, height = length(root.get("width", "100%"), whole[0]), length(root.get("height", "100%"), whole[1])
    if not width or not height:
        raise Rejected("chart-not-tabulable", "the SVG does not state its size")
    fit = Matrix(view.transform(Viewbox(0, 0, width, height))) if view else Matrix()
    return fit * Matrix.scale(pixels / width), (width, height), whole if view else (width, height)


def _link(element: Element) -> str:
    return element.get("{http://www.w3.org/1999/xlink}href") or element.get("href", "")


def _transformed(element: Element, matrix: Matrix) -> Matrix:
    if transform := element.get("transform"):
        matrix = Matrix(transform) * matrix
    if tag_of(element) == "use":
        matrix = Matrix.translate(length(element.get("x", "0")), length(element.get("y", "0"))) * matrix
    return matrix


@dataclass
class _Walker:
    styles: Styles
    by_link: dict[str, Element]
    viewport: Point
    shapes: list[Shape] = field(default_factory=list)
    texts: list[list[Label | GlyphRun]] = field(default_factory=list)  # the lines of each label
    _outlines: dict[Element, list[Outline]] = field(default_factory=dict)
    _elements: int = 0
    _points: int = 0

    def visit(self, element: Element, outer: _Context, comment: str | None = None) -> None:
        self._count(outer.depth)
        tag, style = tag_of(element), self.styles.of(element, outer.style)
        if style.get("display") == "none":
            return
        matrix = _transformed(element, outer.matrix)
        clip = self._clipped(outer.clip, style, outer.matrix if tag == "use" else matrix)
        context = _Context(style, matrix, clip, outer.depth + 1)
        if tag in SHAPES:
            self._add_shapes(element, context)
        elif tag == "text" and (label := label_of(element, style, self.styles, matrix)):
            self.texts.append([label])
        elif tag == "use" and (target := self.by_link.get(_link(element))) is not None:
            for part in target if tag_of(target) == "symbol" else [target]:
                self.visit(part, context)
        elif tag in _GROUPS and (glyphs := self._glyphs(element, matrix)):
            if paint_of(style, "fill") and any(glyph.outlines for glyph in glyphs):
                self.texts.append([GlyphRun(glyphs, matrix, comment)])
        elif tag in _GROUPS:
            self._visit_children(element, context)

    def _visit_children(self, group: Element, context: _Context) -> None:
        first, comment = len(self.texts), None
        for child in group:
            if tag_of(child):
                self.visit(child, context, comment)
            if tag_of(child) != "defs":  # older versions of matplotlib define glyphs between a comment and its text
                comment = None if tag_of(child) else child.text
        if re.fullmatch(r"text_\d+", group.get("id", "")) and self.texts[first:]:  # matplotlib's lines of one label
            self.texts[first:] = [[line for block in self.texts[first:] for line in block]]

    def _count(self, depth: int) -> None:
        """Bound the work, since a few elements that repeat each other can stand for millions."""
        self._elements += 1
        counts = self._elements, len(self.shapes), len(self.texts), self._points, depth
        limits = MAX_ELEMENTS, MAX_SHAPES, MAX_LABELS, MAX_POINTS, MAX_SVG_DEPTH
        if any(count > limit for count, limit in zip(counts, limits, strict=True)):
            raise Rejected(
                "chart-not-tabulable", "it draws more shapes or labels than a table of its numbers could explain"
            )

    def _placed(self, element: Element, matrix: Matrix) -> list[Outline]:
        if element not in self._outlines:
            self._outlines[element] = outlines_of(element, self.viewport)
        self._points += sum(len(outline.points) for outline in self._outlines[element])
        self._count(0)
        return [placed(outline, matrix) for outline in self._outlines[element]]

    def _within(self, element: Element, matrix: Matrix) -> Iterator[Outline]:
        """The outlines of the shapes in a glyph or a clip path."""
        for part in element.iter():
            if tag_of(part) in SHAPES:
                yield from self._placed(part, _transformed(part, matrix))

    def _add_shapes(self, element: Element, context: _Context) -> None:
        fill, pen = paint_of(context.style, "fill"), pen_of(context.style, sqrt(abs(context.matrix.determinant)))
        if fill and (pattern := self._linked(fill.pattern)) is not None:  # gnuplot defines it anew for every bar
            fill = replace(fill, pattern=repr([part.attrib for part in pattern[:20]]))
        for outline in self._placed(element, context.matrix) if fill or pen else ():
            (points, closed, curved), own_pen = outline, pen
            own_fill = fill if closed or len(points) > 2 else None
            if len(points) < 3 and tag_of(element) == "rect":
                own_pen = None  # SVG draws no border around a rectangle of no height
            if len(points) > 1 and (own_fill or own_pen) and context.clip.grown(1).overlaps(box_of(points)):
                looks = own_fill, own_pen, context.clip, self._elements, float(context.style["opacity"])
                self.shapes.append(Shape(points, closed or bool(own_fill), curved, *looks))

    def _linked(self, css: str) -> Element | None:
        """The element that a value such as `url(#name)` refers to."""
        link = re.search(r"#[^)'\"]+", css)
        return self.by_link.get(link[0]) if link else None

    def _clipped(self, clip: Rect, style: Style, matrix: Matrix) -> Rect:
        path = self._linked(style.get("clip-path", ""))
        if path is None or not (outlines := list(self._within(path, matrix))):
            return clip
        own = box_of(np.concatenate([outline.points for outline in outlines]))
        return Rect(*map(max, clip[:2], own[:2]), *map(min, clip[2:], own[2:]))

    def _glyphs(self, group: Element, matrix: Matrix) -> list[Glyph]:
        """The glyphs of a group that holds nothing else."""
        uses = [child for child in group if tag_of(child) not in ("", "defs")]
        if not all(GLYPH_NAME.fullmatch(_link(use)) and _link(use) in self.by_link for use in uses):
            return []
        glyphs = []
        for use in uses:
            own = _transformed(use, matrix)
            outlines = [one.points for one in self._within(self.by_link[_link(use)], own) if len(one.points) > 2]
            glyphs.append(Glyph(_link(use), moved(np.zeros(2), own), outlines))
        return glyphs
