import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageCms, ImageDraw, ImageFilter, PngImagePlugin

from vqaforge.core.errors import Rejected
from vqaforge.imaging.decode import decode_image
from vqaforge.infographics.prepare import prepare

SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
SWAPPED = SRGB.replace(b"rXYZ", b"....").replace(b"bXYZ", b"rXYZ").replace(b"....", b"bXYZ")
CLEAR = (0, 0, 0, 0)


def saved(image, kind="PNG", **options):
    image.save(out := io.BytesIO(), kind, **options)
    return out.getvalue()


def page(ink="black", ground="white", size=(400, 300), words="Rainfall rose by 41%", points=20, mode="RGB"):
    image = Image.new(mode, size, ground)
    ImageDraw.Draw(image).text((size[0] // 8, size[1] // 3), words, ink, font_size=points)
    return image


def turned(orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    return exif


def gamma(value):
    info = PngImagePlugin.PngInfo()
    info.add(b"gAMA", round(value * 100_000).to_bytes(4))
    return info


def noisy(image, spread):
    pixels = np.asarray(image) + np.random.default_rng(0).normal(0, spread, (image.height, image.width, 3))
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))


def gradient(kind, size=(900, 700)):
    shades = getattr(Image, f"{kind}_gradient")("L").resize(size, Image.Resampling.BICUBIC)
    return Image.composite(Image.new("RGB", size, "navy"), Image.new("RGB", size, "orange"), shades)


def rejection(content):
    with pytest.raises(Rejected) as caught:
        prepare(content)
    return caught.value


def checked(content):
    """Prepared, with what holds for every file."""
    one = prepare(content)
    opened = Image.open(io.BytesIO(one.content))
    assert opened.format == {"jpg": "JPEG", "png": "PNG"}[one.suffix]
    assert (one.image.mode, one.image.size) == ("RGB", opened.size)
    assert one.image.tobytes() == opened.convert("RGB").tobytes() == decode_image(one.content).tobytes()
    assert prepare(one.content).content == one.content == prepare(content).content
    return one


@pytest.mark.parametrize(
    ("mode", "kind", "options"),
    [
        *[(mode, "PNG", {}) for mode in ("RGB", "RGBA", "L", "P", "1")],
        ("RGB", "PNG", {"pnginfo": gamma(1 / 2.2)}),
        ("L", "JPEG", {}),
        ("RGB", "JPEG", {"progressive": True, "icc_profile": SRGB, "exif": turned(1)}),
    ],
)
def test_a_plain_file_is_kept_byte_for_byte(mode, kind, options):
    content = saved(page("red").convert(mode), kind, **options)
    assert checked(content).content == content


@pytest.mark.parametrize(
    "content",
    [
        saved(page("red"), "WEBP", lossless=True),
        saved(page("red"), "GIF"),
        saved(page("red"), "TIFF"),
        saved(page("red").convert("CMYK"), "JPEG", quality=95),
        saved(page("red").rotate(90, expand=True), "JPEG", exif=turned(6), quality=95),
        saved(page("red").rotate(180), exif=turned(3)),
        saved(page("blue"), icc_profile=SWAPPED),
        saved(page("red"), pnginfo=gamma(1)),
        saved(page("red", CLEAR, mode="RGBA")),
        saved(page("red"), save_all=True, append_images=[page("blue")]),
    ],
    ids=["webp", "gif", "tiff", "cmyk", "turned", "turned png", "profile", "gamma", "transparent", "animated"],
)
def test_any_other_file_is_encoded_afresh_as_it_is_meant_to_look(content):
    one = checked(content)
    assert one.content != content
    assert one.image.size == (400, 300)
    assert np.abs(np.asarray(one.image, int) - np.asarray(page("red"))).mean() < 0.5


def test_a_profile_that_differs_from_srgb_by_rounding_is_srgb():
    tag = SRGB.index(b"rTRC")
    at = int.from_bytes(SRGB[tag + 4 : tag + 8]) + 12  # the exponent of its curve
    profile = SRGB[:at] + round(2.44 * 2**16).to_bytes(4) + SRGB[at + 4 :]
    content = saved(page(), icc_profile=profile)
    assert decode_image(content).tobytes() != page().tobytes()
    assert (prepare(content).content, prepare(content).image.tobytes()) == (content, page().tobytes())


@pytest.mark.parametrize("white", [65535, 4095])
def test_deep_grey_comes_to_eight_bits(white):
    deep = Image.fromarray((np.asarray(page().convert("L")) / 255 * white).round().astype(np.uint16))
    assert checked(saved(deep)).image.tobytes() == page().tobytes()


def test_only_a_lossy_photograph_becomes_a_jpeg():
    photo = noisy(Image.blend(gradient("radial", (400, 300)), page(), 0.3), 6).filter(ImageFilter.GaussianBlur(1))
    assert checked(saved(photo, "WEBP", quality=95)).suffix == "jpg"
    assert checked(saved(photo, "WEBP", lossless=True)).image.tobytes() == photo.tobytes()


def test_two_black_drawings_on_transparency_stay_different():
    one, other = (checked(saved(page("black", CLEAR, words=words, mode="RGBA"))) for words in ("O", "X"))
    assert one.content != other.content
    assert one.image.getpixel((0, 0)) == (255, 255, 255)


def test_an_error_page_is_told_as_that():
    assert "an HTML page" in rejection(b"<!doctype html><h1>Not found</h1>").detail


@pytest.mark.parametrize(
    "make",
    [
        lambda: saved(Image.new("RGB", (800, 600), "red")),
        lambda: saved(Image.new("RGB", (800, 600), "white"), "JPEG"),
        lambda: saved(Image.new("RGB", (1, 1), "black"), "GIF"),
        lambda: saved(Image.new("RGBA", (300, 300), CLEAR)),
        lambda: saved(noisy(Image.new("RGB", (800, 600), "red"), 4), "JPEG", quality=60),
        lambda: saved(noisy(Image.new("RGB", (800, 600), "white"), 5), "JPEG", quality=85),
        lambda: saved(noisy(Image.new("RGB", (800, 600), "grey"), 12)),
        lambda: saved(gradient("linear"), "JPEG", quality=50),
        lambda: saved(gradient("radial"), "JPEG", quality=75),
    ],
)
def test_an_image_with_nothing_on_it_is_blank(make):
    assert rejection(make()).reason == "blank"


def test_a_blank_image_is_told_by_its_colour():
    assert "#ff0000" in rejection(saved(Image.new("RGB", (80, 60), "red"))).detail


def hairline():
    image = Image.new("RGB", (1500, 1500), "white")
    ImageDraw.Draw(image).line((100, 701, 400, 701), "grey")
    return image


@pytest.mark.parametrize(
    "make",
    [
        hairline,
        lambda: page(size=(2480, 3508), words="Page 1", points=10),
        lambda: page("#f0f0f0"),
        lambda: page("#ffffd0"),
        lambda: page("#008200", "red"),  # the same grey
        lambda: noisy(page("#bbbbbb"), 5),
        lambda: page(points=40).filter(ImageFilter.GaussianBlur(8)),
        lambda: Image.fromarray((np.indices((400, 400)) // 4).sum(axis=0) % 2 == 0),
    ],
)
def test_a_little_or_a_pale_thing_is_not_blank(make):
    image = make()
    assert prepare(saved(image, compress_level=1)).image.size == image.size


def test_white_on_transparency_is_told_as_that():
    image = page("white", CLEAR, words="Rainfall rose by 41%\nin the northern hills", mode="RGBA")
    assert rejection(saved(image)).reason == "white-on-transparent"
    ImageDraw.Draw(image).ellipse((10, 10, 26, 26), "red")
    assert "dark ground" in rejection(saved(image)).detail


def test_a_white_card_or_a_white_outline_hides_nothing():
    card, outlined = (Image.new("RGBA", (400, 300), CLEAR) for _ in range(2))
    ImageDraw.Draw(card).rounded_rectangle((20, 20, 380, 280), 30, "white")
    for image in (card, outlined):
        ImageDraw.Draw(image).text((60, 90), "Rain: 41%", "black", font_size=30, stroke_width=3, stroke_fill="white")
        assert prepare(saved(image)).image.convert("L").getextrema() == (0, 255)


@settings(max_examples=80)
@given(
    st.sampled_from(["1", "L", "LA", "P", "RGB", "RGBA"]),
    st.sampled_from(["PNG", "GIF", "TIFF", "WEBP"]),
    st.tuples(st.integers(1, 20), st.sampled_from([1, 2, 5, 40, 300])),
)
def test_any_small_image_is_prepared_or_found_empty(mode, kind, size):
    image = Image.fromarray(np.random.default_rng(size).integers(0, 256, (*size, 4), np.uint8)).convert(mode)
    try:
        assert checked(saved(image, kind)).image.size == image.size
    except Rejected as rejected:
        assert rejected.reason in ("blank", "white-on-transparent")
