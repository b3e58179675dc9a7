import io
import os
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageColor

from vqaforge.charts.drawing.limits import check_drawable
from vqaforge.charts.drawing.render import lay_out, paint, render_chart
from vqaforge.charts.drawing.scene import Bar, Marker, Slice
from vqaforge.charts.drawing.style import THEMES, choose_style, text_shade
from vqaforge.core.errors import Rejected
from vqaforge.imaging.fonts import FAMILIES, TIMES
from vqaforge.imaging.typeset import typeset


def pixels(png):
    return np.asarray(Image.open(io.BytesIO(png)).convert("RGB")).astype(int)


def is_colour(area, colour):
    return np.abs(area - ImageColor.getrgb(colour)).max(axis=-1) <= 16


def texts(scene, role):
    return [text for text in scene.texts if text.role == role]


def contents(scene, role):
    return [text.content for text in texts(scene, role)]


def marks(scene, kind):
    return [mark for mark in scene.marks if isinstance(mark, kind)]


def middle(box):
    return (box.left + box.right) / 2, (box.top + box.bottom) / 2


def assert_text_stands_clear(scene):
    """Judged from painted pixels, without the audit's geometry."""
    bare = pixels(paint(replace(scene, texts=[], grid=[])))
    painted = pixels(paint(scene))
    taken = np.zeros(bare.shape[:2], bool)
    for text in scene.texts:
        if text.content:
            left, top, right, bottom = text.box
            assert 0 < left < right < scene.width and 0 < top < bottom < scene.height, text
            area = np.s_[top:bottom, left:right]
            assert not taken[area].any(), text
            assert is_colour(bare[area], scene.background).all(), text
            assert not is_colour(painted[area], scene.background)[np.asarray(text.mask) > 128].any(), text
            taken[area] = True


def assert_marks_read_true(chart, scene):
    """Read each mark against the tick numbers and the category labels, as a reader would."""
    count, values = len(chart.categories), [value for series in chart.series for value in series.values]
    if chart.kind == "pie":
        angles = [piece.end - piece.start for piece in marks(scene, Slice)]
        assert angles == pytest.approx([360 * value / sum(values) for value in values])
        return
    ticks = [(float(t.content.replace(",", "").replace("−", "-")), middle(t.box)) for t in texts(scene, "tick")]
    panels = Counter(value for value, _ in ticks).most_common(1)[0][1]
    per_panel = len(ticks) // panels
    axis = 0 if abs(ticks[0][1][1] - ticks[1][1][1]) < 5 else 1
    labels = [middle(text.box)[1 - axis] for text in texts(scene, "category")]
    assert labels == sorted(labels)
    shapes = marks(scene, Marker if chart.kind == "line" else Bar | Marker)
    for number, (shape, value) in enumerate(zip(shapes, values, strict=True)):
        panel = number // count if panels > 1 else 0
        (low, start), (high, end) = ticks[panel * per_panel], ticks[(panel + 1) * per_panel - 1]
        assert low <= value <= high
        zero, place = (start[axis] + (end[axis] - start[axis]) * (v - low) / (high - low) for v in (0, value))
        if isinstance(shape, Bar):
            assert (shape.box[axis], shape.box[axis + 2]) == pytest.approx(sorted((zero, place)), abs=4)
        else:
            assert shape.centre[axis] == pytest.approx(place, abs=3)
        along = middle(shape.box)[1 - axis]
        assert min(range(count), key=lambda index: abs(labels[index] - along)) == number % count
    if chart.kind == "line":
        for text, own in zip(texts(scene, "value"), shapes, strict=False):
            assert min(shapes, key=lambda shape: text.box.distance(shape.centre)) is own


@pytest.mark.parametrize("seed", range(60))
def test_random_charts_are_complete_legible_and_true(random_chart, seed):
    chart = random_chart(seed)
    scene = lay_out(chart)
    assert contents(scene, "title") == [chart.title]
    assert contents(scene, "category") == list(chart.categories)
    assert contents(scene, "value") == [label for one in chart.series for label in one.labels if chart.show_values]
    names = " ".join(contents(scene, "axis") + contents(scene, "legend"))
    assert all(name in names for name in (chart.key_name, *(series.name for series in chart.series)))
    assert chart.show_values or chart.kind == "pie" or len(scene.grid) >= len(contents(scene, "tick"))
    assert_text_stands_clear(scene)
    assert_marks_read_true(chart, scene)


def test_the_same_chart_gives_the_same_bytes_in_any_order_and_thread(random_chart):
    charts = [random_chart(seed) for seed in range(8)]
    first = [render_chart(chart) for chart in charts]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(render_chart, reversed(charts))) == first[::-1]
    assert len(set(first)) == len(first)
    assert all(Image.open(io.BytesIO(png)).info == {} and len(png) < 60_000 for png in first)


