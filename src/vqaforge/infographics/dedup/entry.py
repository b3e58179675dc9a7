"""An image as the search for copies holds it: about 1 kB, and 12 bytes a word."""

from __future__ import annotations

import re
import unicodedata
import zlib
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vqaforge.imaging.hashes import Look
from vqaforge.infographics.dedup.credits import find_credits
from vqaforge.infographics.dedup.turns import turned_boxes, uprightness
from vqaforge.ocr.text import Text

SURE, NUMBER, CREDIT = 1, 2, 4  # the lowest bits of a word's key
WORD = np.dtype([("key", "<u4"), ("box", "<u2", 4)])  # the box in 65,535ths of the image
_SURE = 0.95
_TILED = 6
_NOISE = re.compile(r"(?!(?<=\d)[.,:/](?=\d)|[-+$€£](?=\d)|[%©@])[\W_]")


class Words(NamedTuple):
    """An entry's words, unpacked."""

    keys: NDArray[np.uint32]  # equal for equal words
    sure: NDArray[np.bool_]
    credits: NDArray[np.bool_]  # which only say whose the image is
    boxes: NDArray[np.float64]  # in pixels

    def only(self, chosen: NDArray[np.bool_]) -> Words:
        return Words(self.keys[chosen], self.sure[chosen], self.credits[chosen], self.boxes[chosen])

    @property
    def centres(self) -> NDArray[np.float64]:
        return (self.boxes[:, :2] + self.boxes[:, 2:]) / 2

    @property
    def numbers(self) -> NDArray[np.bool_]:
        """Which words have a digit, and are no part of a credit."""
        return (self.keys & NUMBER > 0) & ~self.credits

    @property
    def repeated(self) -> NDArray[np.bool_]:
        """Which words occur so often that they may be a mark that is tiled over the image."""
        _, kinds, counts = np.unique(self.keys, return_inverse=True, return_counts=True)
        return (counts[kinds] >= _TILED) & ~self.numbers


@dataclass(frozen=True, slots=True, eq=False)
class Entry:
    """An image as the search for copies holds it, in about 1 kB and 12 bytes a word. `entry_of` makes one."""

    id: str
    look: Look
    size: tuple[int, int]
    text: bytes = field(repr=False)  # an array of `WORD`, in reading order
    bytes: int
    lossless: bool
    released: bool = False
    uprightness: int = 0  # of the file as it is: the higher, the more of its text stands upright
    turns: int = 0  # quarter turns anticlockwise from the file to this entry's size and boxes

    def turned(self, turns: int) -> Entry:
        """The entry with its size, core and words turned, to be laid on another. Its hashes stay those of the file."""
        if not turns:
            return self
        packed = np.frombuffer(self.text, WORD).copy()
        packed["box"] = turned_boxes(packed["box"], (65535, 65535), turns)
        core = tuple(turned_boxes(np.array(self.look.core), self.size, turns).tolist())
        look, size = self.look.model_copy(update={"core": core}), self.size[::-1] if turns % 2 else self.size
        return replace(self, look=look, size=size, text=packed.tobytes(), turns=turns)

    def keys(self) -> NDArray[np.uint32]:
        """A number for each word, equal for equal words."""
        keys: NDArray[np.uint32] = np.frombuffer(self.text, WORD)["key"] & ~np.uint32(SURE | CREDIT)
        return keys

    def words(self) -> Words:
        packed = np.frombuffer(self.text, WORD)
        boxes = packed["box"] * (np.array(self.size * 2) / 65535)
        return Words(self.keys(), packed["key"] & SURE > 0, packed["key"] & CREDIT > 0, boxes)


def entry_of(id: str, look: Look, text: Text, content_length: int, suffix: str, released: bool = False) -> Entry:
    """`content_length` and `suffix` are those of the file that would be kept."""
    words = [
        (key | SURE * (word.confidence >= _SURE) | CREDIT * credit, word.box)
        for line in text.lines()
        for word, credit in zip(line, find_credits(line), strict=True)
        if (key := key_of(word.text))
    ]
    packed = np.zeros(len(words), WORD)
    if words:
        packed["key"] = [key for key, _ in words]
        packed["box"] = (np.array([box for _, box in words]) / (text.size * 2)).clip(0, 1) * 65535
    lossless = suffix.lower().lstrip(".") not in ("jpg", "jpeg")
    return Entry(id, look, text.size, packed.tobytes(), content_length, lossless, released, uprightness(text))


@lru_cache(2**16)
def key_of(word: str) -> int:
    """A word's hash, which ignores case and punctuation but not a number's sign or point. 0 for punctuation alone."""
    folded = unicodedata.normalize("NFKC", word).casefold().replace("−", "-")
    if not (token := _NOISE.sub("", folded)):
        return 0
    return zlib.crc32(token.encode(errors="replace")) & ~7 | NUMBER * any(map(str.isdigit, token))
