from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vqaforge.ocr.order import in_reading_order, numbered
from vqaforge.ocr.text import Word
from vqaforge.ocr.tiles import spans


def block(left, top, text, height=20, pitch=24):
    """Lines, parted by slashes, in type whose characters are half as wide as they are high."""
    lines = []
    for row, line in enumerate(text.split("/")):
        x, y = left, top + row * pitch
        lines.append([])
        for word in line.split():
            lines[-1].append(Word(text=word, box=(x, y, x + len(word) * height // 2, y + height), confidence=1, line=0))
            x += (len(word) + 1) * height // 2
    return lines


@pytest.mark.parametrize(
    "blocks",
    [
        pytest.param(
            [
                block(0, 0, "The harbour in figures this year", 40),
                block(0, 80, "Ships came from/nine ports"),
                block(0, 160, "Most stayed/two nights"),
                block(300, 80, "Cargo rose by/a fifth since/the spring"),
                block(0, 300, "Source: the harbour office, in its yearly account"),
            ],
            id="title, columns, source",
        ),
        pytest.param(
            [
                *(block(0, 0, "41%", 60), block(0, 80, "came by/ferry")),
                *(block(250, 0, "12%", 60), block(250, 80, "came by/air")),
                *(block(0, 260, "$3.2bn", 60), block(0, 340, "was spent/ashore")),
                *(block(250, 260, "9", 60), block(250, 340, "new piers")),
            ],
            id="a figure stays with its caption",
        ),
        pytest.param(
            [
                block(x, 24 * row, cell)
                for row, cells in enumerate([("Skerrow", "12", "3%"), ("Tarn", "7", "8%"), ("Wexmoor", "30", "1%")])
                for x, cell in zip((0, 200, 400), cells, strict=True)
            ],
            id="a table is read by rows",
        ),
        pytest.param(
            [
                block(0, 0, "A heading over both of them"),
                block(0, 24, "left one/left two"),
                block(160, 24, "right/too"),
            ],
            id="a heading close above two columns",
        ),
    ],
)
def test_order(blocks):
    lines = [line for one in blocks for line in one]
    assert in_reading_order(sorted(lines, key=lambda line: line[0].text)) == lines


def test_pieces_of_a_line_are_joined_but_figures_are_not():
    [words], [figures] = block(0, 0, "Port of Tarn"), block(0, 100, "2019 2020")
    ordered = numbered(in_reading_order([word] for word in reversed(words + figures)))
    assert [(word.text, word.line) for word in ordered] == [
        ("Port", 0),
        ("of", 0),
        ("Tarn", 0),
        ("2019", 1),
        ("2020", 2),
    ]


@given(st.lists(st.tuples(*[st.integers(0, 120)] * 2, st.sampled_from(["", "7", "a b", "tide/8"]), st.integers(0, 40))))
def test_any_layout_keeps_each_word_once(places):
    lines = [line for place in places for line in block(*place)]
    assert sorted(id(w) for line in in_reading_order(lines) for w in line) == sorted(id(w) for x in lines for w in x)


@given(st.integers(1, 2000), st.sampled_from([(2048, 256, 32), (10_000, 1000, 1)]))
def test_tiles_fit_and_share_out_every_pixel(steps, shape):
    longest, overlap, step = shape
    tiles = spans(32 * steps, *shape)
    assert (tiles[0].own.start, tiles[-1].own.stop) == (0, 32 * steps)
    assert all((size := tile.whole.stop - tile.whole.start) <= longest and not size % step for tile in tiles)
    assert all(a.own.stop == b.own.start and a.whole.stop - b.whole.start == overlap for a, b in pairwise(tiles))