def test_a_fresh_process_with_its_own_matplotlibrc_gives_the_same_bytes(make_chart, tmp_path):
    settings = tmp_path / "matplotlibrc"
    settings.write_text(
        "font.family: monospace\nfont.size: 30\ntext.usetex: True\ntext.hinting: none\ntext.antialiased: False\n"
        "lines.antialiased: False\npath.snap: False\npath.sketch: 3, 20, 2\npath.simplify_threshold: 1\n"
        "agg.path.chunksize: 101\nfigure.dpi: 300\n"
    )
    charts = [make_chart(kind) for kind in ("bar", "line", "pie")]
    code = (
        "import sys; from vqaforge.charts.drawing.chart import Chart, Series;"
        "from vqaforge.charts.drawing.render import render_chart;"
        f"sys.stdout.buffer.writelines(map(render_chart, {charts!r}))"
    )
    environment = os.environ | {"MATPLOTLIBRC": str(settings)}
    fresh = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, check=True)
    assert fresh.stdout == b"".join(map(render_chart, charts))


def test_markup_is_only_text(make_chart):
    names = ("_hidden", r"$\frac{a_1}{b^2$")
    assert contents(lay_out(make_chart("grouped-bar", [[1, 2], [3, 4]], names)), "legend") == list(names)
    for family in FAMILIES:
        assert typeset("$x_1$", family.font(16)).width > typeset("$x1$", family.font(16)).width


def test_the_family_has_every_character(make_chart):
    for seed in range(8):
        chart = make_chart(categories=("Ձորավան", "Ώρβανη", "Орвань"), seed=seed)
        assert choose_style(chart).family != TIMES  # which has no Armenian
        assert lay_out(chart)


def test_zero_differs_from_a_tiny_value(make_chart):
    scene = lay_out(make_chart(values=[[90_000, 0, 1]], show_values=False))
    _, zero, tiny = scene.marks
    assert isinstance(zero, Marker)
    assert min(tiny.box.right - tiny.box.left, tiny.box.bottom - tiny.box.top) == pytest.approx(2)


@pytest.mark.parametrize("kind", ["bar", "line"])
@pytest.mark.parametrize(
    "values", [(0, 0), (7, 7), (0, 1), (-3, -8), (-5, 0), (0.001, 0.004), (9_000_001, 9_000_003), (-1e13, 1e13)]
)
def test_awkward_ranges_have_plain_distinct_ticks(make_chart, kind, values):
    for seed in range(4):
        chart = make_chart(kind, [values], show_values=seed < 2, seed=seed)
        scene = lay_out(chart)
        ticks = contents(scene, "tick")
        assert len(set(ticks)) == len(ticks) >= 2
        assert set("".join(ticks)) <= set("0123456789,−" + ("." if values[0] % 1 else ""))
        assert_marks_read_true(chart, scene)


def test_equal_lines_with_values_get_a_panel_each(make_chart):
    scene = lay_out(make_chart("line", [[4, 9, 6, 8]] * 3))
    assert len({marker.centre for marker in marks(scene, Marker)}) == 12


def test_unnamed_axes_are_left_blank(make_chart):
    for kind in ("bar", "line", "pie"):
        assert_text_stands_clear(lay_out(make_chart(kind, names=("",), key_name="")))


def test_a_chart_that_no_layout_fits_is_rejected(make_chart):
    # Few enough characters, but very wide ones.
    chart = make_chart("pie", categories=tuple("‱" * 29 + end for end in "abc"), seed=0)
    check_drawable(chart)
    with pytest.raises(Rejected, match="off the canvas") as caught:
        render_chart(chart)
    assert caught.value.reason == "chart-unreadable"


def contrast(one, other):
    def luminance(colour):
        channels = np.array(ImageColor.getrgb(colour)) / 255
        linear = np.where(channels <= 0.04045, channels / 12.92, ((channels + 0.055) / 1.055) ** 2.4)
        return linear @ (0.2126, 0.7152, 0.0722) + 0.05

    darker, lighter = sorted((luminance(one), luminance(other)))
    return lighter / darker


def test_every_theme_has_the_contrast_that_wcag_asks_for():
    for theme in THEMES:
        assert contrast(theme.ink, theme.background) >= 7
        for colour in (colour for palette in theme.palettes for colour in palette[:3]):
            assert contrast(colour, theme.background) >= 3
            assert contrast(text_shade(colour, theme), theme.background) >= 4.5
