"""Made-up images that are easily taken for charts: diagrams, flags, logos, tables, windows and route plans."""

from __future__ import annotations

import numpy as np
from PIL import Image, ImageDraw

from figure_head.dice import Dice

_FLAG = ["white", "black", "#ce1126", "#002b7f", "#fcd116", "#007a3d", "#75aadb", "#ff7900"]
Pen = ImageDraw.ImageDraw


def other(d: Dice) -> Image.Image:
    draw = d.choice([_boxes, _boxes, _network, _geometry, _flag, _logo, _table, _window, _routes, _bracket])
    image = Image.new("RGB", (600, d.randint(300, 400) if draw is _flag else d.randint(280, 680)), "white")
    draw(d, ImageDraw.Draw(image), *image.size)
    return image


def _boxes(d: Dice, pen: Pen, w: int, h: int) -> None:
    rows, columns, font, fill = d.randint(2, 7), d.randint(2, 5), d.font(d.uniform(10, 16)), d.choice([0.33, 0.4, 0.48])
    colours = ["white"] if d.chance(0.3) else [d.colour(pale=d.chance(0.75)) for _ in range(d.randint(1, 4))]
    cells = [((c + 0.5) * w / columns, (r + 0.5) * h / rows) for r in range(rows) for c in range(columns)]
    cells = [cell for at, cell in enumerate(cells) if at < 3 or d.chance(0.75)]
    for at, (x, y) in enumerate(cells[1:], 1):
        a, b = d.choice(cells[max(0, at - columns) : at])
        pen.line([a, b, x, b, x, y] if fill > 0.35 else [a, b, x, y], "black", 2)
    for x, y in cells:
        dx, dy = w / columns * fill, h / rows * (fill - 0.08)
        pen.rounded_rectangle((x - dx, y - dy, x + dx, y + dy), d.choice([0, 0, 12]), d.choice(colours), "black")
        pen.text((x, y), d.words(), "black", font, anchor="mm")


def _network(d: Dice, pen: Pen, w: int, h: int) -> None:
    nodes, radius = (d.np.uniform(0.08, 0.92, (d.randint(5, 16), 2)) * (w, h)).tolist(), d.randint(10, 26)
    colours, font = [d.colour(pale=d.chance(0.6)), "white"], d.font(radius)
    for node in nodes:
        for near in sorted(nodes, key=lambda other: np.hypot(*np.subtract(other, node)))[1 : d.randint(3, 4)]:
            pen.line(node + near, "black", 2)
    for node in nodes:
        pen.circle(node, radius, d.choice(colours), "black", 2)
        pen.text(node, d.words()[0], "black", font, anchor="mm")


def _geometry(d: Dice, pen: Pen, w: int, h: int) -> None:
    radius, font = min(w, h) * 0.42, d.font(22)
    for _ in range(d.randint(1, 3)):
        angles = np.sort(d.np.uniform(0, 6.3, d.randint(3, 6)))
        corners = np.c_[np.cos(angles), np.sin(angles)] * radius + (w / 2, h / 2)
        pen.polygon(corners.ravel().tolist(), d.choice([None, d.colour(pale=True)]), d.choice(["black", d.colour()]), 2)
        for corner in corners.tolist():
            pen.text(corner, d.words()[0], "black", font)
        if d.chance(0.5):
            pen.circle((w / 2, h / 2), radius * d.choice([1, 0.6]), outline="black", width=2)


def _flag(d: Dice, pen: Pen, w: int, h: int) -> None:
    count, upright, colours = d.choice([1, 2, 3, 3, 5, 9]), d.chance(0.35), d.sample(_FLAG[1:], 1) + d.sample(_FLAG, 3)
    for at in range(count):
        box = (w * at / count, 0, w, h) if upright else (0, h * at / count, w, h)
        pen.rectangle(box, colours[at % (3 if count == 3 else 2)])
    if d.chance(0.3):
        pen.polygon([0, 0, w * 0.4, h / 2, 0, h], colours[3])
    if d.chance(0.6):
        pen.text((w * d.choice([0.2, 0.5]), h / 2), d.choice("★●☀✚☪"), d.choice(_FLAG), d.font(h / 2), anchor="mm")


