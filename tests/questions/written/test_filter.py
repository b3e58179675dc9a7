import json
from dataclasses import replace

import pytest
from districts import DISTRICTS
from patterned import single
from scripted import letter_of, prompts_of, tagged, until_answered

from helpers import drafts, section, table
from vqaforge.core.document import TopicLabel
from vqaforge.llm.prompts import load_prompts
from vqaforge.questions.draft import prove_draft
from vqaforge.questions.finish import finish
from vqaforge.questions.written.judge import QuestionJudge, filter_question
from vqaforge.questions.written.reword import reword_question
from vqaforge.store.blobs import Blobs
from vqaforge.store.opening import open_store


@pytest.fixture
def finished(office):
    office.parts = [section("Districts", table(["District", "Population", "Area (km²)"], *DISTRICTS))]
    asked = drafts(office.article, "questions.chart_share=0")
    keyed = prove_draft(next(one for one in asked if one.pattern == "density-of-one"), 0).keyed()
    one = finish(keyed, office.article, TopicLabel("Sport", "Events"), "train")
    office.key = office.model.answers[keyed.question] = keyed.options["ABCD".index(keyed.answer)]
    return one


def ruling(office, finished, *overrides):
    recipe = office.recipe(*overrides)

    def job(asker):
        return filter_question(
            QuestionJudge(finished, asker, load_prompts(), Blobs(open_store(office.store))), recipe.filter
        )

    passed, refusal = until_answered(office.store, recipe, job)
    return passed.question, refusal and refusal.reason


def reworded(office, finished):
    return until_answered(office.store, office.recipe(), lambda asker: reword_question(finished, asker, load_prompts()))


def test_a_sound_question_passes_with_each_check_recorded(office, finished):
    question, refusal = ruling(office, finished)
    assert (refusal, question.id, question.judge_missed) == (None, finished.question.id, False)
    assert [(check.name, check.replies, check.passed) for check in question.checks] == [
        ("all-sources", (question.answer,), True),
        *((name, ("unknown",), True) for name in ("no-source", "only-a", "only-b")),
    ]
    shown = sorted("".join(source["name"] for source in tagged(body, "source")) for body in office.server.calls)
    assert shown == ["", "a", "ab", "b"]


def test_a_single_source_is_not_tried_alone(office):
    office.model.answers[single().question.question] = "Jun"
    question, refusal = ruling(office, single())
    assert (refusal, [check.name for check in question.checks]) == (None, ["all-sources", "no-source"])


def test_nothing_that_the_judge_is_sent_depends_on_the_key(office, finished):
    ruling(office, finished)
    sent = len(office.server.calls)
    other = finished.changed(answer="A" if finished.question.answer != "A" else "B", explanation="Another.")
    ruling(office, other, "filter.keep_missed=true")
    assert len(office.server.calls) == sent
    assert finished.question.explanation not in json.dumps(office.server.calls) and "SELECT" not in str(
        office.server.calls
    )


def test_a_missed_question_is_rejected_or_kept_and_marked(office, finished):
    office.model.answers.clear()
    assert ruling(office, finished)[1] == "judge-disagrees"
    question, refusal = ruling(office, finished, "filter.keep_missed=true")
    assert (refusal, question.judge_missed, len(question.checks)) == (None, True, 4)
    assert ruling(office, finished.changed(proof=None), "filter.keep_missed=true")[1] == "judge-disagrees"


def test_a_flaw_rejects_even_where_missed_questions_are_kept(office, finished):
    office.model.judge_answer = lambda body: {
        "steps": "",
        "sound": False,
        "flaw": "Two readings.",
        "answer": letter_of(body, office.key),
    }
    question, refusal = ruling(office, finished, "filter.keep_missed=true")
    assert (refusal, question.checks[0].note) == ("judge-objects", "Two readings.")


def test_a_favourite_letter_neither_passes_an_unproved_key_nor_counts_as_a_shortcut(office, finished):
    letter = finished.question.answer
    office.model.judge_answer = lambda _: {"steps": "", "sound": True, "flaw": "None found.", "answer": letter}
    office.model.judge_shortcut = lambda _: {"steps": "", "answer": "ABCD"["ABCD".index(letter) - 1]}
    assert ruling(office, finished.changed(proof=None))[1] == "judge-disagrees"
    question, refusal = ruling(office, finished)
    assert refusal is None and question.checks[1].replies[0] == letter and len(set(question.checks[1].replies)) == 3


@pytest.mark.parametrize(("sources", "reason"), [([], "no-source-needed"), (["b"], "one-source-enough")])
def test_a_question_that_the_judge_reliably_gets_without_every_source_is_rejected(office, finished, sources, reason):
    def shortcut(body):
        knows = [source["name"] for source in tagged(body, "source")] == sources
        return {"steps": "It is well known.", "answer": letter_of(body, office.key) if knows else "unknown"}

    office.model.judge_shortcut = shortcut
    question, refusal = ruling(office, finished)
    [failed] = [check for check in question.checks if not check.passed]
    assert (refusal, failed.replies, failed.note) == (reason, (question.answer,) * 3, "It is well known.")
    assert prompts_of(office.server.calls)["judge_shortcut"] == 5


def test_a_judge_can_be_told_to_leave_its_memory_aside(office, finished):
    office.model.judge_unaided = office.model.judge_shortcut
    office.model.judge_shortcut = lambda body: {"steps": "I recall it.", "answer": letter_of(body, office.key)}
    assert [ruling(office, finished, f"filter.memory={on}")[1] for on in ("true", "false")] == [
        "no-source-needed",
        None,
    ]


def test_a_check_that_cannot_be_made_is_not_passed(office, finished):
    office.model.judge_shortcut = lambda body: (
        "Hmm." if not tagged(body, "source") else {"steps": "", "answer": "unknown"}
    )
    assert ruling(office, finished)[1] == "bad-reply"


@pytest.mark.parametrize(
    ("enough", "right", "reason", "calls"),
    [(True, True, None, 2), (True, False, "wrong-key", 2), (False, True, "sources-insufficient", 1)],
)
def test_the_paper_s_filter_has_two_steps(office, finished, enough, right, reason, calls):
    office.model.judge_enough = lambda _: {"steps": "", "yes": enough}
    office.model.judge_key = lambda _: {"steps": "", "yes": right}
    question, refusal = ruling(office, finished, "filter.method=paper")
    assert (refusal, len(question.checks), len(office.server.calls)) == (reason, calls, calls)


def test_a_rewording_keeps_the_proof_and_the_original(office, finished):
    question, refusal = ruling(office, reworded(office, finished))
    assert (refusal, question.original, question.proof) == (None, finished.question.question, finished.question.proof)
    assert question.question.startswith("Tell me: ") and question.id != finished.question.id


@pytest.mark.parametrize("change", [("Velmo", "the capital"), ("?", " in 2031?"), ("?", ", {option}?")])
def test_a_rewording_that_changes_a_name_or_a_number_is_dropped(office, finished, change):
    wording = finished.question.question.replace(change[0], change[1].format(option=office.key))
    office.model.reword = lambda _: {"question": wording}
    assert reworded(office, finished) == finished


def test_a_rewording_that_the_judge_misses_gives_way_to_the_original(office, finished):
    office.model.reword = lambda _: {"question": f"{finished.question.question} Or the reverse?"}
    question, refusal = ruling(office, reworded(office, finished), "filter.keep_missed=true")
    assert (refusal, replace(finished, question=question).changed(checks=())) == (None, finished)
