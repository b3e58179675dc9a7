"""Questions on a page's own picture, which stands in for the table that it plots."""

import re

import pytest
from charted import picture_of
from invented import columns, place

from helpers import drafts, ignore, proved, section
from vqaforge.core.document import TopicLabel
from vqaforge.core.table import Locator
from vqaforge.questions.finish import finish
from vqaforge.questions.levels import Leveller
from vqaforge.questions.pairs import find_pairs, sources_with_pictures
from vqaforge.questions.patterns import PATTERNS
from vqaforge.questions.sources import describe_tables
from vqaforge.questions.twins.make import TwinMaker
from vqaforge.recipe import load_recipe
from vqaforge.recipe.vocabulary import load_vocabulary
from vqaforge.wiki.snapshots.stand_ins import StandIns

TOWNS = ["Askerud", "Brill", "Corvane", "Dunmere", "Ebb", "Fennick", "Gull", "Holt", "Ivel"]
PEOPLE = [191_234, 150_456, 122_311, 95_420, 71_987, 43_210, 38_765, 21_098, 16_330]
AREAS = [415, 955, 130, 777, 260, 590, 348, 181, 12]
TOGETHER = place(section("Districts", columns({"District": TOWNS, "Population": PEOPLE, "Area (km²)": AREAS})))
APART = place(
    section("Population", columns({"District": TOWNS, "Population": PEOPLE})),
    section("Land", columns({"District": TOWNS, "Area (km²)": AREAS})),
)


def asked(made, picture, *overrides, pattern=None):
    every = drafts(made, *overrides, pictures=[picture])
    return [one for one in every if any(source.picture for source in one.evidence) and pattern in (None, one.pattern)]


@pytest.mark.parametrize("made", [TOGETHER, APART], ids=["other-columns", "partner"])
def test_the_picture_takes_the_place_of_the_column_that_it_plots(made):
    [densest] = asked(made, picture_of(made, 0, [1], range(9)), pattern="highest-ratio")
    picture, other = densest.evidence
    assert (densest.expected, densest.pairing) == ("Ivel", "separate")
    assert picture.picture and picture.data.column("population") == PEOPLE
    assert not other.picture and "population" not in other.data.columns


def test_a_picture_of_some_rows_is_asked_about_those_rows_and_the_wording_says_so():
    [densest] = asked(TOGETHER, picture_of(TOGETHER, 0, [1], range(5)), pattern="highest-ratio")
    assert densest.expected == "Corvane" and "of the charted districts" in densest.question
    assert [len(one.data.rows) for one in densest.evidence] == [5, 5]


def test_a_picture_that_plots_both_columns_has_no_partner_in_them():
    assert asked(TOGETHER, picture_of(TOGETHER, 0, [1, 2], range(9))) == []


def test_the_leaders_in_a_picture_are_compared_with_the_rows_that_follow():
    first = asked(APART, picture_of(APART, 0, [1], range(4)), pattern="times-the-rest")
    keys = {re.search(r"of (\w+) as that of (\w+)", one.question).groups(): one.expected for one in first}
    assert keys["Askerud", "Ebb"] == round(191_234 / 71_987, 1)
    assert sorted(first[0].evidence[1].data.column("district")) == TOWNS[4:]


def test_the_latest_years_in_a_picture_are_compared_with_the_earlier_ones():
    made = place(section("Population", columns({"Year": range(1950, 2031, 10), "Population": PEOPLE[::-1]})))
    [growth] = asked(made, picture_of(made, 0, [1], range(5, 9)), pattern="growth-since")
    assert growth.expected == round(191_234 / 16_330)
    assert [(bool(one.picture), len(one.data.rows)) for one in growth.evidence] == [(False, 5), (True, 4)]


