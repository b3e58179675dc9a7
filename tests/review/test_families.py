"""Reviewing pictures, extra sources, and questions with twins."""

import json
from itertools import pairwise

import pytest
from patterned import release_of, single
from related import BOX, family
from reviewing import app_of, reasons_of, revised, wiki_release

from vqaforge.core.errors import UsageError
from vqaforge.evaluate.diff import Diff
from vqaforge.release.why import why
from vqaforge.review.actions import QuestionEdit
from vqaforge.review.edits import edited, provable_options
from vqaforge.review.gold import choose_gold
from vqaforge.review.items import PLANTED, Catalogue

OTHER, THIRD = "How wet is the warmest month?", "How rainy is the hottest month?"
SEEN = {"kind", "label", "caption", "file", "table", "heading"}
REWORDED = {"verdict": "edit", "edit": {"question": "Put otherwise?"}}
ORIGINAL, TWIN, SECOND, LAST = (one.question for one in family())


@pytest.fixture
def release(tmp_path):
    return release_of(tmp_path, *family(), family(OTHER)[0])


def vote_on(release, votes, **plan):
    """Give some questions their votes, by their ids, and skip the others."""
    with app_of(release, **plan) as person:
        while shown := (one := person("one")).take():
            one.act("vote", **votes[shown["id"]]) if shown["id"] in votes else one.act("skip")


def members(release):
    return [one for one in release.questions() if one.family == ORIGINAL.id]


def test_nothing_tells_the_extra_source_the_boxes_or_the_original_s_key_before_the_answer(tmp_path):
    with app_of(release_of(tmp_path, family()[1])) as person:
        shown = (one := person("one")).take()
        assert shown["altered"] and [source["file"] for source in shown["sources"]] == [it.image for it in TWIN.shown]
        assert {name for source in shown["sources"] for name in source} <= SEEN
        assert all(one.get(f"/files/{source['file']}").status_code == 200 for source in shown["sources"])
        revealed = one.act("answer", letter="B")["revealed"]
    expected = [([list(BOX)], False) if TWIN.needs(it) else ([], True) for it in TWIN.shown]
    assert [(mark["boxes"], mark["extra"]) for mark in revealed["marks"]] == expected
    assert "original" not in json.dumps([shown, revealed]) and not any(mark["cells"] for mark in revealed["marks"])


def test_siblings_come_far_apart_and_only_the_first_answer_counts_as_blind(tmp_path):
    build, met = release_of(tmp_path, *family(), *family(OTHER), *family(THIRD)), []
    for _ in range(2):  # the order outlasts a restart
        with app_of(build) as person:
            for _ in range(6):
                met.append((one := person("one")).take()["question"])
                one.act("answer", letter="A"), one.act("vote", verdict="correct")
            found = one.results()
    assert met == met[:3] * 4 and len(set(met)) == 3
    assert (found["valid"]["valid"], found["human"]["all"]["answers"]) == (12, 3)


def test_gold_is_one_of_a_family_and_comes_before_its_siblings(tmp_path):
    catalogue = Catalogue(build := release_of(tmp_path, *family(), *family(OTHER), *family(THIRD)))
    with pytest.raises(UsageError, match=r"Only 3 .* each family counts once"):
        choose_gold(catalogue, "4")
    known, met = choose_gold(catalogue, "3"), []
    with app_of(build, known=known) as person:
        while shown := (one := person("one")).take():
            met.append(shown)
            one.act("answer", letter="A"), one.act("vote", verdict="correct")
        [tally] = one.results()["reviewers"]
    assert {one["id"] for one in met[:3]} == {catalogue.items[key.removeprefix(PLANTED)].id for key in known}
    assert tally["known_answers"][1] == 3 and all(a["question"] != b["question"] for a, b in pairwise(met[:9]))


@pytest.mark.parametrize(
    ("question", "vote", "reasons"),
    [
        (TWIN, {"verdict": "correct", "valid": False}, ["invalid"] * 4),
        (TWIN, {"verdict": "wrong"}, ["wrong"]),
        (ORIGINAL, {"verdict": "wrong"}, ["wrong"] * 4),
        (ORIGINAL, {"verdict": "edit", "flagged": ["C"]}, ["undecided"]),
        (TWIN, REWORDED | {"flagged": ["C"]}, ["undecided"] * 4),
        (ORIGINAL, {"verdict": "edit", "edit": {"answer": "B"}}, ["rekeyed"] * 3),
    ],
)
def test_an_objection_takes_the_family_along_unless_it_may_come_of_one_s_own_figures(release, question, vote, reasons):
    vote_on(release, {LAST.id: {"verdict": "correct"}, question.id: vote})
    assert reasons_of(after := revised(release)) == reasons and len(members(after)) == 4 - len(reasons)
    assert (f"goes with question {question.id}" in why(after, LAST.id)[0].detail) == (len(reasons) > 1)


