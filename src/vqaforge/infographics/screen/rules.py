"""Whether an infographic is worth a question, by how legible its text is, how much there is, and in what language."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from vqaforge.core.errors import Rejected
from vqaforge.core.geometry import Box
from vqaforge.core.plural import counted
from vqaforge.infographics.screen.dummy_text import dummy_text
from vqaforge.infographics.screen.language import UNSPACED, can_read, language_of, name_of, share_in, wording
from vqaforge.ocr.text import OcrText, Word
from vqaforge.recipe.infographics import ScreenSettings

_SURE = 0.85
_CLEAR = 10  # a line's height over the width of its strokes' edges; print that can be read has more
_MOST_BOXES = 300  # that are looked at
_A_FEW_WORDS = 10  # in heights of a line
_THUMBNAIL = 240  # pixels
_OTHER_SCRIPT_SHARE = 0.3  # of the wording; ornate type and logos come to less


@dataclass(frozen=True)
class Legibility:
    """Lengths of text, each in heights of its own line: about half its number of characters."""

    read: float
    indistinct: float  # not read, and too small or blurred
    other_script: float  # not read, though large and sharp


def is_sure(word: Word, text: OcrText) -> bool:
    """Whether the word is likely to be what the image says. Other engines rate right words lower than rapidocr."""
    return word.confidence >= (_SURE if text.engine == "rapidocr" else 0.6)


def length(box: Box) -> float:
    """A box's length in heights of its line, whichever way that runs."""
    short, long = sorted((box[2] - box[0], box[3] - box[1]))
    return long / max(1, short)


def legibility(image: Image.Image, text: OcrText) -> Legibility:
    """Measure the text that was read and, from its pixels, the text that was not. Icons are not text."""
    doubtful = [*text.unread, *(word.box for word in text.words if not is_sure(word, text))]
    doubtful = [box for box in doubtful if length(box) >= 1.3]
    gaps = set(_gaps(text))
    doubtful += sorted(gaps)
    step = 1 + len(doubtful) // _MOST_BOXES
    indistinct = other_script = 0.0
    for box in doubtful[::step]:
        inside = (*np.maximum(box[:2], 0).tolist(), *np.minimum(box[2:], image.size).tolist())
        if min(inside[2] - inside[0], inside[3] - inside[1]) < 2:
            continue
        pixels = np.asarray(image.crop(inside).convert("L"), np.float32)
        pixels = pixels.T if len(pixels) > len(pixels.T) else pixels
        if _is_repeating(pixels) or (box in gaps and not _is_written_on(pixels)):
            continue
        if len(pixels) * _steepness(pixels) < _CLEAR:
            indistinct += step * length(box)
        else:
            other_script += step * length(box)
    return Legibility(sum(length(word.box) for word in text.words if is_sure(word, text)), indistinct, other_script)


