import io
import pickle

import matplotlib
import pytest
from PIL import Image, ImageDraw, ImageFont

from vqaforge.imaging.copies import find_copies, fingerprint
from vqaforge.imaging.decode import decode_image

pytestmark = pytest.mark.heavy
FONT = f"{matplotlib.get_data_path()}/fonts/ttf/DejaVuSans.ttf"


def chart(label="2019: 41%", size=24, third="#4477aa"):
    image = Image.new("RGB", (960, 600), "white")
    pen = ImageDraw.Draw(image)
    for at, height in enumerate([200, 420, 130, 330, 260]):
        pen.rectangle((90 + at * 170, 540 - height, 210 + at * 170, 540), third if at == 2 else "#4477aa")
    pen.line([60, 60, 60, 540, 920, 540], "black", 2)
    pen.text((500, 60), label, "#444", ImageFont.truetype(FONT, size))
    return image


def scaled(image, width, how=Image.Resampling.LANCZOS):
    return image.resize((width, round(image.height * width / image.width)), how)


def through(image, kind, **options):
    image.save(out := io.BytesIO(), kind, **options)
    return decode_image(out.getvalue())


@pytest.mark.parametrize(
    "change",
    [
        lambda image: image.copy(),
        lambda image: scaled(image, 220),
        lambda image: scaled(image, 121, Image.Resampling.BILINEAR),
        lambda image: through(image, "JPEG", quality=75),
        lambda image: through(image, "WEBP"),
        lambda image: through(scaled(image, 330), "JPEG", quality=80),
    ],
)
def test_a_rescaled_or_recompressed_image_is_a_copy(change):
    assert find_copies([chart(), change(chart())]) == {1: 0}


def test_every_copy_points_to_the_largest():
    images = [scaled(chart(), 220), chart().transpose(Image.Transpose.FLIP_LEFT_RIGHT), scaled(chart(), 2400), chart()]
    assert find_copies(images) == {0: 2, 3: 2}
    assert find_copies([pickle.loads(pickle.dumps(fingerprint(image))) for image in images]) == {0: 2, 3: 2}


def test_an_svg_and_its_thumbnail_are_one():
    svg = b"""<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 400 250"><text x="150" y="30">2019: 41%</text>
        <path d="M30 20V220H380" fill="none" stroke="black"/>
        <path d="M60 220V90h70V220m30 0V140h70v80" fill="teal"/></svg>"""
    assert find_copies([decode_image(svg, svg_width=250), decode_image(svg)]) == {0: 1}


@pytest.mark.parametrize(
    "pair",
    [
        lambda: (chart(), chart("2023: 78%")),
        lambda: (chart(), scaled(chart("2023: 78%"), 330)),
        lambda: (chart(), through(chart("2019: 47%"), "JPEG", quality=75)),
        lambda: (chart("43%", 11), chart("48%", 11)),
        lambda: (chart(), chart(third="#5588bb")),
        lambda: (chart(), chart(third="#aa5555")),
    ],
)
def test_one_template_with_other_data_is_no_copy_though_the_hashes_agree(pair):
    first, second = pair()
    assert (fingerprint(first).hash ^ fingerprint(second).hash).bit_count() <= 4
    assert find_copies([first, second]) == {}


def test_black_drawings_on_transparency_are_both_kept():
    drawings = [Image.new("RGBA", (200, 200)) for _ in range(2)]
    ImageDraw.Draw(drawings[0]).ellipse((20, 20, 180, 180), "black")
    ImageDraw.Draw(drawings[1]).rectangle((20, 20, 180, 180), "black")
    assert find_copies([through(drawing, "PNG") for drawing in drawings]) == {}


def test_plain_images_of_another_colour_or_shape_are_not_merged():
    plain = [("red", (200, 200)), ("white", (200, 200)), ("white", (200, 100)), ("white", (1, 1))]
    assert find_copies([Image.new("RGB", size, colour) for colour, size in plain]) == {}


def test_a_chain_of_small_changes_does_not_merge_its_ends():
    assert find_copies([chart(third=(level,) * 3) for level in (100, 105, 110)]) == {1: 0}


def test_a_thumbnail_that_two_originals_share_costs_neither():
    copies = find_copies([chart("43%", 11), chart("48%", 11), scaled(chart("43%", 11), 120)])
    assert list(copies) == [2]


def test_a_copy_is_found_among_many_of_its_template():
    images = [scaled(chart(f"{year}: {year * 37 % 100}%", 40), 480) for year in range(2000, 2012)]
    assert find_copies([*images, images[9].copy()]) == {12: 9}


def test_of_turned_copies_the_upright_one_stays():
    images = [chart().rotate(90, expand=True), scaled(chart(), 640), through(scaled(chart(), 480).rotate(180), "JPEG")]
    assert find_copies(images) == {0: 1, 2: 1}


def test_words_in_the_margin_make_another_image():
    images = [chart() for _ in range(3)]
    for image, words in zip(images, ["Girls only", "Boys only"], strict=False):
        ImageDraw.Draw(image).text((20, 575), words, "#999", ImageFont.truetype(FONT, 13))
    assert find_copies(images) == {}


@pytest.mark.parametrize("kind", ["GIF", "TIFF", "WEBP", "PNG"])
def test_files_that_share_a_cover_are_copies_only_if_every_frame_is(kind):
    def printed(*labels, width=480):
        first, *rest = (scaled(chart(label, 48), width) for label in ("Cover", *labels))
        first.save(out := io.BytesIO(), kind, save_all=True, append_images=rest, lossless=True)
        return fingerprint(decode_image(out.getvalue()), out.getvalue())

    files = [printed("41%", "52%"), printed("41%", "78%"), printed(), printed("41%", "78%", width=400)]
    assert find_copies(files) == {3: 1}


def test_no_images_have_no_copies():
    assert find_copies([]) == {}