def test_a_picture_without_a_partner_is_asked_about_alone_only_where_that_is_on():
    made = place(section("Catch", columns({"Kind": TOWNS[:4], "Landed": [940, 215, 610, 388]})))
    picture, rejects = picture_of(made, 0, [1], range(4)), []
    assert drafts(made, pictures=[picture], on_reject=lambda *one: rejects.append(one)) == []
    assert "questions.single is off" in dict(rejects)["image Chart 0.png"].detail
    [lead] = asked(made, picture, "questions.single=true", pattern="charted-lead")
    assert lead.question.startswith('In the chart captioned "Trends", ') and lead.expected == 940 - 610


def shown(error):
    """The question for one district's density, as the level stage leaves it, and a maker of its twins."""
    recipe, vocabulary = load_recipe(), load_vocabulary()
    picture = picture_of(TOGETHER, 0, [1], range(9), error=error)
    descriptions = describe_tables(TOGETHER, recipe.pairs, vocabulary, ignore)
    pairs = find_pairs(TOGETHER, descriptions, recipe, vocabulary, ignore, [picture])
    sources = sources_with_pictures(TOGETHER, descriptions, pairs, vocabulary)
    keyed = next(proved(one for one in asked(TOGETHER, picture, pattern="density-of-one") if "Askerud" in one.question))
    leveller = Leveller(TOGETHER.document.title, sources, recipe)
    return leveller.at_its_level(keyed.keyed()), TwinMaker(TOGETHER, sources, pairs, PATTERNS, recipe)


def test_a_value_that_is_read_off_the_axis_gives_an_estimate():
    exact, estimate = shown(0)[0], shown(4_000)[0]
    assert (exact.level, exact.draft.expected) == ("easy", round(191_234 / 415))
    assert estimate.level == "medium" and estimate.tolerance >= 4_000 / 415


def test_a_twin_changes_the_partner_and_never_the_picture():
    keyed, maker = shown(0)
    twins = list(maker.twins(keyed))
    assert {one.answer for one in twins} == set("ABCD") - {keyed.answer}
    assert all(one.evidence[0].data == keyed.evidence[0].data != one.evidence[1].data for one in twins)


def test_the_deciding_mark_has_its_box():
    question = finish(shown(0)[0], TOGETHER, TopicLabel(), "test").question
    assert (question.check, question.evidence[0].boxes) == ("read", ((0, 1, 5, 99),))


def test_a_snapshot_loses_the_table_that_the_picture_plots():
    some = asked(APART, picture_of(APART, 0, [1], range(9)), "questions.chart_share=0", pattern="density-of-one")
    finished = finish(next(proved(some)).keyed(), APART, TopicLabel(), "test")
    finished.files["figures/0.png"] = b"picture"
    stand_ins = StandIns(finished, [Locator("img", 0), APART.tables[1].place], APART, blobs=None)
    assert stand_ins.drawn()[APART.tables[0].place] == []
    assert stand_ins.written()[APART.tables[0].place] == ""


def test_a_model_is_not_paid_for_tables_that_share_keys_and_have_no_relation():
    made = place(
        *(
            section(name, columns({"District": TOWNS, name: AREAS[::step]}))
            for name, step in (("Capex", 1), ("Herons", -1))
        )
    )
    vocabulary, found = load_vocabulary(), []
    for linked_only in ("true", "false"):
        recipe = load_recipe("default", ["models.name=gpt-4o", f"pairs.linked_only={linked_only}"])
        descriptions = describe_tables(made, recipe.pairs, vocabulary, ignore)
        found.append([(one.a, one.b) for one in find_pairs(made, descriptions, recipe, vocabulary, ignore)])
    assert found == [[], [(0, 1)]]


def test_a_snapshot_s_text_keeps_only_the_partner_s_columns_of_the_plotted_table():
    some = asked(TOGETHER, picture_of(TOGETHER, 0, [1], range(9)), "questions.chart_share=1", pattern="density-of-one")
    finished, place = finish(next(proved(some)).keyed(), TOGETHER, TopicLabel(), "test"), TOGETHER.tables[0].place
    text = StandIns(finished, [Locator("img", 0), place], TOGETHER, blobs=None).written()[place]
    assert "955" in text and "150456" not in text.replace(",", "")
