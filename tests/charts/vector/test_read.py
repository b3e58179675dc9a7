from datetime import date
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from plotted import KINDS, drawn, fault, known, with_matplotlib

from vqaforge.charts.vector import read_svg_chart
from vqaforge.charts.vector.by_eye import by_eye
from vqaforge.charts.vector.numerals import read_numerals
from vqaforge.core.errors import Rejected

# benchmarks/vector_charts.py drew these. Each is named after its program, its seed and its kind.
SAMPLES = sorted((Path(__file__).parent / "samples").iterdir())
CROPS, YEARS, NORTH, SOUTH = ["Wheat", "Oats", "Rye"], [2001, 2002, 2003], [12.5, 30, 21], [25, 8, 33]


def numbers(read, column=1):
    return pytest.approx([row[column].value for row in read.table.rows], abs=read.errors[column])


def keys(read):
    return [row[0].value for row in read.table.rows]


@pytest.mark.parametrize(
    "path", [pytest.param(path, id=path.stem, marks=[pytest.mark.heavy] * ("cairo" in path.name)) for path in SAMPLES]
)
def test_reads_what_each_program_writes(path):
    seed = next(int(part) for part in path.stem.split("-") if part.isdecimal())
    assert fault(known(seed), read_svg_chart(path.read_bytes())) is None


@settings(max_examples=6)
@given(kind=st.sampled_from(KINDS), seed=st.integers(0, 10_000))
def test_matplotlib_is_read_rightly_unless_its_legend_hides_a_value(kind, seed):
    chart = known(seed, kind)
    try:
        assert fault(chart, read_svg_chart(with_matplotlib(chart))) is None
    except Rejected as rejected:
        assert "under another shape" in rejected.detail


def test_keeps_the_title_the_names_and_the_unit():
    def draw(axes):
        axes.plot(YEARS, NORTH, "k-", label="North")
        axes.plot(YEARS, SOUTH, "k--", label="South")
        axes.set(title="Harvest & weather", xlabel="Season", ylabel="Price")
        axes.yaxis.set_major_formatter("${x:.0f}")
        axes.legend()

    read = read_svg_chart(drawn(draw))
    assert (read.table.caption, read.table.form) == ("Harvest & weather", "line")
    assert [column.name for column in read.table.columns] == ["Season", "Price ($) / North", "Price ($) / South"]
    assert (keys(read), numbers(read), numbers(read, 2)) == (YEARS, NORTH, SOUTH)
    assert read.errors[0] == 0 < read.errors[1] and not read.printed


@pytest.mark.parametrize("axis", [True, False])
def test_printed_values_have_no_error_and_need_no_axis(axis):
    read = read_svg_chart(drawn(lambda axes: (axes.bar_label(axes.bar(CROPS, NORTH)), axes.yaxis.set_visible(axis))))
    assert (numbers(read), read.errors, read.printed) == (NORTH, (0, 0), True)


@pytest.mark.parametrize("values", [[1.2e7, 3e7, 2.1e7], [1_000_012, 1_000_030, 1_000_021]], ids=["factor", "offset"])
def test_applies_what_stands_at_the_end_of_an_axis(values):
    assert numbers(read_svg_chart(drawn(lambda axes: axes.plot(YEARS, values)))) == values


def test_points_between_whole_years_have_an_error_in_x():
    xs = [1950.37, 1961.5, 1987.81]
    read = read_svg_chart(drawn(lambda axes: axes.plot(xs, NORTH)))
    assert 0 < read.errors[0] < 0.1 and numbers(read, 0) == xs


def test_reads_an_axis_of_dates():
    read = read_svg_chart(drawn(lambda axes: axes.plot([date(2020, month, 1) for month in (1, 4, 11)], NORTH)))
    assert (keys(read), read.errors[0]) == (["2020-01", "2020-04", "2020-11"], 0)


def test_leaves_out_points_beyond_the_x_range():
    read = read_svg_chart(
        drawn(lambda axes: (axes.plot(range(2000, 2005), [20, *NORTH, 15]), axes.set_xlim(2000.5, 2003.5)))
    )
    assert (keys(read), numbers(read)) == (YEARS, NORTH)


def test_a_gap_is_blank_and_a_row_that_a_line_only_passes_is_unread():
    def draw(axes):
        axes.plot(range(1, 6), [1, 2, np.nan, 4, 3], label="North")
        axes.plot([1, 3, 4, 5], [5, 6, 2, 1], label="South")
        axes.legend()

    rows = read_svg_chart(drawn(draw)).table.rows
    assert [(cell.value, cell.unread) for cell in (rows[2][1], rows[1][2])] == [(None, False), (None, True)]


@pytest.mark.parametrize(
    ("texts", "values"),
    [
        (["0", "1,000", "2,000"], [0, 1000, 2000]),
        (["0", "1.000", "2.000"], [0, 1000, 2000]),
        (["0,5", "1,0", "1,5"], [0.5, 1, 1.5]),
        (["0.000", "0.125", "1.250"], [0, 0.125, 1.25]),
        (["−5%", "0%", "5%"], [-5, 0, 5]),
        (["0", "500k", "1.5M"], [0, 500_000, 1_500_000]),
        (["0e+00", "1e+06", "2x10⁶"], [0, 1e6, 2e6]),
        (["0-9", "10", "80+"], []),
    ],
)
def test_reads_the_numbers_of_an_axis_together(texts, values):
    assert [numeral.value for numeral in read_numerals(texts) or ()] == values


def test_a_reader_is_allowed_three_pixels_and_each_bar_has_its_box():
    exact = read_svg_chart(drawn(lambda axes: axes.bar(CROPS, NORTH)))
    heights = [bottom - top - 8 for [(_, top, _, bottom)] in exact.boxes]
    assert heights[1] * exact.pixel == pytest.approx(NORTH[1], rel=0.01)
    assert by_eye(exact).errors[1] == pytest.approx(exact.errors[1] + 3 * exact.pixel, rel=0.1)


def test_points_that_a_reader_cannot_tell_apart_get_no_questions():
    years = range(1700, 2001)
    dense = read_svg_chart(drawn(lambda axes: axes.plot(years, [year * 7 % 31 for year in years])))
    with pytest.raises(Rejected, match="chart-too-dense"):
        by_eye(dense)
