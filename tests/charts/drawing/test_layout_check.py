import pytest

from vqaforge.charts.drawing.layout_check import check_layout
from vqaforge.charts.drawing.scene import Bar, Crowded, Marker, Scene, Slice, Stroke
from vqaforge.core.geometry import Rect
from vqaforge.imaging.fonts import SANS
from vqaforge.imaging.typeset import MIDDLE, typeset


def word(x, y):
    return typeset("Sarne", SANS.font(14)).at((x, y), MIDDLE, MIDDLE, "value", "#000000")


def scene(texts=None, height=200, **parts):
    return Scene(200, "#ffffff", height, texts=texts or [word(50, 50)], **parts)


@pytest.mark.parametrize(
    ("parts", "fault"),
    [
        ({"texts": [word(190, 50)]}, "off the canvas"),
        ({"texts": [word(50, 50), word(80, 55)]}, "overlaps"),
        ({"marks": [Bar(Rect(60, 40, 90, 200), "#000000")]}, "collides"),
        ({"marks": [Stroke(((0, 0), (200, 200)), "#000000")]}, "collides"),
        ({"marks": [Marker((50, 56), 4, "circle", "#000000", None)]}, "collides"),
        ({"marks": [Slice((100, 100), 70, 0, 360, "#000000")]}, "collides"),
        (
            {"marks": [Bar(Rect(100, 100, 150, 200), "#000000")], "swatches": [Bar(Rect(90, 90, 110, 110), "#000000")]},
            "legend",
        ),
        ({"height": 2000}, "pixels high"),
    ],
)
def test_faults_are_found(parts, fault):
    with pytest.raises(Crowded, match=fault):
        check_layout(scene(**parts))


def test_a_text_may_sit_within_the_bounds_of_a_line_or_a_pie():
    check_layout(scene(marks=[Stroke(((0, 200), (200, 0)), "#000000"), Slice((130, 130), 85, 0, 360, "#000000")]))
