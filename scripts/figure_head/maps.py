"""Made-up maps. Both kinds share shapes, seas and names, so that only the data can tell them apart."""

from __future__ import annotations

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageOps

from figure_head.dice import Colour, Dice
from figure_head.regions import regions

_SEAS = [(255, 255, 255), (198, 236, 255), (170, 211, 223), (200, 220, 240), (235, 235, 235)]
_LANDS = [(254, 254, 233), (224, 224, 224), (192, 192, 192), (185, 185, 185), (245, 232, 200), (250, 250, 250)]


class _Map:
    def __init__(self, d: Dice, shapes: Path, white: float, *, globe: bool = False) -> None:
        self.d, (self.ids, self.subject) = d, regions(d, shapes, globe=globe)
        self.size, self.sea = (self.ids.shape[1], self.ids.shape[0]), _SEAS[0] if d.chance(white) else d.choice(_SEAS)
        self.pixels = np.where(self.ids[..., None] > 0, (222, 222, 222), self.sea).astype(np.uint8)
        self.land = self.pixels[self.subject] = d.choice(_LANDS)
        self.numbers, self.areas = np.unique(self.ids[self.subject], return_counts=True)
        sums = [np.bincount(self.ids.ravel(), axis.ravel())[self.numbers] for axis in np.indices(self.ids.shape)[::-1]]
        self.centres = (np.transpose(sums) / self.areas[:, None]).astype(int)

    def fill(self, colours: list[Colour], classes: np.ndarray) -> None:
        """Colours by a class for each region, or for each pixel."""
        at = (
            classes[self.subject]
            if classes.ndim == 2
            else classes[np.searchsorted(self.numbers, self.ids[self.subject])]
        )
        self.pixels[self.subject] = np.array(colours)[at]

    def outlined(self, *, dark: bool = False) -> Image.Image:
        edge = (self.ids != np.roll(self.ids, 1, 0)) | (self.ids != np.roll(self.ids, 1, 1))
        white = not dark and self.d.chance(0.4) and max(self.land) < 230
        self.pixels[edge] = 255 if white else self.d.choice([0, 60, 100, 140])
        return Image.fromarray(self.pixels)

    def name(self, image: Image.Image, *, numbers: bool = False) -> None:
        font = self.d.font(self.d.uniform(8, 16))
        for centre in self.centres[np.argsort(-self.areas)[:50]].tolist():
            text = str(self.d.randint(3, 99)) if numbers else self.d.words()
            ImageDraw.Draw(image).text(centre, text, "black", font, anchor="mm")

    def places(self, count: int) -> list[list[int]]:
        return self.d.np.choice(np.argwhere(self.subject), count)[:, ::-1].tolist()


