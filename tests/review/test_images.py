"""Infographics: writing, answering blind, and the next release."""

import json

import pytest
from reviewing import app_of, image_release, reasons_of, revised

LEAST, TOGETHER, HOW_MANY = "Which two uses", "What share", "How many"


def answer_all(person, replies):
    """By the start of each question."""
    while shown := person.take("verify"):
        [reply] = [reply for start, reply in replies.items() if shown["question"].startswith(start)]
        person.answer(*reply) if reply is not None else person.act("skip")


def by_start(release):
    return {" ".join(one.question.split()[:2]): one for one in release.questions()}


def test_a_written_question_is_answered_by_another_and_released(tmp_path):
    with app_of(build := image_release(tmp_path, asked=0)) as person:
        words = dict((writer := person("writer")).take("write")["image"]["words"])
        writer.act(
            "write", question="Which  uses are\nindoors?", spans=["Toilets", "Kitchen"], boxes=[words["Toilets"]]
        )
        writer.act("write", question="How many bars are there?", spans=["5"])
        assert [one["spans"] for one in writer.take("write")["mine"]] == [["Toilets", "Kitchen"], ["5"]]
        writer.act("finish")
        assert writer.take("verify") is None and person("other").take("write") is None
        shown = (other := person("other")).take("verify")
        assert shown.keys() == {"key", "id", "kind", "image", "question"}
        other.answer("kitchen and toilets", source="multi-span", evidence=["text", "figure"], operations=["sorting"])
        assert other.results()["agreement"]["answer"] == {"measure": "anls", "value": 1, "items": 1}
    indoors, bars = revised(build).questions()
    assert (indoors.question, indoors.check, indoors.review.outcome) == ("Which uses are indoors?", "human", "valid")
    assert (
        indoors.answers == ("toilets, kitchen", "kitchen, toilets")
        and list(indoors.grounds[0].boxes[0]) == words["Toilets"]
    )
    assert (indoors.evidence_types, indoors.operations) == (("figure", "text"), ("sorting",))
    assert (bars.review.outcome, bars.grounds, bars.answer_source) == ("written", (), "non-extractive")
    assert [one.id for one in revised(build, only_reviewed=True).questions()] == [indoors.id]


def test_a_logged_answer_in_another_scale_does_not_become_a_right_one(tmp_path, monkeypatch):
    monkeypatch.setattr("vqaforge.review.validation.matching", lambda key, reply, *_: reply)  # so that the log takes it
    with app_of(build := image_release(tmp_path)) as person:
        answer_all(person("one"), {LEAST: None, TOGETHER: ["62 million %"], HOW_MANY: None})
    assert by_start(revised(build))[TOGETHER].answers == ("62%", "62")


def test_a_models_questions_gain_variants_or_are_dropped_or_disputed(tmp_path):
    with app_of(build := image_release(tmp_path)) as person:
        answer_all(one := person("one"), {LEAST: ["Showers"], TOGETHER: ["62 percent"], HOW_MANY: []})
        assert one.take("decide")["reason"] == "other-answer"
        assert one.results()["votes"] == {"same-answer": 1, "other-answer": 1, "cannot-answer": 1}
    [question] = (release := revised(build)).questions()
    assert (question.answers, question.check) == (("62%", "62", "62 percent"), "grounded")
    assert question.operations == ("arithmetic",) and reasons_of(release) == ["cannot-answer", "undecided"]


@pytest.mark.parametrize(
    ("decision", "answers", "check", "edited", "proof"),
    [
        ({"answers": [["62%"], ["Showers"]]}, ("62%", "62", "showers"), "grounded", (), ""),
        (
            {"answers": [["62%"]], "edit": {"question": "What share in all?"}},
            ("62%", "62"),
            "grounded",
            ("question",),
            "",
        ),
        ({"answers": [["Showers"]]}, ("showers",), "grounded", ("spans",), "again"),
        ({"answers": [["63.5%"]]}, ("63.5%",), "human", ("spans",), "lost"),
    ],
)
def test_a_decided_answer_is_grounded_again_or_not_at_all(tmp_path, decision, answers, check, edited, proof):
    with app_of(build := image_release(tmp_path)) as person:
        answer_all(one := person("one"), {LEAST: None, TOGETHER: ["Showers"], HOW_MANY: None})
        one.take("decide")
        assert "No answer" in one.act("decide", 409, keep=True)["cause"]
        one.act("decide", keep=True, **decision)
    question = by_start(revised(build))[TOGETHER]
    assert (question.answers, question.check, question.review.edited, question.review.proof) == (
        answers,
        check,
        edited,
        proof,
    )


