import math

import pytest

from vqaforge.charts.drawing.legibility import reading_errors


@pytest.fixture
def errors(make_chart):
    return lambda *args, **changes: reading_errors(make_chart(*args, show_values=False, **changes))


def test_printed_values_are_read_exactly(random_chart, form):
    chart = random_chart(0, form, True)
    assert reading_errors(chart) == ((0,) * len(chart.categories),) * len(chart.series)


def test_an_axis_is_read_to_under_one_per_cent(errors):
    assert errors("bar", [[120, 1000]]) == (pytest.approx((6.5, 6.5), abs=0.1),)


def test_small_whole_numbers_are_counted(errors):
    assert errors("bar", [[12, 55]]) == ((0, 0),)
    assert errors("bar", [[12, 60]])[0][0] > 0
    assert errors("bar", [[12.5, 30]])[0][0] > 0


def test_a_layer_off_the_baseline_has_two_edges_to_misread(errors):
    (base, _), (lifted, grounded) = errors("stacked-bar", [[300, 0], [500, 400]])
    assert (lifted, grounded) == (2 * base, base)


def test_a_whole_layer_on_a_fractional_one_is_not_counted(errors):
    assert errors("stacked-bar", [[2.5, 3], [5, 4]])[1][0] > 0


def test_the_error_on_a_logarithmic_axis_is_relative(errors):
    ((small, large),) = errors("bar", [[20, 20_000]], log=True)
    assert large == pytest.approx(1000 * small) and 0.04 < small / 20 < 0.08


def test_each_axis_has_its_own_error(errors):
    for kind in ("bar-line", "scatter", "small-multiples"):
        large, small = errors(kind, [[1000, 4000, 9000], [0.1, 0.9, 0.4]])
        assert large[0] > 1000 * small[0]


def test_colours_are_read_roughly_and_angles_not_at_all(errors):
    assert errors("heatmap", [[0, 40], [70, 100]])[0][0] == pytest.approx(6)
    assert errors("pie") == errors("donut") == ((math.inf,) * 3,)
