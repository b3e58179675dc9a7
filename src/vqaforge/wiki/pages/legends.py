"""Captions, and the colour legends that a page sets in HTML beside a picture."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from vqaforge.tables.markup import BREAK, copy_of, mark_layout, one_line, remove_unseen, text_of

MAX_ENTRIES = 60
_COLOUR = (
    r"#[0-9a-f]{3,8}\b|(?:rgb|hsl)a?\([\w\s.,%/]+\)|\b(?!solid|dashed|dotted|double|thick|thin)[a-z]{3,}\b(?![(-])"
)
_FILL = re.compile(rf"background(?:-color|-image)?\s*:\s*({_COLOUR}|[a-z-]*gradient)", re.IGNORECASE)
_STROKE = re.compile(rf"border-(?:top|bottom)\s*:[^;]*?({_COLOUR})", re.IGNORECASE)
_INK = re.compile(rf"(?<![-\w])color\s*:\s*({_COLOUR})", re.IGNORECASE)
_ENTRY = "\ue001"  # stands for an entry in the text around it
_LONGEST_HEADING = 60
_BLOCKS = "■█●▇▉◼⬛▬"
_NO_COLOUR = {"transparent", "none", "inherit", "initial"}
_LINE_ENDS = {"br", "div", "p", "li", "ul", "ol", "dl", "table"}


class LegendEntry(NamedTuple):
    colour: str  # as CSS writes it, or `pattern`
    text: str


def legend_of(node: LexborNode) -> tuple[LegendEntry, ...]:
    """Read the legend within a node: each patch of colour, with the words that follow it."""
    return _split(copy_of(node))[1]


def caption_of(node: LexborNode) -> str | None:
    return one_line(_split(copy_of(node))[0]) or None


def ancestors(node: LexborNode) -> Iterator[LexborNode]:
    """Yield the elements above a node, from its parent up to the body."""
    while (parent := node.parent) is not None and parent.tag not in ("body", "html"):
        yield (node := parent)


def _split(root: LexborNode) -> tuple[str, tuple[LegendEntry, ...]]:
    """Split a node's text into its other words and its legend. An entry in a group begins with the group's heading."""
    entries = _take_entries(root)
    *leads, rest = text_of(root).split(_ENTRY)
    between = [bool(lead.strip(" \n,;·")) for lead in leads[1:]]
    # Words after every entry are another column of the legend, not headings.
    if len(leads) != len(entries) or not any(between) or all(between):
        return " ".join([*leads, rest]), tuple(entries[:MAX_ENTRIES])
    words, grouped, heading = [], [], ""
    for lead, entry in zip(leads, entries, strict=True):
        before, _, last = lead.strip(" \n,;·").rpartition("\n")
        if last:
            heading = last.rstrip(": ") if len(last) <= _LONGEST_HEADING else ""
            words += [before] if heading else [before, last]
        grouped.append(LegendEntry(entry.colour, f"{heading}: {entry.text}" if heading else entry.text))
    return " ".join([*words, rest]), tuple(grouped[:MAX_ENTRIES])


def _take_entries(root: LexborNode) -> list[LegendEntry]:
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
        text = " ".join("".join(word.text() for word in words).replace(BREAK, " ").split())
        text = re.sub(r"^(?:[:=]|[–—-] )", "", text).strip(" ,;:")  # a dash before a digit is a minus
        if text:
            entries.append(LegendEntry(colour, text))
            patch.insert_before(_ENTRY)
            for done in (patch, *words):
                done.decompose(recursive=False)
    return entries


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
    colour = "pattern" if colour and "gradient" in colour else colour
    return colour.lower() if colour and colour.lower() not in _NO_COLOUR else None
