"""How questions begin: a ring for each of the first four words."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

from vqaforge.report.markup import Html, clip, h, percent

RINGS = 4
_HOLE, _RING = 34, 66
_LEAST_DRAWN = 0.004  # of the circle
_LETTER, _COLOURS = 12, 8


def sunburst(questions: Sequence[Sequence[str]]) -> Html:
    """Each question is given as its words. Rare openings are left blank."""
    reach = _HOLE + RINGS * _RING + 2
    parts = _sectors(questions, (), 0.0, len(questions), None)
    box = f"{-reach} {-reach} {2 * reach} {2 * reach}"
    return h("svg.sunburst", parts, viewBox=box, role="img", aria_label="The first four words of the questions")


def _sectors(
    questions: Sequence[Sequence[str]], before: tuple[str, ...], start: float, total: int, colour: int | None
) -> Iterator[Html]:
    groups: defaultdict[str, list[Sequence[str]]] = defaultdict(list)
    for words in questions:
        if (ring := len(before)) < min(RINGS, len(words)):
            groups[words[ring]].append(words)
    for at, (word, own) in enumerate(sorted(groups.items(), key=lambda one: (-len(one[1]), one[0]))):
        if (share := len(own) / total) < _LEAST_DRAWN:
            return
        opening, hue = (*before, word), at % _COLOURS if colour is None else colour
        inner = _HOLE + len(before) * _RING
        tip = h("title", f"{clip(' '.join(opening), 120)}: {len(own):,} ({percent(share)})")
        sector = h(f"path.c{hue}.ring{len(before)}", d=_outline(inner, start, start + share))
        yield h("g", tip, sector, _label(word, inner + _RING / 2, start, share))
        yield from _sectors(own, opening, start, total, hue)
        start += share


def _outline(inner: float, start: float, end: float) -> str:
    """Each edge in two arcs, since one cannot close a circle."""

    def point(radius: float, turn: float) -> str:
        return f"{radius * math.sin(math.tau * turn):.1f} {-radius * math.cos(math.tau * turn):.1f}"

    outer, middle = inner + _RING, (start + end) / 2
    out = "".join(f"A{outer} {outer} 0 0 1 {point(outer, turn)}" for turn in (middle, end))
    back = "".join(f"A{inner} {inner} 0 0 0 {point(inner, turn)}" for turn in (middle, start))
    return f"M{point(outer, start)}{out}L{point(inner, end)}{back}Z"


def _label(word: str, radius: float, start: float, share: float) -> Html | None:
    if math.tau * radius * share < _LETTER:
        return None
    angle = 360 * (start + share / 2) - 90
    place = f"rotate({angle:.1f}) translate({radius})" + " rotate(180)" * (angle > 90)
    shown = clip(word, 11)
    squeezed = {"textLength": _RING - 6, "lengthAdjust": "spacingAndGlyphs"} if len(shown) > 8 else {}
    return h("text", shown, transform=place, **squeezed)
