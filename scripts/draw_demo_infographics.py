"""Draws the demo's infographics into the package. Every place and figure in them is made up.

python scripts/draw_demo_infographics.py
"""

from __future__ import annotations

import csv
from collections.abc import Iterator
from html import escape
from math import tau
from pathlib import Path

from PIL import Image

from vqaforge.imaging.decode import decode_image

FOLDER = Path(__file__).parent.parent / "src" / "vqaforge" / "data" / "infographics"
WIDTH = 720
INK, GREY, WHITE = "#1d2b3a", "#56636f", "#ffffff"
TEAL, CORAL, GOLD, PLUM, SKY, MOSS = "#13827e", "#e0583f", "#f2b134", "#6b4a8f", "#3d8fd1", "#4d8b45"
Parts = Iterator[str]


def text(x: float, y: float, words: str, size: int = 20, fill: str = INK, at: str = "start", bold: bool = False) -> str:
    style = f'font-size="{size}" fill="{fill}" text-anchor="{at}" font-weight="{700 if bold else 400}"'
    return f'<text x="{x}" y="{y}" font-family="DejaVu Sans" {style}>{escape(words)}</text>'


def box(x: float, y: float, width: float, height: float, fill: str, radius: float = 0) -> str:
    return f'<rect x="{x}" y="{y}" width="{width}" height="{height}" rx="{radius}" fill="{fill}"/>'


def disc(x: float, y: float, radius: float, fill: str) -> str:
    return f'<circle cx="{x}" cy="{y}" r="{radius}" fill="{fill}"/>'


def path(steps: str, fill: str) -> str:
    return f'<path d="{steps}" fill="{fill}"/>'


def arc(x: float, y: float, radius: float, width: float, start: float, percent: float, colour: str) -> str:
    """Part of a ring, clockwise from `start` percent."""
    dashes = f'stroke-dasharray="{tau * radius * percent / 100} 9999" transform="rotate({start * 3.6 - 90} {x} {y})"'
    return f'<circle cx="{x}" cy="{y}" r="{radius}" fill="none" stroke="{colour}" stroke-width="{width}" {dashes}/>'


def placed(x: float, y: float, scale: float, *parts: str) -> str:
    return f'<g transform="translate({x} {y}) scale({scale})">{"".join(parts)}</g>'


def tree(x: float, y: float, fruit: str, scale: float = 1) -> str:
    apples = (disc(across, down, 4, fruit) for across, down in ((-10, -2), (3, -12), (9, 6)))
    return placed(x, y, scale, box(-4, 10, 8, 26, "#7a5335", 2), disc(0, 0, 23, MOSS), *apples)


def boat(x: float, y: float, scale: float = 1) -> str:
    hull, cabin = path("M-60 0H64L46 26H-50Z", CORAL), box(-40, -22, 72, 22, "#cfe0ec", 4)
    ports = (disc(across, -11, 4, INK) for across in (-26, -4, 18))
    return placed(x, y, scale, box(-14, -38, 16, 18, GOLD), cabin, hull, *ports)


def lighthouse(x: float, y: float, colour: str, scale: float = 1) -> str:
    tower, stripe = path("M-16 40L-9 -18H9L16 40Z", WHITE), path("M-13.6 20L-11.4 2H11.4L13.6 20Z", colour)
    return placed(x, y, scale, tower, stripe, box(-8, -31, 16, 13, GOLD), path("M-13 -31L0 -43L13 -31Z", colour))


def drop(x: float, y: float, colour: str, scale: float = 1) -> str:
    return placed(x, y, scale, path("M0 -28C8 -14 18 -4 18 8A18 18 0 0 1 -18 8C-18 -4 -8 -14 0 -28Z", colour))


def waves(y: float, height: float, colour: str) -> str:
    return path(f"M0 {y}q30 -16 60 0{'t60 0' * 11}v{height}H0Z", colour)


def orchards() -> Parts:
    yield box(0, 0, WIDTH, 700, "#fbf5e6") + box(0, 0, WIDTH, 130, "#2f5d3a") + tree(650, 58, CORAL, 1.5)
    yield text(36, 64, "Orchards of Fennow Vale", 36, WHITE, bold=True)
    yield text(36, 102, "Each tree stands for 100 hectares", 21, "#dcebc8")
    rows = (("Apples", 7, CORAL), ("Pears", 5, GOLD), ("Plums", 3, "#47206b"), ("Cherries", 2, "#a3122a"))
    for row, (name, count, colour) in enumerate(rows):
        y = 196 + 92 * row
        yield box(28, y - 42, 664, 82, WHITE, 14) + text(50, y + 8, name, 25, bold=True)
        yield from (tree(222 + 68 * n, y - 7, colour) for n in range(count))
    for x, figure, what in ((28, "46", "family farms"), (254, "380", "pickers hired"), (480, "62%", "sold locally")):
        yield box(x, 532, 212, 112, "#2f5d3a", 14) + text(x + 106, 586, figure, 42, GOLD, "middle", True)
        yield text(x + 106, 622, what, 20, WHITE, "middle")
    yield text(360, 679, "Source: Fennow Growers, autumn 2024", 17, GREY, "middle")