def _logo(d: Dice, pen: Pen, w: int, h: int) -> None:
    radius, count, colours = min(w, h) * 0.36, d.randint(3, 12), d.palette(3)
    if ring := d.chance(0.5):
        pen.circle((w / 2, h * 0.4), radius, colours[0], colours[1], d.randint(4, 30))
    for at in range(count):
        centre = (
            w / 2 + radius * 0.55 * np.cos(at * 6.283 / count),
            h * 0.4 + radius * 0.55 * np.sin(at * 6.283 / count),
        )
        pen.regular_polygon(
            (centre, radius * 0.3), 3 + count % 5, at * 360 / count, "white" if ring else colours[at % 3]
        )
    pen.text((w / 2, h * 0.88), d.words().upper(), colours[0], d.font(h / 7), anchor="mm")


def _table(d: Dice, pen: Pen, w: int, h: int) -> None:
    rows, columns, lines, tint = d.randint(6, 18), d.randint(2, 7), d.choice(["grey", None]), d.colour(pale=True)
    font = d.font(min(h / rows * 0.6, 80 / columns))
    for row, column in np.ndindex(rows, columns):
        x, y = column * w / columns, row * h / rows
        pen.rectangle(
            (x, y, x + w / columns, y + h / rows), tint if not row or (row % 2 and not lines) else None, lines
        )
        pen.text((x + 4, y + 2), str(d.randint(0, 9999)) if row and column else d.words(), "black", font)


def _window(d: Dice, pen: Pen, w: int, h: int) -> None:
    dark, side, font, step = d.chance(0.25), d.choice([0, 110, 160]), d.font(d.uniform(9, 14)), d.randint(16, 30)
    pen.rectangle((0, 0, w, h), "#202428" if dark else "white")
    pen.rectangle((0, 0, side, h), "#333" if dark else "#e8e8e8")
    pen.rectangle((0, 0, w, d.randint(0, 40)), d.colour(pale=d.chance(0.5)))
    for y in range(50, h - 20, step):
        pen.text((8, y), d.words() if side else "", "grey", font)
        if d.chance(0.25):
            pen.rounded_rectangle((side + 15, y, side + d.randint(90, 400), y + step - 4), 3, None, "grey")
        pen.text((side + 20, y), d.words(d.choice([2, 9])), "#ddd" if dark else d.choice(["black", "#26c"]), font)


def _routes(d: Dice, pen: Pen, w: int, h: int) -> None:
    font, width = d.font(d.uniform(8, 12)), d.randint(3, 8)
    for colour in d.palette(d.randint(2, 8)):
        turns = (d.randrange(8) + d.np.choice([-1, 0, 0, 0, 0, 1], 14).cumsum()) * np.pi / 4
        stops = (np.c_[np.cos(turns), np.sin(turns)] * 36).cumsum(0)
        stops += np.array([w, h]) / 2 + d.np.normal(0, 50, 2) - stops[7]
        pen.line(stops.ravel().tolist(), colour, width, "curve")
        for x, y in stops.tolist():
            pen.circle((x, y), width * 0.8, "white", "black")
            pen.text((x + 8, y), d.words(), "black", font)


def _bracket(d: Dice, pen: Pen, w: int, h: int) -> None:
    font = d.font(d.uniform(10, 15))

    def branch(x: float, top: float, bottom: float) -> None:
        y, end = (top + bottom) / 2, x + d.uniform(50, 90)
        pen.line([x, y, end, y], "black", 2)
        if bottom - top < 50 or end > w - 170:
            pen.text((end + 4, y), d.words(2), "black", font, anchor="lm")
        else:
            cut = top + (bottom - top) * d.uniform(0.3, 0.7)
            pen.line([end, (top + cut) / 2, end, (cut + bottom) / 2], "black", 2)
            branch(end, top, cut)
            branch(end, cut, bottom)

    branch(5, 0, h)
