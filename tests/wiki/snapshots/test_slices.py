import io

import numpy as np
import pytest
from PIL import Image

from vqaforge.core.geometry import Rect
from vqaforge.wiki.snapshots.take import count_slices, slices_with, small_png


@pytest.mark.parametrize(("height", "count"), [(1, 1), (768, 1), (769, 2), (1504, 2), (1505, 3)])
def test_slices_cover_the_page_and_no_more(height, count):
    assert count_slices(height) == count


@pytest.mark.parametrize(
    ("rows", "slices"),
    [([(0, 736)], (0,)), ([(0, 737)], (0, 1)), ([(767, 800)], (0, 1)), ([(768, 800), (3000, 9000)], (1, 4)), ([], ())],
)
def test_an_element_lies_in_every_slice_that_has_a_row_of_it(rows, slices):
    assert slices_with([Rect(0, top, 9, bottom) for top, bottom in rows], 5) == slices


def through_png(pixels):
    return np.asarray(Image.open(io.BytesIO(small_png(Image.fromarray(pixels)))).convert("RGB")).astype(int)


def test_few_colours_are_all_kept():
    pixels = np.random.default_rng(1).integers(0, 6, (50, 50, 3), np.uint8)
    assert (through_png(pixels) == pixels).all()


def test_beside_a_photograph_flat_colours_stay_exact_and_a_thin_line_keeps_its_hue():
    pixels = np.full((400, 400, 3), 255, np.uint8)
    pixels[:200] = np.random.default_rng(1).integers(0, 160, (200, 400, 3))
    for n in range(20):  # a legend's shades
        pixels[300:314, 20 * n : 20 * n + 14] = (250 - n, 200, 100 + n)
    pixels[250, :30] = (255, 0, 255)
    error = np.abs(through_png(pixels) - pixels)
    assert error[260:].max() == 0 and error[250].max() < 8 and error.max() < 40
