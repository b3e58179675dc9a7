import pytest
from matplotlib import font_manager
from PIL import Image, ImageDraw, ImageFont

from vqaforge.ocr.words import read_words


def written(size, *texts, points=28):
    image = Image.new("RGB", size, "white")
    font = ImageFont.truetype(font_manager.findfont("DejaVu Sans"), points)
    for place, text in texts:
        ImageDraw.Draw(image).text(place, text, "black", font, anchor="mm")
    return image


def middle(word):
    return (word.box[0] + word.box[2]) / 2, (word.box[1] + word.box[3]) / 2


def test_text_is_read_in_place_and_quietly(capfd):
    image = written((800, 600), ((400, 60), "Harbour trade"), ((600, 300), "1,276.5"), ((300, 500), "9"))
    image.paste(written((300, 50), ((150, 25), "Cargo in tonnes")).rotate(90, expand=True), (20, 150))
    words = {word.text: word for word in read_words(image)}
    assert words.keys() == {"Harbour trade", "1,276.5", "9", "Cargo in tonnes"}
    assert middle(words["1,276.5"]) == pytest.approx((600, 300), abs=6)
    assert [abs(words[text].slant) for text in ("Harbour trade", "Cargo in tonnes")] == pytest.approx([0, 90], abs=3)
    assert all(word.confidence > 0.9 for word in words.values())
    letters = words["Harbour trade"].letters
    assert len(letters) == 12 and list(letters) == sorted(letters) and letters[0] < 0.15 < 0.85 < letters[-1]
    assert capfd.readouterr() == ("", "")


def test_boxes_are_in_the_pixels_of_a_large_image():
    [word] = read_words(written((4000, 300), ((3000, 150), "Skerrow"), points=80).convert("L"))
    assert word.text == "Skerrow"
    assert middle(word) == pytest.approx((3000, 150), abs=15)


@pytest.mark.parametrize("size", [(1, 1), (3, 900)])
def test_a_blank_image_has_no_words(size):
    assert read_words(Image.new("RGB", size, "white")) == []
