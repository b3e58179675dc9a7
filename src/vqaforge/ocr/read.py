"""An image's words, read here by rapidocr's networks."""

from __future__ import annotations

import numpy as np
from PIL import Image

from vqaforge.ocr.engine import engine
from vqaforge.ocr.order import in_reading_order, numbered
from vqaforge.ocr.text import Text

_LEAST_CONFIDENCE = 0.5


def read_text(image: Image.Image, shrink_to: int = 2000) -> Text:
    """The words of an upright RGB image, in reading order. A shrunk image's doubtful lines are read at full size."""
    engine()  # says what to do if OpenCV, which the next two import, does not load
    from vqaforge.ocr.detect import find_lines, shrunk
    from vqaforge.ocr.recognise import DOUBTFUL, LineReader, widths

    full = np.frombuffer(image.convert("RGB").tobytes("raw", "BGR"), np.uint8).reshape(image.height, image.width, 3)
    seen = shrunk(full, shrink_to)
    zoom = np.divide(image.size, seen.shape[1::-1], dtype=np.float32)
    reader, close_reader = LineReader(seen, zoom), LineReader(full, np.ones_like(zoom))
    found, read, unread = find_lines(seen), [], []
    for corners, padded in zip(found, widths(found), strict=True):
        line = reader.read(corners, padded)
        if line.confidence < DOUBTFUL and seen is not full:
            closer = close_reader.read(corners * zoom, padded)
            line = closer if closer.confidence > line.confidence else line
        if line.confidence >= _LEAST_CONFIDENCE:
            read.append(line.words)
        else:
            unread.append(line.box)
    words = numbered(in_reading_order(read))
    return Text(engine="rapidocr", size=image.size, words=words, unread=tuple(sorted(unread, key=lambda box: box[1])))
