"""Made-up figures as newspapers and reports set them: few axes, and much text around."""

from __future__ import annotations

import numpy as np
from PIL import Image, ImageDraw

from figure_head.charts import chart
from figure_head.dice import Dice


def press_chart(d: Dice) -> Image.Image:
    draw = d.choice([_labelled_bars] * 4 + [_labelled_lines, _outlines, chart, chart])
    image = draw(d)
    return with_text(d, image) if draw is chart or d.chance(0.75) else image


def with_text(d: Dice, figure: Image.Image) -> Image.Image:
    """The figure under a headline and above its notes."""
    width, size = figure.width, figure.width / d.uniform(24, 48)
    page = Image.new("RGB", (width + 16, figure.height + round(size * 24)), "white")
    pen, y = ImageDraw.Draw(page), 6.0

    def write(lines: int, scale: float, ink: str, bold: bool = False) -> None:
        nonlocal y
        font = d.font(max(6, size * scale))
        for line in range(lines):
            text = d.words(40)
            while pen.textlength(text, font) > width * (0.6 if line == lines - 1 else 1):
                text = text.rpartition(" ")[0]
            pen.text((8, y), text, ink, font, stroke_width=0.5 * bold)
            y += size * scale * 1.25
        y += size * 0.6

    write(d.randint(1, 3), 1.4, "black", d.chance(0.7))
    write(d.randint(0, 3), 1, "#666")
    page.paste(figure, (8, round(y)))
    y += figure.height + size
    write(d.randint(0, 5), 0.85, "#777")
    write(d.randint(0, 1), 0.85, "black", True)
    return page.crop((0, 0, page.width, round(y)))


def _labelled_bars(d: Dice) -> Image.Image:
    rows, series, width = d.choice([2, 3, 4, 5, 7, 10, 16]), d.choice([1, 1, 2, 2, 3, 4]), d.randint(320, 640)
    step, font, colours = d.randint(18, 26 + 120 // rows), d.font(d.uniform(10, 13)), d.palette(series + 1)[1:]
    image = Image.new("RGB", (width, rows * step + 30), "white")
    pen, left, thick = ImageDraw.Draw(image), width * d.uniform(0.25, 0.45), step * d.uniform(0.5, 0.8)
    layout, room = d.choice(["stacked", "diverging", "columns"]), (width - left) * d.uniform(0.7, 0.95)
    for at, colour in enumerate(colours if series > 1 else []):
        pen.text((left + at * room / series, 4), d.words(), colour, font)
    for row, shares in enumerate(d.np.dirichlet([4] * max(series, 2), rows)):
        y = 28 + row * step
        x = left + (room * 0.35 - shares[0] * room * 0.6 if layout == "diverging" and series > 1 else 0)
        pen.text((left - 14, y + thick / 2), d.words(3), "black", font, anchor="rm")
        for at, (share, colour) in enumerate(zip(shares, colours, strict=False)):
            length = share * room * (1 if layout == "stacked" or series == 1 else 0.6)
            x = left + at * room / series if layout == "columns" else x
            pen.rectangle((x, y, x + length, y + thick), colour)
            ink = "white" if sum(colour) < 450 else "black"
            pen.text((x + length / 2, y + thick / 2), f"{share * 100:.0f}", ink, font, anchor="mm")
            x += length
    return image


def _labelled_lines(d: Dice) -> Image.Image:
    image, font = Image.new("RGB", (d.randint(320, 640), 260), "white"), d.font(11)
    pen, xs = ImageDraw.Draw(image), np.linspace(30, image.width - 40, d.randint(2, 12))
    for colour in d.palette(d.randint(2, 4))[1:]:
        points = np.c_[xs, (d.uniform(50, 190) + d.np.normal(0, 20, len(xs)).cumsum()).clip(20, 225)]
        pen.line(points.ravel().tolist(), colour, 3)
        for x, y in points.tolist():
            pen.text((x, y - 12), f"{(240 - y) / 3:.0f}", colour, font, anchor="mm")
    pen.line([20, 238, image.width - 20, 238], "grey")
    for at, x in enumerate(xs):
        pen.text((x, 250), str(2000 + at), "black", font, anchor="mm")
    return image


def _outlines(d: Dice) -> Image.Image:
    """Population pyramids by single years, whose ragged outlines look like coasts."""
    panels, colours, gap, font = d.choice([1, 1, 2, 3]), d.palette(3)[1:], d.choice([0, 8]), d.font(10)
    image = Image.new("RGB", (320 * panels, 400), d.choice(["white", "white", "#eee"]))
    pen = ImageDraw.Draw(image)
    for middle in range(160, image.width, 320):
        people = (1 + 0.2 * d.noise((100, 1))[0]) * (1 - np.linspace(0, 1, 100) ** d.uniform(1, 6)) * 95
        for side, colour in zip((-1, 1), colours, strict=True):
            edge = np.c_[middle + side * (gap + people + d.np.normal(0, 1, 100)), np.linspace(370, 15, 100)]
            pen.polygon([middle + side * gap, 370, *edge.ravel().tolist()], colour)
        for at in range(9):
            pen.text((middle if gap else middle - 150, 365 - at * 40), str(at * 10), "black", font, anchor="mm")
            pen.text((middle + (at - 4) * 32, 384), str(abs(at - 4) * 50), "black", font, anchor="mm")
    return image
