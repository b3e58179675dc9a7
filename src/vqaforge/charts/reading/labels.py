"""A chart's OCR as labels and numbers, each with its place."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from math import hypot
from statistics import median

from vqaforge.charts.reading.reply import fold
from vqaforge.core.geometry import Rect
from vqaforge.core.numbers import read_quantity
from vqaforge.ocr.text import OcrLine

SURE = 0.9  # the confidence from which OCR may contradict a reading
_YEAR = r"(?:1[89]|20)\d\d"  # OCR runs those of a crowded axis together
_LETTERS = r"[^\W\d_]+?(?:(?<=[a-z])(?=[A-Z])|(?![^\W\d_]))"  # and drops the space before a capital
_TOKEN = re.compile(rf"{_YEAR}(?=(?:{_YEAR})+\b)|(?:(?<![\w%])[-−–][$€£]?)?\d(?:[\d.,']*\d)?(?: ?%)?|{_LETTERS}")
_POWERS = {"k": 3, "K": 3, "thousand": 3, "M": 6, "mn": 6, "million": 6, "B": 9, "bn": 9, "billion": 9, "trillion": 12}
_LETTERS_A_SLIP = 7  # OCR may get one letter in so many wrong, but no digit
_MOST_LINES, _LONGEST_RUN, _MOST_BEGUN = 6, 40, 60


@dataclass(frozen=True)
class TextSpan:
    """One token (a run of letters, or of digits), or several that belong together."""

    text: str
    box: Rect
    tokens: frozenset[tuple[int, int]]  # each token's line, and its place in the line
    confidence: float
    slant: float
    slips: float = 0.0  # as a label: letters that differ, and a half for being only part of a line
    value: float | None = None  # as a number

    def middle(self, axis: int) -> float:
        """The middle of its box along x (0) or y (1)."""
        return (self.box[axis] + self.box[axis + 2]) / 2

    def overlaps(self, box: Rect, axis: int) -> bool:
        """Whether it shares a stretch of x (0) or y (1) with the box."""
        return self.box[axis] < box[axis + 2] and box[axis] < self.box[axis + 2]

    def is_level_with(self, other: TextSpan) -> bool:
        """Whether the two share a line, or begin one below the other."""
        return self.overlaps(other.box, 1) or abs(self.box[0] - other.box[0]) < (self.box[3] - self.box[1]) / 3

    def gap(self, other: TextSpan) -> float:
        """Return the distance between two spans' edges, plus a tenth of that between their middles."""
        clear = (max(0, self.box[n] - other.box[n + 2], other.box[n] - self.box[n + 2]) for n in (0, 1))
        return hypot(*clear) + 0.1 * hypot(*(self.middle(n) - other.middle(n) for n in (0, 1)))


