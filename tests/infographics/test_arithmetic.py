from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vqaforge.core.errors import Rejected
from vqaforge.infographics.questions.arithmetic import check_arithmetic, tidy


def reason(arithmetic, printed, answer, wording="How much?"):
    try:
        check_arithmetic(tidy(arithmetic), printed.split("|"), wording, answer)
    except Rejected as rejected:
        return rejected.reason
    return None


@pytest.mark.parametrize(
    ("arithmetic", "printed", "answer"),
    [
        ("0.1 + 0.2", "0.1|0.2", "0.3"),
        ("100 − 45", "45%", "55%"),
        ("1200 - 950", "$1,200|$950", "$250"),
        ("1200 + 4.5", "1.200|4,5", "1204.5"),
        ("12500 + 500", "12 500|500", "13,000"),
        ("2.5 × 1000000 - 800000", "2.5 million|800,000", "1,700,000"),
        ("(58 + 51 + 44) / 3", "58 m|51 m|44 m", "51"),
        ("(45 - 12) / 12 * 100", "45|12", "275%"),
        ("2 / 3", "2|3", "0.67"),
        ("5 / 8", "5|8", "0.63"),
        ("-3.5 - 2", "-3.5%|2%", "-5.5"),
        ("07 + 1884", "07|1884", "1891"),
        ("1200 + 300", "1.200|300", "1.500"),
        ("1.2 * 1000000 + 300000", "1.2 million|300,000", "1.5 million"),
        ("38 + 24", "38 m²|24 m²", "62 m²"),
        ("2.5 + 3", "2½|3", "5.5"),
        ("(38 + 2) - (24 + 2)", "38|2|24|2", "14"),
        ("15 * 7", "15 litres", "105"),
    ],
)
def test_sound_arithmetic_passes(arithmetic, printed, answer):
    assert reason(arithmetic, printed, answer) is None


@pytest.mark.parametrize(
    ("arithmetic", "printed", "answer", "why"),
    [
        ("38 + 24", "38|24", "63", "wrong-arithmetic"),
        ("1250 / 500", "1,250|500", "2,500", "wrong-arithmetic"),
        ("38 + 24", "38|24", "62.000.000", "wrong-arithmetic"),
        ("2 / 3", "2|3", "0.66", "wrong-arithmetic"),
        ("24 - 38", "38|24", "14", "wrong-arithmetic"),
        ("38 - 24", "38|24", "14 or 15", "wrong-arithmetic"),
        ("2 / 300", "2|300", "0", "wrong-arithmetic"),
        ("38 + 25", "38|24", "63", "number-not-found"),
        ("38 + 12", "38", "50", "number-not-found"),
        ("38 + 10 * 7", "38", "108", "number-not-found"),
        ("38 - 38 + 100", "38", "100", "bad-arithmetic"),
        ("38 + 24", "38|24|17", "62", "bad-arithmetic"),
        ("38", "38", "38", "bad-arithmetic"),
        ("38 / (24 - 24)", "38|24", "0", "bad-arithmetic"),
        ("9 ** 9 ** 9", "9", "1", "bad-arithmetic"),
        ("38 24", "38|24", "3824", "bad-arithmetic"),
        ("1,200 - 950", "1,200|950", "250", "bad-arithmetic"),
        ("__import__('os')", "1", "1", "bad-arithmetic"),
        ("(" * 100 + "1" + ")" * 100, "1", "1", "bad-arithmetic"),
    ],
)
def test_unsound_arithmetic_is_refused(arithmetic, printed, answer, why):
    assert reason(arithmetic, printed, answer) == why


def test_a_number_in_the_wording_may_be_used():
    assert reason("15 * 30", "15", "450", "How much is that in 30 days?") is None
    assert reason("15 * 30", "15", "450") == "number-not-found"


@given(st.integers(2, 10**6), st.integers(2, 10**6), st.sampled_from("+-*"))
def test_the_right_result_passes_and_its_neighbour_does_not(a, b, sign):
    result = {"+": a + b + 1, "-": a - b - 1, "*": a * (b + 1)}[sign]
    arithmetic, printed = f"{a} {sign} ({b} + 1)", f"{a:,}|{b}"
    if a != b:
        assert reason(arithmetic, printed, f"{result:,}") is None
    assert reason(arithmetic, printed, str(result + 1))


@given(st.text("12.0+-*/() ", max_size=20))
def test_no_text_does_worse_than_be_refused(arithmetic):
    with suppress(Rejected):
        check_arithmetic(arithmetic, ["12"], "", "24")
        assert "12" in arithmetic
