import math
import subprocess
import sys

import pytest

from vqaforge.charts.drawing.chart import Series
from vqaforge.charts.drawing.limits import check_drawable
from vqaforge.charts.drawing.render import draw_chart
from vqaforge.core.errors import Rejected


@pytest.mark.parametrize(
    ("kind", "series", "most"),
    [
        ("bar", 1, 30),
        ("grouped-bar", 3, 16),
        ("stacked-bar", 3, 30),
        ("line", 3, 40),
        ("heatmap", 6, 30),
        ("small-multiples", 2, 30),
        ("pie", 1, 8),
        ("donut", 1, 8),
        ("pyramid", 2, 24),
    ],
)
def test_the_most_categories_render_and_one_more_is_refused(make_chart, kind, series, most):
    def chart(count):
        return make_chart(kind, [[1000 * (number + 1) + 37 * n for n in range(count)] for number in range(series)])

    assert draw_chart(chart(most)).png
    with pytest.raises(Rejected, match=f"{most + 1} categories"):
        check_drawable(chart(most + 1))


@pytest.mark.parametrize(
    ("changes", "detail"),
    [
        ({"values": [[1]]}, "1 category,"),
        ({"kind": "pie", "values": [[1, 2]]}, "2 categories"),
        ({"series": ()}, "0 series"),
        ({"values": [[1, 2], [3, 4]]}, "2 series"),
        ({"kind": "grouped-bar"}, "1 series"),
        ({"kind": "line", "values": [[1, 2]] * 6}, "6 series"),
        ({"kind": "grouped-bar", "values": [range(13)] * 4}, "52 bars"),
        ({"kind": "line", "values": [range(31)] * 4}, "too many points"),
        ({"kind": "small-multiples", "values": [range(17)] * 4}, "rows of bars"),
        ({"kind": "stacked-bar", "values": [[5, 5], [5, -1]]}, "no negative"),
        ({"kind": "pyramid", "values": [[5, 5, 5], [5, -1, 5]]}, "no negative"),
        ({"kind": "stacked-bar", "values": [[900, 900], [1, 90]], "show_values": False}, "too thin to be seen"),
        ({"kind": "stacked-bar", "values": [[900, 900], [10, 90]]}, "too thin for its printed value"),
        ({"kind": "stacked-area", "values": [[9, 9, 9], [9, 0, 9]]}, "too thin for its printed value"),
        ({"kind": "scatter", "values": [[1, 50, 50.1], [1, 50, 50]]}, "two points overlap"),
        ({"kind": "bar-line", "values": [[1, 2, 3]] * 3}, "value name is empty"),
        ({"kind": "bar-line", "values": [[1, 2, 3]] * 4, "value_name": "°C", "show_values": False}, "three lines"),
        ({"kind": "line", "times": (1800, 2000, 2001)}, "too close together"),
        ({"kind": "line", "times": (1800, 2000)}, "one time for each"),
        ({"kind": "line", "times": (1800, 2000, 2000)}, "do not rise"),
        ({"log": True, "values": [[0, 10]]}, "not positive"),
        ({"log": True, "values": [[1, 1e9]]}, "powers of ten"),
        ({"log": True, "kind": "pie"}, "no logarithmic"),
        ({"note": "Cup " * 60}, "longer than 200"),
        ({"note": "\x00"}, "no font"),
        ({"value_name": "\x00"}, "no font"),
        ({"categories": ("Sarne", "Vireux")}, "one value and one label"),
        ({"values": [[1, math.nan]]}, "nan"),
        ({"values": [[1, -math.inf]]}, "inf"),
        ({"values": [[1, 1e14]]}, "does not fit"),
        ({"values": [[1, 1e-9]]}, "does not fit"),
        ({"kind": "pie", "values": [[5, 0, 5]]}, "not positive"),
        ({"kind": "pie", "values": [[50, 1, 50]]}, "under 2%"),
        ({"title": " "}, "empty"),
        ({"title": "Cup " * 36}, "longer than 140"),
        ({"title": "x" * 31}, "word longer"),
        ({"key_name": "Club " * 15}, "longer than 70"),
        ({"categories": ("Sarne", "Vireux", "Town " * 10)}, "longer than 45"),
        ({"kind": "line", "categories": ("1", "2", "Week " * 6)}, "longer than 24"),
        ({"categories": ("Sarne", "Vireux", "\u200b")}, "empty"),
        ({"categories": ("Port Ellis", "Vireux", "Port\xa0Ellis ")}, "twice"),
        ({"categories": ("Sarné", "Vireux", "Sarne\u0301")}, "twice"),
        ({"kind": "line", "values": [[1, 2]] * 2, "names": ("Goals", "Goals")}, "twice"),
        ({"series": (Series("Goals", (1, 2, 3), ("1", "2", "3" * 17)),)}, "longer than 16"),
        ({"title": "\ue123 Cup"}, "no font"),
        ({"title": "\u202eCup"}, "no font"),
        ({"title": "Cup\x00"}, "no font"),
    ],
)
def test_refusals(make_chart, changes, detail):
    for function in (check_drawable, draw_chart):
        with pytest.raises(Rejected, match=detail) as caught:
            function(make_chart(**changes))
        assert caught.value.reason == "chart-unreadable"


def test_labels_may_run_right_to_left(make_chart):
    assert draw_chart(make_chart(title="אבג Cup", categories=("ابت", "דהו (2)", "Vireux"))).png


def test_values_that_are_not_printed_need_not_be_printable(make_chart):
    assert draw_chart(make_chart(series=(Series("Goals", (1, 2, 3), ("", "\ue123", "3" * 40)),), show_values=False)).png


def test_the_check_loads_no_drawing_machinery():
    code = (
        "import sys, vqaforge.charts.drawing.limits;"
        "assert not {'matplotlib.pyplot', 'matplotlib.figure', 'matplotlib.font_manager'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