class Lettering:
    def __init__(self, lines: Sequence[OcrLine], scale: float) -> None:
        self.whole_lines = [
            TextSpan(line.text, Rect(*(edge * scale for edge in line.box)), frozenset(), line.confidence, line.slant)
            for line in lines
        ]
        self.lines = [list(_tokens(line, lines[at].letters, at)) for at, line in enumerate(self.whole_lines)]
        self.tokens = [token for line in self.lines for token in line]
        heights = [line.box.bottom - line.box.top for line in self.whole_lines if abs(line.slant) < 20]
        self.height = median(heights or [12.0])  # of a line's box
        self._runs = [
            (fold(run.text), replace(run, slips=0.5 * (end - start < len(line))))
            for line in self.lines
            for start in range(len(line))
            for end in range(start + 1, min(len(line), start + _LONGEST_RUN) + 1)
            for run in [joined(line[start:end])]
        ]

    def find(self, label: str) -> list[TextSpan]:
        """Where the label is printed, on one line or wrapped; the likeliest first."""
        folded = fold(label)
        allowed = len(folded) // _LETTERS_A_SLIP + (len(folded) > 4 * _LETTERS_A_SLIP)
        found: list[TextSpan] = []
        begun: list[tuple[str, list[TextSpan]]] = [("", [])]
        for _ in range(_MOST_LINES):
            longer = [
                (prefix + more, [*runs, run])
                for prefix, runs in begun
                for more, run in self._runs
                if len(prefix + more) <= len(folded) + allowed
                and (not runs or self._continues(runs[-1], run))
                and _slips(folded[: len(prefix + more)], prefix + more, 2 * allowed)
                <= min(2 * allowed, len(prefix + more) / 3)
            ]
            for prefix, runs in longer:
                if (slips := _slips(folded, prefix, allowed)) <= allowed and re.sub(r"\D", "", prefix) == re.sub(
                    r"\D", "", folded
                ):
                    found.append(replace(joined(runs), slips=slips + max(run.slips for run in runs)))
            unfinished = [(prefix, runs) for prefix, runs in longer if len(prefix) < len(folded)]
            begun = sorted(unfinished, key=lambda start: sum(run.slips for run in start[1]))[:_MOST_BEGUN]
        return sorted(found, key=lambda text: text.slips)

    def shows(self, phrase: str) -> bool:
        """Whether nearly all of a title is there. OCR breaks up text that runs upwards, so order does not count."""
        folded = fold(phrase)
        lines = [fold(line.text) for line in self.whole_lines]
        triples = [folded[at : at + 3] for at in range(max(1, len(folded) - 2))]
        seen = sum(any(triple in line for line in lines) for triple in triples)
        return bool(folded) and seen >= 0.8 * len(triples) and all(any(n in x for x in lines) for n in _digits(phrase))

    def notations(self) -> list[tuple[str, int]]:
        """The decimal marks and the powers of ten in which a reading may have taken the numbers."""
        quantities = [q for token in self.tokens if token.confidence >= SURE and (q := read_quantity(token.text))]
        points, commas = sum(q.with_comma is None for q in quantities), sum(q.with_point is None for q in quantities)
        grouped = any(re.search(r"\d,\d{3}", token.text) for token in self.tokens)
        marks = "," if commas > points else "." if points or grouped else ".,"
        powers = {
            _POWERS.get(token.text, 0)
            for line in self.lines
            for before, token in pairwise(line)
            if before.text[-1].isdigit()
        }
        return [(mark, power) for mark in marks for power in sorted(powers | {0})]

    def numbers(self, mark: str, power: int) -> list[TextSpan]:
        """Every way to read numbers, the longest first: `1 250` is also 1 and 250."""
        found = []
        for line in self.lines:
            for start in range(len(line)):
                for end in range(start + 1, min(len(line), start + 4) + 1):
                    run = joined(line[start:end])
                    quantity = read_quantity(run.text) if re.fullmatch(r"[-−–$€£\d.,' %]+", run.text) else None
                    if quantity and (value := quantity.with_point if mark == "." else quantity.with_comma) is not None:
                        scale = _POWERS.get(line[end].text, 0) if end < len(line) else 0
                        whole = joined(line[start : end + bool(scale)])
                        found.append(replace(whole, value=value * 10.0 ** (scale - power)))
        return sorted(found, key=lambda number: -len(number.tokens))

    def stands_alone(self, number: TextSpan, used: frozenset[tuple[int, int]]) -> bool:
        """Whether the number is no part of a sentence, such as a title or a note."""
        line = self.lines[min(number.tokens)[0]]
        return sum(len(t.text) for t in line if t.text.isalpha() and not t.tokens <= used | number.tokens) <= 3

    def _continues(self, above: TextSpan, below: TextSpan) -> bool:
        step, height = below.middle(1) - above.middle(1), above.box[3] - above.box[1]
        return 0.4 * height < step < 1.6 * height and below.overlaps(above.box, 0)


def joined(texts: Sequence[TextSpan]) -> TextSpan:
    box = Rect.around(text.box for text in texts)
    return TextSpan(
        " ".join(t.text for t in texts), box, tokens_of(texts), min(t.confidence for t in texts), texts[0].slant
    )


def tokens_of(texts: Iterable[TextSpan | None]) -> frozenset[tuple[int, int]]:
    return frozenset(token for text in texts if text for token in text.tokens)


def apart(texts: Iterable[TextSpan], used: frozenset[tuple[int, int]] = frozenset()) -> list[TextSpan]:
    """Keep each text that shares no token with `used`, or with a text kept before it."""
    kept = []
    for text in texts:
        if not text.tokens & used:
            kept.append(text)
            used |= text.tokens
    return kept


def _tokens(line: TextSpan, letters: Sequence[float], number: int) -> Iterator[TextSpan]:
    """Split a line into tokens. In a level line, each gets the part of the box where OCR saw its characters."""
    left, top, right, bottom = line.box
    count, places = len(line.text), iter(letters)
    shares = [(at + 0.5) / count if letter == " " else next(places, 1) for at, letter in enumerate(line.text)]
    for at, match in enumerate(_TOKEN.finditer(line.text)):
        box = line.box
        if abs(line.slant) < 20 and match[0] != line.text:
            start, end = shares[match.start()] - 0.5 / count, shares[match.end() - 1] + 0.5 / count
            start = start if match.start() else 0  # else a bold first stroke can fall outside, and pass for a swatch
            box = Rect(left + start * (right - left), top, left + end * (right - left), bottom)
        yield replace(line, text=match[0], box=box, tokens=frozenset({(number, at)}))


def _slips(one: str, other: str, most: int) -> int:
    """Return the edit distance, or any number above `most` once it is known to exceed that."""
    if one == other or not most or abs(len(one) - len(other)) > most or len(set(one) ^ set(other)) > 2 * most:
        return 0 if one == other else most + 1
    row = list(range(len(other) + 1))
    for letter in one:
        above, row = row, [row[0] + 1]
        for at, twin in enumerate(other):
            row.append(min(above[at] + (letter != twin), above[at + 1] + 1, row[at] + 1))
        if min(row) > most:
            break
    return row[-1]


def _digits(text: str) -> list[str]:
    return ["".join(run) for is_digit, run in groupby(text, key=str.isdigit) if is_digit]
