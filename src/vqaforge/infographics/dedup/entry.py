"""What the search for copies keeps of an image: its hashes, its words, its credits and its orientation."""

from __future__ import annotations

import re
import unicodedata
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from vqaforge.imaging.hashes import Look
from vqaforge.ocr.text import OcrText, Word

_ADDRESS = re.compile(
    r"@[a-z_]|www\.?\w|https?:|[a-z0-9]\.(?:com|org|net|gov|edu|io|co|info|biz|app|tv|ly|uk|de|fr|eu|ru|cn)\b"
    r"|watermark|stock(?:photo|image)|shutterstock|istock|dreamstime|gettyimages|alamy"
)
# What opens a credit. The name follows it, to the end of the phrase. The OCR often reads © as @.
_OPENING = re.compile(
    r"©|@[ \d]|copyright|\(c\) ?\d{4}|(?:photo|image|graphic) ?(?:by |credit|:)"
    r"|(?:shared|(?:re)?posted|uploaded|downloaded) ?(?:by|from|via) "
)
_STOCK_MARK = re.compile(r"(?:(?:sample|preview|specimen|repost(?:ed)?)\W*)+")
_FILLER = re.compile(r"\W*(?:all|rights|reserved|visit|follow|find|see|us|more|at|on|by|from|via|source|credit)?\W*")
_LONGEST = 6  # words of a credit that names its owner
_GAP = 0.6  # of a word's height; a wider space ends a phrase
_SURELY_READ = 0.9
SURE, NUMBER, CREDIT = 1, 2, 4  # the lowest bits of a word's key
WORD = np.dtype([("key", "<u4"), ("box", "<u2", 4)])  # the box in 65,535ths of the image
_SURE = 0.95
_TILED = 6
_NOISE = re.compile(r"(?!(?<=\d)[.,:/](?=\d)|[-+$€£](?=\d)|[%©@])[\W_]")


def find_credits(line: Sequence[Word]) -> list[bool]:
    """Whether each word of a line belongs to a web address, a handle, a copyright notice or a stock mark."""
    found: list[bool] = []
    for phrase in _phrases(line):
        stock = bool(_STOCK_MARK.fullmatch(" ".join(phrase)))
        starts = range(max(0, len(phrase) - _LONGEST), len(phrase))
        opening = next((at for at in starts if _OPENING.match(" ".join(phrase[at:]))), len(phrase))
        found += [stock or at >= opening or bool(_ADDRESS.search(word)) for at, word in enumerate(phrase)]
    if not any(found):
        return found
    return [credit or bool(_FILLER.fullmatch(word.text.casefold())) for word, credit in zip(line, found, strict=True)]


def _phrases(line: Sequence[Word]) -> Iterator[list[str]]:
    """The words in lower case, divided at punctuation and at wide spaces."""
    phrase: list[str] = []
    for word, following in zip(line, [*line[1:], None], strict=True):
        phrase.append(unicodedata.normalize("NFKC", word.text).casefold())
        if not following or phrase[-1].endswith(tuple(",.;|·•-–—/")) or _are_apart(word, following):
            yield phrase
            phrase = []


def _are_apart(word: Word, following: Word) -> bool:
    ours, theirs = word.box, following.box
    gap = max(max(theirs[axis] - ours[axis + 2], ours[axis] - theirs[axis + 2]) for axis in (0, 1))
    return gap > _GAP * (ours[3] - ours[1])


def turned_boxes(boxes: NDArray[Any], size: tuple[int, int], turns: int) -> NDArray[Any]:
    """Where boxes lie once their image, of this width and height, has been turned."""
    width, height = size
    for _ in range(turns):
        left, top, right, bottom = boxes.T
        boxes = np.stack([top, width - right, bottom, width - left], axis=-1)
        width, height = height, width
    return boxes


def uprightness(text: OcrText) -> int:
    """Count the surely read characters in upright lines, less those in lines that are sideways or upside down."""
    return sum(
        (1 if _is_upright(line) else -1) * sum(len(word.text) for word in line if word.confidence >= _SURELY_READ)
        for line in text.lines()
    )


def _is_upright(line: list[Word]) -> bool:
    boxes, letters = np.array([word.box for word in line]), "".join(word.text for word in line)
    width, height = (boxes[:, 2:] - boxes[:, :2]).sum(axis=0)
    if len(letters) > 2 * len(line) and height > width:
        return False
    leftwards = sum(np.sign(one.box[0] - following.box[0]) for one, following in pairwise(line)) > 0
    return not leftwards or any(unicodedata.bidirectional(letter) in ("R", "AL") for letter in letters)


class Words(NamedTuple):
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
class DedupEntry:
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

    def turned(self, turns: int) -> DedupEntry:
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


def entry_of(
    id: str, look: Look, text: OcrText, content_length: int, suffix: str, released: bool = False
) -> DedupEntry:
    """Make an image's entry. `content_length` and `suffix` are those of the file that would be kept."""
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
    return DedupEntry(id, look, text.size, packed.tobytes(), content_length, lossless, released, uprightness(text))


@lru_cache(2**16)
def key_of(word: str) -> int:
    """A word's hash, which ignores case and punctuation but not a number's sign or point. 0 for punctuation alone."""
    folded = unicodedata.normalize("NFKC", word).casefold().replace("−", "-")
    if not (token := _NOISE.sub("", folded)):
        return 0
    return zlib.crc32(token.encode(errors="replace")) & ~7 | NUMBER * any(map(str.isdigit, token))
