import io
from itertools import product

import pytest
from drawn import BLUE, Drawn, font, poster, sort_out
from PIL import Image, ImageDraw, ImageEnhance

from vqaforge.imaging.decode import decode_image

ONE = poster()


def bubbles(one):
    layer = Image.new("RGBA", one.image.size)
    for n in range(6):
        ImageDraw.Draw(layer).circle((110 + 45 * n, 170 + 30 * n), 14, (200, 40, 40, 90))
    return Drawn(Image.alpha_composite(one.image.convert("RGBA"), layer).convert("RGB"), one.words)


def tiled(one):
    """Under a pale mark in rows, of which the OCR reads only a scrap."""
    layer = Image.new("RGBA", one.image.size)
    for x, y in product(range(10, 420, 150), range(100, 540, 85)):
        ImageDraw.Draw(layer).text((x, y), "pinboard", (128, 128, 128, 110), font(18))
    image = Image.alpha_composite(one.image.convert("RGBA"), layer).convert("RGB")
    return Drawn(image, (*one.words, ("pinbo", (310, 355, 362, 377))))


COPIES = {
    "same pixels": (lambda: ONE, "same-pixels"),
    "half": (lambda: ONE.scaled(0.5).jpeg(80), "rescaled"),
    "enlarged": (lambda: ONE.scaled(1.5), "enlarged"),
    "recompressed": (lambda: ONE.jpeg(30), "recompressed"),
    "cropped all round": (lambda: ONE.cropped(24, 30, 400, 520).jpeg(85), "cropped"),
    "top alone": (lambda: ONE.cropped(0, 0, 420, 360), "cropped"),
    "cropped, unread": (lambda: ONE.cropped(8, 10, 412, 530).unread(), "cropped"),
    "black border": (lambda: ONE.bordered(40).jpeg(85), "bordered"),
    "white border, unread": (lambda: ONE.bordered(60, "white").unread(), "bordered"),
    "veil": (lambda: ONE.veiled().jpeg(85), "watermarked"),
    "red veil": (lambda: ONE.veiled("for members", (220, 20, 20, 120)), "watermarked"),
    "credit": (lambda: ONE.written((290, 535), "@charts2031", 15, "#c02020"), "watermarked"),
    "credit over the footer": (lambda: ONE.written((120, 532), "via infohub.net", 16, "#c02020"), "watermarked"),
    "label": (
        lambda: ONE.painted((150, 528, 420, 560), "black").written((170, 534), "© Infohub Media", 16, "white"),
        "watermarked",
    ),
    "all at once": (lambda: ONE.cropped(10, 10, 410, 520).veiled().bordered(20).scaled(0.75).jpeg(60), "cropped"),
    "misread digits": (lambda: ONE.scaled(0.6).misread(**{"41%": "47%", "2031": "2081"}), "rescaled"),
    "overprint, unread": (
        lambda: Drawn(ONE.written((30, 535), "daily infohub", 12, "#c02020").image, ONE.words[:-6]),
        "watermarked",
    ),
    "tiled": (lambda: tiled(ONE), "watermarked"),
    "stock mark": (lambda: ONE.written((330, 535), "SAMPLE", 15, "#c02020"), "watermarked"),
    "sideways": (lambda: ONE.turned(90), "turned"),
    "upside down, unread": (lambda: ONE.turned(180).unread(), "turned"),
    "turned and small": (lambda: ONE.scaled(0.6).turned(270).jpeg(60), "turned"),
    "turned and cropped": (lambda: ONE.cropped(0, 0, 420, 360).turned(180), "turned"),
    "turned and bordered, unread": (lambda: ONE.bordered(40).turned(90).unread(), "turned"),
    "grey": (lambda: Drawn(ONE.image.convert("L").convert("RGB"), ONE.words), "greyscale"),
    "darker": (lambda: Drawn(ImageEnhance.Brightness(ONE.image).enhance(0.92), ONE.words).scaled(0.8), "rescaled"),
}

