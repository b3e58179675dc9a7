import pytest

from vqaforge.charts.drawing.text import FAMILIES, SANS, measure, typeset, wrap


@pytest.mark.parametrize("family", FAMILIES, ids=lambda family: family.regular)
def test_a_number_has_all_the_ink_and_the_baseline_of_shaped_text(family):
    number = "−$1,234,567.890%+–-"
    for size in (14, 15, 16, 22):
        for bold in (False, True):
            font = family.font(size, bold=bold)
            # The space sends a line through the shaper.
            quick, shaped = typeset(number, font), typeset(f"{number[:2]} {number[2:]}", font)
            assert (quick.overhang, quick.mask.height) == (shaped.overhang, shaped.mask.height)
            assert sum(quick.mask.tobytes()) == pytest.approx(sum(shaped.mask.tobytes()), rel=0.01)


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("Port Ellis", ["Port", "Ellis"]),
        ("Sarne-Vireux", ["Sarne-", "Vireux"]),
        ("2019–20", ["2019–20"]),
        (" \u200b", []),
    ],
)
def test_where_lines_break(text, lines):
    assert wrap(text, SANS.font(14), 10) == lines


def test_wrapping_keeps_every_word_within_the_width():
    text, font = "Progressive Alliance of the Workers and Farmers of Upper Veltmark", SANS.font(14)
    for width in range(100, 600, 25):
        lines = wrap(text, font, width)
        assert " ".join(lines) == text
        assert all(measure(line, font) <= width for line in lines)