def test_a_refused_count_that_a_reviewer_confirms_rests_on_them(tmp_path):
    with app_of(build := image_release(tmp_path, asked=2, refused=1), rejects=1) as person:
        answer_all(person("one"), {LEAST: None, TOGETHER: None, HOW_MANY: ["five"]})
    question = by_start(revised(build))[HOW_MANY]
    assert (question.check, question.review.refused) == ("human", "no-source-needed")


def test_one_reviewer_rejects_an_image_unless_it_has_questions(tmp_path):
    with app_of(build := image_release(tmp_path, images=3)) as person:
        (one := person("one")).take("write")
        assert "reason is missing" in one.act("reject", 409, reason="other")["cause"]
        one.act("reject", reason="illegible")
        one.take("write"), one.act("finish")
        assert len(one.take("write")["others"]) == 3 and "62" not in json.dumps(one.item["others"])
        one.act("reject", reason="dummy-text")
        first = revised(build)
        assert [len(list(lines)) for lines in (first.images(), first.questions())] == [2, 3]
        one.take("decide"), one.act("decide", keep=False)
        assert one.take("verify") is None
        assert one.results()["images"]["rejected"] == {"illegible": 1, "dummy-text": 1}
    assert reasons_of(revised(build)) == ["dummy-text", "illegible", *["image-dummy-text"] * 3]


def test_a_rejected_image_stays_out_when_a_later_build_asks_about_it(tmp_path):
    with app_of(image_release(tmp_path, asked=0)) as person:
        (one := person("one")).take("write"), one.act("reject", reason="dummy-text")
    assert reasons_of(revised(image_release(tmp_path, images=2))) == ["dummy-text", *["image-dummy-text"] * 3]


def test_a_reviewers_verified_question_outlasts_a_models_with_its_wording(tmp_path):
    with app_of(image_release(tmp_path, asked=0)) as person:
        (one := person("one")).take("write"), one.act("write", question="How many uses are shown?", spans=["6"])
        answer_all(other := person("other"), {HOW_MANY: ["six"]})
        assert other.results()["human"]["all"]["accuracy"] == 1
    assert by_start(revised(image_release(tmp_path)))[HOW_MANY].answers == ("6", "six")


def test_a_question_that_is_taken_back_leaves_the_queue(tmp_path):
    with app_of(image_release(tmp_path, asked=0)) as person:
        (writer := person("writer")).take("write")
        first = writer.act("write", question="Which is first?", spans=["Showers"])["action"]
        writer.act("write", question="Which is last?", spans=["Garden"])
        (other := person("other")).take("verify")
        assert [one["question"] for one in writer.undo(action=first)["item"]["mine"]] == ["Which is last?"]
        assert "withdrawn" in other.act("verify", 410)["cause"] and other.take("verify")["question"] == "Which is last?"


@pytest.mark.parametrize(
    ("question", "spans", "message"),
    [
        ("?", ["a"], "question is empty"),
        ("What?", [], "empty"),
        ("What?", ["a", "A"], "repeats"),
        ("how many uses are shown", ["6"], "already has"),
    ],
)
def test_a_question_that_could_not_be_released_is_refused(tmp_path, question, spans, message):
    with app_of(image_release(tmp_path)) as person:
        (one := person("one")).take("write")
        assert message in one.act("write", 409, question=question, spans=spans)["cause"]


def test_written_questions_follow_their_image_into_a_later_build(tmp_path):
    with app_of(image_release(tmp_path, asked=0)) as person:
        (one := person("one")).take("write")
        one.act("write", question="Which is first?", spans=["Showers"]), one.act("finish")
    with app_of(later := image_release(tmp_path, images=2)) as person:
        one = person("one")
        assert one.take("write")["image"]["name"] == "water-1.png"
        assert one.take("write", more=True) is None
    assert [one.check for one in revised(later).questions()] == ["grounded", "grounded", "judged", "human"]
