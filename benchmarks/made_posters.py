"""Made-up posters with known answers, as InfographicVQA's files. Their words are read by the real OCR."""

from __future__ import annotations

import json
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from matplotlib import get_data_path
from PIL import Image, ImageDraw, ImageFont

from vqaforge.export.papers import textract_blocks
from vqaforge.ocr.read import read_text

TOPICS = {
    "Favourite fruit": "Apples Pears Plums Grapes Melons Lemons Oranges Cherries Peaches Bananas Mangoes Figs",
    "Ways to work": "Bus Train Tram Bicycle Car Ferry Taxi Walking Scooter Metro Van Coach",
    "Visitors by country": "Peru Chile Kenya Japan Norway Canada Egypt India Spain Ghana Nepal Poland",
    "Club members": "Tennis Rugby Golf Chess Hockey Rowing Boxing Judo Cricket Sailing Archery Skiing",
    "What is recycled": "Paper Glass Steel Plastic Timber Rubber Cotton Copper Batteries Tyres Paint Oil",
    "Animals rescued": "Dogs Cats Owls Foxes Seals Horses Rabbits Swans Otters Goats Hawks Turtles",
}
BODIES = ("Institute", "Council", "Survey", "Trust", "Bureau")
FONTS = ("DejaVuSans", "DejaVuSans-Bold", "DejaVuSerif", "STIXGeneral")
SIZE = (720, 540)


class Poster(NamedTuple):
    title: str
    year: int
    source: str
    values: dict[str, int]
    unit: str

    def printed(self, label: str) -> str:
        return f"{self.values[label]}{self.unit}"


def invent(chance: random.Random) -> Poster:
    """Numbers and names are drawn afresh, so that no answer can be remembered."""
    title, unit = chance.choice(list(TOPICS)), chance.choice(("%", ""))
    labels = chance.sample(TOPICS[title].split(), chance.randint(3, 6))
    values = chance.sample(range(10, 100) if unit else range(100, 1000), len(labels))
    name = "".join(chance.choice("bdfgkmnprstv") + chance.choice("aeou") for _ in range(3)).title()
    source = f"{name} {chance.choice(BODIES)}"
    return Poster(title, chance.randint(1980, 2030), source, dict(zip(labels, values, strict=True)), unit)


def draw(poster: Poster, chance: random.Random) -> Image.Image:
    """As bars, columns or tiles, in no order."""
    image = Image.new("RGB", SIZE, tuple(chance.randint(225, 255) for _ in range(3)))
    pen, colour = ImageDraw.Draw(image), tuple(chance.randint(20, 150) for _ in range(3))
    font, layout = (
        f"{get_data_path()}/fonts/ttf/{chance.choice(FONTS)}.ttf",
        chance.choice(("bars", "columns", "tiles")),
    )

    def write(x: float, y: float, text: str, size: int = 20, anchor: str = "mm") -> None:
        pen.text((x, y), text, "black", ImageFont.truetype(font, size), anchor)

    write(360, 40, f"{poster.title} in {poster.year}", 32)
    write(chance.randint(20, 300), chance.choice((85, 515)), f"Source: {poster.source}", 18, "lm")
    for at, (label, value) in enumerate(poster.values.items()):
        share, place = value / max(poster.values.values()), (at + 0.5) / len(poster.values)
        if layout == "bars":
            write(150, y := 120 + 360 * place, label, anchor="rm")
            pen.rectangle((170, y - 18, end := 170 + 440 * share, y + 18), colour)
            write(end + 14, y, poster.printed(label), anchor="lm")
        elif layout == "columns":
            write(x := 720 * place, 470, label, 18)
            pen.rectangle((x - 35, top := 450 - 300 * share, x + 35, 450), colour)
            write(x, top - 18, poster.printed(label))
        else:
            x, y = 130 + 230 * (at % 3), 205 + 180 * (at // 3)
            pen.rounded_rectangle((x - 100, y - 75, x + 100, y + 75), 16, outline=colour, width=5)
            write(x, y - 20, poster.printed(label), 44)
            write(x, y + 35, label)
    return image


def questions(poster: Poster, chance: random.Random) -> Iterator[tuple[str, str, str]]:
    """Each one's kind, wording and answer."""
    asked, named = chance.sample(list(poster.values), 2)
    wording = chance.choice(("What figure is given for {}?", "What is the value of {}?", "How much is shown for {}?"))
    yield "value of a label", wording.format(asked.lower()), poster.printed(asked)
    wording = chance.choice(("Which one has {}?", "What is shown with the figure {}?"))
    yield "label of a value", wording.format(poster.printed(named)), named
    word, pick = chance.choice((("highest", max), ("lowest", min)))
    yield "extreme", f"Which has the {word} figure?", pick(poster.values, key=poster.values.__getitem__)
    yield "count", chance.choice(("How many items are shown?", "How many are compared?")), str(len(poster.values))
    if chance.random() < 0.5:
        yield "year", chance.choice(("Which year is it about?", "From what year are the data?")), str(poster.year)
    else:
        yield "source", chance.choice(("Who is the source?", "Where do the data come from?")), poster.source


def write_set(folder: Path, counts: dict[str, int]) -> None:
    """A file a split, beside images/ and ocr/. What is there already is not read again."""
    for name in ("images", "ocr"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    id_ = 0
    for split, count in counts.items():
        items: list[dict[str, Any]] = []
        for name in (f"{split}-{number}" for number in range(count)):
            poster = invent(chance := random.Random(name))
            image = draw(poster, chance)
            if not (ocr := folder / "ocr" / f"{name}.json").exists():
                image.save(folder / "images" / f"{name}.png")
                ocr.write_text(json.dumps(textract_blocks(read_text(image))))
            for kind, question, answer in questions(poster, chance):
                fields = {"question": question, "answers": [answer.lower()], "image_local_name": f"{name}.png"}
                items.append({"questionId": (id_ := id_ + 1), **fields, "skill": kind})
        (folder / f"{split}.json").write_text(json.dumps({"dataset_split": split, "data": items}))
