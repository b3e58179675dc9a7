from dataclasses import replace

import pytest
from selectolax.lexbor import LexborHTMLParser

from helpers import DOCUMENT, grid, table
from vqaforge.proof.data import Data
from vqaforge.questions.cells import cell_numbers
from vqaforge.questions.field import fields_of
from vqaforge.tables.evidence import ComposedTable, composed_html, evidence_html
from vqaforge.tables.shapes import in_shape

PLAIN = table(["Club", "Points"], ["Tarn", "30"], ["Velmo", "20"], ["Sarne", "12"], ["Total", "62"])
ON_ITS_SIDE = table(["", "2001", "2002", "2003"], ["Sales", "11", "12", "13"], ["Staff", "21", "22", "23"])
IN_BLOCKS = table(["Club", "Points"] * 2, ["Tarn", "30", "Sarne", "12"], ["Velmo", "20", "Orvan", "7"])
GAMES = table(
    ["Week", "Opponent", "Result"], ["1", "at Tarn", "W 21–7"], ["2", "Velmo", "L 3–10"], ["3", "Sarne", "W 14–0"]
)


def evidence(html):
    fields = fields_of(in_shape(one := grid(html), "en"))
    rows = tuple(zip(*(field.values for field in fields), strict=True))
    return evidence_html(one, DOCUMENT), Data(tuple(field.id for field in fields), rows)


def found(html, data, cells, composed=False):
    numbers = cell_numbers(html, data, cells, composed=composed)
    return numbers and [LexborHTMLParser(html).css("td, th")[number].text() for number in numbers]


@pytest.mark.parametrize(
    ("html", "cells", "texts"),
    [
        (PLAIN, [(2, "points"), (0, "club")], ["12", "Tarn"]),
        (ON_ITS_SIDE, [(1, "year"), (2, "staff")], ["2002", "23"]),
        (IN_BLOCKS, [(1, "points"), (3, "club")], ["20", "Orvan"]),
        (GAMES, [(1, "score_against"), (0, "home_or_away")], ["L 3–10", "at Tarn"]),
    ],
    ids=["plain", "turned", "unstacked", "games"],
)
def test_cells_are_found_in_the_page_however_it_was_reshaped(html, cells, texts):
    assert found(*evidence(html), cells) == texts


def test_cells_are_found_in_a_composed_table():
    html = composed_html(ComposedTable((), "", ("Club", "Pts"), (("Tarn", "3"), ("Velmo", "12"))), DOCUMENT)
    data = Data(("club", "pts"), (("Tarn", 3), ("Velmo", 12)))
    assert found(html, data, [(1, "pts"), (0, "club")], composed=True) == ["12", "Tarn"]


def test_nothing_is_found_unless_the_table_reads_as_the_data():
    html, data = evidence(PLAIN)
    assert found(html, replace(data, rows=data.rows[::-1]), [(0, "points")]) is None
    assert found(html, replace(data, rows=data.rows[:2]), [(0, "points")]) is None
    assert found(html, data, [(3, "points")]) is None
