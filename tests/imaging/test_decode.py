import base64
import gzip
import io
import struct
import zlib
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageCms

from vqaforge.core.errors import Rejected
from vqaforge.imaging import pdf as pdf_module
from vqaforge.imaging import svg as svg_module
from vqaforge.imaging.decode import MAX_IMAGE_BYTES, decode_for_release, decode_image, to_png

RED, BLUE, WHITE = (255, 0, 0), (0, 0, 255), (255, 255, 255)
FILLED = '<rect width="40" height="20" fill="red"/>'
LOCKED = f"/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'ab' * 32}>/U<{'cd' * 32}>>>"


def saved(image, kind="PNG", **options):
    image.save(out := io.BytesIO(), kind, **options)
    return out.getvalue()


def red(kind="PNG"):
    return saved(Image.new("RGB", (40, 20), RED), kind)


def svg(body=FILLED, size='viewBox="0 0 40 20"'):
    return f'<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" {size}>{body}</svg>'


def pdf(drawing="1 0 0 rg 0 0 600 400 re f", page="/MediaBox[0 0 600 400]", pages=1, trailer=""):
    font = "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Count {pages}/Kids[{' '.join(f'{4 + n} 0 R' for n in range(pages))}]>>",
        f"<</Length {len(drawing)}>>stream\n{drawing}\nendstream",
        *[f"<</Type/Page/Parent 2 0 R/Contents 3 0 R{font}{page}>>"] * pages,
    ]
    body = "".join(f"{n} 0 obj\n{one}\nendobj\n" for n, one in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R{trailer}>>\n%%EOF\n".encode()


def picture(link, attribute="href"):
    return f'<image width="40" height="20" {attribute}="{link}"/>'


def inline(data, kind):
    return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"


def centre(data):
    image = decode_image(data.encode() if isinstance(data, str) else data, svg_width=80)
    assert image.mode == "RGB"
    return pytest.approx(image.getpixel((image.width // 2, image.height // 2)), abs=4)


def rejection(data):
    with pytest.raises(Rejected) as caught:
        decode_image(data.encode() if isinstance(data, str) else data)
    return caught.value


def claiming(width, height):
    """A PNG whose header states a size that its pixels do not have."""
    data = red()
    header = b"IHDR" + struct.pack(">II", width, height) + data[24:29]
    return data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:]


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "GIF", "WEBP", "AVIF", "TIFF", "BMP", "JPEG2000", "PPM"])
def test_a_format_is_told_from_the_content(kind):
    assert centre(red(kind)) == RED


@pytest.mark.parametrize(
    ("mode", "colour", "kind", "options", "expected"),
    [
        ("RGBA", (0, 0, 0, 0), "PNG", {}, WHITE),
        ("RGBA", (0, 0, 0, 128), "PNG", {}, (127, 127, 127)),
        ("LA", (0, 0), "PNG", {}, WHITE),
        ("P", 0, "GIF", {"transparency": 0}, WHITE),
        ("RGB", BLUE, "PNG", {"transparency": BLUE}, WHITE),
        ("L", 9, "PNG", {"transparency": 9}, WHITE),
        ("I;16", 300, "PNG", {"transparency": 300}, WHITE),
        ("I;16", 0x4040, "PNG", {}, (64, 64, 64)),
        ("I;16B", 0x4040, "TIFF", {}, (64, 64, 64)),
        ("F", 0.25, "TIFF", {}, (64, 64, 64)),
        ("1", 0, "TIFF", {}, (0, 0, 0)),
        ("LAB", (255, 128, 128), "TIFF", {}, WHITE),
        ("CMYK", (0, 255, 255, 0), "JPEG", {}, RED),
        ("RGB", RED, "PNG", {"icc_profile": b"no profile"}, RED),
        ("RGB", RED, "JPEG", {"exif": b"Exif\0\0damaged"}, RED),
    ],
)
def test_colours_are_those_seen_on_a_white_page(mode, colour, kind, options, expected):
    assert centre(saved(Image.new(mode, (16, 16), colour), kind, **options)) == expected


def test_a_colour_profile_is_applied():
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = profile.replace(b"rXYZ", b"....").replace(b"bXYZ", b"rXYZ").replace(b"....", b"bXYZ")
    assert centre(saved(Image.new("RGB", (8, 8), RED), icc_profile=swapped)) == BLUE


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF"])
def test_a_turned_photo_comes_upright(kind):
    upright = Image.new("RGB", (32, 64), BLUE)
    upright.paste(RED, (0, 0, 32, 32))
    exif = Image.Exif()
    exif[0x0112] = 6
    image = decode_image(saved(upright.rotate(90, expand=True), kind, exif=exif))
    assert image.size == (32, 64)
    assert image.getpixel((16, 8)) == pytest.approx(RED, abs=8)


@pytest.mark.parametrize("kind", ["GIF", "PNG", "WEBP", "TIFF"])
def test_of_several_frames_the_first_is_taken(kind):
    first, second = (Image.new("RGB", (16, 16), colour) for colour in (RED, BLUE))
    assert centre(saved(first, kind, save_all=True, append_images=[second])) == RED


@pytest.mark.parametrize(
    "data",
    [
        gzip.compress(svg().encode()),
        svg().encode("utf-8-sig"),
        ('<?xml version="1.0" encoding="UTF-16"?>' + svg()).encode("utf-16"),
        ("\ufeff" + svg()).encode("utf-16-be"),
        svg("<title>Zürich</title>" + FILLED).encode("cp1252"),
        ('<?xml version="1.0" encoding="Shift_JIS"?>' + svg("<title>人口</title>" + FILLED)).encode("shift_jis"),
        '\n<?xml version="1.0"?><!-- not <html> -->' + svg(),
        '<!DOCTYPE svg PUBLIC "-//W3C//DTD SVG 1.1//EN" "svg11.dtd" [<!ENTITY ns "http://www.w3.org/2000/svg">'
        '<!ENTITY st0 "fill:red;">]><svg xmlns="&ns;" viewBox="0 0 4 2"><path d="M0 0H4V2H0" style="&st0;"/></svg>',
        f'<svg width="40" height="20">{FILLED}</svg>',
        svg(size='width="4cm" height="2cm" viewBox="0 0 40 20"'),
        svg(size='width="100%" height="100%" viewBox="0 0 40 20"'),
        svg('<defs><rect id="a" width="40" height="20" fill="red"/></defs><use xlink:href="#a"/>'),
        svg(picture(inline(red(), "png"), "xlink:href")),
        svg(picture(inline(red("JPEG"), "jpeg"))),
        svg(picture(inline(svg().encode(), "svg+xml"))),
    ],
    ids=lambda _: "",
)
def test_an_svg_is_drawn_however_it_was_saved(data):
    assert centre(data) == RED


def test_an_svg_has_the_width_asked_for_unless_too_high():
    assert decode_image(svg().encode()).size == (1280, 640)
    assert decode_image(svg(size='width="4000000" height="2000000"').encode(), svg_width=100).size == (100, 50)
    assert decode_image(svg(size='viewBox="0 0 10 1000"').encode()).size == (82, svg_module.MAX_SVG_SIDE)


@pytest.mark.parametrize("font", ["", 'font-family="No Such Font"', 'font-family="monospace"'])
def test_text_is_drawn_without_system_fonts(font, monkeypatch):
    monkeypatch.setattr(svg_module, "_DRAW", svg_module._DRAW.replace("**json", "skip_system_fonts=True, **json"))
    image = decode_image(svg(f'<text y="15" {font}>41%</text>').encode(), svg_width=200)
    assert (np.asarray(image) < 100).mean() > 0.03


def test_an_svg_reads_no_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("red.png", "#red.png"):
        (tmp_path / name).write_bytes(red())
    file = tmp_path / "red.png"
    nested = inline(svg(picture(file)).encode(), "svg+xml")
    body = "".join(map(picture, [file, file.as_uri(), "red.png", "#red.png", nested])) + picture(file, "xlink:href")
    for link in (file, "#red.png"):
        effect = f'<filter id="f"><feImage href="{link}"/></filter><rect width="40" height="20" filter="url(#f)"/>'
        assert centre(svg(body + effect)) == WHITE
    (tmp_path / "part.xml").write_text(FILLED)
    entity = f'<!DOCTYPE svg [<!ENTITY part SYSTEM "{tmp_path / "part.xml"}">]>' + svg("&part;")
    assert rejection(entity).reason == "broken-image"


@pytest.mark.parametrize(
    ("data", "reason", "words"),
    [
        (b"", "not-an-image", "empty"),
        ("<!DOCTYPE html><title>404</title><svg></svg>", "not-an-image", "HTML page"),
        ("<html><body>Too many requests".encode("utf-16"), "not-an-image", "HTML page"),
        (b"%PDF-1.7\n", "broken-image", "PDF is cut off"),
        (pdf(pages=3), "several-pages", "3 pages; if each is an infographic, split it first, with poppler's pdfsep"),
        (pdf(trailer=LOCKED), "encrypted", "qpdf --decrypt"),
        (b"\0\0\0\x18ftypheic\0\0\0\0mif1heic", "broken-image", "header"),
        (b"\xff\x0a\0\0", "not-an-image", "djxl"),
        (b"name,value\n", "not-an-image", "not SVG, PDF, HEIF, PNG"),
        (b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 9 9\n", "not-an-image", "ps2pdf"),
        (red()[:20], "broken-image", "header"),
        (red()[:-30], "broken-image", "cut off"),
        (b"\x1f\x8b damaged", "broken-image", "gzip"),
        (svg()[:-4], "broken-image", "well-formed"),
        (svg(size='width="0" height="0"'), "broken-image", "cannot be drawn"),
        (claiming(9000, 9000), "image-too-large", "9000 × 9000"),
        (claiming(90000, 90000), "image-too-large", "80,000,000 pixels"),
        (svg(picture(inline(claiming(9000, 9000), "png"))), "image-too-large", "9000 × 9000"),
        (svg("<g>" * 5000 + "</g>" * 5000), "image-too-large", "nested"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_what_cannot_be_read_is_rejected_with_its_cause(data, reason, words):
    rejected = rejection(data)
    assert rejected.reason == reason
    assert words in rejected.detail


def test_too_many_bytes_are_refused_packed_or_not():
    data = bytes(MAX_IMAGE_BYTES + 1)
    assert str(rejection(data)) == str(rejection(gzip.compress(data, 1))) == "image-too-large: over the limit of 64 MiB"


def test_drawing_has_a_time_limit(monkeypatch):
    monkeypatch.setattr(svg_module, "MAX_SVG_SECONDS", 0)
    assert str(rejection(svg())) == "image-too-large: the SVG takes over 0 s to draw"
    monkeypatch.setattr(pdf_module, "MAX_PDF_SECONDS", 0)
    assert str(rejection(pdf())) == "image-too-large: the PDF takes over 0 s to draw"


@pytest.mark.parametrize(
    ("size", "expected"),
    [
        ('viewBox="0 0 10 10"', (2000, 2000)),
        ('width="100%" viewBox="0,0,21000,21000"', (2000, 2000)),
        ('width="25in" height="20in"', (2400, 1920)),
        ('width="900" height="9000"', (1200, 12000)),
    ],
)
def test_an_svg_with_no_width_asked_for_is_large_enough_for_small_print(size, expected):
    assert decode_for_release(svg(size=size).encode()).image.size == expected


@pytest.mark.parametrize(
    ("data", "size"),
    [
        (pdf(page="/MediaBox[0 0 600 400]/Rotate 90"), (1633, 2450)),
        (b"\r\n" + pdf(page="/MediaBox[0 0 600 400]/CropBox[0 0 400 400]"), (2000, 2000)),
        (pdf("1 0 0 rg 0 0 600 400 re f BT /F 1 Tf 2.8 0 0 2.8 9 9 Tm (small print) Tj ET"), (3000, 2000)),
        (pdf("1 0 0 rg 0 0 999 999999 re f", "/MediaBox[0 0 100 600000]"), (5, 30000)),
        (saved(Image.new("RGB", (2600, 1800), RED), "PDF", resolution=600), (2600, 1800)),
    ],
    ids=["turned", "cropped", "small print", "endless", "scan"],
)
def test_a_pdf_of_one_page_is_drawn_as_large_as_its_print_needs(data, size):
    image = decode_image(data)
    assert image.size == pytest.approx(size, abs=1)
    assert image.getpixel((image.width // 2, image.height // 2)) == pytest.approx(RED, abs=4)


def test_pdfs_are_drawn_from_several_threads():
    with ThreadPoolExecutor(3) as pool:
        colours = pool.map(centre, [pdf(f"{rgb} rg 0 0 600 400 re f") for rgb in ("1 0 0", "0 0 1")] + [pdf("")])
    assert list(colours) == [RED, BLUE, WHITE]


@settings(max_examples=200)
@given(st.sampled_from(["PNG", "JPEG", "GIF", "WEBP", "BMP"]), st.integers(0, 999), st.binary(max_size=4))
def test_damage_gives_an_image_or_a_rejection(kind, at, noise):
    data = red(kind)
    at %= len(data)
    try:
        assert decode_image(data[:at] + noise + data[at + 2 :]).mode == "RGB"
    except Rejected as rejected:
        assert rejected.reason in ("not-an-image", "broken-image", "image-too-large")


def test_a_png_holds_the_pixels_and_nothing_else():
    plain = Image.effect_mandelbrot((40, 30), (-2, -1, 1, 1), 20).convert("RGB")
    marked = plain.copy()
    marked.info["icc_profile"] = b"profile"
    assert to_png(marked) == to_png(plain)
    assert decode_image(to_png(plain)).tobytes() == plain.tobytes()
