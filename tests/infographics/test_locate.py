import pytest
from hypothesis import given
from hypothesis import strategies as st
from posters import page_of

from vqaforge.infographics.questions.amounts import atoms


@pytest.mark.parametrize(
    ("printed", "phrase"),
    [
        ("About 45%, or so", "45%"),
        ("45 % of them", "45%"),
        ("NEW YORK", "New York"),
        ("NewYork city", "New York"),
        ("infor mation", "information"),
        ("Côte d’Ivoire:", "Cote d'Ivoire"),
        ("Top10 lists", "10"),
        ("$3.2bn", "$3.2 bn"),
        ("2½ hours", "2.5 hours"),
        ("5k+ fans", "5k"),
        ("62 m2", "62 m²"),
        ("R&D", "R and D"),
        ("aged 18–24", "18-24"),
        ("fell by −3.5%", "-3.5%"),
        ("٤٥٪", "45%"),
        ("東京都の人口", "東京"),
        ("1. Tarn Isle", "Tarn Isle"),
    ],
)
def test_a_phrase_is_found_whatever_its_case_spacing_and_punctuation(printed, phrase):
    page = page_of(printed)
    assert page.bears_out(page.ground(phrase))


@pytest.mark.parametrize(
    ("printed", "phrase"),
    [
        ("45%", "5%"),
        ("4.5%", "45%"),
        ("12.5", "12"),
        ("in 2012", "12"),
        ("1,200", "200"),
        ("1 2", "12"),
        (".5%", "5%"),
        ("women", "men"),
        ("Nigeria", "Niger"),
        ("45 years", "45%"),
        ("£45", "$45"),
        ("3.5%", "-3.5%"),
        ("18-24", "-24"),
        ("New Delhi York", "New York"),
        ("anything", "..."),
        ("O-", "O+"),
        ("C++", "C"),
        ("2½", "21"),
        ("10³", "103"),
    ],
)
def test_a_part_of_a_word_or_number_is_not_found(printed, phrase):
    assert page_of(printed).ground(phrase) is None


def test_a_phrase_may_wrap_to_the_line_under_it_but_not_to_one_far_away():
    page = page_of(("Electric", 0, 0), ("Steam", 600, 0), ("engines", 0, 24), ("boats", 600, 900))
    assert page.ground("Electric engines").words == (0, 2)
    assert page.ground("Steam engines") is page.ground("Steam boats") is None


def test_the_label_chooses_among_equal_numbers():
    page = page_of(("Pears 12%", 0, 0), ("Plums 12%", 0, 300), ("Sour cherries 12%", 0, 600))
    assert page.ground("12%", "Plums").boxes == ((60, 300, 90, 320),)
    assert page.ground("12%", "What share are cherries?").words == (6,)
    assert page.ground("12%", "Plums", [page.ground("12%", "Plums")]).words != (3,)


def test_a_page_of_one_word_is_searched_to_an_end():
    page = page_of(*(("a a", 0, n) for n in range(60)))
    assert page.ground("a " * 12 + "b") is None


@given(st.lists(st.text("ab1.,%-é $", min_size=1, max_size=5), min_size=1, max_size=8), st.data())
def test_any_run_of_words_is_found_and_borne_out(pieces, data):
    words = [word for word in " ".join(pieces).split() if atoms(word)] or ["a"]
    start = data.draw(st.integers(0, len(words) - 1))
    phrase = " ".join(words[start : data.draw(st.integers(start + 1, len(words)))])
    page = page_of(" ".join(words))
    assert page.bears_out(page.ground(phrase))
