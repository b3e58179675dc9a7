"""Which words of an image only say whose it is. Any other word may change what the image means."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence

from vqaforge.ocr.text import Word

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
