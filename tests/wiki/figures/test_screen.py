import pytest

from vqaforge.wiki.figures.candidates import screen, screen_as_paper


@pytest.mark.parametrize(
    ("name", "what"),
    [
        ("Flag of Velmarch.svg", "a flag"),
        ("220px-Flag_of_Velmarch.svg.png", "a flag"),
        ("File:Naval Ensign of Velmarch (1901–1950).svg", "a flag"),
        ("langde-250px-Flag%20of%20Velmarch.svg.png", "a flag"),
        ("Greater coat of arms of Wexmoor.svg", "a coat of arms or a seal"),
        ("Wappen Erlenquell.png", "a coat of arms or a seal"),
        ("Harbour-League-logo-2031.PNG", "a logo"),
        ("Rowing pictogram.svg", "an icon"),
        ("Velmarch adm location map.svg", "a locator map"),
        ("Velmarch (orthographic projection).svg", "a locator map"),
        ("Kit body stripes.png", "a part of a team's kit"),
    ],
)
def test_conventional_names_are_screened_out(name, what):
    assert screen(name, 220, 150) == f"named as {what}"


@pytest.mark.parametrize(
    "name",
    [
        "Flag_carrier_market_share.png",
        "Flag of convenience fleets by tonnage.svg",
        "220px-Flag_of_Velmarch_referendum_results.svg.png",
        "Flagstaff climate.png",
        "Iconic buildings height.png",
        "Silicon.svg",
        "Logo recognition 1990-2020.png",
        "Harp seal of the north, pups born.png",
        "Mutational signature.png",
        "Wexmoor location map with population density.svg",
        "9f2c41d07ab3e6d5.png",
        "人口ピラミッド.png",
        "",
    ],
)
def test_a_name_that_may_be_a_charts_passes(name):
    assert screen(name, 220, 150) is None


@pytest.mark.parametrize(
    ("width", "height", "passes"),
    [
        (120, 40, True),
        (55, 120, True),
        (800, 30, True),
        (None, None, True),
        (60, None, True),
        (23, 15, False),
        (80, 80, False),
        (600, 12, False),
        (None, 16, False),
        (0, 0, False),
    ],
)
def test_only_what_is_smaller_than_a_gallerys_thumbnail_is_too_small(width, height, passes):
    assert (screen("Chart.png", width, height) or "passes").startswith("passes" if passes else "too small")


@pytest.mark.parametrize(
    ("name", "why"),
    [
        ("23px-Flag_of_Velmarch.svg.png", "named as a flag"),
        ("Flag_carrier_market_share.png", "named as a flag"),
        ("Football pitch.svg", "named as a sports picture"),
        ("Jersey yellow.svg", "named as a sports picture"),
        ("New Jersey population.svg", None),
        ("Flagstaff transport.png", None),
    ],
)
def test_the_papers_rule_goes_by_single_words(name, why):
    assert screen_as_paper(name) == why
