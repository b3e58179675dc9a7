"""Reviewing divided tables, composed tables and single sources."""

import pytest
from patterned import CHANGE, MONTHS, divided, elsewhere, release_of, separate, single
from reviewing import app_of, reasons_of, revised
from selectolax.lexbor import LexborHTMLParser

from vqaforge.review.actions import QuestionEdit
from vqaforge.review.edits import edited, provable_options
from vqaforge.review.evidence import highlighted_cells


@pytest.fixture
def release(tmp_path):
    return release_of(tmp_path)


def ringed(release, question):
    cells = LexborHTMLParser(release.read(question.evidence[1].file)).css("td, th")
    return [cells[at].text() for at in highlighted_cells(release, question)["b"]["used"]]


def test_the_cells_that_a_source_names_are_lit_and_else_those_of_the_deciding_rows(release):
    assert ringed(release, divided().question) == ["72"]
    assert ringed(release, separate().question) == ["Jun", "610"]
    chart = highlighted_cells(release, divided().question)["a"]
    assert [chart["rows"][row][column] for row, column in chart["usedCells"]] == [26]
    with app_of(release_of(release.path.parents[2], divided())) as person:
        (one := person("one")).take()
        assert [mark["change"] for mark in one.act("answer")["revealed"]["marks"]] == ["", CHANGE]


def test_a_table_s_heading_begins_with_its_section_and_not_with_the_article(tmp_path):
    with app_of(release_of(tmp_path, single())) as person:
        assert [source["heading"] for source in person("one").take()["sources"]] == ["Climate"]


def test_a_table_on_its_side_gets_its_data_beneath_it(release):
    lit = highlighted_cells(release, single().question)["a"]
    assert [lit["rows"][row] for row in lit["usedRows"]] == [("Jun", 108)]


def test_an_edit_of_a_single_source_question_is_proved_again(release):
    question = single().question
    [other, *_] = provable_options(question, release)
    at = "ABCD".index(question.answer) - 1
    options = tuple(other if one == question.options[at] else one for one in question.options)
    after = edited(question, QuestionEdit(options=options), release)
    assert (after.proof, after.question.proof.values) == ("again", options) and other in MONTHS


@pytest.mark.parametrize(("title", "status"), [("Velmo", 200), ("Orlavik", 409)])
def test_a_wording_may_be_that_of_a_question_on_another_article(tmp_path, title, status):
    release = release_of(tmp_path, single(), elsewhere(divided(), title))
    with app_of(release) as person:
        shown = (one := person("one")).take()
        assert shown["oneSource"] == (len(shown["sources"]) == 1)
        [taken] = {question.question for question in release.questions()} - {shown["question"]}
        one.act("vote", status, verdict="edit", edit={"question": taken})
    if status == 200:
        after = revised(release)
        assert [question.question for question in after.questions()] == [taken, taken]
        assert (after.manifest.format, reasons_of(after)) == (6, [])
