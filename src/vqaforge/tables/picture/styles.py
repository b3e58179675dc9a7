"""The looks of a table, of which a seed chooses one."""

from __future__ import annotations

import unicodedata
from dataclasses import dataclass, replace
from random import Random

from vqaforge.imaging.colours import RGB, WHITE, mixed
from vqaforge.imaging.fonts import SANS, SERIF, TIMES, Family, alphabet
from vqaforge.tables.picture.lines import SMALLEST
from vqaforge.tables.picture.page import TablePage


@dataclass(frozen=True)
class Metrics:
    """All of a style that bears on where things go."""

    family: Family
    size: int  # of the cells' text, in pixels
    across: int  # padding on the left and the right
    down: int  # and above and below


# For a table that does not fit in its own style. It is the same for all, so whether a table fits needs no seed.
COMPACT = Metrics(SANS, SMALLEST, 5, 2)


@dataclass(frozen=True)
class TableStyle:
    name: str
    metrics: Metrics
    rule: RGB  # between cells
    paper: RGB = WHITE
    ink: RGB = (32, 33, 34)
    title: RGB | None = None
    body: RGB | None = None
    header: RGB | None = None
    header_ink: RGB | None = None
    row_header: RGB | None = None
    stripe: RGB | None = None  # of every other row
    heavy_rule: RGB | None = None  # above and below the table, and below its header
    row_rules: bool = True
    column_rules: bool = False
    centred: bool = False  # headers and the caption; otherwise a header is aligned as its column is


_ACCENTS: tuple[RGB, ...] = ((31, 56, 100), (21, 96, 100), (46, 94, 52), (122, 32, 44), (52, 58, 64), (78, 52, 120))


def styles(rng: Random) -> list[TableStyle]:
    """Return every style, each in a size and colour that the generator chooses."""
    accent, size = rng.choice(_ACCENTS), rng.choice((14, 14, 15))
    tint, grey, black = mixed(WHITE, accent, 0.09), (234, 236, 240), (17, 17, 17)
    return [
        TableStyle(
            "wiki", Metrics(SANS, size, 7, 4), (162, 169, 177),
            body=(248, 249, 250), header=grey, row_header=grey, column_rules=True, centred=True,
        ),
        TableStyle(
            "booktabs", Metrics(rng.choice((TIMES, SERIF)), size, 10, 3), (200, 200, 200),
            ink=black, heavy_rule=black, row_rules=False,
        ),
        TableStyle(
            "zebra", Metrics(SANS, size, 10, 5), mixed(WHITE, accent, 0.3),
            title=accent, header_ink=accent, stripe=tint, heavy_rule=accent, row_rules=False,
        ),
        TableStyle(
            "spreadsheet", Metrics(SANS, size - 1, 5, 2), (200, 202, 204),
            ink=black, header=mixed(WHITE, accent, 0.2), column_rules=True,
        ),
        TableStyle(
            "dark-header", Metrics(SANS, size, 10, 5), (208, 213, 219),
            title=accent, header=accent, header_ink=WHITE, row_header=tint,
        ),
        TableStyle(
            "almanac", Metrics(TIMES, size, 8, 3), (150, 140, 122),
            paper=(253, 248, 236), ink=(43, 38, 32), heavy_rule=(43, 38, 32),
            row_rules=False, column_rules=True, centred=True,
        ),
        TableStyle(
            "night", Metrics(SANS, size, 9, 4), (74, 80, 90),
            paper=(27, 30, 35), ink=(234, 236, 240), header=(48, 54, 63), row_header=(37, 41, 48),
        ),
    ]  # fmt: skip


def choose_style(page: TablePage, seed: int) -> TableStyle:
    """Return the seed's style, in a family that has all of the page's letters, or else in the one that has most."""
    rng = Random(seed)
    style = rng.choice(styles(rng))
    if any(unicodedata.category(char)[0] in "LM" for char in set(page.text) - alphabet(style.metrics.family)):
        style = replace(style, metrics=replace(style.metrics, family=SANS))
    return style
