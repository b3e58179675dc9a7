"""Multiple choice, from the first look to the next release."""

import json
import shutil
from pathlib import Path

import pytest
from reviewing import KEPT, app_of, reasons_of, revised, reworded, wiki_release

from vqaforge.core.digest import digest_bytes
from vqaforge.core.errors import VqaforgeError
from vqaforge.proof.cell_check import shows
from vqaforge.proof.data import Data
from vqaforge.questions.cells import used_cells
from vqaforge.release.versions import latest_version, open_release
from vqaforge.release.why import why
from vqaforge.review.actions import QuestionEdit
from vqaforge.review.edits import edited, provable_options
from vqaforge.review.evidence import highlighted_cells, shown_source

CORRECT, WRONG, INVALID = {"verdict": "correct"}, {"verdict": "wrong"}, {"verdict": "correct", "valid": False}
ONE, OTHER = ({"verdict": "edit", "edit": {"question": wording}} for wording in ("One way?", "Another way?"))
FLAG = {"verdict": "edit", "flagged": ["A"]}


def wrong_letter(question):
    return "ABCD".replace(question.answer, "")[0]


def with_option(question, letter, text):
    return tuple(text if one == letter else option for one, option in zip("ABCD", question.options, strict=True))


def test_the_key_comes_only_after_the_answer_which_is_final(few, proved):
    with app_of(few()) as person:
        shown = (one := person("one")).take()
        assert "revealed" not in shown and proved[0].explanation not in json.dumps(shown, ensure_ascii=False)
        one.post("options", 409, item=shown["key"])
        one.post("try", 409, item=shown["key"], edit={"answer": "A"})
        revealed = one.act("answer", letter=wrong_letter(proved[0]))["revealed"]
        assert (revealed["answer"], revealed["sql"]) == (proved[0].answer, proved[0].proof.sql)
        assert one.act("answer", letter=proved[0].answer)["revealed"] == revealed == one.take()["revealed"]
        assert "nothing to undo" in one.undo(409)["cause"]


@pytest.mark.parametrize(
    ("votes", "outcome"),
    [
        ([CORRECT, CORRECT, WRONG], "valid"),
        ([CORRECT, CORRECT, ONE], "valid"),
        ([WRONG, WRONG, CORRECT], "wrong"),
        ([INVALID, WRONG, CORRECT], "invalid"),
        ([ONE, ONE, CORRECT], "edited"),
        ([ONE, OTHER, CORRECT], "rival-edits"),
        ([ONE, FLAG, CORRECT], "flagged-option"),
        ([ONE, WRONG, CORRECT], "tie"),
        ([CORRECT, WRONG], "tie"),
    ],
)
def test_a_majority_settles_a_question_and_the_rest_wait_for_a_decision(few, votes, outcome):
    with app_of(few(), reviewers=len(votes)) as person:
        for number, vote in enumerate(votes):
            assert person("lead").take("decide") is None and person("lead").results()["votes"] == {}
            assert "votes" not in person(f"r{number}").vote(**vote)
        found, dispute = person("lead").results(), person("lead").take("decide")
    if dispute:
        assert (dispute["reason"], len(dispute["votes"]), found["valid"]["disputed"]) == (outcome, len(votes), 1)
    else:
        assert found["valid"].get(outcome) == 1 or found["dropped"] == {outcome: 1}


def test_decisions_make_the_next_release(few, tmp_path):
    with app_of(build := few(6), reviewers=2) as person:
        one, other, lead = map(person, ("one", "other", "lead"))
        pairs = [
            (CORRECT, CORRECT),
            (ONE, ONE),
            (WRONG | {"note": "It is 1987"}, WRONG),
            (CORRECT, WRONG),
            (ONE, OTHER),
        ]
        ids = [{one.vote(**first)["id"], other.vote(**second)["id"]}.pop() for first, second in pairs]
        assert lead.take("decide")["id"] == ids[3]
        lead.act("decide", keep=True, edit={"question": "Decided?"})
    release = revised(build)
    questions = {one.review.before.get("id", one.id) if one.review else None: one for one in release.questions()}
    assert questions.keys() == {ids[0], ids[1], ids[3], None}
    assert questions[ids[0]].review.model_dump() == {"outcome": "valid", "votes": 2}
    change = questions[ids[1]]
    assert (change.question, change.check, change.review.edited) == ("One way?", "exact", ("question",))
    assert change.review.proof == "kept" and questions[ids[3]].review.decided
    assert reasons_of(release) == ["undecided", "wrong"]
    assert why(release, ids[2])[0].detail.endswith("It is 1987") and change.id in why(release, ids[1])[0].detail
    assert (release.manifest.parent, release.manifest.format) == (build.manifest.version, 6)
    assert open_release("set", tmp_path) == release == revised(release)
    card = (release.path / "README.md").read_text("utf-8")
    assert "passed 1, edited 2 and dropped 1" in card and "lead" not in release.manifest.review.model_dump_json()
    assert len(list(revised(build, only_reviewed=True).questions())) == 3


