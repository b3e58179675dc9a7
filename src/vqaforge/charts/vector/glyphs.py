"""Text that is drawn as the outlines of its letters, as matplotlib and cairo do."""

from __future__ import annotations

import html
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import atan2, degrees, hypot

import numpy as np
from svgelements import Matrix

from vqaforge.charts.vector.scene import Floats, Label, frame_at, line_of_text
from vqaforge.charts.vector.text import RAISED
from vqaforge.core.errors import Rejected

GLYPH_NAME = re.compile(r"#([A-Za-z].*)-[0-9a-f]+")  # a font and a number: #DejaVuSans-30, #glyph0-12
_MATPLOTLIB_SIZE = 100  # it defines every glyph at this size, upside down
_TALLEST = 0.73  # a capital or a digit, in type sizes


@dataclass(frozen=True)
class Glyph:
    name: str
    origin: Floats
    outlines: list[Floats]  # a space has none

    @property
    def font(self) -> str:
        return self.name.rpartition("-")[0]


@dataclass(frozen=True, eq=False)
class GlyphRun:
    """One line of text."""

    glyphs: list[Glyph]
    matrix: Matrix
    comment: str | None  # matplotlib notes the text just before it

    @property
    def inked(self) -> list[Glyph]:
        return [glyph for glyph in self.glyphs if glyph.outlines]

    def ink(self, angle: float) -> Floats:
        """All its points, along its baseline and down from it."""
        points = np.concatenate([outline for glyph in self.glyphs for outline in glyph.outlines])
        return np.asarray((points - self.glyphs[0].origin) @ frame_at(angle).T)


def labels_of(runs: Sequence[GlyphRun]) -> dict[GlyphRun, Label]:
    """Place each line and spell it: from its comment, or else by OCR."""
    fonts = defaultdict(list)
    for run in runs:
        fonts[run.glyphs[0].font].append(run)
    labels = {run: label for same in fonts.values() for run, label in zip(same, _placed(same), strict=True)}
    texts = {run: _plain(run.comment) for run in runs if run.comment is not None}
    _check_comments(texts)
    if unknown := {run: label for run, label in labels.items() if run not in texts}:
        from vqaforge.charts.vector.spelling import spell

        texts |= spell(unknown)
    return {run: replace(label, text=" ".join(texts[run].split())) for run, label in labels.items()}


def _placed(runs: Sequence[GlyphRun]) -> list[Label]:
    """Labels without text for the lines of one font. A font of cairo's has one size and one angle."""
    step = max((run.glyphs[-1].origin - run.glyphs[0].origin for run in runs), key=lambda step: hypot(*step))
    angle = degrees(atan2(step[1], step[0])) if step.any() else _angle_of_lone_glyphs(runs)
    size = max(-float(run.ink(angle)[:, 1].min()) for run in runs) / _TALLEST
    labels = []
    for run in runs:
        if (matrix := run.matrix).determinant < 0:
            angle, size = degrees(atan2(matrix.b, matrix.a)), _MATPLOTLIB_SIZE * hypot(matrix.a, matrix.b)
        along = run.ink(angle)[:, 0]
        start = run.glyphs[0].origin + along.min() * frame_at(angle)[0]
        labels.append(line_of_text("", start, float(np.ptp(along)), size, angle))
    return labels


def _angle_of_lone_glyphs(runs: Sequence[GlyphRun]) -> float:
    """The first of the usual angles at which the glyphs stand on their baselines and after their origins."""
    for angle in (0, -90, 90, -45, 45):
        ink = np.concatenate([run.ink(angle) for run in runs])
        size = np.ptp(ink, axis=0).max()
        if ink[:, 0].min() > -0.12 * size and ink[:, 1].max() < 0.32 * size:
            return angle
    return 0


def _plain(comment: str) -> str:
    """A comment's text, with the TeX that matplotlib uses for numbers written out."""
    text = html.unescape(comment.strip())
    if len(re.findall(r"(?<!\\)\$", text)) < 2:
        return text.replace(r"\$", "$")
    text = re.sub(r"\\math[a-z]+", "", text).replace(r"\times", "×").replace(r"\%", "%")
    text = re.sub(r"\^(?:\{([-−+\d]+)\}|(\d))", lambda power: (power[1] or power[2]).translate(RAISED), text)
    return re.sub(r"[${}_]", "", text)


def _check_comments(texts: dict[GlyphRun, str]) -> None:
    """Refuse comments that do not fit their glyphs, as after the text was changed in an editor."""
    letters: dict[str, str] = {}
    for run, text in texts.items():
        spelled = "".join(text.split())
        if not spelled.isascii() or "$" in (run.comment or "") or re.search("f[fil]|t[it]|--", spelled):
            continue  # one glyph may stand for several characters
        pairs = zip(run.inked, spelled, strict=False)
        if len(spelled) != len(run.inked) or any(letters.setdefault(one.name, its) != its for one, its in pairs):
            raise Rejected("text-unreadable", f"the comment {text!r} is not what its outlines spell")
