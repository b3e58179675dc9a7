import pytest

from vqaforge.core.licenses import license_at, spdx


@pytest.mark.parametrize(
    ("path", "of_saved_page", "of_live_wiki", "of_image"),
    [
        ("licenses/by-sa/4.0/deed.en", "CC-BY-SA-4.0", "CC-BY-SA-4.0", "CC-BY-SA-4.0"),
        ("licenses/by-sa/3.0/de/", "CC-BY-SA-3.0", "CC-BY-SA-3.0", "CC-BY-SA-3.0-DE"),
        ("licenses/by-nd-nc/1.0/", "CC-BY-ND-NC-1.0", "CC-BY-ND-NC-1.0", "CC-BY-NC-ND-1.0"),
        ("licenses/by/", None, None, "CC-BY"),
        ("licenses/sampling+/1.0/", None, None, None),
        ("publicdomain/zero/1.0/", None, "CC0-1.0", "CC0-1.0"),
        ("publicdomain/mark/1.0/", None, None, "CC-PDM-1.0"),
    ],
)
def test_what_each_source_makes_of_an_address(path, of_saved_page, of_live_wiki, of_image):
    url = f"https://creativecommons.org/{path}"
    assert (license_at(url), license_at(url, cc0=True), spdx(url)) == (of_saved_page, of_live_wiki, of_image)
