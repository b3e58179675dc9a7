"""Twins: another key on figures that could be real."""

from contextlib import closing
from functools import cache

import pytest
from invented import CLUBS, columns, place, swim

from helpers import article, at_level, ignore, section, sources_in
from vqaforge.core.document import TopicLabel
from vqaforge.core.errors import Rejected
from vqaforge.proof.prover import replay
from vqaforge.proof.sandbox import Sandbox
from vqaforge.questions.finish import finish, finish_twin
from vqaforge.questions.pairs import find_pairs
from vqaforge.questions.patterns import PATTERNS
from vqaforge.questions.sources import describe_tables
from vqaforge.questions.twins.make import NOTE, TwinMaker
from vqaforge.recipe import load_recipe
from vqaforge.recipe.vocabulary import load_vocabulary

PEOPLE = [91_234, 21_098, 72_311, 65_420, 51_987, 43_210, 38_765, 80_456]
AREAS = [415, 955, 130, 777, 260, 590, 348, 181]
YEARS = range(2010, 2020)
RISING = [7_820, 7_910, 8_040, 8_160, 8_320, 8_470, 8_590, 8_750, 8_810, 8_980]
FALLING = [9_410, 9_220, 8_930, 8_710, 8_460, 8_340, 7_920, 7_610, 7_480, 7_130]
ARTICLES = {
    "districts": lambda: place(
        section("Districts", columns({"District": CLUBS, "Population": PEOPLE, "Area (km²)": AREAS}))
    ),
    "trade": lambda: place(section("Economy", columns({"Year": YEARS, "Exports": FALLING, "Imports": RISING}))),
    "shares": lambda: place(
        section(
            "Religion",
            columns(
                {
                    "Religion": ["Harbour", "Hill", "Lake", "Moor", "Reed", "Stone"],
                    "2010": ["41.2%", "22.5%", "14.1%", "10.3%", "7.0%", "4.9%"],
                    "2020": ["33.6%", "25.9%", "12.2%", "14.8%", "5.1%", "8.4%"],
                }
            ),
        )
    ),
}


def families_of(made, *overrides, level="mixed"):
    recipe, vocabulary = load_recipe("default"), load_vocabulary()
    pairs = find_pairs(made, describe_tables(made, recipe.pairs, vocabulary, ignore), recipe, vocabulary, ignore)
    maker = TwinMaker(made, dict(enumerate(sources_in(made))), pairs, PATTERNS, recipe)
    return [(one, list(maker.twins(one))) for one in at_level(made, level, *overrides)[:4]]


@cache
def twins_of(name):
    families = families_of(ARTICLES[name]())
    return [(one, twin) for one, twins in families for twin in twins if not isinstance(twin, Rejected)], len(families)


def cells(keyed):
    return {
        (name, row[0], column): value
        for name, data in keyed.draft.sources.items()
        for row in data.rows
        for column, value in zip(data.columns[1:], row[1:], strict=True)
    }


@pytest.mark.parametrize("name", ARTICLES)
def test_a_twin_has_the_same_wording_and_another_key_which_its_own_proof_gives(name):
    twins, originals = twins_of(name)
    assert len(twins) >= 2.5 * originals > 0
    for original, twin in twins:
        assert (twin.question, twin.level) == (original.question, original.level)
        assert twin.answer != original.answer and twin.draft.expected != original.draft.expected
        replay(twin.proof, twin.answer, twin.draft.sources, errors=twin.draft.errors)
        with closing(Sandbox(twin.draft.sources)) as sandbox:
            assert twin.draft.style.show(sandbox.value(twin.proof.sql)) == twin.options["ABCD".index(twin.answer)]
    assert len({(id(original), twin.draft.expected) for original, twin in twins}) == len(twins)


def test_most_numbers_move_so_that_the_edited_one_is_not_alone():
    moved = [
        cells(original)[at] != value for original, twin in twins_of("districts")[0] for at, value in cells(twin).items()
    ]
    assert sum(moved) > 0.6 * len(moved)


def test_shares_still_add_up():
    for original, twin in twins_of("shares")[0]:
        for column in {column for _, _, column in cells(twin)}:
            before, after = (sum(n for at, n in cells(one).items() if at[2] == column) for one in (original, twin))
            assert after == pytest.approx(before, abs=1)


def test_a_smooth_line_gets_no_spike():
    for _, twin in twins_of("trade")[0]:
        for data in twin.draft.sources.values():
            line = [row[1] for row in data.rows]
            assert max(abs(a - 2 * b + c) for a, b, c in zip(line, line[1:], line[2:], strict=False)) < 900


def test_a_finished_twin_says_that_it_was_changed_and_names_its_family():
    made, (original, twin) = ARTICLES["districts"](), twins_of("districts")[0][0]
    first = finish(original, made, TopicLabel(), "test")
    question = finish_twin(twin, first, made).question
    assert (question.altered, question.family, question.split) == (True, first.question.id, "test")
    assert (first.question.altered, first.question.family) == (False, first.question.id)
    assert question.original_answer == first.question.answer_text != question.answer_text
    assert question.explanation != first.question.explanation
    assert all((source.chart or source.composed).note == NOTE for source in twin.evidence)
    assert all("were changed" in source.change for source in question.evidence)


def test_deaths_are_never_changed():
    made = place(section("Vital statistics", columns({"Year": YEARS, "Births": FALLING, "Deaths": RISING})))
    twins = [(one, twin) for one, twins in families_of(made) for twin in twins if not isinstance(twin, Rejected)]
    assert twins
    for original, twin in twins:
        assert all(value == cells(original)[at] for at, value in cells(twin).items() if at[2] == "deaths")


def test_nothing_is_changed_in_an_article_on_a_disease():
    figures = columns({"District": CLUBS, "Population": PEOPLE, "Area (km²)": AREAS})
    families = families_of(article(section("Districts", figures), title="2031 cholera outbreak in Orlavik"))
    assert {one.reason for _, twins in families for one in twins} == {"not-altered"}


def test_times_are_not_shown_beside_places_that_were_changed():
    [(original, twins)] = families_of(swim(), "questions.skills=['count']", level="medium")
    assert "time" in original.evidence[0].data.columns
    assert {one.data.columns for twin in twins for one in twin.evidence} == {("swimmer", "rank")}
