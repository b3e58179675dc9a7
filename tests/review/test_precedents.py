"""What reviewers held against a question follows it into a build that has it in another form."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest
from reviewing import app_of, image_release, reasons_of, revised, reworded, wiki_release

from vqaforge.core.digest import digest_bytes
from vqaforge.release.question import Author, question_id
from vqaforge.review.actions import QuestionEdit
from vqaforge.review.edits import edited
from vqaforge.review.items import key_of


def reshuffled(demo, question):
    edit = QuestionEdit(options=question.options[::-1], answer="DCBA"["ABCD".index(question.answer)])
    return edited(question, edit, demo).question, {}


def on_an_edited_table(demo, question):
    first, *others = question.evidence
    data = json.loads(demo.read(first.data))
    content = json.dumps(
        {"columns": [*data["columns"], "note"], "rows": [[*row, "x"] for row in data["rows"]]}
    ).encode()
    name, hashes = f"evidence/{digest_bytes(content)[:20]}.json", [demo.manifest.files[one.data] for one in others]
    id_ = question_id(question.question, question.options, [digest_bytes(content), *hashes])
    evidence = (first.model_copy(update={"data": name}), *others)
    return question.model_copy(update={"id": id_, "evidence": evidence}), {name: content}


def in_other_words(demo, question):
    return reworded(demo, question, "In other words?"), {}


def under_a_new_title(demo, question):
    return reworded(demo, question, "In New?", document=question.document.model_copy(update={"title": "New"})), {}


@pytest.fixture
def later(tmp_path, demo, proved):
    """Votes on a build of one question, and makes a build of its other form and of one more question."""

    def make(change, question=proved[0], **vote):
        with app_of(wiki_release(tmp_path, demo, [question])) as person:
            person("one").vote(**vote)
        again, files = change(demo, question)
        assert again.id != question.id
        return wiki_release(tmp_path, demo, [again, proved[1]], more=files)

    return make


@pytest.mark.parametrize("change", [reshuffled, on_an_edited_table, in_other_words, under_a_new_title])
def test_a_dropped_question_stays_out_in_any_form(later, proved, change):
    release = revised(later(change, verdict="wrong", note="It is 1987"))
    [reject] = release.rejects()
    assert [one.id for one in release.questions()] == [proved[1].id] and reject["reason"] == "wrong"
    assert proved[0].id in reject["detail"] and reject["detail"].endswith("It is 1987")


def test_a_writer_s_question_is_known_by_its_sources_and_its_answer(later, demo, proved):
    def rewritten(demo, question):
        return reworded(demo, question, "Anew?", proof=None, check="judged"), {}

    question = proved[0].model_copy(update={"written_by": Author("a-writer", "write@1")})
    assert reasons_of(revised(later(rewritten, question, verdict="wrong"))) == ["wrong"]


def test_reviewers_can_pass_the_new_form(later):
    with app_of(build := later(reshuffled, verdict="wrong")) as person:
        person("one").vote(), person("one").vote()
    assert len(list(revised(build).questions())) == 2


@pytest.mark.parametrize("lost", ["the release", "the question in the log"])
def test_the_question_is_found_in_the_log_or_else_in_its_release(later, tmp_path, lost):
    build = later(reshuffled, verdict="wrong")
    if lost == "the release":
        shutil.rmtree(build.path.with_name(build.manifest.parent))
    else:
        with closing(sqlite3.connect(tmp_path / "reviews" / "set.sqlite")) as log, log:
            assert log.execute("DELETE FROM facts WHERE name LIKE 'question %'").rowcount == 1
    assert reasons_of(revised(build)) == ["wrong"]


@pytest.mark.parametrize("change", [reshuffled, on_an_edited_table])
def test_a_new_wording_is_given_again(later, proved, change):
    question, _ = revised(later(change, verdict="edit", edit={"question": "Better?"})).questions()
    assert (question.question, question.check, question.review.outcome) == ("Better?", "exact", "edited")


def test_a_new_key_follows_its_option_and_is_not_trusted_on_other_data(later, proved, tmp_path):
    letter = "ABCD".replace(proved[0].answer, "")[0]
    question, _ = revised(later(reshuffled, verdict="edit", edit={"answer": letter})).questions()
    assert question.options["ABCD".index(question.answer)] == proved[0].options["ABCD".index(letter)]
    shutil.rmtree(tmp_path / "reviews")
    assert reasons_of(revised(later(on_an_edited_table, verdict="edit", edit={"answer": letter}))) == ["edited-before"]


def test_a_question_that_was_listed_as_wrong_stays_out_of_later_builds(few, proved):
    with app_of(few(2), known={key_of(proved[0]): "wrong"}):
        pass
    assert reasons_of(revised(few(3))) == ["listed"]


def test_a_question_on_an_image_stays_out_in_other_words(tmp_path):
    with app_of(image_release(tmp_path, asked=1)) as person:
        (one := person("one")).take("verify"), one.answer()
    assert reasons_of(revised(image_release(tmp_path, opening="Say: "))) == ["cannot-answer"]
