"""An image as the search for copies holds it: about 1 kB, and 12 bytes a word."""

from __future__ import annotations

import re
import unicodedata
import zlib
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vqaforge.dedup.hashes import Look
from vqaforge.ocr.text import Text

SURE, NUMBER, CREDIT = 1, 2, 4  # the lowest bits of a word's key
WORD = np.dtype([("key", "<u4"), ("box", "<u2", 4)])  # the box in 65,535ths of the image
_SURE = 0.95
_NOISE = re.compile(r"(?!(?<=\d)[.,:/](?=\d)|[-+$€£](?=\d)|[%©@])[\W_]")
_CREDIT = re.compile(
    r"[©@]|^\(c\)|www|https?:|[a-z]\.(?:com|org|net|io|co|info)\b|copyright|watermark|stock(?:photo|image)|shutterstock"
    r"|^(?:sample|preview|draft|proof|confidential|repost(?:ed)?)$"
)


class Words(NamedTuple):
    """An entry's words, unpacked."""

    keys: NDArray[np.uint32]  # equal for equal words
    sure: NDArray[np.bool_]
    boxes: NDArray[np.float64]  # in pixels

    def only(self, chosen: NDArray[np.bool_]) -> Words:
        return Words(self.keys[chosen], self.sure[chosen], self.boxes[chosen])

    @property
    def centres(self) -> NDArray[np.float64]:
        return (self.boxes[:, :2] + self.boxes[:, 2:]) / 2

    @property
    def numbers(self) -> NDArray[np.bool_]:
        """Which have a digit."""
        return self.keys & NUMBER > 0

    @property
    def credits(self) -> NDArray[np.bool_]:
        """Which read like a watermark: an address, a handle, a claim of copyright."""
        return self.keys & CREDIT > 0


@dataclass(frozen=True, slots=True, eq=False)
class Entry:
    """Made by `entry_of`."""

    id: str
    look: Look
    size: tuple[int, int]
    text: bytes = field(repr=False)  # an array of `WORD`, in reading order
    bytes: int
    lossless: bool
    released: bool = False

    def keys(self) -> NDArray[np.uint32]:
        """A number for each word, equal for equal words."""
        keys: NDArray[np.uint32] = np.frombuffer(self.text, WORD)["key"] & ~np.uint32(SURE)
        return keys

    def words(self) -> Words:
        packed = np.frombuffer(self.text, WORD)
        return Words(self.keys(), packed["key"] & SURE > 0, packed["box"] * (np.array(self.size * 2) / 65535))


def entry_of(id: str, look: Look, text: Text, content_length: int, suffix: str, released: bool = False) -> Entry:
    """`content_length` and `suffix` are those of the file that would be kept."""
    words = [(key | (word.confidence >= _SURE), word.box) for word in text.words if (key := key_of(word.text))]
    packed = np.zeros(len(words), WORD)
    if words:
        packed["key"] = [key for key, _ in words]
        packed["box"] = (np.array([box for _, box in words]) / (text.size * 2)).clip(0, 1) * 65535
    lossless = suffix.lower().lstrip(".") not in ("jpg", "jpeg")
    return Entry(id, look, text.size, packed.tobytes(), content_length, lossless, released)


@lru_cache(2**16)
def key_of(word: str) -> int:
    """Blind to case and punctuation, but not to a number's sign or point. 0 for a word of punctuation alone."""
    folded = unicodedata.normalize("NFKC", word).casefold().replace("−", "-")
    if not (token := _NOISE.sub("", folded)):
        return 0
    kind = CREDIT if _CREDIT.search(folded) else NUMBER if any(map(str.isdigit, token)) else 0
    return zlib.crc32(token.encode(errors="replace")) & ~7 | kind
