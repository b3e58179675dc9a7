"""A composed table, as a release gets it."""

import json
from dataclasses import replace

import pytest
from selectolax.lexbor import LexborHTMLParser

from helpers import article, drafts, proved, section, table
from vqaforge.core.document import TopicLabel
from vqaforge.core.errors import Rejected
from vqaforge.questions.finish import finish

NAMES = ["Tarn", "Velmo", "Askerud", "Dunmere", "Orla", "Kelp", "Reed", "Ebb"]
PEOPLE = [14200, 12000, 9100, 8800, 7700, 5600, 4200, 3100]
AREAS = [55, 44, 61, 66, 39, 70, 48, 50]
ROWS = list(zip(NAMES, PEOPLE, AREAS, strict=True))
HEADER = ["District", "Visitors", "Area"]
DISTRICTS = section("Districts", table(HEADER, *ROWS))
MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]
HIGHS = [2.5, 3.4, 6.1, 11.8, 17.3, 21.6, 23.4, 24.2, 18.7, 12.2, 5.9, 1.3]
RAIN = [81, 64, 97, 55, 72, 108, 76, 89, 93, 120, 101, 86]


@pytest.fixture
def finished():
    return lambda keyed, made: finish(keyed, made, TopicLabel(), "train")


def with_answer(made, answer):
    """The question that looks up this value for the row that leads by another measure."""
    found = proved(drafts(made, "questions.skills=['bridge']", "questions.chart_share=0"))
    return next(one.keyed() for one in found if one.draft.expected == answer)


def page(one, source):
    return LexborHTMLParser(one.files[source.file])


def shown(one, source):
    return [[cell.text() for cell in row.iter()] for row in page(one, source).css("tr")]


def data(one, source):
    return json.loads(one.files[source.data])


def test_each_part_of_a_divided_table_has_the_key_and_its_own_column_in_an_order_that_tells_nothing(finished):
    made = article(DISTRICTS)
    one = finished(with_answer(made, 55), made)
    assert (one.question.pairing, one.question.pair_type) == ("divided", "table-table")
    for at, source in enumerate(one.question.evidence, 1):
        rows = [[row[0], row[at]] for row in sorted(ROWS)]
        assert (source.origin, source.table, source.change) == ("rendered", 1, "Some columns of the article's table.")
        assert shown(one, source) == [[HEADER[0], HEADER[at]], *([name, str(number)] for name, number in rows)]
        assert data(one, source)["rows"] == rows


def test_the_deciding_cells_are_counted_in_the_rows_as_they_are_shown(finished):
    made = article(DISTRICTS)
    one = finished(with_answer(made, 55), made)
    lit = [{(shown(one, ref)[row + 1][0], column) for row, column in ref.cells} for ref in one.question.evidence]
    assert lit == [{("Tarn", "visitors"), ("Velmo", "visitors")}, {("Tarn", "area")}]


def test_a_table_that_lacks_some_rows_says_so(finished):
    made = article(section("Districts", table(HEADER, *ROWS, ["Holm", 2900, "—"])))
    one = finished(with_answer(made, 55), made)
    assert {source.change for source in one.question.evidence} == {
        "Some columns of the article's table, for some rows."
    }
    assert "Holm" not in str([shown(one, source) for source in one.question.evidence])


def test_text_that_looks_like_markup_stays_text(finished):
    rows = [["A &amp; B &lt;img src=x&gt;", *ROWS[0][1:]], *ROWS[1:]]
    html = table(["District", "Visitors (&lt;b&gt;)", "Area"], *rows, caption="&lt;/caption&gt;&lt;script&gt;")
    made = article(section("&lt;i&gt;Land", html), title="</title><script>Isle")
    one = finished(with_answer(made, 55), made)
    source = one.question.evidence[0]
    assert not page(one, source).css("script, img, b, i")
    assert [node.text() for node in page(one, source).css("h1, caption")] == [
        "</title><script>Isle › <i>Land",
        "</caption><script>",
    ]
    assert shown(one, source)[:2] == [["District", "Visitors (<b>)"], ["A & B <img src=x>", "14200"]]


def climate():
    highs = (f"{high} ({high * 1.8 + 32:.1f})" for high in HIGHS)
    box = table(["Month", *MONTHS], ["Average high °C (°F)", *highs], ["Average rainfall (mm)", *RAIN])
    return section("Climate", box)


def side_by_side():
    return section("Districts", table(HEADER * 2, *(a + b for a, b in zip(ROWS[:4], ROWS[4:], strict=True))))


def continued():
    rows = [(at, *row) for at, row in enumerate(ROWS, 1)]
    parts = (
        section(name, table(["Rank", *HEADER], *rows[at : at + 4]), level=3) for name, at in (("Big", 0), ("Small", 4))
    )
    return section("Districts", *parts)


@pytest.mark.parametrize(
    ("html", "answer", "cell", "tables"),
    [
        (DISTRICTS, 55, "4200", (1,)),
        (climate(), 89, "108", (1,)),
        (side_by_side(), 55, "5600", (1,)),
        (continued(), 55, "5600", (1, 2)),
    ],
    ids=["sorted", "turned", "side-by-side", "continued"],
)
def test_a_composed_table_is_checked_against_the_page(finished, html, answer, cell, tables):
    made = article(html)
    keyed = with_answer(made, answer)
    assert [(one.composed, one.tables) for one in finished(keyed, made).question.evidence] == [(True, tables)] * 2
    misprinted = tuple(replace(one, markup=one.markup.replace(f">{cell}<", ">777<")) for one in made.tables)
    with pytest.raises(Rejected, match=f"cell-not-shown.* {cell} "):
        finished(keyed, replace(made, tables=misprinted))


def test_a_composed_table_is_checked_against_its_own_data(finished):
    made = article(DISTRICTS)
    keyed = with_answer(made, 55)
    a, b = keyed.evidence
    turned_round = replace(b, composed=replace(b.composed, rows=b.composed.rows[::-1]))
    with pytest.raises(Rejected, match="cell-not-shown"):
        finished(replace(keyed, evidence=(a, turned_round)), made)
