"""What an element shows, as paragraphs made of runs of text that each have one look."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Any, NamedTuple

import tinycss2
from selectolax.lexbor import LexborNode

from vqaforge.imaging.colours import RGB, read_colour
from vqaforge.imaging.fonts import without_invisibles
from vqaforge.imaging.typeset import END, MIDDLE, START, visible

SWATCH = "■"  # stands for a blank on a colour, as in a legend
_BLOCKS = frozenset({"br", "hr", "p", "div", "ul", "ol", "li", "dl", "dt", "dd", "table", "caption", "tr"})
_LOOKS: dict[str, dict[str, Any]] = {
    **{tag: {"bold": True} for tag in ("b", "strong", "th", "dt", "h1", "caption")},
    **{tag: {"italic": True} for tag in ("i", "em")},
    **{tag: {"struck": True} for tag in ("s", "del", "strike")},
    "u": {"underlined": True},
    "small": {"small": True},
    "sup": {"shift": 1},
    "sub": {"shift": -1},
}
_ALIGNMENTS = {"left": START, "center": MIDDLE, "right": END}
_WEIGHTS = {"bold": True, "bolder": True, "normal": False, "lighter": False} | {f"{n}00": n > 5 for n in range(1, 10)}
_BARE_HEX = re.compile(r"[0-9a-fA-F]{6}")
_SPACES = re.compile(r"\s+")
_DEEPEST = 40  # below that, only the text is shown


class Look(NamedTuple):
    bold: bool = False
    italic: bool = False
    struck: bool = False
    underlined: bool = False
    small: bool = False
    shift: int = 0  # 1 if raised, -1 if lowered
    colour: RGB | None = None
    fill: RGB | None = None
    align: float | None = None  # from the left, whichever way the page runs


Run = tuple[str, Look]
Paragraph = tuple[Run, ...]


def look_of(node: LexborNode, inherited: Look) -> Look:
    return _look(node.tag or "", tuple(node.attributes.items()), inherited)


def paragraphs_of(node: LexborNode, look: Look) -> tuple[Paragraph, ...]:
    """Read an element that has this look. Each item of a list and each row of an inner table is a paragraph."""
    if (child := node.first_child) is None or (child.next is None and child.is_text_node):
        text = visible(node.text())
        return (((text, look),),) if text else ()
    lines: list[list[Run]] = [[]]
    _read(node, look, lines, 0)
    return tuple(filter(None, map(_tidied, lines)))


def _read(node: LexborNode, look: Look, lines: list[list[Run]], depth: int, marker: str = "") -> None:
    if marker and node.text().strip():
        lines[-1].append((marker, look))
    items = 0
    for child in node.iter(include_text=True):
        tag = child.tag
        if child.is_text_node or depth > _DEEPEST:
            lines[-1].append((child.text(), look))
            continue
        own = look_of(child, look)
        # An item's marker stays with its first words, even if a block holds them.
        if tag in _BLOCKS and not (marker and "".join(text for text, _ in lines[-1]).strip() == marker.strip()):
            lines.append([])
        if tag in ("td", "th") and child.text().strip() and any(text.strip() for text, _ in lines[-1]):
            lines[-1].append((" | ", look))
        if own.fill != look.fill and not child.text().strip() and "\xa0" in child.text():
            lines[-1].append((SWATCH, look._replace(colour=own.fill)))
        else:
            items += tag == "li"
            _read(child, own, lines, depth + 1, "" if tag != "li" else f"{items}. " if node.tag == "ol" else "• ")
        if tag in _BLOCKS:
            lines.append([])


def _tidied(line: list[Run]) -> Paragraph:
    """Collapse white space as a browser does, and join neighbours that look the same."""
    runs: list[Run] = []
    for raw, look in line:
        text = _SPACES.sub(" ", without_invisibles(raw))
        if not runs or runs[-1][0].endswith(" "):
            text = text.lstrip()
        if runs and runs[-1][1] == look:
            runs[-1] = runs[-1][0] + text, look
        elif text:
            runs.append((text, look))
    return trimmed(runs)


def trimmed(runs: list[Run]) -> Paragraph:
    """The runs without the space at their end."""
    if not runs or not runs[-1][0].endswith(" "):
        return tuple(runs)
    text, look = runs[-1]
    return (*runs[:-1], (text[:-1], look)) if text[:-1] else tuple(runs[:-1])


@lru_cache(maxsize=4096)
def _look(tag: str, attributes: tuple[tuple[str, str | None], ...], inherited: Look) -> Look:
    stated = {name: (value or "").strip().lower() for name, value in attributes}
    # The old attributes go first, since a style overrules them. Browsers take their colours without the `#`.
    old = {"background": stated.get("bgcolor"), "color": stated.get("color"), "text-align": stated.get("align")}
    declared = [(name, "#" * bool(_BARE_HEX.fullmatch(value)) + value) for name, value in old.items() if value]
    for one in tinycss2.parse_declaration_list(stated.get("style", "")):
        if one.type == "declaration":
            declared.append((one.lower_name, tinycss2.serialize(one.value).strip()))
    look = inherited._replace(**_LOOKS.get(tag, {}))
    for name, value in declared:
        look = _with_property(look, name, value)
    return look


def _with_property(look: Look, name: str, value: str) -> Look:
    match name:
        case "background" | "background-color":
            colours = (read_colour(part, clear=None) for part in (value, *value.split()))
            return look._replace(fill=next(filter(None, colours), look.fill))
        case "color":
            return look._replace(colour=read_colour(value, clear=None) or look.colour)
        case "font-weight":
            return look._replace(bold=_WEIGHTS.get(value, look.bold))
        case "font-style":
            return look._replace(italic=value in ("italic", "oblique"))
        case "text-decoration" | "text-decoration-line":
            struck, underlined = "line-through" in value, value == "underline"
            return look._replace(struck=look.struck or struck, underlined=look.underlined or underlined)
        case "text-align":
            return look._replace(align=_ALIGNMENTS.get(value, look.align))
    return look
