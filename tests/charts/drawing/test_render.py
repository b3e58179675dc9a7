import io
import math
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from PIL import Image, ImageColor

from vqaforge.charts.drawing.legibility import READING_ERROR, reading_errors
from vqaforge.charts.drawing.limits import check_drawable
from vqaforge.charts.drawing.paint import paint
from vqaforge.charts.drawing.plan import runs_across
from vqaforge.charts.drawing.render import draw_chart, lay_out
from vqaforge.charts.drawing.scene import Area, Bar, Marker, Slice
from vqaforge.charts.drawing.style import THEMES, choose_style, text_shade
from vqaforge.core.errors import Rejected
from vqaforge.imaging.fonts import FAMILIES, TIMES
from vqaforge.imaging.typeset import typeset


def pixels(png):
    return np.asarray(Image.open(io.BytesIO(png)).convert("RGB")).astype(int)


def is_colour(area, colour):
    return np.abs(area - ImageColor.getrgb(colour)).max(axis=-1) <= 16


def texts(scene, role):
    return [text for text in (*scene.texts, *scene.inlays) if text.role == role and text.content]


def contents(scene, role):
    return [text.content for text in texts(scene, role)]


def marks(scene, kind):
    return [mark for mark in scene.marks if isinstance(mark, kind)]


def middle(box):
    return (box.left + box.right) / 2, (box.top + box.bottom) / 2


