import io

import pytest
from PIL import Image, ImageCms, PngImagePlugin

from vqaforge.core.image_metadata import without_metadata

PICTURE = Image.effect_mandelbrot((96, 64), (-2, -1, 1, 1), 40).convert("RGB")
SECRET = b"Ann Lee, Harbour Road"


def saved(image, kind, **options):
    image.save(out := io.BytesIO(), kind, **options)
    return out.getvalue()


def segment(kind, body):
    return bytes([0xFF, kind]) + (len(body) + 2).to_bytes(2) + body


def exif():
    tags = Image.Exif()
    tags[0x013B] = SECRET.decode()
    tags.get_ifd(0x8825)[2] = (51.0, 30.0, 7.0)
    return tags


@pytest.mark.parametrize("options", [{}, {"progressive": True}, {"restart_marker_rows": 1}, {"keep_rgb": True}])
def test_a_jpeg_loses_every_kind_of_metadata_and_nothing_else(options):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    bare = saved(PICTURE, "JPEG", **options)
    full = saved(PICTURE, "JPEG", exif=exif(), xmp=SECRET, comment=SECRET, icc_profile=profile, **options)
    thumbnail, scan = saved(PICTURE.resize((8, 8)), "JPEG"), full.rindex(b"\xff\xda")
    more = segment(0xED, b"Photoshop 3.0\0" + SECRET) + segment(0xE0, b"JFXX\0\x10" + thumbnail)
    assert without_metadata(full[:scan] + more + full[scan:] + thumbnail + SECRET) == bare == without_metadata(bare)


def test_a_jfif_thumbnail_goes():
    bare = saved(PICTURE, "JPEG")
    assert without_metadata(bare[:2] + segment(0xE0, bare[6:18] + b"\7\1" + SECRET) + bare[20:]) == bare


@pytest.mark.parametrize("mode", ["RGB", "P"])
def test_a_png_loses_every_kind_of_metadata_and_nothing_else(mode):
    info = PngImagePlugin.PngInfo()
    info.add_text("Author", SECRET.decode(), zip=True)
    info.add_itxt("XML:com.adobe.xmp", SECRET.decode())
    info.add(b"prVt", SECRET, after_idat=True)
    image = PICTURE.convert(mode)
    full = saved(image, "PNG", exif=exif(), pnginfo=info, dpi=(300, 300)) + SECRET
    assert without_metadata(full) == saved(image, "PNG", dpi=(300, 300))
