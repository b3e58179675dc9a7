"""The order in which a person reads lines: a paragraph at a time, down columns, and along a table's rows."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from vqaforge.core.geometry import Box
from vqaforge.ocr.text import Word

Line = list[Word]

# These are in heights of a line.
_WORD_GAP = 0.6
_LINE_GAP = 0.7
_SLACK = 0.2  # by which boxes may overlap and still be apart

_LIKE_SIZE = 1.6


class _Block(NamedTuple):
    lines: list[Line]
    box: Box


def numbered(lines: Iterable[Line]) -> tuple[Word, ...]:
    return tuple(
        word.model_copy(update={"line": number}) for number, line in enumerate(filter(None, lines)) for word in line
    )


def in_reading_order(pieces: Iterable[Line]) -> list[Line]:
    """Join pieces of lines, given in any order, and sort the lines. A sentence in several sizes may be misordered."""
    pieces = sorted(filter(None, pieces), key=_box)
    lines = [[word for piece in chain for word in piece] for chain in _chains(pieces, _beside(pieces))]
    lines.sort(key=lambda line: _box(line)[1])
    waiting = [[_block(chain) for chain in _chains(lines, _beneath(lines))]]
    ordered: list[Line] = []
    while waiting:
        if len(blocks := waiting.pop()) > 1:
            waiting += reversed(_divide(blocks))
        elif blocks:
            ordered += blocks[0].lines
    return ordered


def _box(words: Sequence[Word]) -> Box:
    lefts, tops, rights, bottoms = zip(*(word.box for word in words), strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def _height(line: Line) -> float:
    return max(1, sorted(word.box[3] - word.box[1] for word in line)[len(line) * 3 // 4])


def _is_figure(line: Line) -> bool:
    text = "".join(word.text for word in line)
    return sum(map(str.isdigit, text)) > sum(map(str.isalpha, text))


def _is_sideways(line: Line) -> bool:
    left, top, right, bottom = _box(line)
    return bottom - top > 1.5 * (right - left) and sum(len(word.text) for word in line) > 2


def _block(lines: list[Line]) -> _Block:
    left, top, right, bottom = _box([word for line in lines for word in line])
    slack = int(_SLACK * min(*map(_height, lines), right - left))
    return _Block(lines, (left + slack, top + slack, right - slack, bottom - slack))


def _chains(lines: list[Line], links: Iterable[tuple[float, int, int]]) -> list[list[Line]]:
    """Chain lines by their links, each a distance and two indexes. Where links compete for a line, the shorter wins."""
    after: dict[int, int] = {}
    led_to = set()
    for _, first, second in sorted(links):
        if first not in after and second not in led_to:
            after[first] = second
            led_to.add(second)
    chains = [[at] for at in range(len(lines)) if at not in led_to]
    for chain in chains:
        while chain[-1] in after:
            chain.append(after[chain[-1]])
    return [[lines[at] for at in chain] for chain in chains]


def _beside(pieces: list[Line]) -> Iterator[tuple[float, int, int]]:
    """Link the pieces of one line, which are at most a wide space apart. Figures side by side stay apart."""
    left, top, _, bottom = np.array([piece[0].box for piece in pieces]).reshape(-1, 4).T
    upright, figure = (np.array([test(piece) for piece in pieces], bool) for test in (_is_sideways, _is_figure))
    upright = ~upright
    for at in np.flatnonzero(upright).tolist():
        _, above, end, below = pieces[at][-1].box
        low, high = np.minimum(bottom - top, below - above), np.maximum(bottom - top, below - above)
        level = (np.minimum(bottom, below) - np.maximum(top, above) > 0.7 * low) & (high < _LIKE_SIZE * low)
        near = upright & level & (abs(left - end) < _WORD_GAP * low) & ~(figure & figure[at])
        yield from ((left[to] - end, at, to) for to in np.flatnonzero(near).tolist() if to > at)


def _beneath(lines: list[Line]) -> Iterator[tuple[float, int, int]]:
    """Link the lines of each paragraph. Table rows, and a line that is over or under several, are not linked."""
    left, top, right, bottom = np.array([_box(line) for line in lines]).reshape(-1, 4).T
    height, middle = np.array([_height(line) for line in lines]), (top + bottom) / 2
    sideways, figure = (np.array([test(line) for line in lines], bool) for test in (_is_sideways, _is_figure))
    in_row = figure.copy()
    for at in np.flatnonzero(figure).tolist():
        if len(labels := np.flatnonzero((abs(middle - middle[at]) < 0.25 * height[at]) & (right <= left[at]))):
            in_row[labels[right[labels].argmax()]] = True
    links: list[tuple[float, int, int]] = []
    for at in np.flatnonzero(~sideways).tolist():
        low, high, drop = np.minimum(height, height[at]), np.maximum(height, height[at]), middle - middle[at]
        shared = np.minimum(right, right[at]) - np.maximum(left, left[at])
        near = (drop > 0.4 * high) & (drop - (low + high) / 2 < _LINE_GAP * low) & (high < _LIKE_SIZE * low)
        near &= (shared > 0.5 * np.minimum(right - left, right[at] - left[at])) & ~sideways
        below = np.flatnonzero(near & (drop < drop[near].min(initial=np.inf) + 0.5 * low)).tolist()
        links += [(drop[to], at, to) for to in below]
    forks, joins = (np.bincount([link[end] for link in links], minlength=len(lines)) > 1 for end in (1, 2))
    return ((drop, a, b) for drop, a, b in links if b > a and not (forks[a] or joins[b] or (in_row[a] and in_row[b])))


def _bands(blocks: list[_Block], axis: int) -> tuple[list[list[_Block]], list[int]]:
    """The columns (axis 0) or rows (axis 1) that clear space divides blocks into, and the spaces between them."""
    blocks = sorted(blocks, key=lambda block: block.box[axis])
    bands, gaps, reach = [blocks[:1]], [], blocks[0].box[axis + 2]
    for block in blocks[1:]:
        if block.box[axis] > reach:
            bands.append([])
            gaps.append(block.box[axis] - reach)
        bands[-1].append(block)
        reach = max(reach, block.box[axis + 2])
    return bands, gaps


def _divide(blocks: list[_Block]) -> list[list[_Block]]:
    """Cut a table into its rows, and anything else at its widest clear spaces. With none, the top block goes first."""
    (columns, across), (rows, down) = _bands(blocks, 0), _bands(blocks, 1)
    if not across and not down:
        return [rows[0][:1], rows[0][1:]]
    tabular = [len(row) > 1 and any(len(one.lines) == 1 and _is_figure(one.lines[0]) for one in row) for row in rows]
    if across and sum(tabular) >= max(3, 0.6 * len(rows)):
        return rows
    bands, gaps = (columns, across) if max(across, default=0) > max(down, default=0) else (rows, down)
    wide = 0.8 * max(gaps)
    cuts = [0, *(at for at, gap in enumerate(gaps, 1) if gap >= wide), len(bands)]
    return [[block for band in bands[start:stop] for block in band] for start, stop in pairwise(cuts)]
