"""The arithmetic within a table, and the questions that a cell which breaks it cannot decide."""

import pytest

from helpers import article, drafts, grid, proved, section, table
from vqaforge.questions.field import fields_of
from vqaforge.questions.identities import find_identities, in_proportion

NAMES = ["Tarn", "Velmo", "Askerud", "Dunmere", "Orla", "Kelp", "Reed", "Ebb"]
COD = [910, 420, 1420, 770, 310, 1200, 560, 880]
EEL = [61, 48, 55, 39, 50, 44, 70, 66]
BOTH = [cod + eel for cod, eel in zip(COD, EEL, strict=True)]


def html(**columns):
    return table(["District", *columns], *zip(NAMES, *columns.values(), strict=True))


def fields(**columns):
    return fields_of(grid(html(**columns)))


def found(**columns):
    """Each identity by the names of its columns, with the cells that it implies."""
    return {
        (one.kind, one.result.id, *(field.id for field in one.operands)): {
            (row, field.id): round(value) for row, field, value in one.implied
        }
        for one in find_identities(fields(**columns))
    }


def quotients(factor=1, form="{:.1f}"):
    return [form.format(cod / eel * factor) for cod, eel in zip(COD, EEL, strict=True)]


def test_unrelated_columns_have_no_identity():
    assert found(Cod=COD, Eel=EEL, Hake=[77, 301, 95, 640, 12, 208, 433, 150]) == {}


def test_a_total_may_stand_before_or_after_its_parts():
    assert (
        found(Cod=COD, Eel=EEL, Catch=BOTH)
        == found(Catch=BOTH, Cod=COD, Eel=EEL)
        == {("sum", "catch", "cod", "eel"): {}}
    )


def test_a_blank_part_counts_as_nothing():
    assert found(Cod=COD, Eel=["—", *EEL[1:]], Catch=[COD[0], *BOTH[1:]]) == {("sum", "catch", "cod", "eel"): {}}


def test_parts_that_were_rounded_may_miss_their_total_by_a_digit():
    cod, eel = ([f"{n / 100:.1f}" for n in column] for column in (COD, EEL))
    assert found(Cod=cod, Eel=eel, Catch=[f"{n / 100:.1f}" for n in BOTH]) == {("sum", "catch", "cod", "eel"): {}}


def test_a_row_that_breaks_a_sum_implies_other_values_for_each_of_its_cells():
    assert found(Cod=[190, *COD[1:]], Eel=EEL, Catch=BOTH) == {
        ("sum", "catch", "cod", "eel"): {(0, "cod"): 910, (0, "eel"): 781, (0, "catch"): 251}
    }


def test_a_sum_that_many_rows_break_is_none():
    assert found(Cod=[190, 240, *COD[2:]], Eel=EEL, Catch=BOTH) == {}


@pytest.mark.parametrize("rates", [quotients(), quotients(1000, "{:,.0f}"), quotients(100, "{:.0f}%")])
def test_a_rate_is_a_quotient_times_a_power_of_ten(rates):
    assert found(Cod=COD, Eel=EEL, Rate=rates)["quotient", "rate", "cod", "eel"] == {}


def test_a_row_that_breaks_a_quotient_implies_other_operands():
    implied = found(Cod=[*COD[:6], 5600, COD[7]], Eel=EEL, Rate=quotients())["quotient", "rate", "cod", "eel"]
    assert implied == {(6, "cod"): 560, (6, "eel"): 700}


def test_another_unit_or_a_percentage_is_in_proportion():
    _, km, miles, share, eel, gappy = fields(
        Km=COD,
        Miles=[f"{n / 1.609:.0f}" for n in COD],
        Share=[f"{n / sum(COD):.1%}" for n in COD],
        Eel=EEL,
        Gappy=["—", *COD[1:]],
    )
    assert [in_proportion(km, other) for other in (miles, share, eel, gappy)] == [True, True, False, False]


@pytest.mark.parametrize(("people", "asked"), [(1200, True), (2100, False)])
def test_a_cell_that_the_table_contradicts_decides_no_question(people, asked):
    made = article(section("Districts", html(Visitors=[*COD[:5], people, *COD[6:]], Area=EEL, Density=quotients())))
    found = proved(drafts(made, "questions.skills=['bridge']", "questions.chart_share=0"))
    assert any(one.draft.sql.endswith('ORDER BY a."visitors" DESC LIMIT 1)') for one in found) == asked
