import csv
import io
from importlib.resources import files
from pathlib import Path

import pytest
from PIL import Image, ImageFilter

from helpers import needs
from vqaforge.core.errors import Rejected
from vqaforge.imaging.decode import decode_image
from vqaforge.infographics.prepare import prepare
from vqaforge.infographics.screen.rules import screen_image
from vqaforge.ocr.read import read_text
from vqaforge.recipe import load_recipe

pytestmark = pytest.mark.slow

DEMO = Path(str(files("vqaforge") / "data" / "infographics"))
ENGLISH = ["How the town gets to work", "Most people take the bus every day", "Cycling has doubled since last year"]
RUSSIAN = ["Как город едет на работу", "Жители ездят на автобусе каждый день", "Велосипедистов стало вдвое больше"]
ARABIC = ["كيف يذهب سكان المدينة إلى العمل", "معظم الناس يركبون الحافلة كل يوم", "تضاعف عدد راكبي الدراجات هذا العام"]


def outcome(image):
    try:
        return screen_image(image, read_text(image), load_recipe("default", []).screen)
    except Rejected as rejected:
        return rejected.reason


def poster(lines):
    body = "".join(f'<text x="20" y="{50 + 44 * n}" font-size="24">{line}</text>' for n, line in enumerate(lines))
    return decode_image(f'<svg viewBox="0 0 640 360">{body}</svg>'.encode(), svg_width=640)


def test_of_the_demo_only_the_template_is_rejected():
    names = [row["file_name"] for row in csv.DictReader(io.StringIO((DEMO / "metadata.csv").read_text("utf-8")))]
    assert {*names, "metadata.csv"} == {path.name for path in DEMO.iterdir()}
    results = {name: outcome(prepare((DEMO / name).read_bytes()).image) for name in names}
    assert results == dict.fromkeys(names, "en") | {"template.png": "dummy-text"}


@pytest.mark.parametrize("lines", [RUSSIAN, ARABIC], ids=["Russian", "Arabic"])
def test_a_script_that_ocr_lacks_passes_only_beside_enough_english(lines):
    assert outcome(poster([*lines, "City Transport", "www.example.org/annual-report"])) == "other-language"
    assert outcome(poster([*lines, *ENGLISH])) == "en"


def test_a_thumbnail_and_a_blurred_copy_are_illegible():
    image = Image.open(DEMO / "lighthouses.png").convert("RGB")
    assert outcome(image.reduce(6)) == outcome(image.filter(ImageFilter.GaussianBlur(7))) == "illegible"


def test_every_awkward_file_is_read(corpus):
    paths = needs(sorted((corpus.parent / "awkward").glob("*")), "awkward images in $VQAFORGE_CORPUS/awkward")
    sizes, reasons = {}, set()
    for path in paths:
        try:
            one = prepare(path.read_bytes())
        except Rejected as rejected:
            reasons.add(rejected.reason)
        else:
            assert prepare(one.content).content == one.content
            sizes[path.name] = one.image.size
    assert reasons == {"blank", "white-on-transparent"}  # plain colours and gradients, and one of white text
    assert sizes["heif-arrow.heic"] == (3024, 4032)
    assert {size for name, size in sizes.items() if name.startswith("exif-orientation")} == {(1800, 1200)}
    assert sizes["single-page-poster-pe101l.pdf"][0] > 3000