def test_an_undone_vote_restores_a_dropped_question_in_the_next_revision(few):
    with app_of(build := few(2)) as person:
        dropped = person("one").vote("wrong")
    with app_of(first := revised(build)) as person:
        assert person("one").undo()["undone"]["verdict"] == "wrong"
        assert person("one").vote()["id"] == dropped["id"]
    second = revised(first)
    assert dropped["id"] in {one.id for one in second.questions()} and second.manifest.parent == first.manifest.version


def test_a_revision_without_its_history_keeps_its_decisions(few, tmp_path):
    with app_of(build := few(3)) as person:
        person("one").vote(**ONE), person("one").vote("wrong")
    first = revised(build)
    shutil.rmtree(tmp_path / "reviews")
    with app_of(first) as person:
        person("one").vote()
        assert person("one").take() is None
    assert sorted(one.review.outcome for one in revised(first).questions()) == ["edited", "valid"]


def test_a_later_build_asks_only_about_what_is_new(tmp_path, demo, proved):
    same, dropped, rekeyed, redrawn = proved[:4]
    with app_of(old := wiki_release(tmp_path, demo, proved[:4])) as person:
        while shown := (one := person("one")).take():
            one.act("vote", verdict="wrong" if shown["id"] == dropped.id else "correct")
    moved = same.model_copy(update={"document": same.document.model_copy(update={"revision": 10**9}), "topic": "New"})
    content = demo.file(first := redrawn.evidence[0].file).read_bytes() + b"\n"
    more = {(other := f"evidence/{digest_bytes(content)[:20]}{Path(first).suffix}"): content}
    redrawn = redrawn.model_copy(
        update={"evidence": (redrawn.evidence[0].model_copy(update={"file": other}), *redrawn.evidence[1:])}
    )
    rekeyed = reworded(demo, rekeyed, "In other words?")
    with app_of(
        new := wiki_release(tmp_path, demo, [moved, dropped, rekeyed, redrawn, proved[4]], more=more)
    ) as person:
        assert {person("one").vote()["id"] for _ in range(3)} == {rekeyed.id, redrawn.id, proved[4].id}
        assert person("other").take() is None
    latest = revised(new)
    assert [one.review.outcome for one in latest.questions()] == ["valid"] * 4
    revised(old)
    wiki_release(tmp_path, demo, [moved, dropped, rekeyed, redrawn, proved[4]], more=more)
    assert latest_version(new.folder.parent) == latest.manifest.version


def test_the_filters_rejects_are_mixed_in_unmarked_and_can_be_rescued(few, proved):
    with app_of(build := few(2, refused=4), rejects=0.5) as person:
        shown = [person("one").vote() for _ in range(4)]
        assert person("one").take() is None and "no-source-needed" not in json.dumps(shown)
        assert [person("one").results()[part]["valid"] for part in ("valid", "rejects")] == [2, 2]
    release = revised(build)
    assert sorted(one.review.refused for one in release.questions()) == ["", "", *["no-source-needed"] * 2]
    assert reasons_of(release, "filter") == ["no-source-needed"] * 2


def test_a_new_key_loses_the_proof_and_the_explanation(few, proved):
    with app_of(build := few()) as person:
        edit = {"answer": wrong_letter(proved[0])}
        (one := person("one")).take(), one.act("answer")
        told = one.post("try", item=one.item["key"], edit=edit)
        assert (told["proof"], told["unexplained"]) == ("lost", True)
        one.act("vote", verdict="edit", edit=edit)
    [question] = revised(build).questions()
    assert (question.check, question.proof, question.explanation, question.review.proof) == ("human", None, "", "lost")
    assert question.review.before["answer"] == proved[0].answer


def test_offered_and_reordered_options_are_proved_again_and_others_are_not(demo, proved):
    offered = 0
    for question in proved[::4]:
        turned = QuestionEdit(options=question.options[::-1], answer="DCBA"["ABCD".index(question.answer)])
        assert edited(question, turned, demo).question.proof.values == question.proof.values[::-1]
        for option in provable_options(question, demo)[:1]:
            after = edited(question, QuestionEdit(options=with_option(question, wrong_letter(question), option)), demo)
            assert (after.proof, after.question.check) == ("again", "exact"), after.why
            offered += 1
    assert offered > len(proved[::4]) / 2
    for option in ("Nowhere", "987,654,321,000"):
        after = edited(proved[0], QuestionEdit(options=with_option(proved[0], wrong_letter(proved[0]), option)), demo)
        assert (after.proof, after.question.check) == ("lost", "human")
        assert option.replace(",", "") in after.why.replace(",", "")