def ferries(year: int, riders: tuple[int, ...], punctual: int, crossings: str) -> Parts:
    yield box(0, 0, WIDTH, 720, "#eef6fb") + box(0, 0, WIDTH, 170, "#14395b") + boat(618, 120)
    yield waves(146, 30, SKY) + waves(166, 30, "#eef6fb")
    yield text(36, 66, "Skerrow Ferries", 42, WHITE, bold=True) + text(36, 106, f"The year {year} at sea", 24, GOLD)
    yield text(36, 222, "Passengers by route, in thousands", 23, bold=True)
    for n, (route, count) in enumerate(zip(("Tarn Isle", "Ostwick", "Gull Rock", "Merrow"), riders, strict=True)):
        x, height = 70 + 155 * n, count * 0.42
        yield box(x, 470 - height, 112, height, CORAL if count == max(riders) else SKY, 6)
        yield text(x + 56, 460 - height, str(count), 26, at="middle", bold=True) + text(x + 56, 500, route, at="middle")
    yield box(28, 532, 324, 136, WHITE, 14) + box(368, 532, 324, 136, WHITE, 14)
    yield arc(98, 600, 42, 18, 0, 100, "#d8e3ea") + arc(98, 600, 42, 18, 0, punctual, TEAL) + boat(440, 606, 0.8)
    yield text(170, 600, f"{punctual}%", 40, TEAL, bold=True) + text(170, 632, "left on time")
    yield text(512, 600, crossings, 40, CORAL, bold=True) + text(512, 632, "crossings made")
    yield text(360, 700, "Source: Skerrow Harbour Office", 17, GREY, "middle")


def water() -> Parts:
    yield box(0, 0, WIDTH, 620, "#0f3443") + text(360, 68, "Where does the water go?", 38, WHITE, "middle", True)
    yield text(360, 106, "Daily use per person in Aldermere", 22, "#a9dbe8", "middle")
    uses = (("Showers", 38, SKY), ("Toilets", 24, "#3cc6b0"), ("Laundry", 17, GOLD), ("Kitchen", 12, CORAL))
    start = 0
    for n, (use, share, colour) in enumerate((*uses, ("Garden", 9, "#b79be0"))):
        y = 194 + 62 * n
        yield arc(204, 312, 128, 62, start, share - 0.5, colour) + drop(436, y - 6, colour, 0.8)
        yield text(468, y, use, 25, WHITE) + text(684, y, f"{share}%", 27, WHITE, "end", True)
        start += share
    yield text(204, 318, "150", 58, WHITE, "middle", True) + text(204, 354, "litres", 24, "#a9dbe8", "middle")
    yield waves(520, 100, "#1a6a8a") + text(360, 578, "A dripping tap wastes 15 litres a day", 24, WHITE, "middle")


def railway() -> Parts:
    yield box(0, 0, WIDTH, 1640, "#f7f1ea") + box(0, 0, WIDTH, 300, PLUM) + disc(640, 180, 30, GOLD)
    yield path("M0 300L130 190L220 260L380 165L520 270L590 215L720 300Z", "#452d61")
    yield path("M380 165L424 198L396 192L378 206L360 190L334 192Z", WHITE)
    yield text(360, 76, "The Corrin Pass Railway", 42, WHITE, "middle", True)
    yield text(360, 120, "A history in six stops", 25, "#ecdcff", "middle")
    yield from (box(338, y, 44, 7, "#c9b8a6") for y in range(308, 1440, 22))
    yield box(346, 300, 5, 1140, GREY) + box(369, 300, 5, 1140, GREY)
    events = (
        ("1884", "Work begins with", "600 labourers", CORAL),
        ("1891", "The summit tunnel", "opens to traffic", TEAL),
        ("1927", "Electric engines", "replace steam", SKY),
        ("1968", "A landslide", "closes the line", PLUM),
        ("1983", "Volunteers bring", "the trains back", MOSS),
        ("2019", "A glass carriage", "joins the fleet", CORAL),
    )
    for n, (year, first, second, colour) in enumerate(events):
        x, y = (28, 412)[n % 2], 410 + 184 * n
        yield box(min(x + 280, 360), y - 2, 52, 4, colour) + disc(360, y, 21, colour) + disc(360, y, 9, WHITE)
        yield box(x, y - 76, 280, 152, WHITE, 16) + text(x + 24, y - 22, year, 40, colour, bold=True)
        yield text(x + 24, y + 18, first, 23) + text(x + 24, y + 50, second, 23)
    yield box(0, 1440, WIDTH, 200, INK) + text(360, 1488, "The line today", 25, WHITE, "middle", True)
    for x, figure, what in ((130, "47 km", "of track"), (360, "12", "stations"), (590, "31", "bridges")):
        yield text(x, 1560, figure, 42, GOLD, "middle", True) + text(x, 1598, what, 22, WHITE, "middle")


