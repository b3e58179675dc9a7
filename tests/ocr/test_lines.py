import pytest
from matplotlib import font_manager
from PIL import Image, ImageDraw, ImageFont

from vqaforge.ocr.read import read_lines

pytestmark = pytest.mark.heavy


def written(size, *texts, points=28):
    image = Image.new("RGB", size, "white")
    font = ImageFont.truetype(font_manager.findfont("DejaVu Sans"), points)
    for place, text in texts:
        ImageDraw.Draw(image).text(place, text, "black", font, anchor="mm")
    return image


def middle(line):
    return (line.box[0] + line.box[2]) / 2, (line.box[1] + line.box[3]) / 2


def test_text_is_read_in_place_and_quietly(capfd):
    image = written((800, 600), ((400, 60), "Harbour trade"), ((600, 300), "1,276.5"), ((300, 500), "9"))
    image.paste(written((300, 50), ((150, 25), "Cargo in tonnes")).rotate(90, expand=True), (20, 150))
    lines = {line.text: line for line in read_lines(image)}
    assert lines.keys() == {"Harbour trade", "1,276.5", "9", "Cargo in tonnes"}
    assert middle(lines["1,276.5"]) == pytest.approx((600, 300), abs=6)
    assert [abs(lines[text].slant) for text in ("Harbour trade", "Cargo in tonnes")] == pytest.approx([0, 90], abs=3)
    assert all(line.confidence > 0.9 for line in lines.values())
    letters = lines["Harbour trade"].letters
    assert len(letters) == 12 and list(letters) == sorted(letters) and letters[0] < 0.15 < 0.85 < letters[-1]
    assert capfd.readouterr() == ("", "")


def test_the_slant_tells_which_way_a_line_runs():
    image = written((500, 500), ((250, 250), "Harbour trade in tonnes"))
    for angle in (30, -30, -90, 180):
        [line] = read_lines(image.rotate(angle, Image.Resampling.BICUBIC, fillcolor="white"))
        assert line.text == "Harbour trade in tonnes"
        assert (line.slant - angle + 180) % 360 == pytest.approx(180, abs=3)


def test_boxes_are_in_the_pixels_of_a_large_image():
    [line] = read_lines(written((4000, 2000), ((3000, 150), "Skerrow"), points=80).convert("L"))
    assert line.text == "Skerrow"
    assert middle(line) == pytest.approx((3000, 150), abs=15)


@pytest.mark.parametrize("size", [(1, 1), (3, 900)])
def test_a_blank_image_has_no_words(size):
    assert read_lines(Image.new("RGB", size, "white")) == []
