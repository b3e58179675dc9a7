"""Seeded copies of an image, and variants of it that are not copies, for benchmarks/dedup.py and the tests."""

from __future__ import annotations

import io
import re
from collections.abc import Callable
from pathlib import Path
from random import Random

import cv2
import matplotlib
import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps

from vqaforge.ocr.text import OcrText, Word

_FILTERS = (Image.Resampling.LANCZOS, Image.Resampling.BICUBIC, Image.Resampling.BILINEAR)
_MARKS = ("www.example.org", "© Example Media", "@dailycharts", "SAMPLE", "shared by infohub", "PREVIEW", "pinboard")
_CAPTIONS = ("Girls only", "Adults", "Draft", "Northern region", "Before tax")


def font(size: float, bold: bool = False) -> ImageFont.FreeTypeFont:
    name = "DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf"
    return ImageFont.truetype(Path(matplotlib.get_data_path()) / "fonts" / "ttf" / name, max(6, round(size)))


def encoded(image: Image.Image, kind: str, **options: int) -> bytes:
    out = io.BytesIO()
    image.save(out, kind, **options)
    return out.getvalue()


def _scaled(image: Image.Image, factor: float, dice: Random) -> Image.Image:
    return image.resize((round(image.width * factor), round(image.height * factor)), dice.choice(_FILTERS))


def rescaled(image: Image.Image, dice: Random) -> Image.Image:
    return _scaled(image, dice.choice([0.5, 0.5, 0.6, 0.75, 0.9]), dice)


def enlarged(image: Image.Image, dice: Random) -> Image.Image:
    return _scaled(image, dice.uniform(1.2, 1.6), dice)


def recompressed(image: Image.Image, dice: Random) -> Image.Image:
    kind = dice.choice(["JPEG", "JPEG", "JPEG", "WEBP", "GIF"])
    if kind == "GIF":  # Pillow's default palette drops rare colours, which makes another picture of a chart
        return image.quantize(256, Image.Quantize.MAXCOVERAGE).convert("RGB")
    return Image.open(io.BytesIO(encoded(image, kind, quality=dice.randint(25, 60)))).convert("RGB")


def cropped(image: Image.Image, dice: Random) -> Image.Image:
    even = dice.uniform(0.02, 0.08)
    cuts = dice.choice([[even] * 4, [dice.uniform(0, 0.1) for _ in range(4)], [0, 0, 0, dice.uniform(0.05, 0.3)]])
    width, height = image.size
    return image.crop((cuts[0] * width, cuts[1] * height, (1 - cuts[2]) * width, (1 - cuts[3]) * height))


