"""Spelling glyphs by OCR. A glyph is the same character wherever it stands, so the lines check each other."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import pairwise

import numpy as np
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import TextPath
from PIL import Image, ImageChops, ImageDraw

from vqaforge.charts.vector.glyphs import GlyphRun
from vqaforge.charts.vector.scene import Label, frame_at
from vqaforge.core.errors import Rejected
from vqaforge.imaging import fonts
from vqaforge.ocr.engine import alphabet, network, run

MAX_LINES, MAX_LETTERS = 200, 200
_HEIGHT, _TYPE_SIZE, _BASELINE, _MARGIN = 48, 36, 35, 12  # of the strip that the OCR reads, in pixels
_FINER = 3  # the strip is drawn so many times larger, and then shrunk
_SURE = 0.8
_MAJORITY = 0.7
_HEIGHT_LEEWAY = 0.24  # of the type size, by which fonts may differ


def spell(lines: Mapping[GlyphRun, Label]) -> dict[GlyphRun, str]:
    """The text of each line. Raises `Rejected` unless every glyph is read, and as a character of its own."""
    if len(lines) > MAX_LINES or any(len(line.glyphs) > MAX_LETTERS for line in lines):
        raise Rejected("text-unreadable", "too much of its text is drawn as outlines")
    known = _voted(lines)
    _tell_strokes_apart(known, lines)
    _check_heights(known, lines)
    texts = {
        line: "".join(known.get(glyph.name, "\ufffd") if glyph.outlines else " " for glyph in line.glyphs)
        for line in lines
    }
    if doubtful := next((text for text in texts.values() if "\ufffd" in text), None):
        raise Rejected("text-unreadable", f"its text is drawn as outlines, and OCR cannot spell {doubtful!r}")
    [((_, letter), count)] = Counter((name.rpartition("-")[0], its) for name, its in known.items()).most_common(1)
    if count > 1:
        raise Rejected("text-unreadable", f"its text is drawn as outlines, and OCR reads two of them as {letter!r}")
    return texts


def _voted(lines: Mapping[GlyphRun, Label]) -> dict[str, str]:
    """The character of each glyph on which the lines mostly agree."""
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for line, label in lines.items():
        letters = _read(_strip(line, label))
        if len(letters) == len(line.inked):
            for glyph, (letter, confidence) in zip(line.inked, letters, strict=True):
                if confidence >= _SURE:
                    votes[glyph.name][letter] += len(letters)  # a longer line gives the OCR more to go by
    best = {name: tally.most_common(1)[0] for name, tally in votes.items()}
    return {name: letter for name, (letter, count) in best.items() if count >= _MAJORITY * votes[name].total()}


def _check_heights(known: dict[str, str], lines: Mapping[GlyphRun, Label]) -> None:
    """Tell a comma from a point and s from S by their heights, and forget a character that cannot have its height."""
    for line, label in lines.items():
        for glyph in (glyph for glyph in line.inked if glyph.name in known):
            heights = (glyph.origin - np.concatenate(glyph.outlines)) @ frame_at(label.angle)[1] / label.size
            letter, foot, top = known.pop(glyph.name), heights.min(), heights.max()
            if letter in ".,":
                letter = "," if foot < -0.06 else "."
            elif letter in "COSUVWXZ" and top < 0.62:
                letter = letter.lower()
            usual = _usual_heights(letter)
            if usual is None or np.abs(np.subtract(usual, (foot, top))).max() < _HEIGHT_LEEWAY:
                known[glyph.name] = letter


@cache
def _usual_heights(letter: str) -> tuple[float, float] | None:
    """The foot and the top of a character in DejaVu Sans, if that has it."""
    if letter not in fonts.alphabet(fonts.SANS):
        return None
    box = TextPath((0, 0), letter, size=1, prop=FontProperties(family=["DejaVu Sans"])).get_extents()
    return box.y0, box.y1


def _tell_strokes_apart(known: dict[str, str], lines: Iterable[GlyphRun]) -> None:
    """Many fonts draw I and l alike. Only l follows a small letter, and of two such glyphs in a row the first is I."""
    for line in lines:
        for before, glyph in pairwise(line.glyphs):
            letters = known.get(before.name, " ") + known.get(glyph.name, " ")
            if re.fullmatch("[Il]{2}", letters) and before.name != glyph.name and before is line.glyphs[0]:
                known[before.name], known[glyph.name] = "Il"
            elif re.fullmatch("[a-km-z]I", letters):
                known[glyph.name] = "l"


def _strip(line: GlyphRun, label: Label) -> Image.Image:
    """Draw the line alone, level and black on white."""
    scale, frame = _FINER * _TYPE_SIZE / label.size, frame_at(label.angle)
    along = line.ink(label.angle)[:, 0] * scale
    size = min(int(np.ptp(along)), _FINER * _TYPE_SIZE * MAX_LETTERS) + 2 * _FINER * _MARGIN, _FINER * _HEIGHT
    shift = np.array([_FINER * _MARGIN - along.min(), _FINER * _BASELINE])
    ink = Image.new("1", size)
    for glyph in line.inked:
        for outline in glyph.outlines:
            layer = Image.new("1", size)
            points = (outline - line.glyphs[0].origin) @ frame.T * scale + shift
            ImageDraw.Draw(layer).polygon(points.ravel().tolist(), fill=1)
            ink = ImageChops.logical_xor(ink, layer)  # an outline within another is a hole
    return ImageChops.invert(ink.convert("L")).reduce(_FINER).convert("RGB")


@cache
def _places() -> dict[str, int]:
    return {character: at for at, character in enumerate(alphabet())}


def _read(strip: Image.Image) -> Sequence[tuple[str, float]]:
    """The characters of a strip other than spaces, each with its confidence."""
    odds, characters = run(network("reader"), np.asarray(strip), 2 * _HEIGHT), alphabet()
    best = odds.argmax(axis=1)
    starts = np.flatnonzero(np.diff(best, prepend=-1))
    other_case = [_places().get(characters[at].swapcase(), at) for at in best]  # k or K is no reason to refuse
    sure = odds.max(axis=1) + odds[np.arange(len(best)), other_case] * (other_case != best)
    surest = np.maximum.reduceat(sure, starts)
    letters = [(characters[at], float(sure)) for at, sure in zip(best[starts], surest, strict=True) if at]
    return [(letter, sure) for letter, sure in letters if not letter.isspace()]
