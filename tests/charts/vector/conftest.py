import json

import pytest
import resvg_py


@pytest.fixture(autouse=True, scope="module")
def drawn_in_this_process():
    """Starting a child for each picture would take most of these tests' time."""

    def draw(_kind, arguments, data, _seconds):
        return bytes(resvg_py.svg_to_bytes(data.decode(), **json.loads(arguments[-1]), skip_system_fonts=True))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("vqaforge.imaging.svg.draw_in_child", draw)
        yield