def is_blurred(image: Image.Image) -> bool:
    """Whether even its sharpest edges are several pixels wide, at the size of a screen."""
    pixels = np.asarray(image.convert("L").reduce(1 + min(image.size) // 1500), np.int16)
    near, far = (np.abs(pixels[:, reach:] - pixels[:, :-reach]) for reach in (1, 8))
    return bool(far.size) and bool(np.quantile(near, 0.9999) < 0.35 * np.quantile(far, 0.9999))


def _steepness(pixels: NDArray[np.float32]) -> float:
    """The share of the contrast between ink and ground that the sharpest edges cross in one pixel."""
    dark, light = np.quantile(pixels, (0.02, 0.98))
    edges = max(np.quantile(np.abs(np.diff(pixels, axis=axis)), 0.98) for axis in (0, 1))
    return float(min(1, edges / max(light - dark, 8)))


def _gaps(text: OcrText) -> Iterator[Box]:
    """Yield wide spaces within lines. rapidocr drops letters that it lacks, yet is sure of the digits between them."""
    for line in text.lines() if text.engine == "rapidocr" else ():
        for before, after in pairwise(word.box for word in line):
            top, bottom = max(before[1], after[1]), min(before[3], after[3])
            if after[0] - before[2] >= 2 * (bottom - top) > 0:
                yield before[2], top, after[0], bottom


def _is_written_on(pixels: NDArray[np.float32]) -> bool:
    """Whether upright strokes run along most of a strip, as they do not along a rule, a bar or a row of dots."""
    strokes = (np.abs(np.diff(pixels, axis=1)) > 24).mean(axis=0) > 0.25
    return bool(strokes.mean() > 0.2)


def _is_repeating(pixels: NDArray[np.float32]) -> bool:
    """Whether a strip is a row of one icon, as in a pictogram: shifted by some distance, it matches itself."""
    height, width = pixels.shape
    marks = np.diff(pixels, axis=1) if height < 16 else pixels[:, 2:] - pixels[:, :-2]
    marks = np.sign(marks) * (np.abs(marks) > np.abs(marks).max() / 5)  # icons of two colours match too
    power = (np.abs(np.fft.rfft(marks, 2 * width)) ** 2).sum(axis=0)
    match = np.fft.irfft(power)[: width // 2 + 1]
    return width >= 2 * height and bool(match[max(4, height // 4) :].max(initial=0) > 0.55 * match[0])


def screen_image(image: Image.Image, text: OcrText, settings: ScreenSettings) -> str | None:
    """Reject an image that is not worth a question. Otherwise return its ISO 639-1 language code, if it can be told."""
    lengths = legibility(image, text)
    _refuse_illegible(lengths, settings)
    _refuse_dummy(text, settings)
    other_script = _other_script_share(lengths, text)
    if not other_script:
        _refuse_sparse(image, text, settings)
    return _language(text, other_script, settings)


def _refuse_illegible(lengths: Legibility, settings: ScreenSettings) -> None:
    share = lengths.indistinct / max(1, lengths.read + lengths.indistinct + lengths.other_script)
    if lengths.indistinct >= _A_FEW_WORDS and share > settings.max_illegible_share:
        limit = f"screen.max_illegible_share is {settings.max_illegible_share:g}"
        raise Rejected("illegible", f"{share:.0%} of its text is too small or blurred to read, and {limit}")


def _refuse_dummy(text: OcrText, settings: ScreenSettings) -> None:
    share, example = dummy_text([" ".join(word.text for word in line) for line in text.lines()])
    if share > settings.max_dummy_share:
        limit = f"screen.max_dummy_share is {settings.max_dummy_share:g}"
        raise Rejected("dummy-text", f"{share:.0%} of its text is filler such as {example[:60]!r}, and {limit}")


def _refuse_sparse(image: Image.Image, text: OcrText, settings: ScreenSettings) -> None:
    words = [word.text for word in text.words if any(map(str.isalnum, word.text))]
    count = sum(max(1, len(UNSPACED.findall(word)) // 2) for word in words)
    if count >= settings.min_words:
        return
    few = f"{counted(count, 'word')} could be read, and screen.min_words is {settings.min_words}"
    if min(image.size) < _THUMBNAIL:
        raise Rejected("illegible", f"at {image.width} × {image.height} px it is too small: {few}")
    if is_blurred(image):
        raise Rejected("illegible", f"it is blurred: {few}")
    raise Rejected("too-little-text", few)


def _other_script_share(lengths: Legibility, text: OcrText) -> float:
    """How much of the wording is in a script that the engine lacks; 0 if that is too little to tell."""
    read = sum(length(word.box) for word in text.words if is_sure(word, text) and wording(word.text))
    unread = lengths.other_script + lengths.indistinct
    share = unread / max(1, unread + read)
    return (
        share if lengths.other_script >= max(_A_FEW_WORDS, lengths.indistinct) and share >= _OTHER_SCRIPT_SHARE else 0
    )


def _language(text: OcrText, other_script: float, settings: ScreenSettings) -> str | None:
    lines = [wording(" ".join(word.text for word in line if is_sure(word, text))) for line in text.lines()]
    lines = list(filter(None, lines))
    main = language_of(lines)
    if not other_script and (main is None or main in settings.languages or not settings.languages):
        return main
    languages = settings.languages or ((main,) if main else ())
    shares = {code: share_in(code, lines, main if code != main else None) for code in languages}
    best = max(shares, key=shares.__getitem__, default=None)
    share = shares[best] * (1 - other_script) if best else 0
    if share >= settings.min_language_share:
        return best if share else main
    if not settings.languages:
        return None
    asked = f"screen.languages is {', '.join(settings.languages)}"
    if share:
        asked += f", which is {share:.0%} of it (screen.min_language_share is {settings.min_language_share:g})"
    if not other_script:
        raise Rejected("other-language", f"it is in {name_of(main or '')}, and {asked}")
    engine = "its OCR file lacks" if text.engine == "given" else f"{text.engine} cannot read"
    detail = f"{other_script:.0%} of its wording is in a script that {engine}, and {asked}"
    if lacking := [name_of(code) for code in settings.languages if not can_read(text.engine, code)]:
        detail += f"; {engine} {', '.join(lacking)}: give another engine's OCR as a file beside the image (ocr.given)"
    raise Rejected("other-language", detail)