def bordered(image: Image.Image, dice: Random) -> Image.Image:
    colour = dice.choice(["white", "black", "#808080", "#c03040"])
    if dice.random() < 0.25:
        return ImageOps.expand(image, tuple((max(image.size) - side) // 2 + 4 for side in image.size), colour)
    return ImageOps.expand(image, round(min(image.size) * dice.uniform(0.02, 0.12)), colour)


def watermarked(image: Image.Image, dice: Random) -> Image.Image:
    """Words in a corner, on a label, on a band along the foot, across the middle, or all over."""
    style = dice.choice(["corner", "label", "band", "across", "tiled"])
    words, (width, height) = dice.choice(_MARKS), image.size
    colour = dice.choice([(255, 255, 255), (128, 128, 128), (0, 0, 0), (200, 30, 30)])
    layer = Image.new("RGBA", image.size, (*colour, 0))
    pen, small, corner = ImageDraw.Draw(layer), font(width * dice.uniform(0.025, 0.04)), (width - 12, height - 12)
    if style == "corner":
        pen.text(corner, words, (*colour, dice.choice([130, 180, 255])), small, "rd")
    elif style in ("label", "band"):
        left, top, right, bottom = pen.textbbox(corner, words, small, "rd")
        box = (0, top - 8, width, height) if style == "band" else (left - 6, top - 6, right + 6, bottom + 6)
        pen.rectangle(box, (0, 0, 0, dice.choice([140, 255])))
        pen.text(corner, words, "white", small, "rd")
    else:
        fill = (*colour, dice.randint(50, 130))
        if style == "across":
            pen.text((width / 2, height / 2), words, fill, font(1.2 * width / len(words), dice.random() < 0.5), "mm")
        else:
            for y in range(0, height, width // 5):
                pen.text((-y % 90, y), f"{words}      " * 6, fill, small)
        layer = layer.rotate(dice.choice([0, 30]), Image.Resampling.BICUBIC)
    return Image.alpha_composite(image.convert("RGBA"), layer).convert("RGB")


def combined(image: Image.Image, dice: Random) -> Image.Image:
    """Two or three of the other changes, in the order in which a repost makes them."""
    changes = [cropped, watermarked, bordered, rescaled, recompressed]
    for at in sorted(dice.sample(range(5), dice.choice([2, 3]))):
        image = changes[at](image, dice)
    return image


def turned(image: Image.Image, dice: Random) -> Image.Image:
    """By one, two or three quarters, and most often rescaled or recompressed too."""
    image = image.rotate(dice.choice([90, 180, 270]), expand=True)
    return dice.choice([rescaled, recompressed, lambda image, _: image])(image, dice)


def margin_words(image: Image.Image, dice: Random) -> Image.Image:
    """Words that narrow what the image is about, at its foot, in a top corner, or on a strip that is added."""
    words, size = dice.choice(_CAPTIONS), image.width * dice.uniform(0.02, 0.035)
    image = ImageOps.expand(image, (0, 0, 0, dice.choice([0, 0, round(2 * size)])), "white")
    x, y, anchor = dice.choice(
        [(12, image.height - 8, "ld"), (image.width - 12, image.height - 8, "rd"), (12, 8, "la")]
    )
    dark = np.mean(image.getpixel((x, y))) < 128
    ink = dice.choice(["white", "#ffd020", "#b0b0b0"] if dark else ["black", "#c02020", "#707070"])
    ImageDraw.Draw(image).text((x, y), words, ink, font(size), anchor)
    return image


def _pick(text: OcrText, pattern: str, dice: Random) -> Word | None:
    words = [word for word in text.words if word.confidence > 0.9 and re.fullmatch(pattern, word.text)]
    words = [word for word in words if 10 <= word.box[3] - word.box[1] < word.box[2] - word.box[0]]
    return dice.choice(words) if words else None


def _repainted(image: Image.Image, word: Word, words: str) -> Image.Image:
    pixels = np.asarray(image.crop(word.box)).reshape(-1, 3).astype(int)
    paper = np.median(pixels, axis=0).astype(int)
    ink = pixels[np.abs(pixels - paper).sum(axis=1).argmax()]
    left, top, right, bottom = word.box
    size = min(0.8 * (bottom - top), 100 * (right - left) / font(100).getlength(words))
    image = image.copy()
    pen = ImageDraw.Draw(image)
    pen.rectangle((left, top, right - 1, bottom - 1), tuple(paper))
    pen.text(((left + right) / 2, (top + bottom) / 2), words, tuple(ink), font(size), "mm")
    return image


def other_number(image: Image.Image, text: OcrText, dice: Random) -> Image.Image | None:
    word = _pick(text, r"\W?\d[\d.,]*\W?", dice)
    return word and _repainted(image, word, re.sub(r"\d(?=\D*$)", lambda m: str((int(m[0]) + 3) % 10), word.text))


def other_word(image: Image.Image, text: OcrText, dice: Random) -> Image.Image | None:
    word = _pick(text, r"[A-Za-z]{4,8}", dice)
    return word and _repainted(image, word, dice.choice(["never", "North", "March", "fewer"]))


def swapped_digits(image: Image.Image, text: OcrText, dice: Random) -> Image.Image | None:
    """The last two digits of a number change places, in the image's own type."""
    if not (word := _pick(text, r"\d*(\d)(?!\1)\d", dice)):
        return None
    left, top, right, bottom = word.box
    step = (right - left) // len(word.text)
    image, first = image.copy(), image.crop((right - 2 * step, top, right - step, bottom))
    image.paste(image.crop((right - step, top, right, bottom)), (right - 2 * step, top))
    image.paste(first, (right - step, top))
    return image


def _shape(image: Image.Image, dice: Random) -> np.ndarray | None:
    """A patch of one colour, such as a bar or a map's region, of 0.1% to 3% of the image."""
    pixels = np.array(image)
    for _ in range(200):
        x, y = (round(side * dice.uniform(0.15, 0.85)) for side in image.size)
        mask = np.zeros((image.height + 2, image.width + 2), np.uint8)
        flags = 4 | cv2.FLOODFILL_MASK_ONLY | cv2.FLOODFILL_FIXED_RANGE
        area, _, _, (_, _, width, height) = cv2.floodFill(pixels, mask, (x, y), 0, (14,) * 3, (14,) * 3, flags)
        if 0.001 < area / mask.size < 0.03 and area > 0.5 * width * height and min(width, height) > 12:
            return mask[1:-1, 1:-1] > 0
    return None


def other_colour(image: Image.Image, text: OcrText, dice: Random) -> Image.Image | None:
    if (shape := _shape(image, dice)) is None:
        return None
    pixels = np.array(image)
    now = pixels[shape].mean(axis=0)
    towards = np.array(dice.choice([(230, 120, 30), (40, 90, 200), (255, 255, 255), (0, 0, 0)]))
    towards = towards if np.abs(towards - now).max() > 110 else 255 - towards
    pixels[shape] = now + (towards - now) * dice.uniform(0.35, 1)
    return Image.fromarray(pixels)


def longer_bar(image: Image.Image, text: OcrText, dice: Random) -> Image.Image | None:
    if (shape := _shape(image, dice)) is None:
        return None
    pixels = np.array(image)
    pixels[np.roll(shape, image.width // 40, axis=1)] = pixels[shape].mean(axis=0)
    changed = np.abs(pixels.astype(int) - np.asarray(image)).max(axis=2) > 50
    return Image.fromarray(pixels) if changed.sum() > 150 else None


def reposted_number(image: Image.Image, text: OcrText, dice: Random) -> Image.Image | None:
    """Another number, in an image that was then treated as a copy is."""
    other = other_number(image, text, dice)
    return other and dice.choice([recompressed, bordered, watermarked])(_scaled(other, 0.8, dice), dice)


COPIES: list[Callable[[Image.Image, Random], Image.Image]] = [
    rescaled, recompressed, cropped, bordered, watermarked, combined, enlarged, watermarked, combined
]  # fmt: skip
VARIANTS: list[Callable[[Image.Image, OcrText, Random], Image.Image | None]] = [
    other_number, swapped_digits, other_word, other_colour, longer_bar, reposted_number
]  # fmt: skip
