"""Made-up schemes with a chart's colours and shapes, but no quantities."""

from __future__ import annotations

import itertools

import numpy as np
from PIL import Image, ImageDraw

from figure_head.dice import Dice
from figure_head.others import Pen, other
from figure_head.press import with_text


def scheme(d: Dice) -> Image.Image:
    if d.chance(0.12):
        return with_text(d, other(d))
    image = Image.new("RGB", (600, d.randint(380, 640)), "white")
    d.choice([_sets, _tiers, _tiles, _solid, _spokes, _emblem])(d, ImageDraw.Draw(image, "RGBA"), *image.size)
    return with_text(d, image) if d.chance(0.12) else image


def _sets(d: Dice, pen: Pen, w: int, h: int) -> None:
    count, radius, font = d.randint(2, 4), min(w, h) * 0.29, d.font(d.uniform(12, 22))
    for at, colour in enumerate(d.palette(count)):
        centre = (w / 2, h / 2) + radius * 0.6 * np.array([np.cos(at * 6.28 / count), np.sin(at * 6.28 / count)])
        pen.circle(centre.tolist(), radius, (*colour, 90), d.choice(["black", colour]), 2)
        for place in (centre + d.np.normal(0, radius / 3, (d.randint(1, 7), 2))).tolist():
            pen.text(place, d.words(), "black", font, anchor="mm")


def _tiers(d: Dice, pen: Pen, w: int, h: int) -> None:
    count, slope, font = d.randint(3, 9), d.choice([0, 1]), d.font(d.uniform(11, 17))
    for at, colour in enumerate(d.palette(count)):
        top, low = (20 + (h - 40) * n / count for n in (at, at + 1))
        a, b = (w * (0.45 * n / count if slope else 0.3) for n in (at, at + 1))
        pen.polygon([w / 2 - a, top, w / 2 + a, top, w / 2 + b, low, w / 2 - b, low], (*colour, 170), "grey")
        pen.text((w / 2, (top + low) / 2), d.words(3), "black", font, anchor="mm")


def _tiles(d: Dice, pen: Pen, w: int, h: int) -> None:
    rows, columns, gap = d.randint(4, 10), d.randint(6, 18), d.choice([0, 2])
    colours, font = [d.colour(pale=True) for _ in range(d.randint(1, 6))], d.font(200 / columns)
    starts = d.np.integers(0, d.choice([1, 4]), columns)
    for row, column in np.ndindex(rows, columns):
        x, y, dx, dy = column * w / columns, row * h / rows, w / columns - gap, h / rows - gap
        if row >= starts[column]:
            pen.rectangle((x, y, x + dx, y + dy), colours[(column + row // 3) // 3 % len(colours)], "grey")
            pen.text((x + dx / 2, y + dy / 2), d.words()[:2], "black", font, anchor="mm")


def _solid(d: Dice, pen: Pen, w: int, h: int) -> None:
    corners = np.array(list(itertools.product([-1, 1], repeat=3)))
    flat = corners @ [[d.uniform(0.2, 0.3), 0], [0, d.uniform(0.2, 0.3)], [0.12, -0.12]] * (w, h) + (w / 2, h / 2)
    for a, b in itertools.combinations(range(8), 2):
        if (edge := np.abs(corners[a] - corners[b]).sum() == 2) or d.chance(0.15):
            pen.line([*flat[a], *flat[b]], "black" if edge else d.colour(), 3)


def _spokes(d: Dice, pen: Pen, w: int, h: int) -> None:
    count, radius = d.choice([6, 9, 14, 40]), min(w, h) * 0.36
    font, colours = d.font(7 + 50 / count), d.palette(4)
    for at in range(count):
        end = (w / 2 + radius * np.cos(at * 6.28 / count), h / 2 + radius * np.sin(at * 6.28 / count))
        pen.line([w / 2, h / 2, *end], colours[at * 4 // count], 2)
        pen.circle(end, radius * 2 / count, colours[at * 4 // count])
        pen.text(end, d.words(2), "black", font, anchor="lm" if end[0] > w / 2 else "rm")
    pen.circle((w / 2, h / 2), radius / 4, d.colour(pale=True), "black")


def _emblem(d: Dice, pen: Pen, w: int, h: int) -> None:
    count, colours, radius = d.randint(2, 6), d.palette(3), min(w, h) * 0.48
    for at in range(count):
        if count % 2:
            box = (w / 2 - radius, h / 2 - radius, w / 2 + radius, h / 2 + radius)
            pen.arc(box, at * 360 / count + 12, (at + 1) * 360 / count - 12, colours[at % 3], round(radius / 4))
            pen.regular_polygon((w / 2, h / 2, radius / 2), count + 1, fill=colours[0])
        else:
            box = (at * w / count + 8, h * d.uniform(0, 0.5), (at + 1) * w / count - 8, h * 0.75)
            pen.rounded_rectangle(box, 40, colours[0])
    if not count % 2:
        pen.text((w / 2, h * 0.88), d.words().upper(), colours[0], d.font(h / 6), anchor="mm")


def sparse(d: Dice) -> Image.Image:
    """Little ink on a plain ground, as a line chart has."""
    image = Image.new("RGB", (600, d.randint(150, 600)), d.colour(pale=d.chance(0.6)) if d.chance(0.2) else "white")
    d.choice([_card, _card, _circuit, _pitch])(d, ImageDraw.Draw(image), *image.size)
    return image


def _card(d: Dice, pen: Pen, w: int, h: int) -> None:
    count, (x, anchor) = d.randint(0, 6), d.choice([(20, "lm"), (w / 2, "mm")])
    for y in np.linspace(0, h * d.uniform(0.4, 1), count + 2)[1:-1]:
        pen.text((x, y), d.words(d.choice([1, 3, 6])), d.choice(["black", "grey"]), d.font(d.uniform(9, 26)), anchor)
        if d.chance(0.3):
            pen.line([15, y + 16, w - 15, y + 16], "silver")


def _circuit(d: Dice, pen: Pen, w: int, h: int) -> None:
    angles, font = np.linspace(0, 2 * np.pi, 150), d.font(13)
    reach = 0.3 + sum(d.uniform(0, 0.06) * np.sin(k * angles + d.uniform(0, 6)) for k in range(2, 8))
    points = (np.c_[np.cos(angles), np.sin(angles)] * reach[:, None] + 0.5) * (w, h)
    pen.line(points.ravel().tolist(), d.choice(["black", "black", d.colour()]), d.randint(3, 9), "curve")
    for at, (x, y) in enumerate(points[:: d.randint(9, 20)].tolist()):
        pen.text((x + 8, y + 6), d.words() if d.chance(0.3) else str(at + 1), "black", font)


def _pitch(d: Dice, pen: Pen, w: int, h: int) -> None:
    grass, line = d.choice([("#3a9a40", "white"), ("#8fce7a", "white"), (None, "black")])
    pen.rectangle((8, 8, w - 8, h - 8), grass, line, 2)
    pen.circle((w / 2, h / 2), h / 7, outline=line, width=2)
    for left, right in ((8, 90), (w / 2, w / 2), (w - 90, w - 8)):
        pen.rectangle((left, 8, right, h - 8) if left == right else (left, h * 0.25, right, h * 0.75), None, line, 2)
    for colour, font in [(d.colour(), d.font(10)) for _ in range(2)]:
        for x, y in (d.np.uniform(0.08, 0.92, (11, 2)) * (w, h)).tolist():
            pen.circle((x, y), 9, colour)
            pen.text((x, y + 17), d.words(), "black", font, anchor="mm")
