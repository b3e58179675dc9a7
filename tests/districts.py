"""One made-up table of districts, in English and in German."""

from helpers import section, table

DISTRICTS = [
    ("Tarn", 48210, 61.5),
    ("Velmo", 91340, 212.4),
    ("Orla", 31770, 140.8),
    ("Kelp", 56420, 33.2),
    ("Dunmere", 61250, 305.7),
    ("Askerud", 28930, 88.1),
    ("Brisk", 74860, 47.9),
    ("Holm", 50290, 176.3),
]


def german(number):
    return f"{number:,}".translate(str.maketrans(",.", ".,"))


def kreis(heading="Gemeinden", more=(), headers=("Gemeinde", "Einwohner", "Fläche (km²)"), rows=DISTRICTS):
    return section(heading, table(headers, *((name, *map(german, numbers)) for name, *numbers in (*rows, *more))))


KREIS = kreis()
