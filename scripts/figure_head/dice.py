"""Random words, colours, fonts and wear for made-up images."""

from __future__ import annotations

import colorsys
import io
import random
from pathlib import Path

import matplotlib
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFont, ImageOps

Colour = tuple[int, int, int]
_FONTS = Path(matplotlib.get_data_path()) / "fonts" / "ttf"
_FACES = ("DejaVuSans", "DejaVuSans", "DejaVuSans-Bold", "DejaVuSerif", "STIXGeneral", "STIXGeneralBol", "cmss10")
RAMPS = ["Blues", "Reds", "Greens", "Oranges", "Purples", "YlOrRd", "YlGnBu", "YlGn", "RdBu", "RdYlGn", "Spectral"]
RAMPS += ["viridis", "plasma", "BrBG", "PuRd", "jet"]
_SETS = ["tab10", "tab20", "Set1", "Set2", "Set3", "Paired", "Dark2", "Accent"]


class Dice(random.Random):
    """The same seed gives the same image."""

    def __init__(self, seed: str) -> None:
        super().__init__(seed)
        self.np = np.random.default_rng(self.getrandbits(64))

    def chance(self, of: float) -> bool:
        return self.random() < of

    def words(self, most: int = 1) -> str:
        def word() -> str:
            return "".join(self.choice("bcdfghklmnprstvw") + self.choice("aeiou") for _ in range(self.randint(2, 4)))

        return " ".join(word() for _ in range(self.randint(1 + most // 3, most))).capitalize()

    def font(self, size: float) -> ImageFont.FreeTypeFont:
        return ImageFont.truetype(_FONTS / f"{self.choice(_FACES)}.ttf", round(size))

    def colour(self, *, pale: bool = False) -> Colour:
        saturation, value = (self.uniform(0.1, 0.3), 0.97) if pale else (self.uniform(0.5, 1), self.uniform(0.5, 1))
        red, green, blue = colorsys.hsv_to_rgb(self.random(), saturation, value)
        return round(red * 255), round(green * 255), round(blue * 255)

    def ramp(self, count: int) -> list[Colour]:
        found = matplotlib.colormaps[self.choice(RAMPS)](np.linspace(0.08, 0.95, count), bytes=True)
        return [(int(red), int(green), int(blue)) for red, green, blue, _ in found]

    def palette(self, count: int) -> list[Colour]:
        if self.chance(0.55):
            return [self.colour() for _ in range(count)] if self.chance(0.7) else self.ramp(count)
        table = matplotlib.colormaps[self.choice(_SETS)]
        found = table(np.arange(count) % table.N, bytes=True)
        return [(int(red), int(green), int(blue)) for red, green, blue, _ in found]

    def noise(
        self, size: tuple[int, int], cells: int = 4, octaves: int = 5, rough: float = 0.55
    ) -> NDArray[np.float32]:
        """A field like terrain, with mean 0 and deviation 1."""
        total = np.zeros(size[::-1], np.float32)
        for octave in range(octaves):
            grid = Image.fromarray(self.np.normal(size=(cells << octave,) * 2).astype(np.float32))
            total += np.asarray(grid.resize(size, Image.Resampling.BICUBIC)) * rough**octave
        return (total - total.mean()) / total.std()

    def wear(self, image: Image.Image, *, always_small: bool = False) -> Image.Image:
        """The image as a page may hold it: with a margin, as a thumbnail, as JPEG."""
        if self.chance(0.15):
            image = ImageOps.expand(image, self.randint(1, max(image.size) // 12 + 1), image.getpixel((0, 0)))
        if always_small or self.chance(0.6):
            image = image.copy()
            image.thumbnail((self.choice([120, 170, 220, 220, 250, 300, 330]), 500), Image.Resampling.LANCZOS)
        if self.chance(0.2):
            image.save(out := io.BytesIO(), "JPEG", quality=self.randint(50, 90))
            image = Image.open(out).convert("RGB")
        return image
