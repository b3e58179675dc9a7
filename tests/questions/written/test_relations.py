import pytest
from districts import DISTRICTS
from scripted import tagged

from helpers import section, table
from vqaforge.questions.pairs import Pair
from vqaforge.questions.patterns import PATTERNS
from vqaforge.questions.relations.two_measures import TwoMeasures

HOMES = (20110, 33480, 15020, 19760, 29840, 10950, 36210, 18430)
AREA = {
    "question": "How large is the most populous district?",
    "sql": "SELECT area_km2 FROM b WHERE district = (SELECT district FROM a ORDER BY population DESC LIMIT 1)",
    "explanation": "Velmo has 91,340 people, on 212.4 km².",
    "answer": 212.4,
    "skill": "bridge",
}


def districts(rows):
    header = ["District", "Population", "Area (km²)", "Households", "Density"]
    return [section("Districts", table(header, *((*row, round(row[1] / row[2], 1)) for row in rows)))]


@pytest.fixture
def divided(office):
    office.parts = districts([(*row, homes) for row, homes in zip(DISTRICTS, HOMES, strict=True)])
    office.pair = Pair(0, 0, ("", ""), "one table", 2, relation="two-measures", pairing="divided")
    office.model.write_proved = lambda _: {"questions": [AREA]}
    return office


def test_the_writer_is_told_the_relation_and_shown_its_patterns_of_the_wanted_skills(office):
    office.parts = [
        section("Land", table(["District", "Area (km²)"], *((name, area) for name, _, area in DISTRICTS))),
        section("People", table(["District", "Population"], *sorted(row[:2] for row in DISTRICTS))),
    ]
    sql = "SELECT area_km2 FROM a WHERE district = (SELECT district FROM b ORDER BY population DESC LIMIT 1)"
    office.model.write_proved = lambda _: {"questions": [AREA | {"sql": sql}]}
    [question], _ = office.write('questions.skills=["bridge"]')
    examples = [one.summary for one in PATTERNS if (one.relation, one.skill) == (TwoMeasures, "bridge")]
    told = {"name": "two-measures", "columns": ["a.area_km2 and b.population"], "examples": examples}
    assert examples and tagged(office.server.calls[0], "relation") == [told]
    assert (question.relation, question.pattern, question.pairing) == ("two-measures", None, "separate")


def test_sources_that_only_share_names_are_given_no_relation(office):
    questions, _ = office.write()
    assert tagged(office.server.calls[0], "relation") == []
    assert {(one.relation, one.pairing) for one in questions} == {(None, "separate")}


def test_the_parts_of_a_divided_table_share_only_the_key_and_leave_out_what_is_derived(divided):
    divided.write()
    a, b = (set(one["columns"]) for one in tagged(divided.server.calls[0], "data"))
    assert (a & b, a | b) == ({"district"}, {"district", "population", "area_km2", "households"})


def test_the_reader_gets_only_the_columns_that_the_query_reads(divided):
    [question], _ = divided.write()
    assert [one.composed.headers[1:] for one in question.evidence] == [("Population",), ("Area (km²)",)]
    assert (question.pairing, question.options["ABCD".index(question.answer)]) == ("divided", "212.4 km²")


def test_a_table_of_which_only_the_leading_rows_could_be_shown_is_left_to_the_patterns(divided):
    endings = ("by", "wick", "ton", "ford", "dale", "mouth", "ley", "ness", "side")
    names = [name + ending for name, *_ in DISTRICTS for ending in endings]
    divided.parts = districts(
        [(name, 9000 + 731 * n, 20.5 + n * 7 % 41, 3000 + 97 * n) for n, name in enumerate(names)]
    )
    assert ([reject.reason for reject in divided.write()[1]], divided.server.calls) == (["partial-table"], [])


def test_the_paper_s_way_divides_no_table(divided):
    assert (divided.write("writing.style=paper"), divided.server.calls) == (([], []), [])