def data_map(d: Dice, shapes: Path) -> Image.Image:
    m = _Map(d, shapes, 0.65)
    kind = d.choice(
        ["ramp"] * 6 + ["parties"] * 3 + ["classes", "some", "some", "field", "field", "dots", "bubbles", "hatch"]
    )
    field, count = d.noise(m.size, 4, 6, d.uniform(0.4, 0.8)), d.randint(4, 9)
    values = field[m.centres[:, 1], m.centres[:, 0]] + d.np.normal(0, d.uniform(0.3, 2), len(m.numbers))
    ranks = (values.argsort().argsort() + 0.5) / len(values)
    colours = d.ramp(count) if kind in ("ramp", "field") and d.chance(0.85) else d.palette(count)
    if kind == "parties":
        parties = [(230, 70, 60), (50, 110, 200)] if d.chance(0.5) else d.palette(d.randint(2, 4))
        tints = d.choice([[0], [0.2], [0, 0.3, 0.6]])
        colours = [tuple(round(c + (255 - c) * tint) for c in party) for party in parties for tint in tints]
    elif kind == "some":
        colours = [m.land] * d.randint(2, 4) + d.palette(d.randint(2, 4))
    classes = (ranks ** d.uniform(0.7, 1.5) * len(colours)).astype(int)
    if kind == "field":
        if d.chance(0.25):
            field = np.kron(field[::16, ::16], np.ones((16, 16)))[: m.size[1], : m.size[0]]
        m.fill(colours, ((field + 2) / 4 * count).clip(0, count - 1).astype(int))
    elif kind == "dots":
        m.pixels[m.subject & (field + d.noise(m.size, 60, 2) > d.uniform(0.3, 1.3))] = colours[0]
    elif kind == "hatch":
        (y, x), step = np.indices(m.ids.shape), d.randint(5, 9)
        marks = np.array(
            [x % step, (x + y) % step, y % step, (x - y) % step, x % step + y % step // 2, x % step * (y % step)]
        )
        pattern = classes[np.searchsorted(m.numbers, m.ids).clip(max=len(classes) - 1)] % 6
        m.pixels[m.subject] = 255
        m.pixels[m.subject & (np.take_along_axis(marks, pattern[None], 0)[0] == 0)] = 40
        colours = [(shade, shade, shade) for shade in range(130, 250, 25)]
    elif kind != "bubbles":
        missing = d.np.random(len(classes)) < d.choice([0, 0, 0.15])
        m.fill([*colours, (200, 200, 200)], np.where(missing, len(colours), classes))
    image = m.outlined(dark=kind == "hatch")
    for place in m.places(d.randint(25, 90)) if kind == "bubbles" else []:
        ImageDraw.Draw(image).circle(place, 3 + d.expovariate(0.15), d.choice(colours[:2]), "white")
    if d.chance(0.3):
        m.name(image, numbers=d.chance(0.5))
    if kind in ("hatch", "bubbles") or d.chance(0.6):
        image = _with_legend(d, image, list(dict.fromkeys(colours)), m.sea)
    return _titled(d, image, m.sea) if d.chance(0.3) else image


def landslide_map(d: Dice, shapes: Path) -> Image.Image:
    """One party wins nearly everywhere. Only the strong colours, numbers and legend tell it from a locator map."""
    m, colours = _Map(d, shapes, 0.9), [d.colour() for _ in range(d.randint(2, 3))]
    m.fill(colours, np.where(d.np.random(len(m.numbers)) < 0.12, d.np.integers(1, len(colours), len(m.numbers)), 0))
    image = m.outlined()
    m.name(image, numbers=True)
    return _with_legend(d, image, colours, m.sea)


def plain_map(d: Dice, shapes: Path) -> Image.Image:
    kind = d.choice(
        ["locator"] * 6 + ["globe", "blank", "blank", "relief", "relief", "roads", "roads", "roads", "political"]
    )
    m = _Map(d, shapes, 0.35, globe=kind == "globe")
    if kind in ("locator", "globe"):
        [chosen] = d.choices(m.numbers.tolist(), np.sqrt(m.areas).tolist())
        m.pixels[m.ids == chosen] = d.choice([(193, 39, 55), (255, 0, 0), (52, 103, 51), d.colour()])
    elif kind == "political":
        m.fill([d.colour(pale=True) for _ in range(5)], d.np.integers(0, 5, len(m.numbers)))
    elif kind == "relief":
        height = d.noise(m.size, 4, 7, 0.62)
        tints = np.array([(150, 190, 140), (190, 205, 155), (232, 225, 182), (200, 165, 115), (235, 230, 225)])
        ground = np.stack([np.interp(height, [-1.5, 0, 0.8, 1.8, 3], channel) for channel in tints.T], -1)
        ground = (ground * (1 + np.gradient(height)[0] * d.uniform(0.3, 1.5))[..., None]).clip(0, 255)
        m.pixels[:] = np.where(m.ids[..., None] > 0, ground, ((150, 200, 235) + height[..., None] * 7).clip(0, 255))
    elif d.chance(0.25):
        m.pixels[m.subject] = d.colour(pale=d.chance(0.6))
    image = m.outlined()
    draw, font = ImageDraw.Draw(image), d.font(d.uniform(9, 16))
    if kind == "roads" or (kind == "relief" and d.chance(0.5)):
        inks = [(200, 60, 50), (90, 150, 220), (90, 90, 90), d.colour()]
        for place in m.places(d.randint(5, 40)):
            path = place + (d.np.normal(0, 4, (d.randint(15, 50), 2)) + d.np.normal(0, 4, 2)).cumsum(0)
            draw.line(path.ravel().tolist(), d.choice(inks), d.choice([1, 1, 2, 3]))
        for x, y in m.places(d.randint(5, 40)):
            draw.circle((x, y), 3, "black")
            draw.text((x + 5, y - 6), d.words(), "black", font)
    elif kind == "globe":
        outside = Image.new("L", m.size, 255)
        ImageDraw.Draw(outside).ellipse((0, 0, *m.size), 0)
        image.paste("white", mask=outside)
        draw.ellipse((0, 0, *m.size), outline="grey", width=2)
    elif kind == "political" or d.chance(0.25):
        m.name(image)
    if kind == "blank" and d.chance(0.4):
        draw.circle(m.places(1)[0], 7, "red", "black")
    if kind == "locator" and d.chance(0.3):
        inset = ImageOps.expand(ImageOps.contain(_Map(d, shapes, 0.3).outlined(), (150, 150)), 1)
        image.paste(inset, (d.choice([0, image.width - inset.width]), d.choice([0, image.height - inset.height])))
    if kind == "roads" and d.chance(0.2):
        image = _with_legend(d, image, inks, m.sea)
    return _titled(d, image, m.sea) if d.chance(0.12) else image


def _with_legend(d: Dice, image: Image.Image, colours: list[Colour], sea: Colour) -> Image.Image:
    below, step, font, room = d.chance(0.35), d.randint(14, 24), d.font(d.uniform(10, 14)), d.choice([0, 1, 1])
    image = ImageOps.expand(image, (0, 0, 0, 55 * room) if below else (0, 0, 120 * room, 0), sea)
    draw, gap, ranges = ImageDraw.Draw(image), d.choice([0, 4]), d.chance(0.6)
    left = 10 if not room and d.chance(0.6) else image.width - 115
    top = d.uniform(0.1, 1) * (image.height - step * len(colours))
    for at, colour in enumerate(colours):
        x, y = (image.width * 0.15 + at * 42, image.height - 45) if below else (left, top + at * step)
        draw.rectangle((x, y, x + (42 - gap if below else 22), y + step - gap), colour, "grey" if gap else None)
        text = str(at * 10) if below else f"{at * 10} - {at * 10 + 9}%" if ranges else d.words()
        draw.text((x, y + step + 2) if below else (x + 27, y), text, "black", font)
    return image


def _titled(d: Dice, image: Image.Image, sea: Colour) -> Image.Image:
    image = ImageOps.expand(image, (0, 45, 0, d.choice([0, 30])), d.choice([sea, _SEAS[0]]))
    ImageDraw.Draw(image).text((image.width / 2, 22), d.words(5), "black", d.font(d.uniform(13, 24)), anchor="mm")
    return image