def lighthouses() -> Parts:
    yield box(0, 0, WIDTH, 740, "#fff4ec") + box(0, 0, WIDTH, 150, "#23304f")
    yield path("M640 46L720 6V86Z", "#6f6a55") + lighthouse(640, 86, CORAL, 1.6)
    yield text(36, 70, "Five tallest lighthouses", 38, WHITE, bold=True)
    yield text(36, 110, "on the coast of Varnmark", 24, GOLD)
    towers = (("Cape Orlen", 58, 1872), ("Widow Reef", 51, 1905), ("Hask Point", 44, 1848), ("Little Dunna", 37, 1931))
    for n, (name, metres, built) in enumerate((*towers, ("Saltby Head", 29, 1889))):
        y, colour = 218 + 102 * n, (CORAL, TEAL, PLUM, SKY, MOSS)[n]
        yield box(28, y - 45, 664, 90, WHITE, 14) + disc(74, y, 28, colour)
        yield text(74, y + 11, str(n + 1), 30, WHITE, "middle", True)
        yield text(122, y - 4, name, 24, bold=True) + text(122, y + 26, f"Built in {built}", 19, GREY)
        yield box(324, y - 15, metres * 4.5, 30, colour, 15)
        yield text(336 + metres * 4.5, y + 9, f"{metres} m", 24, bold=True)
    yield text(360, 712, "Heights are measured from the base to the lamp", 18, GREY, "middle")


def template() -> Parts:
    yield box(0, 0, WIDTH, 460, "#f2f3f5") + text(360, 70, "YOUR TITLE HERE", 38, INK, "middle", True)
    for n, colour in enumerate((CORAL, TEAL, PLUM)):
        x = 134 + 226 * n
        yield box(x - 104, 110, 208, 316, WHITE, 16) + arc(x, 200, 50, 20, 0, 100, "#e2e5e9")
        yield arc(x, 200, 50, 20, 0, 25 * (n + 1), colour) + text(
            x, 304, f"Option 0{n + 1}", 25, colour, "middle", True
        )
        lines = ("Lorem ipsum dolor", "sit amet, consectetur", "adipiscing elit")
        yield from (text(x, 342 + 26 * row, line, 17, GREY, "middle") for row, line in enumerate(lines))


def drawn(height: int, parts: Parts) -> Image.Image:
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}">{"".join(parts)}</svg>'
    return decode_image(svg.encode(), svg_width=WIDTH)


def main() -> None:
    pictures = {
        "orchards.png": ("Orchards of Fennow Vale", drawn(700, orchards())),
        "ferries-2023.png": ("Skerrow Ferries in 2023", drawn(720, ferries(2023, (412, 286, 174, 95), 88, "5,240"))),
        "ferries-2024.png": ("Skerrow Ferries in 2024", drawn(720, ferries(2024, (437, 301, 158, 120), 91, "5,615"))),
        "water.png": ("Water use in Aldermere", drawn(620, water())),
        "railway.png": ("The Corrin Pass Railway", drawn(1640, railway())),
        "lighthouses.png": ("The tallest lighthouses of Varnmark", drawn(740, lighthouses())),
        "template.png": ("A template with three options", drawn(460, template())),
    }
    FOLDER.mkdir(exist_ok=True)
    for name, (_, picture) in pictures.items():
        picture.save(FOLDER / name, optimize=True)
    title, picture = pictures["water.png"]
    picture.resize((540, 465), Image.Resampling.LANCZOS).save(FOLDER / "water-repost.jpg", quality=70)
    titles = {name: title for name, (title, _) in pictures.items()} | {"water-repost.jpg": f"{title}, reposted"}
    with (FOLDER / "metadata.csv").open("w", newline="", encoding="utf-8") as file:
        rows = [(name, title, "CC0-1.0") for name, title in sorted(titles.items())]
        csv.writer(file, lineterminator="\n").writerows([("file_name", "title", "license"), *rows])


if __name__ == "__main__":
    main()
