"""Finding the table that a picture plots, with real OCR."""

from functools import cache
from itertools import permutations

import pytest
from charted import bar_picture
from invented import columns

from helpers import article, section
from vqaforge.charts.reading.confirm import look_at
from vqaforge.imaging.decode import decode_image
from vqaforge.questions.plotted import find_plotted

pytestmark = pytest.mark.heavy
PORTS = ["Askerud", "New Tarn", "Corvane", "Dunmere", "Fennick", "Gullhaven"]
CARGO = [9_412_300, 7_180_950, 4_655_020, 2_903_770, 1_250_400, 840_310]
SHIPS = [310, 655, 120, 487, 96, 240]


@cache
def seen(printed=None, unit="Cargo, in millions of tonnes"):
    labels, millions = ["Askerud", "NT", "Corvane", "Dunmere"], [tonnes / 1e6 for tonnes in CARGO[:4]]
    return look_at(decode_image(bar_picture(labels, millions, unit=unit, printed=printed)))


def found(ink, *cargoes):
    tables = (section("Ports", columns({"Port": PORTS, "Ships": SHIPS, "Cargo": cargo})) for cargo in cargoes)
    return find_plotted(ink, article(*tables).tables, None)


def test_a_chart_of_the_first_rows_is_found_in_another_scale_and_with_initials():
    plotted = found(seen(), CARGO)
    assert (plotted.table, plotted.key, plotted.columns, plotted.rows) == (0, 0, (2,), (0, 1, 2, 3))
    assert 0 < plotted.errors[0] < 150_000
    heights = [bottom - top for [(_, top, _, bottom)] in plotted.boxes]
    assert heights[0] / heights[2] == pytest.approx(CARGO[0] / CARGO[2], rel=0.05)


def test_numbers_that_the_chart_rounds_are_off_by_their_rounding():
    assert found(seen("%.1f"), CARGO).errors == (45_000,)  # 4.7 for 4,655,020


@pytest.mark.parametrize("printed", [None, "%.1f"])
def test_no_other_order_of_the_values_is_taken_for_it(printed):
    orders = [[*order, *CARGO[4:]] for order in permutations(CARGO[:4])][1::3]
    assert [order for order in orders if found(seen(printed), order)] == []


@pytest.mark.parametrize("factor", [10, 0.1, 1.08])
def test_nor_are_values_of_another_size(factor):
    assert found(seen(), [round(tonnes * factor) for tonnes in CARGO]) is None


def test_a_scale_that_the_chart_does_not_state_is_not_assumed():
    assert found(seen(unit="Cargo"), CARGO) is None


def test_of_two_tables_that_fit_the_closer_is_taken_and_the_other_noted():
    plotted = found(seen(), [tonnes + 60_000 for tonnes in CARGO], CARGO)
    assert (plotted.table, plotted.lookalikes) == (1, (0,))
