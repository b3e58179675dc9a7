import hashlib
import json
import sys

import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image, ImageDraw

from helpers import ROOT, run
from vqaforge.imaging.decode import decode_image
from vqaforge.wiki.figures.recognise import ENCODER, KINDS, ClassifierUnavailable, classify

pytestmark = pytest.mark.slow
IMAGENET = "google/vit-base-patch16-224"


@pytest.fixture(scope="module")
def charts(tmp_path_factory):
    """Bars, lines and a pie, each through SVG."""
    made = []
    for kind in ("bar", "plot", "pie"):
        figure, path = Figure((6, 4)), tmp_path_factory.mktemp("chart") / "chart.svg"
        axes = figure.subplots()
        years, values = ["2027", "2028", "2029", "2030", "2031"], [31, 44, 38, 52, 67]
        axes.pie(values, labels=years) if kind == "pie" else getattr(axes, kind)(years, values)
        axes.set_title("Passengers at Gullhaven")
        figure.savefig(path)
        made.append(decode_image(path.read_bytes()))
    return made


def island(colours):
    """An island of ragged districts."""
    y, x = np.indices((400, 520))
    x, y = x + 7 * np.sin(y / 11) + 3 * np.sin(y / 3.7 + x / 9), y + 8 * np.sin(x / 17) + 3 * np.sin(x / 4.3)
    angle = np.arctan2(y - 200, x - 260)
    land = np.hypot((x - 260) / 1.35, y - 200) < 140 + 25 * np.sin(3 * angle) + 14 * np.cos(7 * angle)
    seeds = np.random.default_rng(1).uniform((70, 50), (450, 350), (len(colours), 2))
    districts = np.where(land, np.argmin([np.hypot(x - a, y - b) for a, b in seeds], axis=0), -1)
    pixels = np.array([*colours, (255, 255, 255)], np.uint8)[districts]
    pixels[(districts != np.roll(districts, 1, 0)) | (districts != np.roll(districts, 1, 1))] = 90
    return Image.fromarray(pixels)


def kinds(images):
    return [verdict.kind for verdict in classify(images, "head", ENCODER)]


@pytest.mark.parametrize("width", [1280, 220, 120])
def test_charts_are_found_down_to_a_gallerys_size(charts, width):
    assert kinds([chart.resize((width, width * 2 // 3)) for chart in charts]) == ["chart"] * 3


def test_a_map_counts_only_if_it_shows_data():
    shaded = [(240 - n % 6 * 42, 245 - n % 6 * 32, 255 - n % 6 * 20) for n in range(30)]
    located = [(200, 30, 40)] + [(254, 254, 233)] * 29
    assert kinds([island(shaded), island(located)]) == ["map", "other"]


def test_flags_and_blank_images_of_any_shape_are_other():
    flag = Image.new("RGB", (300, 200), "navy")
    ImageDraw.Draw(flag).rectangle((100, 0, 200, 200), "gold")
    blank = [Image.new("RGB", size, colour) for colour in ("white", "red") for size in ((300, 200), (1, 1), (3, 5000))]
    assert kinds([flag, *blank]) == ["other"] * 7


@pytest.mark.parametrize(("classifier", "model"), [("head", ENCODER), ("imagenet", IMAGENET)])
def test_a_verdict_is_the_same_in_any_batch(charts, classifier, model):
    together = classify(charts, classifier, model)
    assert together == [classify([chart], classifier, model)[0] for chart in charts]
    assert all(0 < verdict.score <= 1 for verdict in together)


def test_the_models_load_in_silence():
    calls = "".join(f"classify([new('RGB', (9, 9))], *{pair});" for pair in [("head", ENCODER), ("imagenet", IMAGENET)])
    imports = "from PIL.Image import new; from vqaforge.wiki.figures.recognise import classify;"
    done = run("-c", imports + calls, command=sys.executable)
    assert (done.stdout, done.stderr) == ("", "")


def test_the_papers_rule_takes_a_web_page_for_a_chart_and_knows_no_maps():
    page = Image.new("RGB", (500, 400), "white")
    pen = ImageDraw.Draw(page)
    pen.rectangle((0, 0, 500, 45), "steelblue")
    pen.rectangle((0, 45, 110, 400), "gainsboro")
    for y in range(60, 390, 22):
        pen.text((12, y), "Timetables", "blue")
        pen.text((125, y), "The harbour ferry leaves Gullhaven on every hour from the north pier.", "black")
    assert [v.kind for v in classify([page, Image.new("RGB", (99, 99), "red")], "imagenet", IMAGENET)] == [
        "chart",
        "other",
    ]


@pytest.mark.parametrize(
    ("classifier", "model", "words"), [("head", IMAGENET, "no other encoder"), ("imagenet", ENCODER, "oscilloscope")]
)
def test_a_model_that_does_not_fit_is_refused(charts, classifier, model, words):
    with pytest.raises(ClassifierUnavailable, match=words):
        classify(charts, classifier, model)


def test_a_folder_without_a_model_is_refused(charts, tmp_path):
    with pytest.raises(ClassifierUnavailable, match="cannot be loaded"):
        classify(charts, "head", str(tmp_path))


def test_the_charts_of_real_pages_are_found(corpus):
    labels = json.loads((ROOT / "benchmarks" / "figure-labels.json").read_bytes())
    known = {digest: kind for kind in KINDS for digest in labels[kind]}
    files = [path.read_bytes() for page in ("gdp_nominal", "puerto_rico") for path in corpus.glob(f"saved/{page}/*/*")]
    cases = [(kind, data) for data in files if (kind := known.get(hashlib.sha256(data).hexdigest()[:12]))]
    found = {kind: kinds([decode_image(data) for label, data in cases if label == kind]) for kind in ("chart", "other")}
    assert found["chart"] == ["chart"] * 5
    assert found["other"].count("other") >= 0.9 * len(found["other"]) > 30