DISTINCT = {
    "year and share": lambda: poster(headline="2023: 78%"),
    "one digit": lambda: poster(headline="2018: 41%"),
    "one digit, unread": lambda: poster(headline="2018: 41%").unread(),
    "one digit, reposted": lambda: poster(headline="2018: 41%").scaled(0.6).jpeg(50),
    "one digit, under a veil": lambda: poster(headline="2018: 41%").veiled(),
    "a decimal point": lambda: poster(headline="2019: 4.1%"),
    "the footer's day": lambda: poster(footer="Source: Harbour office, 8 May 2031"),
    "the footer's month": lambda: poster(footer="Source: Harbour office, 3 Mar 2031"),
    "the footer's source": lambda: poster(footer="Source: Ministry of Tides and Ferries"),
    "a date added": lambda: ONE.written((320, 535), "4 June 2032", 11),
    "a line added": lambda: ONE.written((16, 352), "but never in the winter months or at night"),
    "a pale line added": lambda: ONE.written((16, 352), "but never in the winter months", fill="#999999"),
    "a longer bar": lambda: poster(values={2: 12}),
    "a bar's colour": lambda: poster(colours={2: "#c05621"}),
    "paler bars": lambda: poster(colours=dict.fromkeys((0, 1, 3, 5), "#5a8fc8")),
    "a dot added": lambda: ONE.painted((340, 200, 348, 208), BLUE, "ellipse"),
    "one digit, turned": lambda: poster(headline="2018: 41%").turned(90),
    "pale bubbles": lambda: bubbles(ONE),
    "a bar in the margin": lambda: ONE.painted((300, 530, 400, 550), BLUE),
}


@pytest.mark.parametrize("kind", COPIES)
def test_a_copy_goes_and_says_why(kind):
    make, reason = COPIES[kind]
    outcome = sort_out({"a": ONE, "b": make()} if kind == "same pixels" else {"z": ONE, "b": make()})
    [(name, copy)] = outcome.copies.items()
    assert (name, copy.reason) == ("b", reason)
    assert outcome.families == {copy.of: copy.of}


@pytest.mark.parametrize("kind", DISTINCT)
def test_other_content_in_one_template_stays_in_its_family(kind):
    outcome = sort_out({"a": ONE, "b": DISTINCT[kind]()})
    assert not outcome.copies
    assert outcome.families["a"] == outcome.families["b"]


def test_translations_that_the_ocr_cannot_read_stay():
    lines = {"ru": "паромы ходят каждый день", "el": "τα πλοία φεύγουν κάθε μέρα", "hy": "լաստանավերը գնում են"}
    outcome = sort_out({name: ONE.written((16, 352), line, read=False) for name, line in lines.items()})
    assert not outcome.copies
    assert len(set(outcome.families.values())) == 1


def test_a_map_with_other_shades_stays():
    def shaded(dark):
        one = ONE.painted((0, 150, 420, 500), "white")
        for at in range(30):
            x, y = 30 + at % 6 * 60, 160 + at // 6 * 60
            one = one.painted((x, y, x + 57, y + 57), "#6f9fd0" if at in dark else "#a9c6e6")
        return one

    assert not sort_out({"a": shaded({3}), "b": shaded({3, 7, 11, 14, 22, 24, 29}), "c": shaded({3, 16})}).copies


def test_black_drawings_on_transparency_stay_and_their_copies_go():
    def drawing(shape, box):
        image = Image.new("RGBA", (200, 200))
        getattr(ImageDraw.Draw(image), shape)(box, "black")
        image.save(out := io.BytesIO(), "PNG")
        return Drawn(decode_image(out.getvalue()))

    ring, square = drawing("ellipse", (40, 40, 160, 160)), drawing("rectangle", (45, 45, 155, 155))
    outcome = sort_out({"ring": ring, "square": square, "small": ring.scaled(0.6).jpeg(80)})
    assert {name: copy.of for name, copy in outcome.copies.items()} == {"small": "ring"}


def test_overlapping_parts_of_a_tall_image_stay_in_one_family():
    outcome = sort_out({"top": ONE.cropped(0, 0, 420, 400), "foot": ONE.cropped(0, 130, 420, 560)})
    assert not outcome.copies
    assert outcome.families["top"] == outcome.families["foot"]


def test_a_small_part_is_an_image_of_its_own():
    assert not sort_out({"whole": ONE, "part": ONE.cropped(0, 360, 420, 510)}).copies


def test_a_thumbnail_does_not_replace_a_sharp_crop():
    assert not sort_out({"thumbnail": ONE.scaled(0.5), "crop": ONE.cropped(0, 0, 420, 440)}).copies


def test_the_same_words_set_a_little_otherwise_are_a_copy():
    a, b = (ONE.written((16 + shift, 352), "ferries leave daily") for shift in (0, 2))
    assert len(sort_out({"a": a, "b": b}).copies) == 1


