"""The CSS properties of an SVG's elements, and the paints and pens that they stand for."""

from __future__ import annotations

import re
from functools import lru_cache
from xml.etree.ElementTree import Element

import cssselect2
import tinycss2
from svgelements import Length
from tinycss2.color4 import Color, parse_color

from vqaforge.charts.vector.scene import Paint, Pen

Style = dict[str, str]
DEFAULTS: Style = {
    "fill": "black", "fill-opacity": "1", "stroke": "none", "stroke-opacity": "1", "stroke-width": "1",
    "stroke-dasharray": "none", "stroke-linecap": "butt", "stroke-linejoin": "miter", "stroke-miterlimit": "4",
    "color": "black", "visibility": "visible", "opacity": "1",
    "font-size": "12", "font-family": "", "font-weight": "normal", "text-anchor": "start", "dominant-baseline": "auto",
}  # fmt: skip
_NOT_INHERITED = ("display", "clip-path", "baseline-shift")
_FONT = re.compile(r"(.*?)([\d.]+(?:px|pt|em))(?:/\S+)?\s+(.*)")


def tag_of(element: Element) -> str:
    """An element's name without its namespace. A comment has none."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


class Styles:
    """Works out each element's style from its parent's, its attributes and the file's style sheets."""

    def __init__(self, root: Element) -> None:
        self._from_sheets: dict[Element, Style] = {}
        if sheets := "".join("".join(one.itertext()) for one in root.iter() if tag_of(one) == "style"):
            matcher = _matcher(sheets)
            for wrapper in cssselect2.ElementWrapper.from_xml_root(root).iter_subtree():
                matches = (declared for *_, pseudo, declared in matcher.match(wrapper) if not pseudo)
                self._from_sheets[wrapper.etree_element] = dict(item for one in matches for item in one.items())

    def of(self, element: Element, parent: Style) -> Style:
        own = {name: value for name, value in element.items() if name in DEFAULTS or name in _NOT_INHERITED}
        own |= self._from_sheets.get(element, {}) | _declared(element.get("style", ""))
        own = {name: value.strip() for name, value in own.items() if value.strip() not in ("", "inherit")}
        if "font-size" in own:
            inherited = float(parent["font-size"])
            own["font-size"] = str(length(own["font-size"], inherited, inherited) or inherited)
        own["opacity"] = str(length(own.get("opacity", "1"), 1) * float(parent["opacity"]))
        return {name: parent[name] for name in DEFAULTS} | own


def _matcher(sheets: str) -> cssselect2.Matcher:
    matcher = cssselect2.Matcher()
    for rule in tinycss2.parse_stylesheet(sheets):
        if rule.type == "qualified-rule":
            try:
                for selector in cssselect2.compile_selector_list(rule.prelude):
                    matcher.add_selector(selector, _declared(tinycss2.serialize(rule.content)))
            except cssselect2.SelectorError:  # a browser skips the rule too
                continue
    return matcher


@lru_cache(maxsize=1024)
def _declared(css: str) -> Style:
    parsed = tinycss2.parse_blocks_contents(css)
    style = {one.lower_name: tinycss2.serialize(one.value).strip() for one in parsed if one.type == "declaration"}
    if font := _FONT.fullmatch(style.get("font", "")):
        style = dict(zip(("font-weight", "font-size", "font-family"), font.groups(), strict=True)) | style
    return style


@lru_cache(maxsize=4096)
def length(text: str, whole: float = 0.0, em: float = 12.0) -> float:
    """A length in the file's units, where `whole` is 100%. Of a list it is the first."""
    first = next(iter(text.replace(",", " ").split()), "0")
    return float(Length(first).value(ppi=96, relative_length=whole, font_size=em, font_height=em / 2))


def paint_of(style: Style, part: str) -> Paint | None:
    """The paint of an element's `fill` or `stroke`, or None if that does not show."""
    css = style["color"] if style[part].lower() == "currentcolor" else style[part]
    opacity = min(1.0, length(style[f"{part}-opacity"], 1)) * float(style["opacity"])
    if style["visibility"] != "visible" or opacity < 0.02:
        return None
    return Paint((0, 0, 0), opacity, css) if css.startswith("url") else _plain(css, opacity)


@lru_cache(maxsize=1024)
def _plain(css: str, opacity: float) -> Paint | None:
    parsed = parse_color(css)
    if not isinstance(parsed, Color) or parsed.space not in ("srgb", "hsl") or parsed.alpha < 0.02:
        return None
    red, green, blue = (round(255 * min(max(value or 0, 0), 1)) for value in parsed.to("srgb").coordinates)
    return Paint((red, green, blue), round(opacity * parsed.alpha, 2))


def pen_of(style: Style, scale: float) -> Pen | None:
    paint, width = paint_of(style, "stroke"), length(style["stroke-width"]) * scale
    if paint is None or width <= 0:
        return None
    dashes = tuple(round(float(dash) * scale, 4) for dash in re.findall(r"\d*\.?\d+", style["stroke-dasharray"]))
    cap, join = (re.sub(r"[^a-z]", "", style[f"stroke-line{part}"]) for part in ("cap", "join"))
    return Pen(paint, round(width, 3), dashes if any(dashes) else (), cap, join, length(style["stroke-miterlimit"]))
