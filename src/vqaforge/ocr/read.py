"""Reading an image's text on this machine, with rapidocr's networks."""

from __future__ import annotations

import numpy as np
from PIL import Image

from vqaforge.ocr.engine import Floats, Pixels, engine, network, run, trace
from vqaforge.ocr.order import in_reading_order, numbered
from vqaforge.ocr.text import OcrLine, OcrText
from vqaforge.ocr.tiles import spans

_KEPT_WIDTH, _LEAST_SCALE = 0.7, 0.4
_SHORT_SIDE, _MOST_ENLARGED, _MOST_PIXELS = 736, 3, 6e6  # a narrow image is enlarged to find its lines, within limits
_TILE, _OVERLAP, _STEP = 2048, 256, 32  # the network takes sides that are multiples of the step


def shrunk(pixels: Pixels, side: int) -> Pixels:
    """Shrink an image to `side` pixels long, but less if a tall one would get narrow or a huge one illegible."""
    short, long = sorted(pixels.shape[:2])
    scale = max(side / long, _KEPT_WIDTH * side / short, _LEAST_SCALE)
    return _scaled(pixels, scale) if scale < 1 else pixels


def find_lines(pixels: Pixels) -> list[Floats]:
    """Find each line's corners. The tiles' maps are joined before tracing, so no seam cuts or doubles a line."""
    short, long = sorted(pixels.shape[:2])
    seen = _scaled(pixels, max(1, min(_SHORT_SIDE / short, _MOST_ENLARGED, (_MOST_PIXELS / short / long) ** 0.5)))
    likely = np.empty(seen.shape[:2], np.float32)
    for down in spans(seen.shape[0], _TILE, _OVERLAP, _STEP):
        for across in spans(seen.shape[1], _TILE, _OVERLAP, _STEP):
            [tile] = run(network("finder"), seen[down.whole, across.whole])
            likely[down.own, across.own] = tile[down.within, across.within]
    return trace(likely, pixels.shape)


def _scaled(pixels: Pixels, scale: float) -> Pixels:
    import cv2

    size = [max(1, round(int(side * scale) / _STEP)) * _STEP for side in pixels.shape[1::-1]]
    return np.asarray(cv2.resize(pixels, size))


def read_lines(image: Image.Image, shrink_to: int = 2000) -> list[OcrLine]:
    """Every line that is found, legible or not, in no order. A shrunk image's doubtful lines are read at full size.

    The result depends neither on the number of threads nor on other images. A script that rapidocr lacks can come out
    as nonsense that passes for legible.
    """
    engine()  # says what to do if OpenCV, which is imported only from here on, does not load
    from vqaforge.ocr.recognise import DOUBTFUL, LineReader, widths

    full = np.frombuffer(image.convert("RGB").tobytes("raw", "BGR"), np.uint8).reshape(image.height, image.width, 3)
    small = shrunk(full, shrink_to)
    zoom = np.divide(image.size, small.shape[1::-1], dtype=np.float32)
    reader, close_reader = LineReader(small, zoom), LineReader(full, np.ones_like(zoom))
    outlines, lines = find_lines(small), []
    for corners, padded in zip(outlines, widths(outlines), strict=True):
        line = reader.read(corners, padded)
        if line.confidence < DOUBTFUL and small is not full:
            closer = close_reader.read(corners * zoom, padded)
            line = closer if closer.confidence > line.confidence else line
        lines.append(line)
    return lines


def read_text(image: Image.Image, shrink_to: int = 2000) -> OcrText:
    lines = read_lines(image, shrink_to)
    words = numbered(in_reading_order(line.words for line in lines if line.is_legible))
    unread = sorted((line.box for line in lines if not line.is_legible), key=lambda box: box[1])
    return OcrText(engine="rapidocr", size=image.size, words=words, unread=tuple(unread))