@pytest.mark.parametrize("size", [(1, 1), (3, 900), (900, 3), (20, 20), (40, 5000)])
def test_odd_sizes_are_compared_without_a_fault(size):
    one = Drawn(ONE.image.resize(size))
    outcome = sort_out({"a": one, "b": one, "c": one.jpeg(50), "d": one.bordered(2), "whole": ONE})
    assert outcome.copies["b"].reason == "same-pixels" or outcome.copies["b"].of == outcome.copies["a"].of
    assert "whole" not in outcome.copies


@pytest.mark.parametrize(
    "footers", [("©2031 Harbour office", "©2032 Harbour office"), ("Page 3", "Page 8"), ("a.org/4", "a.org/7")]
)
@pytest.mark.parametrize("read", [True, False])
def test_a_number_in_the_margin_is_no_watermark(footers, read):
    images = {footer: poster(footer=footer) for footer in footers}
    assert not sort_out({name: one if read else one.unread() for name, one in images.items()}).copies


CAPTIONS = {
    "foot": lambda words: ONE.written((290, 535), words),
    "pale": lambda words: ONE.written((290, 535), words, fill="#e4e4e4"),
    "yellow": lambda words: ONE.written((290, 535), words, fill="#ffe000"),
    "top corner": lambda words: ONE.written((345, 2), words, 12, "white"),
    "very edge": lambda words: ONE.written((290, 549), words, 9),
    "side": lambda words: ONE.turned(270).written((60, 402), words).turned(90),
    "unread": lambda words: ONE.written((290, 535), words, read=False),
    "label": lambda words: ONE.painted((0, 528, 420, 560), "black").written((170, 534), words, 16, "white"),
    "after a site": lambda words: ONE.written((225, 535), f"infohub.net {words}"),
    "after a copyright": lambda words: ONE.written((225, 535), f"© Infohub · {words}"),
    "unread, after a site": lambda words: ONE.written((225, 535), "infohub.net").written((315, 535), words, read=False),
    "under a veil": lambda words: ONE.veiled().written((290, 535), words, fill="#cdcdcd"),
    "new strip below": lambda words: ONE.extended((0, 0, 0, 36)).written((16, 568), words),
    "new strip above, unread": lambda words: ONE.extended((0, 36, 0, 0), "black").written(
        (16, 8), words, fill="white", read=False
    ),
    "reposted": lambda words: ONE.written((290, 535), words).bordered(20).scaled(0.8).jpeg(70),
}


@pytest.mark.parametrize("kind", CAPTIONS)
def test_other_words_in_a_margin_make_another_image(kind):
    outcome = sort_out({"all": ONE, **{words: CAPTIONS[kind](words) for words in ("Girls only", "Draft")}})
    assert not outcome.copies
    assert len(set(outcome.families.values())) == 1


def test_a_credit_in_the_place_of_a_caption_is_not_a_mark_on_it():
    assert not sort_out({words: CAPTIONS["foot"](words) for words in ("Girls only", "© Infohub")}).copies


def test_a_copy_keeps_to_the_image_with_its_own_caption():
    girls, boys = (CAPTIONS["foot"](words) for words in ("Girls only", "Boys only"))
    outcome = sort_out({"all": ONE, "girls": girls, "boys": boys, "copy": boys.scaled(0.7).turned(90).jpeg(80)})
    assert {name: copy.of for name, copy in outcome.copies.items()} == {"copy": "boys"}


@pytest.mark.parametrize("degrees", [90, 180])
def test_the_upright_image_is_kept_though_the_turned_one_is_larger(degrees):
    outcome = sort_out({"turned": ONE.turned(degrees), "upright": ONE.scaled(0.6).jpeg(80)})
    assert {name: copy[:2] for name, copy in outcome.copies.items()} == {"turned": ("upright", "turned")}


def test_a_turned_copy_of_a_released_image_is_found_by_its_stored_hashes():
    assert sort_out({"new": ONE.turned(270).unread()}, earlier={"old": ONE}).copies["new"][:2] == ("old", "turned")


def test_a_line_added_to_a_chart_is_no_watermark():
    image = ONE.image.copy()
    ImageDraw.Draw(image).line([(100 + 40 * n, 170 + 23 * n + 30 * (n % 2)) for n in range(7)], "#e07020", 2)
    assert not sort_out({"bars": ONE, "bars and line": Drawn(image, ONE.words)}).copies
