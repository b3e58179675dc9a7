"""Made-up infographics, with the words that a faultless OCR would find in them."""

import io
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from random import Random

import matplotlib
import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps

from vqaforge.imaging.hashes import look_of
from vqaforge.infographics.dedup.entry import entry_of, turned_boxes
from vqaforge.infographics.dedup.find import find_duplicates
from vqaforge.ocr.text import OcrText, Word
from vqaforge.recipe import load_recipe

NAMES = ["harbour", "ferry", "lantern", "gull", "island", "tide", "salt", "anchor", "pilot", "cargo", "beacon", "quay"]
BLUE = "#2b6cb0"


@cache
def font(size):
    return ImageFont.truetype(Path(matplotlib.get_data_path()) / "fonts/ttf/DejaVuSans.ttf", size)


@dataclass(frozen=True)
class Drawn:
    image: Image.Image
    words: tuple = ()  # of a text and a box

    def written(self, place, words, size=14, fill="#202020", read=True):
        image, found, (x, y) = self.image.copy(), list(self.words), place
        pen = ImageDraw.Draw(image)
        for word in words.split():
            pen.text((x, y), word, fill, font(size))
            found += [(word, (x, y, x + font(size).getlength(word), y + 1.2 * size))] * read
            x += font(size).getlength(f"{word} ")
        return Drawn(image, tuple(found))

    def painted(self, box, fill, shape="rectangle"):
        image = self.image.copy()
        getattr(ImageDraw.Draw(image), shape)(box, fill)
        return replace(self, image=image)

    def moved(self, image, scale=1, x=0, y=0):
        boxes = [(word, [v * scale + by for v, by in zip(box, (x, y, x, y), strict=True)]) for word, box in self.words]
        whole = [(w, b) for w, b in boxes if min(b) >= 0 and b[2] <= image.width and b[3] <= image.height]
        return Drawn(image, tuple(whole))

    def scaled(self, scale):
        return self.moved(self.image.resize([round(side * scale) for side in self.image.size], Image.LANCZOS), scale)

    def cropped(self, *box):
        return self.moved(self.image.crop(box), 1, -box[0], -box[1])

    def bordered(self, width, fill="black"):
        return self.moved(ImageOps.expand(self.image, width, fill), 1, width, width)

    def turned(self, degrees):
        """Anticlockwise, with its words still read."""
        boxes = turned_boxes(np.array([box for _, box in self.words]).reshape(-1, 4), self.image.size, degrees // 90)
        words = tuple((word, box) for (word, _), box in zip(self.words, boxes.tolist(), strict=True))
        return Drawn(self.image.rotate(degrees, expand=True), words)

    def extended(self, edges, fill="white"):
        """With a strip added on the left, at the top, on the right or at the foot."""
        return self.moved(ImageOps.expand(self.image, edges, fill), 1, *edges[:2])

    def jpeg(self, quality):
        self.image.save(out := io.BytesIO(), "JPEG", quality=quality)
        return replace(self, image=Image.open(out).convert("RGB"))

    def veiled(self, words="SAMPLE", ink=(128, 128, 128, 100)):
        layer = Image.new("RGBA", self.image.size, (*ink[:3], 0))
        ImageDraw.Draw(layer).text([side / 2 for side in layer.size], words, ink, font(layer.width // 6), "mm")
        layer = layer.rotate(30, Image.BICUBIC)
        return replace(self, image=Image.alpha_composite(self.image.convert("RGBA"), layer).convert("RGB"))

    def misread(self, **words):
        return replace(self, words=tuple((words.get(word, word), box) for word, box in self.words))

    def unread(self):
        return replace(self, words=())

    def text(self):
        words = (Word(text=word, box=tuple(map(round, box)), confidence=0.99, line=0) for word, box in self.words)
        return OcrText(engine="given", size=self.image.size, words=tuple(words))

    def entry(self, name, released=False):
        return entry_of(name, look_of(self.image), self.text(), 1000, "png", released)


def poster(seed=0, headline="2019: 41%", footer="Source: Harbour office, 3 May 2031", values=None, colours=None):
    """A title, a headline, six bars with names and values, lines of text and a footer, on 420 × 560 pixels."""
    dice = Random(seed)
    top, band = dice.randrange(50, 90), tuple(dice.randrange(30, 140) for _ in range(3))
    one = Drawn(Image.new("RGB", (420, 560), "white")).painted((0, 0, 420, top), band)
    one = one.written((16, 14), " ".join(dice.sample(NAMES, 3)).title(), 24, "white")
    one = one.written((dice.randrange(20, 200), top + 10), headline, 28)
    lengths = [dice.randrange(40, 230) for _ in range(6)]
    for row, name in enumerate(dice.sample(NAMES, 6)):
        y = top + 64 + 32 * row
        one = one.written((16, y), name).written((370, y), str(lengths[row]))
        one = one.painted(
            (100, y, 100 + (values or {}).get(row, 0) + lengths[row], y + 20), (colours or {}).get(row, BLUE)
        )
    for row in range(5):
        words = " ".join(dice.choice(NAMES) + dice.choice(["", "s", "ed", "ing", "er"]) for _ in range(5))
        one = one.written((16, 375 + 26 * row), words)
    return one.written((16, 535), footer, 11)


def leaflet(seed):
    """A design of its own for each seed. Only the footer is always the same."""
    dice, one = Random(seed), Drawn(Image.new("RGB", (420, 560), "white"))
    for _ in range(9):
        x, y, side = dice.randrange(330), dice.randrange(400), dice.randrange(40, 110)
        fill = tuple(dice.randrange(90, 256) for _ in range(3))
        one = one.painted((x, y, x + side, y + side), fill, dice.choice(["ellipse", "rectangle"]))
    for row in range(9):
        words = " ".join(f"{dice.choice(NAMES)}{dice.choice(NAMES)}" for _ in range(3))
        one = one.written((dice.randrange(10, 110), 15 + 50 * row + dice.randrange(25)), words)
    return one.written((16, 535), "Source: Harbour office, 3 May 2031", 11)


def sort_out(images, *overrides, earlier=None, released=(), recipe="default"):
    """`find_duplicates` on drawings by name."""
    every = images | (earlier or {})
    entries = [one.entry(name, name in released) for name, one in images.items()]
    before = [one.entry(name, True) for name, one in (earlier or {}).items()]
    return find_duplicates(entries, load_recipe(recipe, list(overrides)).dedup, lambda name: every[name].image, before)
