from collections import Counter

import pytest
from reviewing import KEPT, reworded, wiki_release

from vqaforge import open_release
from vqaforge.core.errors import VqaforgeError
from vqaforge.evaluate.audit import audit_questions
from vqaforge.evaluate.dataset import of_release
from vqaforge.release.versions import promote, why_withheld, withhold
from vqaforge.tasks.engine.progress import StageReport
from vqaforge.tasks.shared.gate import Gate

WIKI = open_release(KEPT / "format-3")
QUESTIONS = list(WIKI.questions())


def objections(release, latest=None, **gate):
    return list(Gate(**gate).objections(release, audit_questions(of_release(release, records=False)), latest))


def test_a_sharp_fall_is_held_back_and_a_rise_is_not(tmp_path):
    small, large = (wiki_release(tmp_path, WIKI, QUESTIONS[:count]) for count in (2, 3))
    assert objections(small, large) == ["its questions fell from 3 to 2; gate.max_fall is 0.2"]
    assert objections(small, large, max_fall=0.5) == objections(large, small) == objections(small) == []


def test_a_wrong_key_is_held_back(tmp_path):
    wrong = QUESTIONS[0].model_copy(update={"answer": "A" if QUESTIONS[0].answer != "A" else "B"})
    release = wiki_release(tmp_path, WIKI, [wrong])
    assert "1 of its checks fails" in objections(release)[0] and objections(release, proofs=False) == []


def test_the_audit_s_findings_are_held_back(tmp_path):
    twin = reworded(WIKI, QUESTIONS[0], QUESTIONS[0].question.upper())
    release = wiki_release(tmp_path, WIKI, [*QUESTIONS[:3], twin])
    assert "flags 2 of 4" in objections(release)[-1] and objections(release, max_flagged=0.5, proofs=False) == []


def test_one_leak_is_held_back_however_few_questions_it_touches(tmp_path):
    sister = QUESTIONS[0].document.model_copy(update={"title": "Harbours of Orlavik"})
    release = wiki_release(
        tmp_path, WIKI, [QUESTIONS[0], reworded(WIKI, QUESTIONS[1], "?", document=sister, split="test")]
    )
    [objection] = objections(release, max_flagged=1)
    assert "Harbours of Orlavik (test), Orlavik (train)" in objection
    assert objections(release, max_flagged=1, leaks=False) == []


@pytest.mark.parametrize("reason", ["error", "call-failed", "download-failed", "host-busy", "snapshot-timeout"])
def test_a_run_that_lost_something_to_a_failure_is_held_back(reason):
    stages = [StageReport("some", "images", 90, 0, Counter({reason: 3, "not-a-chart": 7}))]
    assert list(Gate().shortfalls((), stages)) == [
        f"the some stage lost 3 of 100 images to {reason}; gate.max_failed is 0.02"
    ]
    assert list(Gate(max_failed=0.03).shortfalls((), stages)) == []


def test_what_reviewers_drop_is_no_fall(tmp_path):
    revision, build = (wiki_release(tmp_path, WIKI, QUESTIONS[:count]) for count in (1, 3))
    assert list(Gate().objections(revision, audit_questions(of_release(revision)), build, build)) == []


def test_a_shortcut_is_held_back(tmp_path):
    alike = [reworded(WIKI, QUESTIONS[0], f"In year {n}: {QUESTIONS[0].question}") for n in range(40)]
    spread = [one.model_copy(update={"document": one.document.model_copy(update={"title": one.id})}) for one in alike]
    release = wiki_release(tmp_path, WIKI, spread)
    assert any(f"always-{QUESTIONS[0].answer} scores 100.0%" in one for one in objections(release))
    assert objections(release, max_shortcut=1, proofs=False) == []


def test_an_audit_without_the_records_finds_the_same():
    assert audit_questions(of_release(WIKI, records=False)).to_json() == audit_questions(of_release(WIKI)).to_json()


def test_a_name_does_not_stand_for_an_only_release_that_was_held_back(tmp_path):
    release = wiki_release(tmp_path, WIKI, QUESTIONS)
    (release.path.parent / "latest").unlink(), withhold(release.folder, "held back")
    with pytest.raises(VqaforgeError, match="has passed its gate"):
        open_release("set", tmp_path)
    assert open_release(release.label, tmp_path) == release
    promote(release)
    assert open_release("set", tmp_path) == release and not why_withheld(release.folder)


def test_going_back_to_an_older_release_marks_the_newer(tmp_path):
    old, new = (wiki_release(tmp_path, WIKI, QUESTIONS[:count]) for count in (2, 3))
    promote(old)
    assert open_release("set", tmp_path) == old and why_withheld(new.folder) == "taken back"
