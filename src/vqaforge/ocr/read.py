"""An image's words, read here by rapidocr's networks."""

from __future__ import annotations

import numpy as np
from PIL import Image

from vqaforge.ocr.engine import engine
from vqaforge.ocr.order import in_reading_order, numbered
from vqaforge.ocr.text import Text

_LEAST_CONFIDENCE = 0.5


def read_text(image: Image.Image) -> Text:
    """The words of an upright RGB image, in reading order."""
    engine()  # says what to do if OpenCV, which the next two import, does not load
    from vqaforge.ocr.detect import find_lines
    from vqaforge.ocr.recognise import read_line

    pixels = np.ascontiguousarray(np.asarray(image.convert("RGB"))[:, :, ::-1])
    lines = sorted((read_line(pixels, corners) for corners in find_lines(pixels)), key=lambda line: line.box[1::-1])
    read = [line.words for line in lines if line.words and line.confidence >= _LEAST_CONFIDENCE]
    unread = [line.box for line in lines if not line.words or line.confidence < _LEAST_CONFIDENCE]
    return Text(engine="rapidocr", size=image.size, words=numbered(in_reading_order(read)), unread=tuple(unread))
