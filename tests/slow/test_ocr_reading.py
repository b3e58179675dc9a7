import os
import subprocess
import sys

import numpy as np
import onnx
import pytest
from matplotlib import font_manager
from PIL import Image, ImageDraw, ImageFont

from vqaforge.ocr.engine import engine, network, quantised, run, without_denormals
from vqaforge.ocr.obtain import has_text, ocr_image
from vqaforge.ocr.read import read_text
from vqaforge.recipe import load_recipe
from vqaforge.store.opening import open_store

pytestmark = pytest.mark.slow


def font(points):
    return ImageFont.truetype(font_manager.findfont("DejaVu Sans"), points)


def written(size, *texts, points=26, ink="black", paper="white"):
    image = Image.new("RGB", size, paper)
    for place, text in texts:
        ImageDraw.Draw(image).text(place, text, ink, font(points))
    return image


def said(text):
    return " ".join(word.text for word in text.words)


COLUMNS = [((40, 40), "Trade rose 1,234.5% to\n$3.2bn in one year"), ((480, 40), "Ferries carried\n12,500 cars")]


@pytest.mark.parametrize("colours", [{}, {"ink": "yellow", "paper": "navy"}])
def test_words_have_their_own_boxes_and_columns_are_read_in_turn(colours):
    text = read_text(written((800, 160), *COLUMNS, **colours))
    assert said(text) == "Trade rose 1,234.5% to $3.2bn in one year Ferries carried 12,500 cars"
    assert [len(line) for line in text.lines()] == [4, 4, 2, 2] and not text.unread
    left, top, right, bottom = text.words[2].box
    ends = [40 + font(26).getlength(start) for start in ("Trade rose ", "Trade rose 1,234.5%")]
    assert [left, right] == pytest.approx(ends, abs=4) and 30 < top < 46 and 64 < bottom < 76


def test_turned_text_is_read_and_a_lone_digit_is_not_turned():
    image = written((800, 736), ((600, 600), "9"), ((700, 600), "1"))
    for angle, place, words in ((90, (20, 20), "Cargo in tonnes"), (270, (200, 20), "Days at sea")):
        image.paste(written((300, 50), ((10, 10), words)).rotate(angle, expand=True), place)
    image.paste(written((400, 50), ((10, 10), "Turned right over again")).rotate(180), (350, 400))
    text = read_text(image)
    assert said(text) == "Cargo in tonnes Days at sea Turned right over again 9 1"
    assert text.words[0].box[1] > text.words[2].box[3] and text.words[3].box[3] < text.words[5].box[1]


def test_the_quick_reader_is_quantised_and_agrees_with_the_exact_one():
    nodes = onnx.load_from_string(quantised(network("reader")._model_path)).graph.node
    kinds = {node.op_type for node in nodes}
    assert "DynamicQuantizeMatMul" in kinds and "Erf" not in kinds
    line = np.asarray(written((400, 48), ((8, 4), "Cargo rose 12.5%"), points=36))
    quick, exact = (run(network(name), line) for name in ("quick reader", "reader"))
    assert 0 < np.abs(quick - exact).max(axis=1).mean() < 0.03


def test_the_finder_without_its_dead_weights_finds_the_same():
    pixels = np.asarray(written((800, 160), *COLUMNS))
    original = engine()._load_det_model().session.session
    assert np.array_equal(run(network("finder"), pixels), run(original, pixels))
    tensors = onnx.load_from_string(without_denormals(original._model_path)).graph.initializer
    sizes = np.concatenate([np.abs(onnx.numpy_helper.to_array(one)).ravel() for one in tensors if len(one.dims) == 4])
    assert sizes[sizes > 0].min() > 1e-21


def test_a_tall_image_loses_and_doubles_no_word():
    tops = range(20, 12_960, 97)
    lines = [((30 + 61 * (row % 9), top), f"Pier {row + 100}") for row, top in enumerate(tops)]
    text = read_text(written((900, 13_000), *lines, points=22))
    assert said(text) == " ".join(words for _, words in lines)
    assert [line[0].box[1] for line in text.lines()] == pytest.approx(list(tops), abs=8)


def test_a_line_across_the_seam_of_a_wide_image_is_whole():
    words = "The northern harbour took in 4,310 ships and sent out 2,978 before the winter storms closed it"
    text = read_text(written((2400, 736), ((500, 80), words), points=30))
    assert said(text) == words and len(text.lines()) == 1


def test_a_large_image_keeps_its_small_print():
    image = written((5000, 3600), ((3000, 3500), "Source: harbour office"), points=16)
    image.paste(written((3000, 500), ((50, 50), "Harbour trade"), points=300), (200, 200))
    assert said(read_text(image)) == "Harbour trade Source: harbour office"


@pytest.mark.parametrize("size", [(1, 1), (3, 900), (40_000, 2)])
def test_a_blank_image_has_no_words(size):
    text = read_text(Image.new("RGB", size, "white"))
    assert (text.size, text.words, text.unread) == (size, (), ())


def test_a_script_that_the_recogniser_lacks_is_unread():
    text = read_text(written((800, 300), ((40, 40), "Harbour trade"), ((40, 200), "נמל הדייגים בצפון הארץ")))
    assert said(text) == "Harbour trade" and [180 < box[1] < 220 for box in text.unread] == [True]


def test_words_are_kept_and_depend_on_neither_threads_nor_earlier_images(tmp_path):
    settings, path = load_recipe("default").ocr, tmp_path / "image.png"
    written((800, 736), *COLUMNS, points=13).save(path)
    read_text(written((300, 300), ((9, 9), "Earlier")))
    content = path.read_bytes()
    assert not has_text(content, settings, open_store(tmp_path))
    text = ocr_image(content, settings, open_store(tmp_path))
    assert len(text.words) == 12 and has_text(content, settings, open_store(tmp_path))
    assert not has_text(content, settings.model_copy(update={"shrink_to": 4000}), open_store(tmp_path))
    assert ocr_image(content, settings, open_store(tmp_path), image=Image.new("RGB", (9, 9))) == text
    code = (
        "import sys, PIL.Image as I, vqaforge.ocr.read as r; print(r.read_text(I.open(sys.argv[1])).model_dump_json())"
    )
    for threads in "12":
        environment = os.environ | {"OMP_NUM_THREADS": threads}
        done = subprocess.run([sys.executable, "-c", code, path], capture_output=True, text=True, env=environment)
        assert (done.stdout.strip(), done.stderr) == (text.model_dump_json(), "")
