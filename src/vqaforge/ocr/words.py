"""The text in an image, read by rapidocr with the models that its wheel holds."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from vqaforge.ocr.engine import engine

Box = tuple[float, float, float, float]  # left, top, right, bottom, in the image's pixels

_LONGEST_SIDE = 2000  # rapidocr shrinks what is longer
_LEAST_CONFIDENCE = 0.5
_PLACES = {"return_word_box": True, "return_single_char_box": True}
_MOST_STRETCHED = 3  # it enlarges the short side to 736 pixels, however long that makes the other


class Word(NamedTuple):
    """A word, or several that stand together on a line."""

    text: str
    box: Box
    confidence: float  # from 0.5 to 1
    slant: float = 0.0  # degrees by which it rises to the right; 90 for text that runs up or down
    letters: tuple[float, ...] = ()  # if known, how far across the box each character but a space is, from 0 to 1


def read_words(image: Image.Image) -> list[Word]:
    """The image's text, from top to bottom. An image of over 2,000 pixels a side is read at that size."""
    scale = min(1.0, _LONGEST_SIDE / max(image.size))
    width, height = (max(1, round(side * scale)) for side in image.size)
    least = max(32, max(width, height) // _MOST_STRETCHED)
    page = Image.new("RGB", (max(width, least), max(height, least)), "white")
    page.paste(image.convert("RGB").resize((width, height), Image.Resampling.LANCZOS))
    # rapidocr's guess at which way up a line is turns a 9 into a 6, so lines are taken to be upright.
    found = engine()(page, use_det=True, use_cls=False, text_score=0.0, **_PLACES)
    if getattr(found, "txts", None) is None or getattr(found, "boxes", None) is None:
        return []
    words, boxes = [], np.asarray(found.boxes, dtype=float)
    spelled = found.word_results if len(found.word_results) == len(boxes) else [()] * len(boxes)
    for text, corners, score, characters in zip(found.txts, boxes, found.scores, spelled, strict=True):
        text, score = _best_way_up(page, corners, (text.strip(), float(score)))
        if text and score >= _LEAST_CONFIDENCE:
            words.append(_word(text, corners / scale, score)._replace(letters=_letters(text, corners, characters)))
    return words


def _best_way_up(page: Image.Image, corners: np.ndarray[Any, Any], read: tuple[str, float]) -> tuple[str, float]:
    """rapidocr reads a tall box downwards. It may also run upwards, as an axis's title does, or be one character."""
    width, height = np.hypot(*(corners[1] - corners[0])), np.hypot(*(corners[3] - corners[0]))
    if height < 1.2 * width:
        return read
    quad = tuple(corners[[0, 3, 2, 1]].ravel().tolist())
    crop = page.transform((max(1, round(width)), round(height)), Image.Transform.QUAD, quad, Image.Resampling.BICUBIC)

    def recognise(piece: Image.Image) -> tuple[str, float]:
        found = engine()(piece, use_det=False, use_cls=False, **dict.fromkeys(_PLACES, False))
        return (found.txts[0].strip(), float(found.scores[0])) if getattr(found, "txts", None) else ("", 0.0)

    if height < 2.2 * width and (upright := recognise(crop))[1] > 0.9 and len(upright[0]) == 1:
        return upright
    return max(recognise(crop.transpose(Image.Transpose.ROTATE_270)), read, key=lambda reading: reading[1])


def _letters(text: str, corners: np.ndarray[Any, Any], characters: Any) -> tuple[float, ...]:
    known = [
        character for character in characters or () if isinstance(character, tuple | list) and character[0].strip()
    ]
    if "".join(character[0] for character in known) != "".join(text.split()):
        return ()
    left, width = corners[:, 0].min(), max(1.0, np.ptp(corners[:, 0]))
    return tuple(round(float((np.mean(box, axis=0)[0] - left) / width), 4) for _, _, box in known)


def _word(text: str, corners: np.ndarray[Any, Any], confidence: float) -> Word:
    (left, top), (right, bottom) = corners.min(axis=0).tolist(), corners.max(axis=0).tolist()
    across, down = corners[1] - corners[0], corners[3] - corners[0]
    run = down if len(text) > 1 and np.hypot(*down) > 1.2 * np.hypot(*across) else across
    slant = 90 - (90 + float(np.degrees(np.arctan2(run[1], run[0])))) % 180
    return Word(text, (left, top, right, bottom), confidence, round(slant, 1))