def assert_text_stands_clear(scene):
    """Judged from painted pixels, without the audit's geometry."""
    bare = pixels(paint(replace(scene, texts=[], inlays=[], grid=[])))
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
    for text in scene.inlays:
        left, top, right, bottom = text.box
        area = np.s_[top:bottom, left:right]
        assert not taken[area].any(), text
        fill = "#" + bytes(bare[(top + bottom) // 2, (left + right) // 2].tolist()).hex()
        assert is_colour(bare[area], fill).mean() > 0.98, text
        assert contrast(text.colour, fill) >= 4, text
        taken[area] = True


def rulers(scene, log):
    """Find the axes from their numbers alone: for each, its direction and its first and last value and place."""
    runs = []
    for text in texts(scene, "tick"):
        value = float(text.content.replace(",", "").replace("−", "-"))
        tick = (math.log10(value) if log else value, text.box)
        if runs and tick[0] > runs[-1][-1][0] and follows(runs[-1][-1][1], text.box):
            runs[-1].append(tick)
        else:
            runs.append([tick])
    found = []
    for (low, first), *_, (high, last) in runs:
        axis = 0 if abs(middle(first)[1] - middle(last)[1]) < 5 else 1
        found.append((axis, low, middle(first)[axis], high, middle(last)[axis]))
    return found


def follows(before, box):
    """Whether a number goes on along the same axis, and not at the start of the next one."""
    in_a_row = abs(middle(before)[1] - middle(box)[1]) < 5
    in_a_column = box.bottom < before.top and (before.left == box.left or before.right == box.right)
    return in_a_row or in_a_column


def ruler_of(chart, found, number):
    if chart.kind == "bar-line" and chart.show_values:  # the bars come last, under the lines
        return found[-1] if number == 0 else found[min(number - 1, len(found) - 2)]
    return found[min(number, len(found) - 1)]


def ends_of_mark(chart, scene, number, index, axis):
    """Where a mark begins and ends along its axis, and where it lies across it."""
    count, box = len(chart.categories), scene.boxes[number, index]
    if chart.kind == "stacked-area":
        outline = marks(scene, Area)[number].outline
        return (outline[index][1], outline[-1 - index][1]), outline[index][0]
    shapes = marks(scene, Bar | Marker)
    if chart.kind == "scatter":
        shape = shapes[index]
    elif runs_across(chart) and (number or chart.kind != "bar-line"):
        own = [one for one in marks(scene, Marker) if one.colour == choose_style(chart).colours[number]]
        shape = own[index]
    else:
        shape = shapes[number * count + index]
    assert box.contains(shape.box)
    ends = (shape.box[axis], shape.box[axis + 2]) if isinstance(shape, Bar) else (shape.centre[axis],)
    return ends, middle(shape.box)[1 - axis]


def assert_marks_read_true(chart, scene):
    """Read each mark against the tick numbers and the category labels, as a reader would."""
    if chart.kind in ("pie", "donut"):
        values = chart.series[0].values
        angles = [piece.end - piece.start for piece in marks(scene, Slice)]
        assert angles == pytest.approx([360 * value / sum(values) for value in values])
        return
    if chart.kind == "heatmap":
        assert_colours_read_true(chart, scene)
        return
    count, errors = len(chart.categories), reading_errors(chart)
    found = rulers(scene, chart.log)
    for number, series in enumerate(chart.series):
        axis, low, start, high, end = ruler_of(chart, found, number)
        unit = (end - start) / (high - low)
        labels = [middle(text.box)[1 - axis] for text in texts(scene, "category")]
        for index, value in enumerate(series.values):
            base = sum(one.values[index] for one in chart.series[:number]) if "stacked" in chart.kind else 0
            zero, place = (start + unit * (v - low) for v in (base, math.log10(value) if chart.log else base + value))
            ends, across = ends_of_mark(chart, scene, number, index, axis)
            assert sorted(ends) == pytest.approx(sorted((zero, place)) if len(ends) == 2 else [place], abs=5)
            if chart.kind != "scatter":
                assert min(range(len(labels)), key=lambda at: abs(labels[at] - across)) % count == index
            if not chart.show_values:
                error = errors[number][index]
                pixels_off = abs(unit) * (math.log10(1 + error / value) if chart.log else error)
                assert pixels_off >= 0.98 * READING_ERROR * (2 if base else 1) or (error == 0 and abs(unit) >= 7.9)


def assert_colours_read_true(chart, scene):
    painted, ((_, low, start, high, end),) = pixels(paint(scene)), rulers(scene, False)
    x = round(next(shape for shape in scene.axes if isinstance(shape, Bar)).box.left) + 8
    for (number, index), cell in scene.boxes.items():
        y = start + (end - start) * (chart.series[number].values[index] - low) / (high - low)
        near = painted[round(y) - 4 : round(y) + 5, x]
        assert np.abs(near - painted[round(cell.top) + 1, round(cell.left) + 1]).max(axis=-1).min() <= 4


@pytest.mark.parametrize("show_values", [True, False])
@pytest.mark.parametrize("seed", range(3))
def test_random_charts_are_complete_legible_and_true(random_chart, form, show_values, seed):
    chart = random_chart(seed, form, show_values)
    scene = lay_out(chart)
    assert contents(scene, "title") == [chart.title]
    assert set(chart.categories) <= set(contents(scene, "category"))
    words = " ".join(text.content for text in scene.texts)
    assert all(series.name in words for series in chart.series)
    assert chart.note in words and (chart.key_name in words or chart.kind == "scatter")
    printed = texts(scene, "value")
    assert bool(printed) == show_values
    for (number, index), box in scene.boxes.items():
        series = chart.series[number]
        if show_values and (series.values[index] or chart.kind != "stacked-bar"):
            assert any(series.labels[index] in text.content and box.contains(text.box) for text in printed)
    assert_text_stands_clear(scene)
    assert_marks_read_true(chart, scene)


def test_every_value_has_a_box_inside_the_picture(random_chart, form):
    chart = random_chart(0, form)
    drawing = draw_chart(chart)
    width, height = Image.open(io.BytesIO(drawing.png)).size
    assert [len(row) for row in drawing.boxes] == [len(chart.categories)] * len(chart.series)
    for left, top, right, bottom in (box for row in drawing.boxes for box in row):
        assert {type(edge) for edge in (left, top, right, bottom)} == {int}
        assert 0 <= left < right <= width and 0 <= top < bottom <= height


@pytest.mark.parametrize("kind", ["bar", "stacked-bar", "stacked-area", "pyramid"])
def test_a_zero_has_a_box(make_chart, kind):
    values = [[4, 0, 6], [5, 5, 5]][: 1 if kind == "bar" else 2]
    left, top, right, bottom = draw_chart(make_chart(kind, values, show_values=False)).boxes[0][1]
    assert right - left >= 4 and bottom - top >= 4


@pytest.mark.parametrize("kind", ["line", "stacked-area", "bar-line", "small-multiples", "grouped-bar"])
def test_time_runs_along_a_true_axis(make_chart, kind):
    times = (1900, 1910, 1950, 1961)
    scene = lay_out(make_chart(kind, [[4, 5, 6, 7], [9, 8, 9, 8]], times=times, show_values=False))
    xs = [middle(scene.boxes[1, index])[0] for index in range(4)]
    assert [(x - xs[0]) / (xs[-1] - xs[0]) for x in xs] == pytest.approx([(time - 1900) / 61 for time in times])


def test_of_two_markers_in_one_spot_both_are_seen(make_chart):
    for seed in range(4):
        chart = make_chart("line", [[1, 5, 9], [9, 5, 1]], show_values=False, seed=seed)
        drawing = draw_chart(chart)
        for colour, row in zip(choose_style(chart).colours, drawing.boxes, strict=False):
            left, top, right, bottom = row[1]
            assert is_colour(pixels(drawing.png)[top:bottom, left:right], colour).sum() >= 25


def test_a_name_in_a_scatter_plot_is_nearest_to_its_point_or_led_to_it(random_chart):
    for seed in range(6):
        scene = lay_out(random_chart(seed, "scatter", False))
        points = [marker.centre for marker in marks(scene, Marker)]
        led = {stroke.points[0] for stroke in scene.axes}
        assert all(math.dist(a, b) >= 12 for a, b in combinations(points, 2))
        for point, name in zip(points, texts(scene, "category"), strict=True):
            assert point in led or min(points, key=name.box.distance) == point


def test_a_logarithmic_axis_has_decades_and_no_bars(make_chart):
    scene = lay_out(make_chart(values=[[3, 400, 70_000]], log=True, times=(1, 2, 3)))
    assert contents(scene, "tick") == ["1", "10", "100", "1,000", "10,000", "100,000"]
    assert not marks(scene, Bar)


def test_a_pie_adds_no_words_of_its_own(make_chart):
    assert contents(lay_out(make_chart("pie")), "axis") == ["Goals · Club"]


def test_the_same_chart_gives_the_same_bytes_in_any_order_and_thread(random_chart):
    charts = [random_chart(seed) for seed in range(8)]
    first = [draw_chart(chart).png for chart in charts]
    with ThreadPoolExecutor(4) as pool:
        again = [one.png for one in pool.map(draw_chart, reversed(charts))]
    assert list(map(hash, again)) == list(map(hash, first[::-1]))  # pytest would take minutes to compare the bytes
    assert len(set(first)) == len(first)
    assert all(Image.open(io.BytesIO(png)).info == {} and len(png) < 120_000 for png in first)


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
        "from vqaforge.charts.drawing.render import draw_chart;"
        f"sys.stdout.buffer.writelines(draw_chart(one).png for one in {charts!r})"
    )
    environment = os.environ | {"MATPLOTLIBRC": str(settings)}
    fresh = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, check=True)
    assert hash(fresh.stdout) == hash(b"".join(draw_chart(one).png for one in charts))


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