def test_a_new_wording_goes_to_the_whole_family(release):
    rival = {"verdict": "edit", "edit": {"question": "Or like this?"}}
    vote_on(release, {ORIGINAL.id: REWORDED, TWIN.id: rival, SECOND.id: {"verdict": "correct"}})
    own = members(after := revised(release))
    assert [(one.question, one.answer) for one in own] == [("Put otherwise?", letter) for letter in "ABCD"]
    assert [one.review.before["id"] for one in own] == [one.question.id for one in family()]
    assert [one.review.votes for one in own] == [1, 1, 1, 0] and after.manifest.review.counts["unreviewed"] == 2
    assert after.manifest.files.keys() >= {path for one in own for source in one.shown for path in source.files}
    assert {(one.change, one.why) for one in Diff(release, after).changes} == {("changed", "review")}
    assert len(members(revised(release, only_reviewed=True))) == 3


def test_two_families_cannot_come_to_share_a_wording(tmp_path):
    build = release_of(tmp_path, *family()[:2], *family(OTHER)[2:])
    vote_on(build, {TWIN.id: REWORDED, family(OTHER)[2].question.id: REWORDED})
    assert reasons_of(revised(build)) == ["duplicate"] * 2


def test_a_twin_keeps_its_proof_and_its_letter(tmp_path):
    with app_of(build := release_of(tmp_path, family()[1])) as person:
        (one := person("one")).take()
        assert "without its proof" in one.act("vote", 409, verdict="edit", edit={"answer": "A"})["cause"]
        turned = {"options": TWIN.options[::-1], "answer": "C"}
        assert "another letter" in one.act("vote", 409, verdict="edit", edit=turned)["cause"]
        one.act("vote", verdict="edit", edit={"options": [f"{option} mm" for option in TWIN.options]})
    [twin] = revised(build).questions()
    assert (twin.answer_text, twin.tolerance, twin.review.proof) == (f"{TWIN.answer_text} mm", 0.5, "again")


def test_an_edit_keeps_the_open_answer_true(release):
    rekeyed = edited(ORIGINAL, QuestionEdit(answer="B"), release).question
    assert (rekeyed.answer_text, rekeyed.tolerance) == (None, 0)
    other = provable_options(ORIGINAL, release)[0]
    gap = abs(float(other) - float(ORIGINAL.answer_text))
    loose = ORIGINAL.model_copy(update={"tolerance": gap})
    after = edited(loose, QuestionEdit(options=(*ORIGINAL.options[:3], other)), release)
    assert other not in provable_options(loose, release) and "would pass for the key" in after.why
    assert after.question.tolerance < gap and after.question.answer_text == ORIGINAL.answer_text


def test_an_original_that_the_judge_knew_can_return_to_its_family_s_split(release, tmp_path):
    known = ORIGINAL.model_copy(update={"split": "train"})
    build = wiki_release(tmp_path / "other", release, [TWIN, SECOND], [known], stage="twins")
    vote_on(build, {ORIGINAL.id: {"verdict": "correct"}}, rejects=1)
    after = revised(build)
    assert [one.split for one in members(after)] == ["test"] * 3 and not reasons_of(after, "twins")


@pytest.mark.parametrize(
    ("vote", "wordings"),
    [
        ({"verdict": "wrong"}, [ORIGINAL.question] * 2),
        ({"verdict": "wrong", "valid": False}, []),
        (REWORDED, ["Put otherwise?"] * 2),
    ],
)
def test_a_later_build_without_the_twin_inherits_only_what_concerns_the_family(tmp_path, vote, wordings):
    vote_on(release_of(tmp_path, *family()[:2]), {TWIN.id: vote})
    later = release_of(tmp_path, family()[0], family()[2], single())
    vote_on(later, {single().question.id: {"verdict": "correct"}})
    assert [one.question for one in members(revised(later))] == wordings
