import numpy as np
import pytest

from vqaforge.ocr.recognise import is_settled, spell

ALPHABET = ["", *"abt12", " "]


def spelled(steps, space_odds, wide):
    """A line with a character at every third step. Its middle has some odds of a space, and perhaps a wide gap."""
    odds, line = np.zeros((3 * len(steps), len(ALPHABET)), np.float32), np.full((48, 24 * len(steps), 3), 255, np.uint8)
    odds[:, 0] = 0.9
    for at, letter in enumerate(steps):
        odds[3 * at + 1, ALPHABET.index(letter)] = 0.95
        line[8:40, 24 * at + 1 : 24 * at + 23] = 255 * letter.isspace()
    middle = len(odds) // 2
    odds[middle, -1] = space_odds
    line[:, 8 * middle - 6 * wide : 8 * middle + 6 * wide] = 255
    return spell(odds, ALPHABET, line)[0]


@pytest.mark.parametrize(
    ("steps", "space_odds", "wide", "words"),
    [
        ("battab", 0.05, True, ["bat", "tab"]),
        ("battab", 0.4, False, ["battab"]),
        ("battab", 0, True, ["battab"]),
        ("bat12tab", 0.4, True, ["bat12tab"]),
        (" a  b ", 0, False, ["a", "b"]),
        ("  ", 0, False, []),
    ],
)
def test_a_missed_space_needs_both_odds_and_a_gap(steps, space_odds, wide, words):
    assert [word.text for word in spelled(steps, space_odds, wide)] == words


def test_a_word_reaches_as_far_as_its_ink():
    assert [(word.start, word.stop) for word in spelled("bat 12", 0, False)] == [(1, 71), (97, 143)]


@pytest.mark.parametrize(
    ("middle", "settled"),
    [
        ({"a": 0.55, "": 0.45}, True),
        ({"a": 0.6, "b": 0.4}, False),
        ({"": 0.7, " ": 0.3}, False),
        ({"": 0.9, " ": 0.1}, True),
    ],
)
def test_a_rival_unsettles_a_line_only_if_it_spells_it_otherwise(middle, settled):
    steps = [{"a": 1}, middle, {"": 1}, {"t": 1}]
    assert is_settled(np.array([[step.get(letter, 0) for letter in ALPHABET] for step in steps])) == settled
