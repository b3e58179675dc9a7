import io
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from standin.openai_api import images_of, text_of
from standin.openai_runs import call, png
from vqaforge.llm.call import Picture
from vqaforge.llm.request import ImagePart, layout


@pytest.mark.parametrize(
    ("size", "scale", "sent"),
    [
        ((800, 600), 1, [(800, 600)]),
        ((800, 600), 1.5, [(1200, 900)]),
        ((3072, 2048), 1, [(1536, 1024)]),
        ((3072, 2048), 1.25, [(1920, 1280)]),
        ((900, 13_000), 1, [(900, 1429)] * 10),
        ((4000, 500), 1, [(1429, 500)] * 3),
        ((300, 2), 1, [(300, 32)]),
    ],
)
def test_what_is_sent(run, server, size, scale, sent):
    run()([call(1, Picture(png(*size), scale))])
    assert [image.size for image in images_of(server.calls[0])] == sent
    assert (f"next {len(sent)} images are one picture" in text_of(server.calls[0])) == (len(sent) > 1)


def test_transparency_is_laid_on_white(run, server):
    Image.new("RGBA", (64, 64), (0, 0, 0, 0)).save(out := io.BytesIO(), "TIFF")
    run()([call(1, Picture(out.getvalue()))])
    assert images_of(server.calls[0])[0].getpixel((5, 5)) == (255, 255, 255)


@given(st.integers(1, 60_000), st.integers(1, 60_000), st.integers(256, 4096), st.integers(1, 64))
def test_tiles_cover_the_image_and_overlap_within_the_limits(width, height, side, tiles):
    pieces = layout(ImagePart(blob="", scale=1, side=side, tiles=tiles, size=(width, height)))
    assert len(pieces) <= tiles and all(min(piece.size) >= 1 and max(piece.size) <= side for piece in pieces)
    assert (*pieces[0].box[:2], *pieces[-1].box[2:]) == (0, 0, width, height)
    axis = int(height >= width)
    for one, following in pairwise(piece.box for piece in pieces):
        assert one[axis + 2] - following[axis] >= 0.09 * (one[axis + 2] - one[axis])
