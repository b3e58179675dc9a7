"""The courses that a column of data may take through the page's tables."""

import pytest

from helpers import table
from vqaforge.core.errors import Rejected
from vqaforge.proof.cell_check import check_shown, shows
from vqaforge.proof.data import Data

TURNED = table(["Month", "Jan", "Feb", "Mar"], ["High", "22.6 (72.7)", "−3.5 (25.7)", "8 (46)"], ["Rain", 81, 64, 97])
BODY = [1900, 11, 51, 1920, 13, 53], [1910, 12, 52, 1930, 14, 54]
BLOCKS = table(["Year", "Pop.", "Homes"] * 2, *BODY)
TITLED = table(["<th colspan=6>Census</th>"], ["<td>Year</td>", "Pop.", "Homes"] * 2, *BODY)
WIDE = table(["Year", "<th colspan=2>Votes</th>"] * 2, *BODY)
GROUPED = table(
    ["<th colspan=3>Men</th>", "<th colspan=3>Women</th>"],
    ["<th>Year</th>", "<th>Pop.</th>", "<th>Homes</th>"] * 2,
    *BODY,
)
FIRST = table(["Year", "Pop.", "Homes"], [1900, 11, 51], [1910, 12, 52])
SWAPPED = table(["Year", "Homes", "Pop."], [1920, 53, 13], [1930, 54, 14])
RENAMED = table(["Year", "People", "Houses"], [1920, 13, 53], [1930, 14, 54])


def is_shown(numbers, pages):
    try:
        check_shown("SELECT MAX(n) FROM a", {"a": Data(("n",), tuple((n,) for n in numbers))}, {"a": pages})
    except Rejected as rejected:
        assert rejected.reason == "cell-not-shown"
        return False
    return True


@pytest.mark.parametrize(
    ("pages", "shown", "not_shown"),
    [
        ([TURNED], [81, 64, 97], [81, 97, 64]),
        ([TURNED], [81, 97], [22.6, 64, 97]),
        ([TURNED], [22.6, -3.5, 8], [72.7, 25.7, 46]),
        ([TURNED, TURNED.replace("81", "70")], [81, 64, 97, 70], [81, 64, 97, 22.6]),
        ([BLOCKS], [11, 12, 13, 14], [13, 14, 11, 12]),
        ([BLOCKS], [11, None, 14], [11, 12, 53, 54]),
        ([BLOCKS], [51, 52, 53, 54], [51, 53, 52, 54]),
        ([TITLED], [11, 12, 13, 14], [11, 12, 51, 52]),
        ([WIDE], [11, 12, 13, 14], [11, 12, 51, 52]),
        ([GROUPED], [13, 14], [11, 12, 13, 14]),
        ([FIRST, SWAPPED], [11, 12, 13, 14], [11, 12, 53, 54]),
        ([FIRST, SWAPPED], [13, 14], [13, 14, 11, 12]),
        ([FIRST, RENAMED], [11, 12, 13, 14], [11, 12, 53, 54]),
        ([FIRST, BLOCKS], [11, 12, 11, 12, 13, 14], [11, 12, 13, 14, 11]),
    ],
)
def test_a_column_of_data_keeps_its_order_and_its_measure(pages, shown, not_shown):
    assert is_shown(shown, pages)
    assert not is_shown(not_shown, pages)


def test_a_bracket_is_a_minus_only_before_the_number():
    assert shows("(22.6)", -22.6) and not shows("22.6 (72.7)", -22.6)
