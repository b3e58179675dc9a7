"""Finding room for the values that are printed along lines."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from vqaforge.charts.drawing.scene import Crowded
from vqaforge.core.geometry import Point, Rect
from vqaforge.imaging.typeset import END, MIDDLE, START, Block, PlacedText

# Each spot is an offset from the point and the label's alignment on it: centred first, then to one side.
_Spot = tuple[float, float, float, float]
_ABOVE: list[_Spot] = [(0, -12, MIDDLE, END), (0, -16, MIDDLE, END)]
_BELOW: list[_Spot] = [(0, 12, MIDDLE, START), (0, 16, MIDDLE, START)]
_ASIDE: list[_Spot] = [
    spot
    for dx in (-6, 0, 4)
    for spot in ((-dx, -12, END, END), (dx, -12, START, END), (dx, 12, START, START), (-dx, 12, END, START))
]
_MARKER_CLEARANCE = 8
_NEARER_BY = 4  # how much nearer a label must be to its own point than to any other


def place_values(
    lines: Sequence[Sequence[Point]], values: Sequence[Sequence[Block]], colours: Sequence[str], plot: Rect
) -> list[PlacedText]:
    """Give each value the first spot that is free of lines, markers and other values."""
    segments = [segment for line in lines for segment in pairwise(line)]
    points = [point for line in lines for point in line]
    inside = plot.grown(-2)
    placed: list[PlacedText] = []
    for number, (line, blocks, colour) in enumerate(zip(lines, values, colours, strict=True)):
        for index, ((x, y), block) in enumerate(zip(line, blocks, strict=True)):
            own = number * len(line) + index
            others = points[:own] + points[own + 1 :]
            for dx, dy, across, down in _spots(lines, number, index):
                box = block.box((x + dx, y + dy), across, down)
                reach, halo, gap = box.distance((x, y)), box.grown(4), box.grown(5)
                if (
                    inside.contains(box)
                    and reach >= _MARKER_CLEARANCE
                    and not any(halo.crossed_by(a, b) for a, b in segments)
                    and not any(gap.overlaps(text.box) for text in placed)
                    and all(box.distance(point) >= reach + _NEARER_BY for point in others)
                ):
                    placed.append(block.at((x + dx, y + dy), across, down, "value", colour))
                    break
            else:
                raise Crowded(f"the value {block.content!r} has no free spot by its point")
    return placed


def _spots(lines: Sequence[Sequence[Point]], number: int, index: int) -> list[_Spot]:
    """List the spots for a value's label: first those away from the other lines, or outside a lone line's dip."""
    y = lines[number][index][1]
    if len(lines) > 1:
        below = y > sum(line[index][1] for line in lines) / len(lines)
    else:
        around = lines[0][max(index - 1, 0) : index + 2]
        below = all(y >= other for _, other in around) and any(y > other + 12 for _, other in around)
    return (_BELOW + _ABOVE if below else _ABOVE + _BELOW) + _ASIDE