@pytest.mark.parametrize("number", [1, 2, 3])
def test_a_release_of_each_format_is_revised_with_all_its_files(tmp_path, number):
    source = open_release(KEPT / f"format-{number}")
    folder = shutil.copytree(source.path, tmp_path / "releases" / source.manifest.name / source.manifest.version)
    with app_of(build := open_release(folder)) as person:
        while shown := (one := person("one")).take():
            one.act("answer")
            one.act("vote", verdict="edit", edit={"question": f"Put otherwise: {shown['question']}"})
    release = revised(build)
    assert release.manifest.files.keys() >= source.manifest.files.keys()
    assert [one.check for one in release.questions()] == [one.check for one in source.questions()]


@pytest.mark.parametrize(
    ("vote", "message"),
    [
        ({}, "Nothing has been edited"),
        ({"edit": {"question": " \n"}}, "empty"),
        ({"edit": {"options": ["a", "A", "b", "c"]}}, "the same"),
        ({"edit": {"options": ["2", "3", "2.0", "4"]}}, '"2" and "2.0" are the same'),
    ],
)
def test_an_edit_that_could_not_be_released_is_refused(few, vote, message):
    with app_of(few()) as person:
        (one := person("one")).take()
        assert message in one.act("vote", 409, verdict="edit", **vote)["cause"] and person.service.log.length() == 0


def test_a_logged_edit_with_two_options_of_one_value_is_not_released(few, monkeypatch):
    monkeypatch.setattr("vqaforge.review.validation.equal_options", lambda *_: None)  # so that the log takes it
    with app_of(build := few(2), reviewers=1) as person:
        person("one").vote(verdict="edit", edit={"options": ["2", "3", "2.0", "4"]})
    assert reasons_of(revised(build)) == ["equal-options"]


def test_two_questions_cannot_be_given_one_wording(few, proved):
    with app_of(build := few(3)) as person:
        first = (one := person("one")).take()
        other = next(question for question in proved[:3] if question.id != first["id"])
        assert (
            "that wording" in one.act("vote", 409, verdict="edit", edit={"question": other.question.upper()})["cause"]
        )
        one.vote(**ONE), one.vote(**ONE)
    assert reasons_of(revised(build)) == ["duplicate"]


def test_dropping_a_disputed_question_makes_another_revision(few):
    with app_of(build := few(2)) as person:
        (one := person("one")).vote(**FLAG)
        assert reasons_of(revised(build)) == ["undecided"]
        one.take("decide"), one.act("decide", keep=False)
    assert reasons_of(revised(build)) == ["decision"]


def test_with_every_decision_undone_the_name_stands_for_the_build_again(few):
    with app_of(build := few(2)) as person:
        person("one").vote("wrong"), revised(build), person("one").undo()
    assert revised(build) == build and latest_version(build.folder.parent) == build.manifest.version


def test_revising_says_why_there_is_nothing_to_do(few):
    with app_of(build := few(), reviewers=2) as person:
        person("one").vote("wrong")
        with pytest.raises(VqaforgeError, match="1 question lacks some of its 2 votes"):
            revised(build)
        person("other").vote("wrong")
        with pytest.raises(VqaforgeError, match="leaves nothing"):
            revised(build)
    (build.path / "README.md").write_text("changed")
    with pytest.raises(VqaforgeError, match="has been altered"):
        revised(build)


def test_rows_that_tie_for_the_maximum_all_light_up():
    sources = {"a": Data(("x",), ((7,), (3,), (7,))), "b": Data(("name", "y"), (("p", 1), ("q", 4)))}
    used = used_cells("SELECT (SELECT MAX(x) FROM a) - (SELECT MAX(y) FROM b)", sources)
    assert used == {"a": (("x",), (0, 2)), "b": (("y",), (1,))}


def texts_of(tree):
    """Of each cell, in the order of the page."""

    def text(node):
        return node if isinstance(node, str) else "".join(map(text, node[2]))

    if isinstance(tree, str):
        return []
    return [text(tree).strip()] if tree[0] in ("td", "th") else [one for child in tree[2] for one in texts_of(child)]


def test_without_boxes_the_cells_that_a_proof_uses_are_found_in_each_table(demo, proved):
    for question in proved:
        assert highlighted_cells(demo, question) == {}
        unboxed = tuple(one.model_copy(update={"boxes": ()}) for one in question.evidence)
        lit = highlighted_cells(demo, question.model_copy(update={"evidence": unboxed}))
        assert all(lit[one.name].get("used") or lit[one.name]["usedRows"] for one in question.evidence)
        for source in (one for one in question.evidence if one.kind == "table" and not one.composed):
            texts, data = texts_of(shown_source(demo, source)["table"]), demo.data(source)
            for at, (row, column) in zip(lit[source.name]["used"], source.cells, strict=True):
                value = data.column(column)[row]
                assert value in texts[at] if isinstance(value, str) else shows(texts[at], value), question.question
