"""The names by which `why` finds an infographic."""

from types import SimpleNamespace

import pytest
from reviewing import KEPT

from vqaforge.release.versions import open_release
from vqaforge.release.why import why

FILE = "90eb21245786c328cb43.png"
ADDRESS = "https://example.org/2024/Caf%C3%A9%20prices.png?width=900"


@pytest.mark.parametrize(
    "item",
    ["water.png", "./water.png", "../posters/water.png", FILE[:6], FILE, f"{KEPT}/format-4/evidence/{FILE}"],
)
def test_an_image_is_found_with_its_questions_by_any_of_its_files(item):
    release = open_release(KEPT / "format-4")
    assert why(release, item) == why(release, "posters/water.png") and len(why(release, item)) > 1


def test_a_namesake_in_another_folder_is_another_image():
    assert why(open_release(KEPT / "format-4"), "leaflets/water.png") == []


@pytest.mark.parametrize(
    ("item", "found"),
    [
        (ADDRESS, True),
        ("Café prices.png", True),
        ("Downloads/Cafe\u0301 prices.png", True),
        ("Caf%C3%A9%20prices.png", True),
        ("https://example.org/2023/Caf%C3%A9%20prices.png", False),
        ("Tea prices.png", False),
    ],
)
def test_an_image_from_the_web_is_found_by_the_name_that_a_browser_saves_it_under(item, found):
    row = {"article": ADDRESS, "item": ADDRESS, "stage": "screen", "reason": "too-little-text", "detail": ""}
    release = SimpleNamespace(of_images=True, rejects=lambda: [row], images=list, questions=list, figures=list)
    assert [one.item for one in why(release, item)] == [ADDRESS] * found