@pytest.mark.parametrize("show_values", [True, False])
def test_three_equal_lines_get_a_panel_each(make_chart, show_values):
    scene = lay_out(make_chart("line", [[4, 9, 6, 8]] * 3, show_values=show_values))
    assert len({marker.centre for marker in marks(scene, Marker)}) == 12


def test_unnamed_axes_are_left_blank(make_chart):
    for kind in ("bar", "line", "pie"):
        assert_text_stands_clear(lay_out(make_chart(kind, names=("",), key_name="")))


def test_a_chart_that_no_layout_fits_is_rejected(make_chart):
    # Few enough characters, but very wide ones.
    chart = make_chart("pie", categories=tuple("‱" * 29 + end for end in "abc"), seed=0)
    check_drawable(chart)
    with pytest.raises(Rejected, match="off the canvas") as caught:
        draw_chart(chart)
    assert caught.value.reason == "chart-unreadable"


def linear(colour):
    channels = np.array(ImageColor.getrgb(colour)) / 255
    return np.where(channels <= 0.04045, channels / 12.92, ((channels + 0.055) / 1.055) ** 2.4)


def contrast(one, other):
    darker, lighter = sorted(linear(colour) @ (0.2126, 0.7152, 0.0722) + 0.05 for colour in (one, other))
    return lighter / darker


def test_every_theme_has_the_contrast_that_wcag_asks_for():
    for theme in THEMES:
        assert contrast(theme.ink, theme.background) >= 7
        for colour in (colour for palette in theme.palettes for colour in palette[:5]):
            assert contrast(colour, theme.background) >= 3
            assert contrast(text_shade(colour, theme), theme.background) >= 4.5


# Machado, Oliveira and Fernandes's matrices, on linear RGB.
VISIONS = {
    "typical": np.eye(3),
    "protanopia": [[0.1523, 1.0526, -0.2049], [0.1145, 0.7863, 0.0992], [-0.0039, -0.0481, 1.0520]],
    "deuteranopia": [[0.3673, 0.8606, -0.2280], [0.2801, 0.6725, 0.0474], [-0.0118, 0.0429, 0.9689]],
    "tritanopia": [[1.2555, -0.0767, -0.1788], [-0.0784, 0.9308, 0.1476], [0.0047, 0.6914, 0.3039]],
}


@pytest.mark.parametrize("vision", VISIONS)
def test_series_colours_stay_apart_for_the_colour_blind(vision):
    def lab(colour):
        seen = (np.array(VISIONS[vision]) @ linear(colour)).clip(0, 1)
        xyz = np.array([[0.4339, 0.3762, 0.1899], [0.2126, 0.7152, 0.0722], [0.0177, 0.1095, 0.8728]]) @ seen
        x, y, z = np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116)
        return 116 * y, 500 * (x - y), 200 * (y - z)

    for palette in {palette for theme in THEMES for palette in theme.palettes}:
        for one, other in combinations(palette[:5], 2):
            assert math.dist(lab(one), lab(other)) >= 19, (one, other)
