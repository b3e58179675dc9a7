import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.ft2font import FT2Font, LoadFlags

from helpers import ROOT, needs
from vqaforge.core.errors import Rejected
from vqaforge.imaging import fonts
from vqaforge.imaging.bidi import visual_runs
from vqaforge.imaging.fonts import FAMILIES, SANS, TIMES, file_for, fonts_version, missing_glyphs
from vqaforge.imaging.glyphs import ink, measure
from vqaforge.imaging.typeset import clusters, typeset, visible, words, wrap

FONT = SANS.font(16)
PACKAGED = ROOT / "build/fonts/usr/share"  # where .ci/run unpacks them


@pytest.fixture
def install(monkeypatch, tmp_path):
    """Makes the fonts under a folder the only ones on the system."""

    def forget():
        for cached in (fonts._installed, file_for, fonts_version):
            cached.cache_clear()

    def only(folder):
        monkeypatch.setattr(fonts, "_font_folders", lambda: [folder])
        forget()

    only(tmp_path)
    yield only
    forget()


@pytest.fixture
def more_scripts(install):
    install(needs(PACKAGED if PACKAGED.is_dir() else None, "the fonts that .ci/run unpacks"))


@pytest.mark.parametrize("family", FAMILIES, ids=lambda family: family.regular)
@pytest.mark.parametrize("text", ["−$1,234.50%", "WAVE of Tavy", "שלום (12)", "جمهورية مصر", "می‌خواهم"])
def test_a_line_is_as_wide_as_it_was_measured(family, text):
    font = family.font(15)
    assert typeset(text, font).width == pytest.approx(measure(text, font), abs=5)


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("Port Ellis", ["Port", "Ellis"]),
        ("Sarne-Vireux", ["Sarne-", "Vireux"]),
        ("2019–20", ["2019–20"]),
        ("12 500 or 4 %", ["12 500", "or", "4 %"]),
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


def test_japanese_breaks_between_letters_but_not_inside_brackets_or_before_a_stop():
    assert words("山は「青い」。12人") == ["山", "は", "「青", "い」。", "12人"]


def test_a_long_word_is_never_cut_between_a_letter_and_its_marks():
    assert clusters("क्षत्रिय") == ["क्ष", "त्रि", "य"]
    assert clusters("เมืองน้ำ") == ["เมื", "อ", "ง", "น้ำ"]


@given(
    st.lists(st.sampled_from(["ab", "אב", "ג", "د", "12", "٣", " ", ", ", "-", "%", "(c)", "(ה)", "(3)"]), min_size=1)
)
def test_runs_are_in_the_order_that_the_shaper_gives(parts):
    line, face = visible("".join(parts)), FT2Font(file_for(SANS.regular, "a"))
    unmirrored = str.maketrans(")", "(")
    for rtl, mark in enumerate("\u200e\u200f"):
        shaped = "".join(item.char for item in face._layout(mark + line, LoadFlags.NO_HINTING)).replace(mark, "")
        runs = visual_runs([(line[:3], 0), (line[3:], 1)], rtl=bool(rtl))
        ours = "".join(text[::-1] if leftwards else text for text, _, leftwards in runs)
        assert ours.translate(unmirrored) == shaped.translate(unmirrored)


def test_a_combining_mark_takes_no_room():
    assert typeset("ọ̀", FONT).width == typeset("ọ", FONT).width


def test_arabic_letters_join_unless_a_non_joiner_parts_them():
    def gaps(text):
        return int((ink(FONT, visible(text), True).mask.max(axis=0) == 0).sum())

    assert gaps("سلم") == 0 < gaps("س\u200cلم")


def test_a_family_borrows_from_the_bundled_fonts_before_any_other(install):
    assert missing_glyphs("Ձոր אב ابت ⩾ \u200f\ufe0f\n") == ""
    assert np.array_equal(ink(TIMES.font(15), "Ձ", False).mask, ink(SANS.font(18), "Ձ", False).mask)


def test_a_missing_glyph_is_rejected_and_never_drawn(install):
    assert missing_glyphs("川 a 山川\x00\ue123") == "\x00山川\ue123"
    with pytest.raises(Rejected, match=r"missing-glyph: no font has 鱈 U\+9C48: install"):
        typeset("鱈", FONT)


def test_damaged_fonts_and_those_of_boxes_are_passed_over(install, tmp_path):
    before = fonts_version()
    (tmp_path / "Broken.ttf").write_bytes(b"not a font")
    shutil.copy(fonts._bundled("LastResortHE-Regular"), tmp_path)
    install(tmp_path)
    assert missing_glyphs("山") == "山"
    assert fonts_version() != before


def test_installed_fonts_set_and_shape_other_scripts(more_scripts):
    assert missing_glyphs("山川 हिन्दी ไทย") == ""
    assert wrap("山川山川", FONT, 40) == ["山川", "山川"]
    assert measure("क्ष", FONT) < measure("क", FONT) + measure("ष", FONT) - 4  # one conjunct
    assert measure("ที่", FONT) == measure("ท", FONT)
    assert typeset("ที่", FONT).mask.height > typeset("ที", FONT).mask.height > typeset("ท", FONT).mask.height
