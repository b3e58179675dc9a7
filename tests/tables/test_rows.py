"""Which rows are headers, which are totals, and which are entities."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import article, grid, table, texts

PLAYERS = [["Ilka", 52, 310], ["Orla", 37, 214], ["Bo", 25, 96], ["Ari", 11, 43]]
HEADER = ["Name", "Runs", "Yards"]


def sorted_out(*rows, header=HEADER):
    one = grid(table(header, *rows))
    return one.summary_rows, one.unsure_rows


def bold(*cells):
    return [f"<b>{cell}</b>" for cell in cells]


@pytest.mark.parametrize("label", ["Opponents", "Opp. totals", "Rivals"])
def test_what_stands_below_the_total_is_no_player(label):
    summary, _ = sorted_out(*PLAYERS, ["Total", 125, 663], [label, 140, 701])
    assert summary == (4, 5)


@pytest.mark.parametrize("at", [0, 2, 4])
def test_a_total_under_a_name_is_found_anywhere_and_is_not_plain(at):
    assert sorted_out(*PLAYERS[:at], ["Otters", 125, 663], *PLAYERS[at:]) == ((at,), (at,))


def test_rounded_parts_and_rates_do_not_hide_a_total():
    rows = [["North", "41.3", "12.6", "3.28"], ["South", "27.4", "9.9", "2.77"], ["East", "11.8", "5.1", "2.31"]]
    found = sorted_out(["Norland", "80.4", "27.7", "2.90"], *rows, header=["Area", "People", "Homes", "Size"])
    assert found == ((0,), (0,))


def test_subgroups_and_the_total_over_them_are_found():
    north = [["North", 9_517, 3_412], ["Tarn", 5_203, 2_100], ["Velmo", 4_314, 1_312]]
    south = [["South", 7_861, 2_905], ["Orla", 2_750, 1_604], ["Kelp", 3_100, 800], ["Reed", 2_011, 501]]
    assert sorted_out(["Norland", 17_378, 6_317], *north, *south)[0] == (0, 1, 4)


def test_one_column_that_adds_up_by_chance_proves_nothing():
    assert sorted_out(["Ilka", 62, 290], *PLAYERS[1:], ["Wen", 90, 12]) == ((), ())


def test_a_ranked_row_is_an_entity_whatever_it_adds_up_to():
    rows = [[place, *row] for place, row in enumerate([["Otters", 125, 663], *PLAYERS], 1)]
    assert sorted_out(*rows, header=["Rank", *HEADER]) == ((), ())


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        (["Total Blackout Days", 99, 120], ((), (2,))),
        (["<i>Total Blackout Days</i>", 99, 120], ((), ())),
        (["Total yards", 99, 120], ((2,), (2,))),
        (["Total Harbour", 36, 139], ((2,), ())),
        (bold("Total Harbour", 99, 120), ((2,), (2,))),
        (["Total", 30, 120], ((2,), (2,))),
        (bold("Total", 30, 120), ((2,), ())),
        (["overall", 99, 120], ((2,), (2,))),
        (bold("Overall", 99, 120), ((2,), ())),
        (["Others", 99, 120], ((), (2,))),
        (["<th>Wen</th>", "<th>99</th>", "<th>120</th>"], ((2,), (2,))),
    ],
)
def test_a_row_is_left_out_plainly_or_else_is_unsure(row, expected):
    assert sorted_out(*PLAYERS[:2], row, *PLAYERS[2:]) == expected


def test_a_row_outside_the_ranking_or_as_large_as_the_rest_is_unsure():
    ranked = [[place, *row] for place, row in enumerate(PLAYERS, 1)]
    assert sorted_out(*ranked[:2], ["—", "Norland", 30, 150], *ranked[2:], header=["Rank", *HEADER]) == ((), (2,))
    assert sorted_out(*PLAYERS, ["Norland", 170, 900]) == ((), (4,))


@given(st.lists(st.tuples(st.integers(100, 99_999), st.integers(100, 99_999)), min_size=3, max_size=9), st.data())
def test_no_true_total_passes_for_a_sure_entity(parts, data):
    at = data.draw(st.integers(0, len(parts)))
    rows = [[f"Port {chr(65 + number)}", *part] for number, part in enumerate(parts)]
    rows.insert(at, ["Norland", *map(sum, zip(*parts, strict=True))])
    summary, unsure = sorted_out(*rows)
    assert at in summary + unsure


@pytest.mark.parametrize(
    "again",
    [["<th>Name</th>", "<th>Yards</th>", "<th>Runs</th>"], ["Name", "Yards", "Runs"], bold("Kicker", "Goals", "Tries")],
)
def test_rows_under_another_header_are_a_table_of_their_own(again):
    first, second = article(table(HEADER, *PLAYERS[:2], again, *PLAYERS[2:])).tables
    assert (texts(first)[-1][0], texts(second)[0][0]) == ("Orla", "Bo")
    assert second.columns[1].name in ("Yards", "Goals")
    assert not first.regular


def test_a_header_that_differs_in_one_name_or_in_its_years_is_no_repeat():
    names, row = ["Name", "Club", "Age", "Caps", "Goals"], ["Ilka", "Tarn", 24, 9, 3]
    again = [f"<th>{name}</th>" for name in [*names[:-1], "Saves"]]
    assert [one.columns[-1].name for one in article(table(names, row, again, row)).tables] == ["Goals", "Saves"]
    years = table(["Port", 2030, 2031], *PLAYERS[:2], ["<th>Port</th>", "<th>2032</th>", "<th>2033</th>"], *PLAYERS[2:])
    assert [one.columns[1].name for one in article(years).tables] == ["2030", "2032"]


def test_totals_in_header_cells_are_a_summary_row():
    one = grid(table(['<th rowspan="2">Name</th>', "Runs", "Yards"], ["<th>125</th>", "<th>663</th>"], *PLAYERS))
    assert ([column.name for column in one.columns], one.summary_rows, one.unsure_rows) == (HEADER, (0,), ())


@pytest.mark.parametrize("periods", [["2029", "2030", "2031"], ["2031–32", "2030–31", "2029–30"], ["1", "2", "3"]])
def test_a_table_on_its_side_is_headed_by_its_periods(periods):
    cells = "".join(f"<td>{period}" for period in periods)
    one = grid(f'<table class="wikitable"><tr><th>When{cells}<tr><th>Ships<td>40<td>31<td>52</table>')
    assert [column.name for column in one.columns] == ["When", *periods]


def test_a_rate_among_the_columns_does_not_hide_a_total_that_goes_by_a_name():
    schools = [["Law", 410, 9_100_000, 22_195], ["Music", 950, 30_400_000, 32_000], ["Arts", 130, 7_300_000, 56_154]]
    schools.append(["Nursing", 770, 21_900_000, 28_442])
    header = ["School", "Students", "Budget", "Budget per student"]
    assert sorted_out(*schools, ["Tarn University", 2_310, 96_000_000, 41_558], header=header) == ((), (4,))


def test_the_heading_of_the_first_group_of_rows_is_not_the_title_of_them_all():
    def caption(later):
        banner = '<tr><th colspan="3">{}</th></tr>'.format
        first, second = (
            table(*rows).partition(">")[2].removesuffix("</table>") for rows in ([HEADER, *PLAYERS[:2]], PLAYERS[2:])
        )
        rows = banner("League") + banner("Group A") + first + banner(later) + second.replace("th>", "td>")
        return grid(f'<table class="wikitable">{rows}</table>').caption

    assert caption("Group B") == "League"
    assert caption("Reserves") == "League – Group A"
