"""A word cloud: the commonest words along a spiral, each where it first fits."""

from __future__ import annotations

import math
from collections import Counter
from unicodedata import east_asian_width

from vqaforge.report.markup import Html, clip, h

_WIDTH, _HEIGHT, _MOST_WORDS = 560, 340, 90
_SMALLEST, _LARGEST, _COLOURS = 13, 50, 8
_SPIRAL = [(1.65 * step * 0.07 * math.cos(step / 5), step * 0.07 * math.sin(step / 5)) for step in range(3200)]
Place = tuple[float, float, float, float]  # the centre, and half of the width and of the height


def cloud(counts: Counter[str], label: str) -> Html:
    """A word's height grows with the root of its count."""
    ranked = sorted(counts.items(), key=lambda one: (-one[1], one[0]))[:_MOST_WORDS]
    low, high = math.sqrt(ranked[-1][1]), math.sqrt(ranked[0][1])
    taken: list[Place] = []
    words = []
    for at, (word, count) in enumerate(ranked):
        shown = clip(word, 24)
        weight = (math.sqrt(count) - low) / (high - low) if high > low else 0.2
        size = min(_SMALLEST + weight * (_LARGEST - _SMALLEST), 0.9 * _WIDTH / _ems(shown))
        # The width is imposed, so that words keep apart in whatever font the reader has.
        width = size * _ems(shown)
        if place := _free(width / 2 + 3, size * 0.56, taken):
            taken.append(place)
            where = {"x": round(place[0]), "y": round(place[1]), "font_size": f"{size:.1f}"}
            fit = {"textLength": round(width), "lengthAdjust": "spacingAndGlyphs"}
            words.append(h(f"text.c{at % _COLOURS}", shown, h("title", f"{shown}: {count:,}"), **where, **fit))
    box = f"{-_WIDTH // 2} {-_HEIGHT // 2} {_WIDTH} {_HEIGHT}"
    return h("svg.cloud", words, viewBox=box, role="img", aria_label=label)


def _ems(word: str) -> float:
    return sum(
        1 if east_asian_width(c) in "WF" else 0.33 if c in "fijlrt'" else 0.86 if c in "mw" else 0.57 for c in word
    )


def _free(across: float, down: float, taken: list[Place]) -> Place | None:
    for x, y in _SPIRAL:
        inside = abs(x) + across <= _WIDTH / 2 and abs(y) + down <= _HEIGHT / 2
        if inside and not any(abs(x - a) < across + w and abs(y - b) < down + d for a, b, w, d in reversed(taken)):
            return x, y, across, down
    return None
