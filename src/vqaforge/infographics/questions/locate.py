"""Finding a printed phrase among an image's OCR words."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence
from itertools import islice

from vqaforge.core.geometry import Box
from vqaforge.infographics.questions.amounts import atoms, is_number
from vqaforge.ocr.text import OcrText
from vqaforge.release.images import Ground

Occurrence = tuple[int, ...]  # words, by their index
_MOST_PLACES = 200
_MOST_STEPS = 50_000  # of one search, which a page of one repeated word would never end
_LINE_GAP, _WORD_GAP, _GROUP_GAP = 1.2, 2.5, 0.6  # in heights of the taller word
_GROUPS = re.compile(r"\W?[0-9]{1,3} [0-9]{3}(?![0-9]|,[0-9]{3}).*")


class OcrIndex:
    """An image's OCR words, ready to be searched for phrases.

    A phrase is found only letter for letter and digit for digit, from the start of a word or number to the end of one:
    `5%` is not in `45%`, nor `men` in `women`. Each word must stand beside or under the one before.
    """

    def __init__(self, text: OcrText) -> None:
        self.text = text
        self._atoms = [(atom, at) for at, word in enumerate(text.words) for atom in atoms(word.text)]
        self._firsts: dict[int, int] = {}  # each word's first atom
        for index, (_, at) in enumerate(self._atoms):
            self._firsts.setdefault(at, index)
        self._lines = {words[0].line: _union([word.box for word in words]) for words in text.lines()}
        self._after: dict[int, list[int]] = {}

    def places(self, phrase: str) -> list[Occurrence]:
        """Find every occurrence of a phrase, in reading order."""
        return list(islice(dict.fromkeys(self._search(_spelling(atoms(phrase)))), _MOST_PLACES))

    def ground(self, phrase: str, label: str = "", taken: Sequence[Ground] = ()) -> Ground | None:
        """Choose the occurrence of a phrase that is nearest to the label, avoiding those `taken` if it can."""
        if not (places := [place for place in self.places(phrase) if not self._cuts_a_number(phrase, place)]):
            return None
        used = {one.words for one in taken if one.text == phrase}
        marks = [self.places(label)] if len(places) > 1 else []
        if marks == [[]]:  # the label is misread, or not a quotation
            marks = [found for word in label.split() if len(word) > 3 and (found := self.places(word))]

        def distance(place: Occurrence) -> float:
            return sum(min(_gap(self._box(place), self._box(mark)) for mark in found) for found in marks)

        best = min(places, key=lambda place: (place in used, distance(place)))
        return Ground(text=phrase, words=best, boxes=tuple(self.text.words[at].box for at in best))

    def bears_out(self, ground: Ground) -> bool:
        """Tell whether the words that a ground names have its boxes and spell its text."""
        words = self.text.words
        if not all(0 <= at < len(words) for at in ground.words):
            return False
        spelled = _spelling([atom for at in ground.words for atom in atoms(words[at].text)])
        target = _spelling(atoms(ground.text))
        return bool(target) and target in spelled and ground.boxes == tuple(words[at].box for at in ground.words)

    def _cuts_a_number(self, phrase: str, place: Occurrence) -> bool:
        """Tell whether the phrase leaves out a number's minus sign or some of its thousands, as `500` in `12 500`."""
        pieces, first = atoms(phrase), atoms(self.text.words[place[0]].text)
        if is_number(pieces[0]) and first[0] == "-" and pieces[0] in first[1:3]:
            return True
        return (pieces[0] == first[0] and self._are_one_number(place[0] - 1, place[0])) or (
            is_number(pieces[-1]) and self._are_one_number(place[-1], place[-1] + 1)
        )

    def _are_one_number(self, at: int, following: int) -> bool:
        """Tell whether two words are groups of digits with only a space between them."""
        if at < 0 or following == len(self.text.words):
            return False
        left, right = self.text.words[at], self.text.words[following]
        near = left.line == right.line and right.box[0] - left.box[2] <= _GROUP_GAP * (left.box[3] - left.box[1])
        return near and _GROUPS.fullmatch(f"{left.text} {right.text}") is not None

    def _search(self, target: str) -> Iterator[Occurrence]:
        stack: list[tuple[int, int, Occurrence]] = [(index, 0, ()) for index in reversed(range(len(self._atoms)))]
        for _ in range(len(stack) + _MOST_STEPS):
            if not stack or not target:
                return
            index, done, place = stack.pop()
            atom, word = self._atoms[index]
            if not target.startswith(piece := _spelling([atom]), done):
                continue
            place, done = (place if place[-1:] == (word,) else (*place, word)), done + len(piece)
            if done == len(target):
                yield place
            elif self._atoms[index + 1 : index + 2] and self._atoms[index + 1][1] == word:
                stack.append((index + 1, done, place))
            else:
                stack += [(self._firsts[at], done, place) for at in self._following(word) if at not in place]

    def _following(self, at: int) -> list[int]:
        """List the words that can come next: the next of the line, or else the start of a line under or beside it."""
        if at not in self._after:
            words, line = self.text.words, self.text.words[at].line
            rest = (other for other in range(at + 1, len(words)) if other in self._firsts)
            if (following := next(rest, None)) is not None and words[following].line == line:
                self._after[at] = [following]
            else:
                starts = {words[other].line: other for other in reversed(self._firsts)}
                near = (
                    other for other in starts.values() if _goes_on(self._lines[line], self._lines[words[other].line])
                )
                self._after[at] = [other for other in near if other != at]
        return self._after[at]

    def _box(self, place: Occurrence) -> Box:
        return _union([self.text.words[at].box for at in place])


def _spelling(pieces: Sequence[str]) -> str:
    """Join atoms for searching. Letters run on, since OCR drops and adds spaces, but numbers stay whole."""
    return "".join(f"({atom})" if is_number(atom) else atom for atom in pieces)


def _goes_on(line: Box, other: Box) -> bool:
    height = max(min(box[3] - box[1], box[2] - box[0]) for box in (line, other))
    height = max(height, min(line[3] - line[1], other[3] - other[1], 3 * height))
    across, down = max(line[0], other[0]) - min(line[2], other[2]), max(line[1], other[1]) - min(line[3], other[3])
    beside = down < 0 and other[0] > line[0] and across < _WORD_GAP * height
    return beside or (across < 0 and other[1] > line[1] and down < _LINE_GAP * height)


def _union(boxes: Sequence[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def _gap(a: Box, b: Box) -> float:
    """Measure between two boxes' edges. A box in the same row or column counts as nearer."""
    across, down = max(0, a[0] - b[2], b[0] - a[2]), max(0, a[1] - b[3], b[1] - a[3])
    return math.hypot(across, down) * (1 if across and down else 0.25)
