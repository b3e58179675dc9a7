import re
from pathlib import Path

import numpy as np
import pytest
from matplotlib.patches import Rectangle
from plotted import drawn

from vqaforge.charts.vector import read_svg_chart
from vqaforge.charts.vector.numerals import read_numerals
from vqaforge.core.errors import Rejected

CROPS, YEARS, NORTH, SOUTH = ["Wheat", "Oats", "Rye"], [2001, 2002, 2003], [12, 30, 21], [5, 8, 13]
GNUPLOT = (Path(__file__).parent / "samples" / "gnuplot-1-grouped.svg").read_text(encoding="utf-8")
BAR = re.findall(r"<polygon[^>]*>", GNUPLOT)[1]  # the first is a key of the legend


def bars(axes):
    return axes.bar(CROPS, NORTH)


def both(plot, axes):
    plot(YEARS, NORTH, label="North")
    plot(YEARS, SOUTH, label="South")
    axes.legend(loc="upper left")


TRAPS = {
    "logarithmic": lambda axes: (bars(axes), axes.set(yscale="log", ylim=(1, 1000))),
    "broken or uneven": lambda axes: (bars(axes), axes.set_yticks([0, 10, 20, 30], [0, 10, 80, 90])),
    "second axis": lambda axes: (axes.plot(YEARS, NORTH), axes.twinx().plot(YEARS, SOUTH, "r")),
    "runs out of the plot": lambda axes: (bars(axes), axes.set_ylim(0, 25)),
    "under another shape": lambda axes: (
        bars(axes),
        axes.add_patch(Rectangle((-1, 0), 4, 40, color="white", zorder=1.2)),
    ),
    "runs under another": lambda axes: both(lambda x, _, label: axes.plot(x, NORTH, label=label), axes),
    "may be stacked": lambda axes: both(axes.fill_between, axes),
    "are no stack": lambda axes: both(axes.bar, axes),
    "no legend": lambda axes: axes.plot(YEARS, NORTH, YEARS, SOUTH),
    "error bars": lambda axes: axes.bar(CROPS, NORTH, yerr=2),
    "scatter plot": lambda axes: axes.scatter(NORTH, SOUTH),
    "histogram": lambda axes: axes.hist([0, 1, 3, 3, 5, 8, 10], bins=5),
    "smoothed": lambda axes: axes.plot(x := np.linspace(0, 10, 80), np.sin(x)),
    "it prints 28": lambda axes: axes.bar_label(bars(axes), [12, 30, 28]),
    "is labelled": lambda axes: axes.pie(NORTH, labels=CROPS, autopct=lambda share: f"{share + 4:.0f}%"),
    "of one circle": lambda axes: axes.pie([0.2, 0.3], labels=CROPS[:2], normalize=False),
}


@pytest.mark.parametrize("cause", TRAPS)
def test_refuses_and_names_the_cause(cause):
    with pytest.raises(Rejected, match=cause):
        read_svg_chart(drawn(TRAPS[cause]))


def test_refuses_a_bar_that_only_the_picture_shows_to_be_cut():
    mask = '<mask id="m"><rect y="300" width="2000" height="2000" fill="white"/></mask>'
    with pytest.raises(Rejected, match="drawn again"):
        read_svg_chart(GNUPLOT.replace(BAR, f'{mask}<g mask="url(#m)">{BAR}</g>').encode())


def test_refuses_a_comment_that_is_not_what_the_glyphs_spell():
    with pytest.raises(Rejected, match="text-unreadable"):
        read_svg_chart(drawn(bars).replace(b"<!-- Rye -->", b"<!-- Hop -->"))


def test_refuses_a_point_that_may_mark_thousands():
    with pytest.raises(Rejected, match="decimals or thousands"):
        read_numerals(["1.000", "1.500", "2.000"])


def svg(content):
    return f'<svg xmlns="http://www.w3.org/2000/svg" width="400" height="30">{content}</svg>'.encode()


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"", "not-svg"),
        (b"\x89PNG\r\n", "not-svg"),
        (svg("<g>"), "broken-image"),
        (svg("<g>" * 300 + "</g>" * 300), "image-too-large"),
        (svg(" " * 5_000_000), "image-too-large"),
        (svg('<g id="a"><use href="#a"/></g>'), "chart-not-tabulable"),
        (svg('<path d="M0,0 L1e999,5 9,9"/>'), "broken-image"),
        (svg('<rect width="9" height="9"/>'), "text-unreadable"),
        (svg('<text y="20">Hello</text>'), "chart-not-tabulable"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_rejected(data, reason):
    with pytest.raises(Rejected) as caught:
        read_svg_chart(data)
    assert caught.value.reason == reason
