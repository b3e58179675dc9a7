"""Captions, and the colour legends that a page sets in HTML beside a picture."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from vqaforge.pages.markup import copy_of, mark_layout, one_line, remove_unseen, text_of

MAX_ENTRIES = 60
_FILL = re.compile(r"background(?:-color)?\s*:\s*(#[0-9a-f]{3,8}\b|rgba?\([\d\s.,%]+\)|[a-z]+\b(?![(-]))", re.I)
_STROKE = re.compile(
    r"border-(?:top|bottom)\s*:[^;]*?(#[0-9a-f]{3,8}\b|\b(?!solid|dashed|dotted|none)[a-z]{3,}\b)", re.I
)
_INK = re.compile(r"(?<![-\w])color\s*:\s*(#[0-9a-f]{3,8}\b|rgba?\([\d\s.,%]+\)|[a-z]+)", re.I)
_BLOCKS = "■█●▇▉◼⬛▬"
_NO_COLOUR = {"transparent", "none", "inherit", "initial"}
_LINE_ENDS = {"br", "div", "p", "li", "ul", "ol", "dl", "table"}


class Entry(NamedTuple):
    """One line of a legend."""

    colour: str  # as CSS writes it
    text: str


def legend_of(node: LexborNode) -> tuple[Entry, ...]:
    """Each patch of colour below the node that words follow."""
    return _take_legend(copy_of(node))


def caption_of(node: LexborNode) -> str | None:
    """The node's words on one line, without its legend."""
    _take_legend(copy := copy_of(node))
    return one_line(text_of(copy)) or None


def ancestors(node: LexborNode) -> Iterator[LexborNode]:
    """From its parent up to the body."""
    while (parent := node.parent) is not None and parent.tag not in ("body", "html"):
        yield (node := parent)


def _take_legend(root: LexborNode) -> tuple[Entry, ...]:
    patches = {node.mem_id: (node, colour) for node in root.css("span, td, font") if (colour := _colour(node))}
    for node, _ in patches.values():  # some hide their own text, and would be removed with what is unseen
        node.attrs["style"] = ""
    remove_unseen(root)
    mark_layout(root)
    entries = []
    for patch, colour in patches.values():
        words, after = [], patch.next
        while after is not None and after.mem_id not in patches and after.tag not in _LINE_ENDS:
            words.append(after)
            after = after.next
        if text := " ".join("".join(word.text() for word in words).replace("\ue000", " ").split()).strip(" ,;:=–-"):
            entries.append(Entry(colour, text))
            for done in (patch, *words):
                done.decompose(recursive=False)
    return tuple(entries[:MAX_ENTRIES])


def _colour(node: LexborNode) -> str | None:
    attributes = node.attributes
    style, text = attributes.get("style") or "", node.text().strip()
    if len(text) > 2 or node.css_first("img"):
        return None
    if text and not text.strip(_BLOCKS):
        colour = match[1] if (match := _INK.search(style)) else attributes.get("color")
    elif text and "legend" not in (attributes.get("class") or ""):
        return None
    else:
        colour = match[1] if (match := _FILL.search(style) or _STROKE.search(style)) else attributes.get("bgcolor")
    return colour.lower() if colour and colour.lower() not in _NO_COLOUR else None
