import pytest
from PIL import Image

from vqaforge.wiki.figures.gallery import with_legend

PICTURE = Image.new("RGB", (400, 300), "grey")


def test_a_legend_is_set_below_the_untouched_picture():
    sheet = with_legend(
        PICTURE, [("#f00", "⩾ 84"), ("hsl(240 100% 50%)", "A long line of words " * 8), ("pattern", "Tie")]
    )
    assert sheet.crop((0, 0, 400, 300)).tobytes() == PICTURE.tobytes()
    below = {colour for _, colour in sheet.crop((0, 300, sheet.width, sheet.height)).getcolors()}
    assert {(255, 0, 0), (0, 0, 255), (0, 0, 0)} <= below


@pytest.mark.parametrize("legend", [[], [("red", "\ue123")]])
def test_a_legend_that_cannot_be_set_truly_is_not_set(legend):
    assert with_legend(PICTURE, legend) is PICTURE
