import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from vqaforge.evaluate.metrics import anls, fleiss_kappa, wilson


@pytest.mark.parametrize(
    ("reply", "answers", "score"),
    [("abxyz", ["abcde"], 0), ("13", ["12"], 0.5), ("New  YORK", ["x", "new york"], 1), ("kitten", ["mitten"], 5 / 6)],
)
def test_anls(reply, answers, score):
    assert anls(reply, answers) == pytest.approx(score)


@given(st.integers(1, 2000), st.floats(0, 1))
def test_the_interval_is_scipys(count, share):
    theirs = binomtest(hits := round(share * count), count).proportion_ci(method="wilson")
    assert wilson(hits, count) == pytest.approx(tuple(theirs), abs=1e-6)


@pytest.mark.parametrize(
    ("items", "kappa"),
    [
        (["yyy", "nnn"], 1),
        (["yn", "ny"], -1),
        (["yyy", "yyn", "ynn", "nnn", "y"], 1 / 3),  # they agree on 2/3 of the pairs, and would on 1/2 by chance
        (["yy", "yy"], None),
        (["y", "n"], None),
    ],
)
def test_kappa(items, kappa):
    assert fleiss_kappa(items) == pytest.approx(kappa)
