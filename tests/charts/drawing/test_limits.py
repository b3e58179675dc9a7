import math
import subprocess
import sys

import pytest

from vqaforge.charts.drawing.chart import Series
from vqaforge.charts.drawing.limits import check_drawable
from vqaforge.charts.drawing.render import render_chart
from vqaforge.core.errors import Rejected


@pytest.mark.parametrize(
    ("kind", "series", "most"), [("bar", 1, 30), ("grouped-bar", 3, 16), ("line", 3, 40), ("pie", 1, 8)]
)
def test_the_most_categories_render_and_one_more_is_refused(make_chart, kind, series, most):
    def chart(count):
        return make_chart(kind, [[1000 * (number + 1) + 37 * n for n in range(count)] for number in range(series)])

    assert render_chart(chart(most))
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
        ({"kind": "line", "values": [[1, 2]] * 4}, "4 series"),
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
    for function in (check_drawable, render_chart):
        with pytest.raises(Rejected, match=detail) as caught:
            function(make_chart(**changes))
        assert caught.value.reason == "chart-unreadable"


def test_labels_may_run_right_to_left(make_chart):
    assert render_chart(make_chart(title="אבג Cup", categories=("ابت", "דהו (2)", "Vireux")))


def test_values_that_are_not_printed_need_not_be_printable(make_chart):
    assert render_chart(make_chart(series=(Series("Goals", (1, 2, 3), ("", "\ue123", "3" * 40)),), show_values=False))


def test_the_check_loads_no_drawing_machinery():
    code = (
        "import sys, vqaforge.charts.drawing.limits;"
        "assert not {'matplotlib.pyplot', 'matplotlib.figure', 'matplotlib.font_manager'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
